"""Looking at a table before any model is fitted."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.tables import Table, as_dataset
from workbench.data.audit import distributions
from workbench.data.audit.distributions import Strata
from workbench.data.audit.identifiers import find_free_text, find_identifiers
from workbench.data.audit.survey import Survey, take_survey, with_columns
from workbench.data.dataset import kind_of
from workbench.data.matching import to_predictors
from workbench.data.pixels import Pixels, beside_pixels
from workbench.data.sample import Predictors, Sample
from workbench.data.titles import Titles
from workbench.errors import Finding, Question, Remedy, WorkbenchError
from workbench.study.cohort import Cohort
from workbench.study.gather import gather, gather_without_outcome
from workbench.study.lines import parse_design, parse_step
from workbench.study.planning import make_study
from workbench.study.study import Study

if TYPE_CHECKING:
    from workbench.charts.theme import Chart
    from workbench.report.summary import Json


@dataclass(frozen=True, eq=False)
class Inspection:
    """A table as a comparison would take it. Where it could not start, `question` says what must be
    settled first, and `answers` are the likeliest answers.

    Its tables cover the included rows and show the values as they are in the file, before any step.
    """

    cohort: Cohort
    question: str | None = None
    answers: tuple[Remedy, ...] = ()

    @property
    def study(self) -> Study:
        return self.cohort.study

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.cohort.findings

    @cached_property
    def titles(self) -> Titles:
        return Titles.of(self.cohort.dataset)

    @cached_property
    def pixels(self) -> Pixels | None:
        """Where the table holds images."""
        return Pixels.of(self.cohort.dataset)

    def classes(self) -> pd.DataFrame:
        """class, rows and positive. It is empty where the outcome is a number or unknown.

        With follow-up, the rows that had a competing event or were censored before the horizon stand apart.
        """
        states, labels = self.cohort.states
        labels = () if self.study.target is None else labels
        counts = np.bincount(states, minlength=len(labels)) if labels else np.zeros(0, dtype=int)
        table = pd.DataFrame({"class": labels, "rows": counts, "positive": [x == self.study.positive for x in labels]})
        return table[(counts > 0) | (table.index < len(self.cohort.labels))]

    def columns(self) -> pd.DataFrame:
        """column, type, role, missing, distinct and values, for every column but pixels. Identifiers show no values.

        Where the codebook has any, the label and the unit come after the column.
        """
        table = distributions.describe_columns(self._survey.sample.predictors, self._withheld)
        dtypes = self.cohort.dataset.frame.dtypes[self._survey.names]
        kinds = ["category" if name in self.study.categories else kind_of(dtype) for name, dtype in dtypes.items()]
        table.insert(1, "type", kinds)
        table.insert(2, "role", [self.cohort.roles[name] for name in self._survey.names])
        table.insert(4, "distinct", self._survey.distinct)
        if self.titles.labels or self.titles.units:
            entries = list(map(self.cohort.dataset.codebook.entry, table["column"]))
            table.insert(1, "label", [entry.label for entry in entries])
            table.insert(2, "unit", [entry.unit for entry in entries])
        return table

    def shown_columns(self) -> list[str]:
        """The columns that have a distribution to show: all but the outcome, identifiers and free text."""
        return self._shown.names

    def by_outcome(self, most: int | None = None) -> pd.DataFrame:
        """column, label, outcome and summary, for the first so many of the shown columns."""
        first = Predictors(self._shown.values[:, :most], self._shown.columns[:most])
        return distributions.by_outcome(first, self._strata)

    def distribution(self, column: str) -> pd.DataFrame:
        if column in self._withheld:
            raise WorkbenchError(f"{column} labels rows rather than measures them, so it has no distribution to show.")
        return distributions.distribution(self._survey.sample.predictors, self._strata, column)

    def missing(self) -> pd.DataFrame:
        return distributions.missing_by_outcome(self._shown, self._strata)

    def missing_patterns(self) -> pd.DataFrame:
        return distributions.missing_patterns(self._shown)

    def distribution_chart(self, column: str) -> "Chart":
        from workbench.charts.columns import distribution_chart

        return distribution_chart(self.distribution(column), self.titles.title(column))

    def missing_chart(self) -> "Chart":
        from workbench.charts.columns import missing_chart

        return missing_chart(self.titles.worded(self.missing(), "column"))

    def missing_patterns_chart(self) -> "Chart":
        from workbench.charts.columns import missing_patterns_chart

        return missing_patterns_chart(self.titles.worded(self.missing_patterns(), "column"))

    def summary(self) -> dict[str, "Json"]:
        """What `inspect --json` prints."""
        cohort, groups, pixels = self.cohort, self.cohort.sample.groups, self.pixels
        return {
            "file": cohort.dataset.source.name,
            "rows": len(cohort.dataset.frame),
            "included": len(cohort.rows),
            "patients": len(cohort.rows) if groups is None else int(groups.max()) + 1,
            "target": self.study.target,
            "task": self.study.task,
            "positive": self.study.positive,
            "follow_up": self.study.follow_up,
            "horizon": self.study.horizon,
            "labels": self.classes()["class"].tolist(),
            "counts": self.classes()["rows"].tolist(),
            "question": self.question,
            **({"images": dict(zip(("height", "width", "channels"), pixels.shape, strict=True))} if pixels else {}),
            "exclusions": [asdict(exclusion) for exclusion in cohort.exclusions],
            "findings": [asdict(finding) for finding in self.findings],
            "columns": self.columns().to_dict("records"),
            "value_labels": {name: dict(each) for name, each in cohort.dataset.codebook.value_labels.items()},
        }

    @cached_property
    def _survey(self) -> Survey:
        frame, sample = self.cohort.dataset.frame, self.cohort.sample
        categories = {*self.study.categories, *([self.study.target or ""] if self.study.task == "classes" else [])}
        categories -= {self.study.target} if self.study.cut is not None else set()
        table = to_predictors(
            frame.iloc[self.cohort.rows], beside_pixels(self.cohort.dataset), categories, declared=False
        )
        return take_survey(Sample(table, sample.y, sample.classes))

    @cached_property
    def _withheld(self) -> set[str]:
        survey = self._survey
        labelling = {survey.names[index] for index in find_identifiers(survey) | find_free_text(survey)}
        return {*labelling, *self.cohort.identifiers} - {self.study.target}

    @cached_property
    def _shown(self) -> Predictors:
        hidden = {*self._withheld, self.study.target}
        return with_columns(
            self._survey.sample, np.array([name not in hidden for name in self._survey.names])
        ).predictors

    @cached_property
    def _strata(self) -> Strata:
        return Strata.of(*self.cohort.states)


@spelled_out
def inspect(data: Table, **choices: Unpack[StudyChoices]) -> Inspection:
    """Audit a table: its columns, its outcome, and what could spoil a result.

    data: A Dataset, a DataFrame or a file.
    """
    dataset = as_dataset(data)
    study = make_study(dataset, **choices)
    reserved = parse_design(study.design, study.preset).columns()
    for line in study.steps:
        parse_step(line)
    try:
        cohort = gather(dataset, study, reserved, asking=False)
    except WorkbenchError as error:
        if study != study.with_no_outcome() and not isinstance(error, Question):
            raise
        answers = error.answers if isinstance(error, Question) else ()
        return Inspection(gather_without_outcome(dataset, study, reserved), str(error), answers)
    return Inspection(cohort, str(cohort.question), cohort.question.answers) if cohort.question else Inspection(cohort)
