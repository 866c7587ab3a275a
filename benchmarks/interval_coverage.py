"""How often the 95% intervals hold the truth, and how often equal learners are called different.

    python benchmarks/interval_coverage.py [TRIALS]

Each trial draws a new table and runs the default design on it. Two blocks of predictors are alike in every way, so a
learner on one block is exactly as good as the same learner on the other. The truth is what that trial's
models score on fresh patients; in brackets, it is the mean of that over all trials. It exits with 1 where a target
is missed.

The file is not called coverage.py, since numba would import it in place of the package of that name.
"""

import sys
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata

from workbench.data.read import from_frame
from workbench.data.sample import Predictors, Sample
from workbench.measures.estimate import ALPHA
from workbench.measures.measure import measure
from workbench.report.verdict import verdict
from workbench.steps.step import Step, Transform
from workbench.study.plan import Plan
from workbench.study.planning import make_plan, make_study
from workbench.study.result import Result
from workbench.study.runner import run_plan
from workbench.study.winner import p_against_chance
from workbench.views.differences import Differences
from workbench.views.scores import scores

SIZES = (100, 300, 1000)
LEARNERS = ("svm", "mlp", "rbf", "logistic")
EFFECTS = np.array([0.9, 0.6, 0.3, 0])
FRESH_PATIENTS = 1500
MEASURES = ("auc", "accuracy", "sensitivity", "specificity", "ppv", "npv", "kappa", "brier")
LEAST_COVERAGE, MOST_FALSE_ALARMS = 0.90, 0.06


@dataclass(frozen=True)
class OneBlock(Transform):
    start: int

    def apply(self, predictors: Predictors) -> Predictors:
        block = slice(self.start, self.start + len(EFFECTS))
        return Predictors(predictors.values[:, block], predictors.columns[block])


class Block(Step):
    name: ClassVar[str] = "block"
    start: int

    def fit(self, sample: Sample, seed: int) -> Transform:
        return OneBlock(self.start)

    def describe(self) -> str:
        return "One block of the predictors was used."


def draw(rows: int, signal: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two blocks of measurements, and an outcome that about a third of the patients have."""
    values = rng.normal(size=(rows, 2 * len(EFFECTS)))
    return values, rng.random(rows) < expit(signal * values @ np.tile(EFFECTS, 2) - 0.9)


def twins(learner: str) -> list[str]:
    return [f"{learner} name={name}" for name in ("first", "second")]


def compared(rows: int, learner: str, signal: float, rng: np.random.Generator) -> tuple[Plan, Result]:
    values, ill = draw(rows, signal, rng)
    dataset = from_frame(pd.DataFrame(values).add_prefix("marker_").assign(outcome=np.where(ill, "yes", "no")))
    plan = make_plan(dataset, make_study(dataset, learners=twins(learner), seed=int(rng.integers(2**31))))
    starts = zip(plan.candidates, (0, len(EFFECTS)), strict=True)
    plan = replace(plan, candidates=tuple(replace(each, steps=(Block(start=start),)) for each, start in starts))
    return plan, run_plan(plan, jobs=1)


def on_fresh_patients(plan: Plan, result: Result, index: int, rng: np.random.Generator) -> dict[str, float]:
    """What the models of the first repeat score, on average, on patients drawn anew for each, at their thresholds."""
    found, thresholds = [], result.runs[index].thresholds
    for at, fold in enumerate(plan.first_folds):
        values, ill = draw(FRESH_PATIENTS, 1, rng)
        model = plan.candidates[index].fit(plan.training(fold), plan.seed(fold))
        risks = model.predict(Predictors(values, plan.cohort.sample.predictors.columns))
        risk = risks[:, plan.cohort.labels.index("yes")]
        called = risk >= (result.study.rule.value if thresholds is None else thresholds[at])
        cells = (ill & called, ~ill & called, ill & ~called, ~ill & ~called)
        auc = (rankdata(risk)[ill].mean() - (ill.sum() + 1) / 2) / (~ill).sum()
        found.append([auc, np.mean((risk - ill) ** 2), *(cell.mean() for cell in cells)])
    return dict(zip(("auc", "brier", "tp", "fp", "fn", "tn"), np.mean(found, axis=0), strict=True))


def true_scores(fresh: pd.DataFrame) -> pd.DataFrame:
    tp, fp, fn, tn = (fresh[name] for name in ("tp", "fp", "fn", "tn"))
    chance = (tp + fn) * (tp + fp) + (tn + fp) * (tn + fn)
    return fresh.assign(
        accuracy=tp + tn,
        sensitivity=tp / (tp + fn),
        specificity=tn / (tn + fp),
        ppv=tp / (tp + fp),
        npv=tn / (tn + fn),
        kappa=(tp + tn - chance) / (1 - chance),
    )[list(MEASURES)]


def called_different(result: Result) -> bool:
    return bool((Differences().table(result).query("measure == 'auc'")["p"] < ALPHA).any())


def simulate(rows: int, trials: int) -> tuple[pd.Series, pd.Series, pd.Series]:
    """The shares of intervals that hold their own truth and the mean truth, and the shares of false calls."""
    rng = np.random.default_rng(rows)
    lows, highs, fresh, families, alarms, noise_alarms, answered, flattered = ([] for _ in range(8))
    for learner in islice(cycle(LEARNERS), trials):
        plan, result = compared(rows, learner, 1, rng)
        alarms.append(called_different(result))
        for index, (_, stated) in enumerate(scores(result).set_index("measure").groupby("learner")):
            lows.append(stated["low"])
            highs.append(stated["high"])
            fresh.append(on_fresh_patients(plan, result, index, rng))
            families.append(learner)
    for learner in islice(cycle(LEARNERS), trials // 2):
        result = compared(rows, learner, 0, rng)[1]
        noise_alarms.append(called_different(result))
        answered.append("to be better than" in verdict(result))
        flattered.append(any(p_against_chance(result, run) < ALPHA for run in result.runs))
    low, high = (pd.DataFrame(ends).reset_index(drop=True)[list(MEASURES)] for ends in (lows, highs))

    def held(truth: pd.DataFrame) -> pd.Series:
        return ((low <= truth) & (truth <= high)).sum() / low.count()

    own = pd.DataFrame(fresh)
    false_calls = {
        "equal learners: p under 0.05": np.mean(alarms),
        "pure noise: the answer calls one learner better": np.mean(answered),
        "pure noise: the answer says that one beats chance": np.mean(flattered),
        "pure noise: p under 0.05 between the learners": np.mean(noise_alarms),
    }
    return held(true_scores(own)), held(true_scores(own.groupby(families).transform("mean"))), pd.Series(false_calls)


def main(trials: int) -> int:
    own, mean, false_calls = (
        pd.concat(part, axis=1) for part in zip(*(simulate(n, trials) for n in SIZES), strict=True)
    )
    print(f"| {trials} trials a size | {' | '.join(f'{rows:,} patients' for rows in SIZES)} |\n|---|---|---|---|")
    for key in MEASURES:
        shares = (f"{one:.1%} ({other:.1%})" for one, other in zip(own.loc[key], mean.loc[key], strict=True))
        print(f"| {measure(key).title} | {' | '.join(shares)} |")
    for name, calls in false_calls.iterrows():
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in calls)} |")
    return int(own.min().min() < LEAST_COVERAGE or false_calls.max().max() > MOST_FALSE_ALARMS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
