"""How strongly each patient is drawn to each of their neighbours."""

from typing import TYPE_CHECKING

import numpy as np

from workbench.compiled import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def gaussian_affinities(squares: np.ndarray, perplexity: float) -> np.ndarray:
    """t-SNE's p(j|i): rows that sum to 1 and have the given perplexity (van der Maaten and Hinton 2008, eq. 1)."""
    weights = _decaying(squares - squares[:, :1], np.log(perplexity), True)
    return weights / weights.sum(axis=1, keepdims=True)


def fuzzy_memberships(squares: np.ndarray) -> np.ndarray:
    """UMAP's weights: 1 up to the nearest distinct neighbour, summing to log₂ k (McInnes et al. 2018, section 3.1)."""
    distances = np.sqrt(squares)
    closest = np.take_along_axis(distances, (distances > 0).argmax(axis=1)[:, None], axis=1)
    return _decaying(np.maximum(distances - closest, 0), np.log2(squares.shape[1] + 1), False)


def favouring_own_class(weights: np.ndarray, found: np.ndarray, classes: np.ndarray, supervision: float) -> np.ndarray:
    """Ties across classes, weakened by the share `supervision`. Each patient's ties keep their total."""
    # A patient with no neighbour of their own class keeps their ties, even under full supervision.
    kept = weights * np.where(classes[found] == classes[:, None], 1, max(1 - supervision, 1e-6)).astype(np.float32)
    return kept * (weights.sum(axis=1) / kept.sum(axis=1))[:, None]


def as_graph(found: np.ndarray, weights: np.ndarray) -> "csr_array":
    from scipy.sparse import csr_array

    rows, count = found.shape
    return csr_array((weights.ravel(), found.ravel(), np.arange(rows + 1, dtype=np.int32) * count), (rows, rows))


@kernel(fastmath=True)
def _decaying(gaps: np.ndarray, wanted: float, of_entropy: bool) -> np.ndarray:
    """exp(−rate × gap), with each row's rate bisected until its entropy, or else its sum, is the one wanted."""
    weights = np.empty_like(gaps)
    for row in range(len(gaps)):
        low, high, rate = 0.0, 0.0, 4 / max(gaps[row].mean(), 1e-30)
        for _ in range(40):
            total = spread = 0.0
            for at in range(gaps.shape[1]):
                weights[row, at] = np.exp(np.float32(-min(rate * gaps[row, at], 60)))
                total += weights[row, at]
                spread += weights[row, at] * min(rate * gaps[row, at], 60)
            excess = (np.log(total) + spread / total if of_entropy else total) - wanted
            if abs(excess) < 1e-4:
                break
            low, high = (rate, high) if excess > 0 else (low, rate)
            rate = (low + high) / 2 if high else rate * 2
    return weights
