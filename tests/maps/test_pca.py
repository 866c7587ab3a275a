import numpy as np
import pytest
from sklearn.decomposition import PCA

from workbench.errors import WorkbenchError
from workbench.maps import pca
from workbench.maps.pca import Pca, principal_components


@pytest.mark.parametrize("shape", [(200, 7), (30, 400)])
def test_components_are_scikit_learns_on_long_and_wide_tables(shape):
    values = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 5, shape[1]) + 100
    ours, theirs = principal_components(values, 5), PCA(5, svd_solver="full").fit(values)
    assert ours.axes == pytest.approx(theirs.components_, abs=1e-8)
    assert ours.variances == pytest.approx(theirs.explained_variance_)
    assert ours.shares == pytest.approx(theirs.explained_variance_ratio_)
    assert ours.place(values) == pytest.approx(theirs.transform(values), abs=1e-7)


def test_a_large_table_gets_the_same_leading_components_by_the_randomised_route(monkeypatch):
    values = np.random.default_rng(0).normal(size=(80, 60)) * np.r_[30, 10, np.ones(58)]
    monkeypatch.setattr(pca, "LARGEST_EXACT", 10)
    assert principal_components(values, 2).axes == pytest.approx(PCA(2).fit(values).components_, abs=1e-6)


def test_a_weight_counts_as_copies(blobs):
    values, weights = blobs[0], np.arange(240) % 3
    copies = PCA(2).fit(np.repeat(values, weights, axis=0))
    assert principal_components(values, 2, weights.astype(float)).axes == pytest.approx(copies.components_)


def test_any_components_can_be_the_axes(blobs):
    _, positions = Pca.parse("pca components=4,1").fit(blobs[0])
    assert positions == pytest.approx(PCA().fit_transform(blobs[0])[:, [3, 0]])


def test_a_component_that_the_patients_do_not_span_is_refused(blobs):
    with pytest.raises(WorkbenchError, match=r"no component 7.*only 6"):
        Pca(components=(1, 7)).fit(blobs[0])


@pytest.mark.parametrize("line", ["pca components=1,1", "pca components=1,2,3", "pca dimensions=3 components=1,2"])
def test_each_axis_needs_its_own_component(line):
    with pytest.raises(WorkbenchError, match="different components"):
        Pca.parse(line)


def test_rounding_in_a_constant_column_is_no_component():
    assert len(principal_components(np.full((7, 3), 0.1)).axes) == 0
