"""The default comparison of an event by a horizon, against scikit-survival on its own cohorts and the same folds.

Name cohorts, or `large` for the 70,000 rows, to run only those. The cohorts need `pip install scikit-survival`.
It is no dependency: it brings numexpr, which pandas would then use.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from tables import patients
from timing import SCRATCH, process_seconds, show, workbench_seconds

PEER = Path(__file__).with_name("scikit_survival.py")
OURS = ("svm", "mlp", "rbf", "cox")
SOURCE, PREDICTIONS, ANSWERS = SCRATCH / "table.csv", SCRATCH / "predictions.csv", SCRATCH / "peer.npy"
HORIZONS = {
    "veterans_lung_cancer": 90,
    "breast_cancer": 1825,
    "whas500": 365,
    "gbsg2": 1095,
    "aids": 270,
    "flchain": 1825,
}
LARGE, MANY_ROWS, FOLDS_OF_MANY = "large", 3_000, 4  # ten folds of its forest take minutes on flchain
TIMED_FROM, TIMES_AS_FAST, TIMES_AS_SLOW = 500, 5, 2


def ours(table: pd.DataFrame, horizon: float, *more: object) -> float:
    table.to_csv(SOURCE, index=False)
    outcome = "--target", "event", "--positive", "yes", "--follow-up", "days", "--horizon", horizon
    return workbench_seconds("compare", SOURCE, *outcome, "--json", *more)


def cohort(name: str) -> pd.DataFrame:
    from sksurv import datasets

    x, y = getattr(datasets, f"load_{name}")()
    event, days = (y[field] for field in y.dtype.names)
    x = x.drop(columns="chapter", errors="ignore")  # the cause of death
    return x.assign(days=days, event=np.where(event, "yes", "no"))


def mean_auc(table: pd.DataFrame, horizon: float, rows: pd.DataFrame, scores: np.ndarray) -> float:
    """At the horizon, over the folds, with scikit-survival's curve of censoring."""
    from sksurv.nonparametric import kaplan_meier_estimator

    event, days = (table["event"] == "yes").to_numpy(), table["days"].to_numpy()
    times, followed = kaplan_meier_estimator(event, days, reverse=True)
    case = event & (days <= horizon)
    weights = (case | (days >= horizon)) / np.append(1, followed)[np.searchsorted(times, np.minimum(days, horizon))]
    folds = rows.assign(score=scores, at=rows["row"] - 1).groupby(["repeat", "fold"])
    return np.mean([roc_auc_score(case[f["at"]], f["score"], sample_weight=weights[f["at"]]) for _, f in folds])


def race(name: str, horizon: float) -> dict[str, float]:
    table = cohort(name)
    design = ("--folds", FOLDS_OF_MANY, "--repeats", 1) if len(table) > MANY_ROWS else ("--repeats", 3)
    our_time = ours(table, horizon, "--predictions", PREDICTIONS, *design)
    rows = pd.read_csv(PREDICTIONS).sort_values(["repeat", "fold"], kind="stable")
    own = {learner: rows[rows["learner"] == learner] for learner in OURS}
    areas = {learner: mean_auc(table, horizon, each, each["p_yes"].to_numpy()) for learner, each in own.items()}
    for peer in ("cox", "forest"):
        their_time = process_seconds(sys.executable, PEER, SOURCE, PREDICTIONS, ANSWERS, peer)
        areas[f"its {peer}"] = mean_auc(table, horizon, own["svm"], np.load(ANSWERS))
    work = f"{name}, {len(table):,} × {table.shape[1] - 2}, by day {horizon:,}"
    target = verdict(f"{TIMES_AS_FAST}x", their_time >= TIMES_AS_FAST * our_time) if len(table) >= TIMED_FROM else ""
    show(work, our_time, "scikit-survival's forest alone", their_time, spelled(areas) + target)
    return areas


def spelled(areas: dict[str, float]) -> str:
    return "AUC " + ", ".join(f"{name} {area:.3f}" for name, area in areas.items())


def verdict(target: str, is_met: bool) -> str:
    return f"; the target of {target} is {'met' if is_met else 'MISSED'}"


def followed_patients(rows: int) -> pd.DataFrame:
    """The predictors and classes of `patients`. The ill have their events sooner, and a fifth of all leave early."""
    table, rng = patients(rows), np.random.default_rng(1)
    ill = table.pop("outcome") == "ill"
    event, leaving = (
        np.where(ill, rng.uniform(0, 365, rows), 366 + rng.exponential(700, rows)),
        rng.exponential(1200, rows),
    )
    return table.assign(days=np.minimum(event, leaving).round(), event=np.where(event < leaving, "yes", "no"))


def against_a_plain_outcome(rows: int) -> None:
    patients(rows).to_csv(SOURCE, index=False)
    plain = workbench_seconds("compare", SOURCE, "--json")
    followed = ours(followed_patients(rows), 365)
    remark = f"{followed / plain:.2f} times as long" + verdict(f"{TIMES_AS_SLOW}", followed <= TIMES_AS_SLOW * plain)
    show(f"{rows:,} × 12 with follow-up", followed, "the same with a plain outcome", plain, remark)


def against_the_peers(names: list[str]) -> None:
    means = pd.DataFrame([race(name, HORIZONS[name]) for name in names]).mean()
    target = verdict("its better model's", means[["svm", "mlp", "rbf"]].min() >= means[["its cox", "its forest"]].max())
    print(f"| the mean of those cohorts | | | | | {spelled(means.to_dict())}{target} |", flush=True)


def main(names: list[str]) -> None:
    if strange := set(names) - {*HORIZONS, LARGE}:
        sys.exit(f"There is no {min(strange)}. Choose among: {' '.join(HORIZONS)} {LARGE}")
    ours(followed_patients(600), 365, "--repeats", 1)  # compiled code reaches its cache
    if cohorts := [name for name in names if name != LARGE]:
        if find_spec("sksurv"):
            against_the_peers(cohorts)
        else:
            print("For scikit-survival's cohorts, first run: pip install scikit-survival", file=sys.stderr)
    if LARGE in names:
        against_a_plain_outcome(70_000)


if __name__ == "__main__":
    main(sys.argv[1:] or [*HORIZONS, LARGE])
