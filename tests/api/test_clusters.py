import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import WorkbenchError


@pytest.fixture
def two_kinds():
    """Sixty young patients who are well, and thirty old ones who are ill."""
    rng, old = np.random.default_rng(0), np.arange(90) >= 60
    table = pd.DataFrame({"age": 30 + 40 * old + np.arange(90) % 3, "pressure": rng.normal(120 + 50 * old, 3)})
    return table.assign(outcome=np.where(old, "ill", "well"))


def test_clusters_are_described_and_set_against_the_classes(two_kinds):
    found = wb.cluster(two_kinds)
    assert found.assignments().cluster.tolist() == [1] * 60 + [2] * 30
    assert found.against_classes().to_dict("list") == {"cluster": [1, 2], "ill": [0, 30], "well": [60, 0]}
    assert found.agreement() == 1
    age = found.profile_table().set_index("Trait").loc["age"]
    assert age.tolist() == ["31 (30 to 32)", "71 (70 to 72)", "32"]
    assert "well apart" in found.summary()


@pytest.mark.parametrize("columns", [1, 2, 8])
def test_one_cloud_is_not_passed_off_as_groups(columns):
    cloud = pd.DataFrame(np.random.default_rng(0).normal(size=(200, columns))).add_prefix("marker")
    found = wb.cluster(cloud, outcome=False)
    assert "slices of one cloud" in found.summary()
    with pytest.raises(WorkbenchError, match="no outcome"):
        found.against_classes()


@pytest.mark.parametrize("method", ["kmeans", "mixture", "hierarchical"])
@pytest.mark.parametrize("shape", ["lognormal", "uniform", "exponential"])
def test_a_skewed_or_flat_cloud_is_not_called_groups(shape, method):
    values = getattr(np.random.default_rng(1), shape)(size=(400, 2)) @ [[1, 0.4], [0.2, 1]]
    found = wb.cluster(pd.DataFrame(values).add_prefix("marker"), method, outcome=False)
    assert not found.partition.stability.shows_groups and "They are separate" not in found.summary()


def test_islands_among_many_noisy_columns_are_groups_despite_a_low_silhouette():
    values = np.random.default_rng(0).normal(size=(300, 36))
    for group in range(3):
        values[group::3, 4 * group : 4 * group + 4] += 3
    found = wb.cluster(pd.DataFrame(values).add_prefix("sign"), outcome=False)
    assert found.silhouettes()["silhouette"].max() < 0.25
    assert "3 clusters among 300 rows. They are separate groups" in found.summary()
    assert "They are separate" not in wb.cluster(pd.DataFrame(values).add_prefix("s"), k=6, outcome=False).summary()


def test_rows_without_an_outcome_are_clustered_but_not_counted_against_it(two_kinds):
    two_kinds.loc[:9, "outcome"] = None
    found = wb.cluster(two_kinds, "mixture", k=2)
    assert found.sizes().patients.tolist() == [60, 30]
    assert found.against_classes().well.tolist() == [50, 0]
    assert found.assignments().probability.min() > 0.99


def test_a_numeric_outcome_is_cut_into_fifths(two_kinds):
    crossed = wb.cluster(two_kinds.assign(outcome=np.arange(90) / 2), k=2).against_classes()
    assert list(crossed)[1:3] == ["0 to 8.5", "9 to 17.5"]
    assert crossed.iloc[:, 1:].sum().tolist() == [18] * 5


def test_genes_chosen_by_the_outcome_do_not_make_clusters_that_match_it():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2_000))).add_prefix("gene")
    found = wb.cluster(noise.assign(outcome=["ill", "well"] * 60), k=2, steps="select k=50")
    assert len(found.assignments()) == len(found.map().coordinates()) == 36
    assert found.agreement() < 0.2
