"""The area under the ROC curve: within each fold, then averaged over folds, then over classes."""

from math import inf, sqrt

import numpy as np

from workbench.measures.blocks import folds
from workbench.measures.estimate import Estimate, Spread, around
from workbench.measures.held_out import HeldOut, Predictions
from workbench.measures.measure import Measure
from workbench.measures.patients import Patients, averaged_classes, patients
from workbench.remembered import remembered

NO_AUC_LEAVE_ONE_OUT = (
    "Leave-one-out has no AUC: each patient is scored by another model, and pooling their risks biases it."
)
ONLY_CALLS = "gives only 0 and 1 in place of risks, which tends to lower its AUC"
NO_PAIRS = "No held-out set has patients both with and without the outcome."


@Measure(
    "auc",
    "AUC",
    "How often a patient with the outcome gets a higher risk than one without.",
    chance=0.5,
    spelled_out="AUC, area under the ROC curve",
    test="DeLong",
    rests_on="ranks",
    influence=lambda of: _discrimination(of)[1],
)
def auc(of: Predictions) -> Estimate:
    return Estimate(reason=NO_AUC_LEAVE_ONE_OUT) if of.scheme == "leave-one-out" else _discrimination(of)[0]


@remembered
def _discrimination(of: Predictions) -> tuple[Estimate, np.ndarray]:
    """The AUC, and how far each patient moves it. The influences add up to 0."""
    held_out, scheme, focus = of.held_out, of.scheme, of.focus
    people, by_fold = patients(held_out), folds(held_out)
    classes = averaged_classes(held_out).tolist() if focus is None else [focus]
    means, fewest = [], []
    pull, usable = np.zeros(by_fold.count), np.zeros(by_fold.count, dtype=bool)
    influence, deviations = np.zeros(len(held_out.y)), np.zeros(len(held_out.y))
    for each in classes:
        case = held_out.y == each
        areas, moves = fold_areas(held_out, of.values[:, each], case)
        holds = ~np.isnan(areas)
        if not holds.any():
            continue
        means.append(areas[holds].mean())
        # A class that few folds hold weighs as much in the mean as any other, so each of those folds pulls harder.
        pull[holds] += (areas[holds] - means[-1]) / holds.sum()
        usable |= holds
        influence += moves
        if scheme == "test-set":
            sides = people.among(case), people.among(of.weighing.known(~case))
            fewest.append(min(sides))
            deviations += moves * np.where(case, *(sqrt(count / max(count - 1, 1)) for count in sides))
    if not means:
        return Estimate(reason=NO_PAIRS), np.zeros(people.count)
    if scheme == "folds":
        spread = by_fold.spread(pull[usable] * usable.sum() / len(means))
    else:
        spread = delong(people, deviations / len(means), max(fewest))
    estimate = around(np.mean(means), spread)
    if not usable.all():
        lack = "a class" if held_out.is_followed.all() else "a class, or follow-up to the horizon"
        estimate = estimate.with_caution(f"From {usable.sum()} of {len(usable)} folds; the others lack {lack}.")
    if of.gives_no_risks and not of.ignores_predictors:
        estimate = estimate.with_caution(f"The learner {ONLY_CALLS}.")
    return estimate, people.total(influence) / len(means)


def delong(people: Patients, deviations: np.ndarray, fewest: int) -> Spread | None:
    """DeLong and others (1988). A patient's rows are added up before they are squared, after Obuchowski (1997)."""
    if fewest < 2:
        return None
    return Spread(people.total(deviations), people.batches - 1 if people.grouped else inf, fewest)


def fold_areas(held_out: HeldOut, risk: np.ndarray, case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's AUC, NaN where it lacks cases or controls, and how far each row moves their mean.

    A row's placement is the share of the other class in its fold that it is rightly ranked against; a tie is half.
    Under censoring, that share is by weight (Uno and others, 2007; Blanche and others, 2013).
    """
    edges, fold = fold_edges(held_out), folds(held_out).of_row
    order = order_within_folds(held_out, risk)
    risk, case = risk[order], case[order]
    as_case, as_control = (held_out.weighing.weighted(rows, order) for rows in (case, ~case))
    starts = np.ones(len(risk) + 1, dtype=bool)
    starts[1:-1] = risk[1:] != risk[:-1]
    starts[edges] = True
    ties = np.flatnonzero(starts)
    cases, controls = (np.concatenate([[0], np.cumsum(each)]) for each in (as_case, as_control))

    def halfway(before: np.ndarray) -> np.ndarray:
        at_ties = before[ties]
        middle = (at_ties[:-1] + at_ties[1:]) / 2
        return middle if len(middle) == len(risk) else np.repeat(middle, np.diff(ties))

    case_count, control_count = np.diff(cases[edges]), np.diff(controls[edges])
    pairs = case_count * control_count
    holds = (pairs > 0) & held_out.is_followed
    weight = holds / np.maximum(pairs, 1)
    outranked = halfway(controls) - controls[edges[:-1]][fold]
    outranking = cases[edges[1:]][fold] - halfway(cases)
    areas = np.bincount(fold, outranked * as_case, len(pairs)) / np.where(holds, pairs, np.nan)
    moves = np.zeros(len(risk))
    if holds.any():
        mean = areas[holds].mean()
        excess = np.where(case, outranked - (mean * control_count)[fold], outranking - (mean * case_count)[fold])
        moves[order] = excess * (weight / holds.sum())[fold]
    return areas.clip(0, 1), held_out.weighing.completed(moves)


def order_within_folds(held_out: HeldOut, values: np.ndarray) -> np.ndarray:
    """The order that sorts each fold's rows where they lie. Folds of one size are sorted as one matrix."""
    order = np.empty(len(values), dtype=np.intp)
    for rows in _folds_by_size(held_out):
        order[rows] = rows[:, :1] + values[rows].argsort(axis=1)
    return order


@remembered
def fold_edges(held_out: HeldOut) -> np.ndarray:
    return np.cumsum([0, *(fold.test_rows for fold in held_out.folds)])


@remembered
def _folds_by_size(held_out: HeldOut) -> list[np.ndarray]:
    edges = fold_edges(held_out)
    sizes = np.diff(edges)
    return [edges[:-1][sizes == size, None] + np.arange(size) for size in set(sizes.tolist())]
