"""Results built from given or invented predictions, so that a formula can be tested without fitting anything."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from workbench.api.comparison import Comparison
from workbench.data.dataset import Source
from workbench.data.follow_up import FollowUp
from workbench.measures.held_out import FoldFacts, HeldOut
from workbench.study.result import Result, Run
from workbench.study.study import Study

SKILLS = {"svm": 1.3, "mlp": 1.2, "logistic": 0.6, "majority": 0}
HORIZON = 10.5


def result_of(y, values, sizes=None, repeats=1, row=None, patient=None, labels=("well", "ill"), scheme=None, **fields):
    """`values` maps a learner to its risks, probabilities or numbers, fold after fold. With no `sizes`, a test set."""
    y = np.asarray(y)
    scheme = scheme or ("test-set" if sizes is None else "folds")
    sizes = [len(y)] if sizes is None else list(sizes)
    rows, folds = len(y) // repeats, len(sizes) // repeats
    facts = tuple(
        FoldFacts(at // folds + 1, at % folds + 1, "", rows - size or rows, size, ()) for at, size in enumerate(sizes)
    )
    runs = []
    for name, given in values.items():
        given = np.asarray(given, dtype=float)
        if given.ndim == 1:
            given = np.column_stack([1 - given, given]) if labels else given[:, None]
        runs.append(
            Run(
                name,
                name,
                name,
                name in ("logistic", "majority"),
                "",
                given,
                0.25,
                ({},) * len(sizes),
                None,
                name == "majority",
            )
        )
    study = Study(
        source=Source(name="ward.csv", sha256=""), target="outcome", positive="ill" if "ill" in labels else None
    )
    held_out = HeldOut(facts, np.tile(np.arange(1, rows + 1), repeats) if row is None else row, y, patient)
    blank = {"roles": {}, "exclusions": (), "findings": (), "methods": (), "failures": (), "versions": {}}
    return Result(
        **{**blank, "created": "", "seconds": 1.0, "file_rows": rows, "included_rows": rows, **fields},
        study=study,
        labels=tuple(labels),
        scheme=scheme,
        held_out=held_out,
        runs=tuple(runs),
    )


def invented(rows=300, shares=(0.65, 0.35), folds=10, repeats=1, skills=SKILLS, seed=0, labels=None, **fields):
    """Learners of the given skills on stratified folds. With one fold it is a test set, and with no shares a number."""
    rng = np.random.default_rng(seed)
    classes = len(shares)
    y = rng.choice(classes, rows, p=shares) if classes else rng.normal(50, 10, rows)
    dealt = []
    for _ in range(repeats):
        order = rng.permutation(rows)
        order = order[np.argsort(y[order], kind="stable")] if classes else order
        dealt += [order[fold::folds] for fold in range(folds)]
    at = np.concatenate(dealt)
    shared = rng.normal(size=(rows, max(classes, 1)))[at]
    values = {}
    for name, skill in skills.items():
        noise = 0.9 * shared + 0.44 * rng.normal(size=shared.shape)
        if classes:
            evidence = skill * (skill * np.eye(classes)[y[at]] + noise)
            values[name] = softmax(evidence + np.log(np.maximum(shares, 1e-300)), axis=1)
        else:
            values[name] = 50 + skill * (skill * (y[at] - 50) + 10 * noise[:, 0]) / (1 + skill**2)
    if labels is None:
        labels = ("well", "ill") if classes == 2 else tuple(f"type {each + 1}" for each in range(classes))
    sizes = None if folds == 1 else map(len, dealt)
    return result_of(y[at], values, sizes, repeats, at + 1, labels=labels, **fields)


def copied(result, times):
    """The same Result with each row as several identical visits of one patient."""
    held_out = result.held_out
    patient = np.repeat(held_out.row, times)
    return result_of(
        np.repeat(held_out.y, times),
        {run.name: np.repeat(run.values, times, axis=0) for run in result.runs},
        [fold.test_rows * times for fold in held_out.folds],
        held_out.repeats,
        (patient - 1) * times + np.tile(np.arange(1, times + 1), len(held_out.y)),
        patient,
        result.labels,
        result.scheme,
    )


def cohort(rows, seed=0, competing=0.0, leaving=1 / 15, tied=False):
    """Follow-up, a good risk and a poorer one. Tied times are whole numbers from 0, and their risks tie too."""
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(2, rows))
    ends = rng.exponential(size=(3, rows)) / np.maximum([[leaving], [1 / 30], [competing]], 1e-12)
    ends[1] /= np.exp(x)
    risks = 1 - np.exp(-HORIZON / 30 * np.exp([x, 0.6 * x + 0.6 * noise]))
    time = ends.min(axis=0)
    if tied:
        time, risks = np.floor(time), risks.round(2).clip(0.01, 0.99)
    return FollowUp(time, ends.argmin(axis=0), HORIZON), *risks


def followed(follow_up, values, **fields):
    """As `result_of`, for an event by a horizon."""
    result = result_of(follow_up.case.astype(int), values, **fields)
    competing = ("died",) if follow_up.competes else ()
    study = result.study.changed(follow_up="months", horizon=follow_up.horizon, competing=competing)
    return replace(result, study=study, held_out=replace(result.held_out, follow_up=follow_up))


def viewed(result, name, **options):
    return Comparison(result).view(name, **options)


def printed(result, view):
    return Comparison(result).show(view).printed
