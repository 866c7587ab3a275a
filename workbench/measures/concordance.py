"""Harrell's C: within each fold and then averaged over the folds, as AUC is."""

import numpy as np

from workbench.data.follow_up import COMPETING, EVENT
from workbench.measures.auc import delong, fold_edges, order_within_folds
from workbench.measures.blocks import folds
from workbench.measures.estimate import Estimate, around
from workbench.measures.held_out import HeldOut, Predictions
from workbench.measures.measure import Measure
from workbench.measures.patients import patients
from workbench.remembered import remembered

NO_C_LEAVE_ONE_OUT = (
    "Leave-one-out has no C-index: each patient is scored by another model, and pooling their risks biases it."
)
NO_PAIRS = "No held-out set has a patient with the event and another who was followed for longer."


@Measure(
    "c_index",
    "C-index",
    "How often, of two patients, the one who has the event sooner gets the higher risk. It spans all follow-up.",
    chance=0.5,
    spelled_out="C-index, Harrell's concordance over all follow-up",
    test="paired z",
    rests_on="ranks",
    at_horizon=False,
)
def c_index(of: Predictions) -> Estimate:
    """Harrell and others (1982). A test set has the infinitesimal jackknife's variance, as in R's `survival`."""
    if of.scheme == "leave-one-out":
        return Estimate(reason=NO_C_LEAVE_ONE_OUT)
    held_out = of.held_out
    scores, moves = fold_concordances(held_out, of.values[:, EVENT])
    holds = ~np.isnan(scores)
    if not holds.any():
        return Estimate(reason=NO_PAIRS)
    if of.scheme == "folds":
        spread = folds(held_out).spread(scores[holds])
    else:
        people, (order, _, event) = patients(held_out), _by_time(held_out)
        spread = delong(people, moves, len(np.unique(people.of_row[order[event]])))
    estimate = around(scores[holds].mean(), spread)
    caution = f"From {holds.sum()} of {len(holds)} folds; the others have no pair to compare."
    return estimate if holds.all() else estimate.with_caution(caution)


def fold_concordances(held_out: HeldOut, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's C, NaN where it has no pair, and how far each row moves that of its fold. Tied risks are half."""
    from workbench.measures.pairs import pairs_with_earlier

    edges, fold = fold_edges(held_out), folds(held_out).of_row
    order, turn, event = _by_time(held_out)
    by_risk, rank = order_within_folds(held_out, risk), np.empty(len(risk), dtype=np.int64)
    rank[by_risk] = _first_of_equals(risk[by_risk], edges) - edges[fold]
    rank = rank[order]
    # Each pair is met twice: from its later row, and then, going back in time, from its event.
    sooner, above = pairs_with_earlier(turn, rank, event, edges)
    backwards = turn[::-1].copy(), rank[::-1].copy(), np.ones_like(event), edges[-1] - edges[::-1]
    later, below = (each[::-1] * event for each in pairs_with_earlier(*backwards))
    pairs = np.bincount(fold, later)
    pairs[pairs == 0] = np.nan
    lead = np.bincount(fold, below) / pairs  # Somers' D
    moves = np.empty(len(risk))
    moves[order] = (below - above - lead[fold] * (sooner + later)) / (2 * pairs[fold])
    return (1 + lead) / 2, moves


@remembered
def _by_time(held_out: HeldOut) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The order of each fold's rows in time and, in that order, each one's turn and whether it had the event.

    Events at one time share a turn, and so make no pair. A row censored at that time comes after them. A competing
    event rules the event out for ever, so it comes last (Wolbers and others, 2009).
    """
    follow_up = held_out.follow_up
    assert follow_up is not None
    event = follow_up.event == EVENT
    place = np.unique(np.where(follow_up.event == COMPETING, np.inf, follow_up.time), return_inverse=True)[1]
    turn = 2 * place.astype(np.int64) + ~event
    order = order_within_folds(held_out, turn)
    return order, turn[order], event[order]


def _first_of_equals(rising: np.ndarray, edges: np.ndarray) -> np.ndarray:
    starts = np.append(True, rising[1:] != rising[:-1])
    starts[edges[:-1]] = True
    return np.flatnonzero(starts)[np.cumsum(starts) - 1]
