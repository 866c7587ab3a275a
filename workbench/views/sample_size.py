"""Whether there are enough patients for so many predictors, by the criteria of Riley and others (2019)."""

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil, exp, log

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, counted
from workbench.measures.patients import patients, patients_of
from workbench.measures.weighing import ForCensoring
from workbench.outcomes.classes import Classes
from workbench.outcomes.number import Number
from workbench.steps.impute import Impute
from workbench.steps.missing import Blanking
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph, Table
from workbench.views.kit.names import class_called, learner_in_sentence
from workbench.views.kit.printed import Printed
from workbench.views.result_view import Label, ResultView, Subject

CAUTIOUS_SHARE = 0.15
SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
PATIENTS_FOR_VARIANCE = 234
EVENTS_TO_VALIDATE = 100
LITTLE_OVERFITTING = "Overfitting shrinks the effects by at most 10%"
LITTLE_OPTIMISM = "R² is overstated by at most 0.05"


class SampleSize(ResultView):
    name = "sample-size"
    title = "Are there enough patients?"
    help = "What a regression model with so many predictors needs, by the criteria of Riley and others."
    tab, section = "Sample", "sample-size"
    outcomes = (Classes, Number)
    needs = "table"
    suits = ("comparison",)
    is_routine = True

    explained: float = Field(CAUTIOUS_SHARE, title="Expected R²", description="Nagelkerke's, for classes.")
    label: Label = None

    @classmethod
    def applies(cls, result: Result) -> bool:
        """The criteria count a regression's parameters, which says nothing of how many images are needed."""
        return super().applies(result) and not result.pixels and not all(run.is_score for run in result.rivals)

    def compute(self, on: Subject) -> ViewTable:
        """A row a criterion: criterion, needed, available, enough. The note gives the conclusion and assumptions.

        `explained` is the R² that a model is expected to reach (Nagelkerke's, for classes). With many classes, the one
        set against the rest is by default the rarest.
        """
        result, plan, explained, label = on.result, on.plan, self.explained, self.label
        if not 0.001 <= explained <= 0.85:
            raise WorkbenchError(f"The expected R² is {explained}, but it must be from 0.001 to 0.85.")
        # Cross-validation stands for a model of all the patients, and a test set for one of the training patients.
        tested = result.scheme == "test-set"
        sample = plan.training(plan.folds[0]) if tested else plan.cohort.sample
        (parameters, whose), available = _parameters(result, plan, sample), patients_of(sample).count
        size = f"{counted(parameters, 'parameter')} ({whose}, counting every term but the intercept)"
        if isinstance(result.outcome, Classes):
            highest, variance, how_common = _rarity(result, sample, label)
            needed, size = needed_for_risks(parameters, highest, variance, explained), f"{how_common} and {size}"
            cox_snell = explained * highest
            assumed = f"a Nagelkerke R² of {explained:g}, which is a Cox–Snell R² of {cox_snell:.3f}"
        else:
            needed, assumed = needed_for_numbers(parameters, explained), f"an R² of {explained:g}"
        table = pd.DataFrame({"criterion": list(needed), "needed": list(needed.values()), "available": available})
        table["enough"] = table["needed"] <= available
        meet = "meet" if table["enough"].all() else "fall short of"
        who = "participants who were trained on" if tested else "participants"
        basis = "a cautious default" if explained == CAUTIOUS_SHARE else "the value that the analyst gave"
        note = (
            f"The {available:,} {who} {meet} the criteria of Riley et al. (2019), which ask for "
            f"{table['needed'].max():,} with {size}. This assumes {assumed}: {basis}, and not one estimated from these "
            "data. The criteria are for regression; a more flexible learner may need many more."
            f"{_small_test_set(result) if tested else ''}"
        )
        return ViewTable(table, note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        rows = [
            [name, f"{needed:,}", f"{there:,}", "yes" if met else "no"] for name, needed, there, met in table.values
        ]
        return Printed(pd.DataFrame(rows, columns=["Criterion", "Needed", "Available", "Met"]), ())

    def caption(self, result: Result) -> str:
        return f"The participants needed by the criteria of Riley et al., at an assumed R² of {self.explained:g}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        yield Paragraph(found.note)
        yield Table.of_printed(self.name, self.caption(result), self.printed(result, found.frame), found.frame)


def _small_test_set(result: Result) -> str:
    if result.positive is None:
        return ""
    case, people = result.held_out.y == result.positive, patients(result.held_out)
    cases, others = people.among(case), people.among(people.weighing.known(~case))
    if min(cases, others) >= EVENTS_TO_VALIDATE:
        return ""
    return (
        f" Of the participants who were scored, {cases:,} had the outcome and {others:,} did not; at least "
        f"{EVENTS_TO_VALIDATE} of each are advised for testing a model (Vergouwe et al., 2005)."
    )


def _rarity(result: Result, sample: Sample, label: str | None) -> tuple[float, float, str]:
    """The highest Cox-Snell R² that the outcome allows, a patient's variance in the overall risk, and the words."""
    if (follow_up := sample.follow_up) is not None:
        events, risks = float(np.mean(follow_up.case)), ForCensoring(follow_up).completed(follow_up.case)
        words = f"events seen in {events:.1%} and a risk of {risks.mean():.1%}{result.outcome.by_when}"
        return highest_for_times(events), float(risks.var()), words
    counts = np.bincount(sample.y, minlength=sample.classes)
    rarest = int(np.where(counts > 0, counts, np.inf).argmin())
    focus = rarest if label is None and result.positive is None else result.outcome.class_of(label)
    if not 0 < (share := counts[focus] / len(sample)) < 1:
        raise WorkbenchError(f"The class '{result.labels[focus]}' has no training rows to set against the rest.")
    words = f"a prevalence of {share:.1%} ({class_called(result, result.labels[focus])})"
    return highest_for_classes(share), share * (1 - share), words


def highest_for_classes(prevalence: float) -> float:
    return 1 - exp(2 * (prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)))


def highest_for_times(events: float) -> float:
    """From the events a patient, under a constant hazard."""
    return 1 - exp(2 * events * (log(events) - 1))


def needed_for_risks(parameters: int, highest: float, variance: float, explained: float) -> dict[str, int]:
    cox_snell = explained * highest

    def for_shrinkage(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - cox_snell / shrinkage)))

    return {
        LITTLE_OVERFITTING: for_shrinkage(SHRINKAGE),
        LITTLE_OPTIMISM: for_shrinkage(explained / (explained + OPTIMISM)),
        "The overall risk is known to within 0.05": ceil((1.96 / MARGIN) ** 2 * variance),
    }


def needed_for_numbers(parameters: int, explained: float) -> dict[str, int]:
    """Their fourth criterion, on the mean outcome, is left out: it depends on where the scale has its zero."""

    def shrinks_little(patients: int) -> bool:
        apparent = (explained * (patients - parameters - 1) + parameters) / (patients - 1)
        return 1 + (parameters - 2) / (patients * log(1 - apparent)) >= SHRINKAGE

    # With few more patients than parameters the formula's likelihood ratio is inflated, so the search starts past that.
    sizes = range(2 * parameters + 2, 20_000 * (parameters + 2))
    return {
        LITTLE_OVERFITTING: sizes[bisect_left(sizes, True, key=shrinks_little)],
        LITTLE_OPTIMISM: ceil(round(1 + parameters * (1 - explained) / OPTIMISM, 6)),
        "The spread of the errors is known to within 10%": PATIENTS_FOR_VARIANCE + parameters,
    }


def _parameters(result: Result, plan: Plan, sample: Sample) -> tuple[int, str]:
    """The most that any learner asks of the data, and the words for whose they are.

    A regression counts its own. Another learner counts as a plain regression on its predictors would, and so does one
    behind a selection, since Riley's criteria count candidates.
    """
    candidates = {each.name: each.taken_apart() for each in plan.candidates}
    runs = [(run, candidates[run.alias or run.name]) for run in result.rivals if not run.is_score]
    counted_already = {each.columns for run, each in runs if run.parameters is not None}
    # With many classes there is an equation for each but one, and the criteria are for one of them.
    equations = max(len(np.unique(sample.y)) - 1, 1) if sample.classes else 1
    found = []
    for run, candidate in runs:
        if run.parameters is not None:
            found.append((run.parameters // equations, f"as fitted by {learner_in_sentence(run)}"))
        selects = any(step.supervised for step in candidate.steps)
        if selects or candidate.columns not in counted_already:
            own = candidate.given(sample)[1]
            recorded = Blanking.fitted(candidate.steps, own, result.study.seed).apply(own.predictors)
            whose = "among the candidates for selection" if selects else "as a regression on the predictors would have"
            found.append((_terms(recorded, any(isinstance(step, Impute) for step in candidate.steps)), whose))
    count, whose = max(found, key=lambda pair: pair[0], default=(1, "as the least that a model has"))
    return max(count, 1), whose


def _terms(predictors: Predictors, are_filled: bool) -> int:
    """One for a number and one fewer than its labels for a category, and one more for each that has gaps."""
    kinds = (pd.Series(predictors.values[:, index]).nunique() for index in np.flatnonzero(predictors.is_category))
    gaps = 0 if are_filled else np.isnan(predictors.values).any(axis=0).sum()
    return int((~predictors.is_category).sum() + gaps) + sum(max(count - 1, 0) for count in kinds)
