import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score

from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError
from workbench.maps.clustering import Hierarchical, KMeans, Mixture
from workbench.maps.profiles import branches, profiles

every_kind = pytest.mark.parametrize("kind", [KMeans, Mixture, Hierarchical])


@every_kind
def test_the_silhouette_finds_the_planted_groups_and_the_largest_comes_first(kind, blobs):
    values, group = blobs
    found = kind().fit(values)
    assert (found.split.cluster == group).all()
    assert list(found.silhouettes) == list(range(2, 11))
    assert found.silhouettes[3] == pytest.approx(silhouette_score(values, group))


@every_kind
def test_rows_beyond_the_sample_are_given_to_their_own_group(kind, blobs, monkeypatch):
    monkeypatch.setattr(kind, "most_fitted", 60)
    assert (kind(k=3).fit(blobs[0]).split.cluster == blobs[1]).all()


@every_kind
def test_more_clusters_than_distinct_patients_are_refused(kind):
    with pytest.raises(WorkbenchError, match="too few patients for 3 clusters: 20 rows, of which 2 differ"):
        kind(k=3).fit(np.tile(np.eye(2), (10, 1)))


def test_a_given_k_is_obeyed_as_scikit_learn_would(blobs):
    found = Hierarchical(k=12, linkage="average").fit(blobs[0])
    theirs = AgglomerativeClustering(12, linkage="average").fit_predict(blobs[0])
    assert adjusted_rand_score(found.split.cluster, theirs) == 1


def test_tied_distances_still_give_k_clusters():
    assert len(set(Hierarchical(k=4, linkage="single").fit(np.arange(12.0)[:, None]).split.cluster)) == 4


def test_a_profile_gives_medians_and_shares_with_the_telling_trait_first():
    values = np.array([[0, 10], [1, 20], [0, 30], [1, 70], [np.nan, 80], [1, 90]])
    table = profiles(Predictors(values, (Column("sex", ("f", "m")), Column("age"))), np.repeat([0, 1], 3))
    assert table.trait.tolist() == ["age", "age", "sex = m", "sex = m", "sex is missing", "sex is missing"]
    assert table.value.tolist() == pytest.approx([20, 80, 1 / 3, 1, 0, 1 / 3])
    assert table.overall.tolist() == pytest.approx([50, 50, 0.6, 0.6, 1 / 6, 1 / 6])
    assert table.iloc[0][["low", "high", "difference"]].tolist() == pytest.approx([15, 25, -30 / values[:, 1].std()])


def test_the_branches_of_a_dendrogram_hold_every_patient(blobs):
    drawn = branches(linkage(blobs[0], "ward"))
    assert (drawn.patients.count(), drawn.patients.sum()) == (30, 240)


@every_kind
def test_one_odd_patient_among_equal_ones_is_no_group(kind):
    assert not kind().fit(np.repeat(np.eye(2), [29, 1], axis=0)).stability.shows_groups
