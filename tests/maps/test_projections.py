"""What every kind of map must do."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier

from workbench.errors import WorkbenchError
from workbench.maps.pca import Pca
from workbench.maps.tsne import Tsne
from workbench.maps.umap import Umap

every_map = pytest.mark.parametrize("kind", [Pca, Tsne, Umap])
neighbour_maps = pytest.mark.parametrize("kind", [Tsne, Umap])


@every_map
@pytest.mark.parametrize("dimensions", [2, 3])
def test_new_patients_land_among_their_own_group(kind, dimensions, blobs):
    values, group = blobs
    layout, positions = kind(dimensions=dimensions).fit(values[:180])
    assert positions.shape == (180, dimensions)
    assert KNeighborsClassifier().fit(positions, group[:180]).score(layout.place(values[180:]), group[180:]) == 1


@every_map
def test_a_new_patients_place_does_not_depend_on_the_others(kind, blobs):
    layout, _ = kind().fit(blobs[0][:180])
    assert layout.place(blobs[0][200:201]) == pytest.approx(layout.place(blobs[0][180:])[20:21])


@neighbour_maps
def test_neighbours_among_the_digits_stay_neighbours(kind):
    digits = load_digits().data[:800]
    assert trustworthiness(digits, kind().fit(digits)[1]) > 0.985


@neighbour_maps
def test_the_seed_fixes_a_map(kind, blobs):
    first, again, other = (kind().fit(blobs[0], seed=seed)[1] for seed in (5, 5, 6))
    assert (first == again).all()
    assert not np.allclose(first, other)


@neighbour_maps
def test_the_number_of_cores_does_not_change_a_map(kind, blobs, monkeypatch):
    alone = kind().fit(blobs[0])[1]
    monkeypatch.setattr("workbench.threads.ROWS_A_THREAD", 10)
    monkeypatch.setattr("workbench.threads.thread_count", lambda jobs: 3)
    assert (kind().fit(blobs[0])[1] == alone).all()


@neighbour_maps
def test_supervision_parts_the_training_patients_even_on_noise_but_not_new_ones(kind):
    rng = np.random.default_rng(0)
    values, classes = rng.normal(size=(600, 8)), rng.integers(2, size=600)
    layout, positions = kind(supervision=1).fit(values[:300], classes[:300])
    reader = KNeighborsClassifier().fit(positions, classes[:300])
    assert reader.score(positions, classes[:300]) > 0.95
    assert reader.score(layout.place(values[300:]), classes[300:]) < 0.6


@neighbour_maps
def test_a_plain_map_ignores_the_classes(kind, blobs):
    assert (kind().fit(*blobs)[1] == kind().fit(blobs[0])[1]).all()


@every_map
@pytest.mark.parametrize(
    "values",
    [np.zeros((120, 2)), np.arange(4.0)[:, None], np.tile(np.eye(2), (150, 1)), np.eye(6, 300), np.ones((9, 70))],
    ids=["all alike", "four rows", "two kinds of copy", "wide", "wide and alike"],
)
def test_awkward_tables_get_a_map(kind, values):
    layout, positions = kind(dimensions=3).fit(values)
    assert positions.shape == (len(values), 3)
    assert np.isfinite(positions).all()
    assert np.isfinite(layout.place(values + 1)).all()


@neighbour_maps
def test_too_few_and_too_many_rows_are_refused(kind):
    with pytest.raises(WorkbenchError, match="at least 4 rows"):
        kind().fit(np.eye(3))
    with pytest.raises(WorkbenchError, match="up to 200,000 rows"):
        kind().fit(np.zeros((200_001, 1)))


@neighbour_maps
def test_a_watcher_can_stop_the_fit(kind, blobs):
    def stop(progress):
        if progress.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kind().fit(blobs[0], watch=stop)
