import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.manifold import TSNE
from sklearn.manifold._t_sne import _joint_probabilities

from workbench.maps.affinities import gaussian_affinities
from workbench.maps.barnes_hut import Repulsion
from workbench.maps.tsne import Tsne
from workbench.threads import sharing


def test_affinities_have_the_perplexity_asked_for_at_any_scale():
    squares = np.sort(np.random.default_rng(0).random((3, 60))) * [[1e-9], [1], [1e9]]
    assert np.exp(entropy(gaussian_affinities(squares.astype(np.float32), 20), axis=1)) == pytest.approx(20, rel=1e-3)


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("spread", [0.01, 1, 30])
def test_the_trees_repulsion_is_near_the_sum_over_all_pairs(depth, spread):
    points = np.random.default_rng(0).normal(size=(1_500, 3)) * [spread, spread, spread * depth]
    w = squareform(1 / (1 + pdist(points, "sqeuclidean")))
    exact = (w**2).sum(axis=1)[:, None] * points - w**2 @ points
    with sharing(1) as share:
        push, total = Repulsion(1_500)(np.ascontiguousarray(points.T, np.float32), share)
    assert total == pytest.approx(w.sum(), rel=0.02)
    assert np.linalg.norm(push.T - exact) < 0.03 * np.linalg.norm(exact)


def test_the_reported_divergence_is_the_true_one(blobs):
    values, reports = blobs[0][:61], []
    _, positions = Tsne(perplexity=20).fit(values, watch=reports.append)
    p = _joint_probabilities(squareform(pdist(values, "sqeuclidean")), 20, 0)
    assert reports[-1].divergence == pytest.approx(entropy(p, 1 / (1 + pdist(positions, "sqeuclidean"))), abs=0.005)


def test_the_divergence_falls_as_low_as_scikit_learns(blobs):
    history = Tsne().fit(blobs[0])[0].history
    assert history[[0, -1], 0].tolist() == [0, 1000]
    assert history[-1, 1] < 1.1 * TSNE(random_state=0).fit(blobs[0]).kl_divergence_ < history[0, 1]


def test_the_learning_rate_and_iterations_are_obeyed(blobs):
    layout, positions = Tsne(learning_rate=1e-6, iterations=60).fit(blobs[0])
    assert layout.history[:, 0].tolist() == [0, 25, 50, 60]
    assert np.abs(positions).max() < 1e-3


def test_the_methods_text_gives_the_perplexity_that_was_used():
    assert "perplexity 6," in Tsne().settled(20).describe()
