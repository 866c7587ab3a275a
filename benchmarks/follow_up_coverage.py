"""How often the 95% intervals hold the truth under censoring, and how often equal learners are called different.

    python benchmarks/follow_up_coverage.py [TRIALS]

It goes as interval_coverage.py does. The truth is what a trial's models score on fresh patients whom nobody censors,
so no weight enters it. Harrell's C depends on the censoring, so its truth counts every pair of fresh censored
patients. It exits with 1 where a target is missed.
"""

import sys
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
import pandas as pd
from interval_coverage import EFFECTS, LEAST_COVERAGE, Block, true_scores, twins
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from workbench.data.read import from_frame
from workbench.data.sample import Predictors
from workbench.measures.counts import net_benefit
from workbench.measures.estimate import ALPHA, Estimate
from workbench.measures.measure import measure
from workbench.study.differences import paired
from workbench.study.plan import Plan
from workbench.study.planning import make_plan, make_study
from workbench.study.result import Result, Run
from workbench.study.runner import run_plan

LEARNERS = ("cox", "svm", "mlp", "rbf")
HORIZON, THRESHOLD = 24, 0.3
DRAWS, FRESH_PATIENTS = 10, 1000


@dataclass(frozen=True)
class Setting:
    """`leaving` and `competing` are rates a month."""

    patients: int
    design: str = "kfold"
    leaving: float = 1 / 40
    competing: float = 0
    visits: int = 1


SETTINGS = {
    "150 patients": Setting(150),
    "500 patients": Setting(500),
    "500, heavy censoring, competing events": Setting(500, leaving=1 / 18, competing=1 / 60),
    "200, three rows each": Setting(200, visits=3),
    "a test set of 200": Setting(500, "split train=60"),
}


def draw(patients: int, setting: Setting, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two blocks of measurements, and the whole months until censoring, the event and a competing one."""
    values = rng.normal(size=(patients, 2 * len(EFFECTS)))
    rates = np.broadcast_arrays(setting.leaving, np.exp(0.7 * values @ np.tile(EFFECTS, 2)) / 80, setting.competing)
    return values, np.floor(rng.exponential(size=(3, patients)) / np.maximum(rates, 1e-12))


def measured(values: np.ndarray, setting: Setting, rng: np.random.Generator) -> np.ndarray:
    return values + 0.4 * rng.normal(size=values.shape) if setting.visits > 1 else values


def ending(ends: np.ndarray) -> np.ndarray:
    """Within one month, the event comes first and censoring last."""
    return (ends + np.array([[0.2], [0], [0.1]])).argmin(axis=0)


def compared(setting: Setting, learner: str, rng: np.random.Generator) -> tuple[Plan, Result]:
    values, ends = draw(setting.patients, setting, rng)
    patient = np.repeat(np.arange(setting.patients), setting.visits)
    table = pd.DataFrame(measured(values[patient], setting, rng)).add_prefix("marker_")
    table["months"], table["status"] = (
        ends.min(axis=0)[patient],
        np.take(["censored", "ill", "died"], ending(ends))[patient],
    )
    choices = {
        "target": "status",
        "positive": "ill",
        "follow_up": "months",
        "horizon": HORIZON,
        "design": setting.design,
    }
    choices |= {"competing": ["died"]} if setting.competing else {}
    if setting.visits > 1:
        table["patient"], choices["group"] = patient, "patient"
    dataset, seed = from_frame(table), int(rng.integers(2**31))
    plan = make_plan(dataset, make_study(dataset, learners=twins(learner), threshold=THRESHOLD, seed=seed, **choices))
    starts = zip(plan.candidates, (0, len(EFFECTS)), strict=True)
    plan = replace(plan, candidates=tuple(replace(each, steps=(Block(start=start),)) for each, start in starts))
    return plan, run_plan(plan, jobs=1)


def on_fresh_patients(plan: Plan, index: int, setting: Setting, rng: np.random.Generator) -> dict[str, float]:
    models = [plan.candidates[index].fit(plan.training(fold), plan.seed(fold)) for fold in plan.first_folds]
    areas, risks, cases = [], [], []
    for model in islice(cycle(models), DRAWS):
        values, ends = draw(FRESH_PATIENTS, setting, rng)
        risk = model.predict(Predictors(measured(values, setting, rng), plan.cohort.sample.predictors.columns))[:, 1]
        ill, end = (ends[1] <= HORIZON) & (ends[1] <= ends[2]), ending(ends)
        time = np.where(end == 2, np.inf, ends.min(axis=0) + 0.5 * (end == 0))
        order = np.sign(risk[end == 1, None] - risk)[time[end == 1, None] < time]
        areas.append([(rankdata(risk)[ill].mean() - (ill.sum() + 1) / 2) / (~ill).sum(), (1 + order.mean()) / 2])
        risks.append(risk)
        cases.append(ill)
    risk, ill = np.concatenate(risks), np.concatenate(cases)
    called, (auc, c_index) = risk >= THRESHOLD, np.mean(areas, axis=0)
    tp, fp, fn, tn = (cell.mean() for cell in (ill & called, ~ill & called, ill & ~called, ~ill & ~called))
    counts = pd.DataFrame([{"auc": auc, "brier": np.mean((risk - ill) ** 2), "tp": tp, "fp": fp, "fn": fn, "tn": tn}])
    slope = LogisticRegression(C=1e9).fit(logit(risk.clip(1e-8, 1 - 1e-8))[:, None], ill).coef_[0, 0]
    benefit = tp - fp * THRESHOLD / (1 - THRESHOLD)
    others = {"c_index": c_index, "net_benefit": benefit, "oe_ratio": ill.mean() / risk.mean(), "slope": slope}
    return true_scores(counts).iloc[0].to_dict() | others


def stated(result: Result, run: Run) -> dict[str, Estimate]:
    return result.estimates(run, calibration=True) | {"net_benefit": net_benefit.estimate(result.scored(run))}


def simulate(setting: Setting, trials: int) -> pd.Series:
    """The share of the intervals that hold the truth, and the share of differences with a p under 0.05."""
    rng, held, others = np.random.default_rng(setting.patients), [], []
    for learner in islice(cycle(LEARNERS), trials):
        plan, result = compared(setting, learner, rng)
        truths = [on_fresh_patients(plan, index, setting, rng) for index in range(2)]
        for run, truth in zip(result.runs, truths, strict=True):
            found = {key: each for key, each in stated(result, run).items() if key in truth and each.low < each.high}
            held.append({measure(key).title: each.low <= truth[key] <= each.high for key, each in found.items()})
        facts = {"censored before the horizon": 1 - result.held_out.follow_up.known.mean()}
        for each in result.outcome.compared(result.scheme):
            [gap], truth = paired(result, each), truths[0][each.key] - truths[1][each.key]
            held.append({f"a difference in {each.in_sentence}": gap.estimate.low <= truth <= gap.estimate.high})
            facts[f"equal learners: p under 0.05 for {each.in_sentence}"] = gap.p < ALPHA
        others.append(facts)
    return pd.concat({"held": pd.DataFrame(held).astype(float).mean(), "other": pd.DataFrame(others).mean()})


def main(trials: int) -> int:
    table = pd.DataFrame({name: simulate(setting, trials) for name, setting in SETTINGS.items()})
    print(f"| {trials} trials each | {' | '.join(table)} |\n{'|---' * (len(SETTINGS) + 1)}|")
    for (_, name), shares in table.iterrows():
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    return int(table.loc["held"].min().min() < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
