"""The study designs: k-fold, leave-one-out, a random split, by site, by time, as given, and an external test file."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from workbench.data.audit.horizon import why_unreached
from workbench.data.dataset import SPLIT, kind_of
from workbench.data.folds import deal_folds, patients_by_stratum, shuffled_ranks
from workbench.data.matching import coded_in_use, positions
from workbench.data.sample import Sample
from workbench.errors import Finding, WorkbenchError, counted, listing
from workbench.measures.held_out import Scheme
from workbench.study.cohort import Cohort, classless_of
from workbench.study.design import Design, Fold
from workbench.study.images import TESTED

USUAL_FOLDS, IMAGE_FOLDS = 10, 5
SMALL_TABLE_ROWS = 1000
SMALL_TABLE_REPEATS = 5
MOST_FOLDS = 5000
MOST_SITES = 200
FEWEST_SITE_ROWS = 5


def _not_a_share(percentage: float) -> float:
    if percentage < 1:
        raise ValueError(f"it is a percentage. For {100 * percentage:g}%, write train={100 * percentage:g}")
    return percentage


Percentage = Annotated[float, Field(gt=0, lt=100), AfterValidator(_not_a_share)]


class KFold(Design):
    name: ClassVar[str] = "kfold"
    title: ClassVar[str] = "Cross-validation"
    scheme: ClassVar[Scheme] = "folds"

    folds: int | None = Field(
        None, ge=2, le=MOST_FOLDS, description="How many parts the patients are dealt into. Usually 10."
    )
    repeats: int | None = Field(
        None, ge=1, le=100, description="How often they are dealt afresh. Usually 5 under 1,000 rows, else 1."
    )

    def settled(self, cohort: Cohort) -> Self:
        sample = cohort.sample
        strata = patients_by_stratum(sample)[1]
        patients = len(strata)
        folds = self.folds
        if folds is None:
            # With follow-up, the first two strata are the classes. A fold needs nobody from the others.
            rarer = (
                np.unique(strata, return_counts=True)[1][:2].min() if cohort.study.positive is not None else patients
            )
            folds = max(2, min(IMAGE_FOLDS if cohort.dataset.source.images else USUAL_FOLDS, int(rarer)))
        if folds > patients:
            raise WorkbenchError(
                f"{folds} folds need at least {folds} patients, but there are {patients}. Use fewer folds."
            )
        is_small = len(sample) < SMALL_TABLE_ROWS and not cohort.dataset.source.images
        repeats = self.repeats or (SMALL_TABLE_REPEATS if is_small else 1)
        return self.changed(folds=folds, repeats=repeats)

    def split(self, cohort: Cohort) -> list[Fold]:
        assert self.folds and self.repeats
        dealt = []
        for repeat in range(1, self.repeats + 1):
            fold = deal_folds(cohort.sample, self.folds, np.random.default_rng([cohort.study.seed, repeat]))
            dealt += [Fold(repeat, k + 1, np.flatnonzero(fold == k)) for k in range(self.folds)]
        return dealt

    def describe(self) -> str:
        repeated = f", repeated {self.repeats} times" if (self.repeats or 1) > 1 else ""
        return f"Performance was estimated by stratified {self.folds}-fold cross-validation{repeated}."


class LeaveOneOut(Design):
    name: ClassVar[str] = "loo"
    title: ClassVar[str] = "Leave one patient out"
    scheme: ClassVar[Scheme] = "leave-one-out"

    def split(self, cohort: Cohort) -> list[Fold]:
        patient, strata = patients_by_stratum(cohort.sample)
        if not 2 <= len(strata) <= MOST_FOLDS:
            raise WorkbenchError(
                f"Leave-one-out takes from 2 to {MOST_FOLDS:,} patients, but there are {len(strata):,}. "
                "Use cross-validation."
            )
        return [Fold(1, k + 1, np.flatnonzero(patient == k)) for k in range(len(strata))]

    def describe(self) -> str:
        return "Performance was estimated by leave-one-out cross-validation, holding out each patient in turn."


class RandomSplit(Design):
    name: ClassVar[str] = "split"
    title: ClassVar[str] = "One random split"
    scheme: ClassVar[Scheme] = "test-set"

    train: Percentage = Field(70, description="The percentage of the patients who are trained on.")

    def split(self, cohort: Cohort) -> list[Fold]:
        ranks = shuffled_ranks(cohort.sample, np.random.default_rng(cohort.study.seed))
        # Taking evenly spaced places of the line-up takes the same share of each stratum.
        share = self.train / 100
        trains = np.floor((ranks + 1) * share + 0.5) > np.floor(ranks * share + 0.5)
        return [checked_fold(cohort, np.flatnonzero(trains), np.flatnonzero(~trains), "Change the percentage.")]

    def describe(self) -> str:
        return (
            f"Models were fitted on a stratified random {self.train:g}% of the patients, and scored on the other "
            f"{100 - self.train:g}%."
        )


class LeaveSiteOut(Design):
    name: ClassVar[str] = "site"
    title: ClassVar[str] = "Leave one site out"
    scheme: ClassVar[Scheme] = "folds"

    column: str = Field(description="The column that names each row's hospital, centre or study.")

    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def split(self, cohort: Cohort) -> list[Fold]:
        site, names = pd.factorize(complete_column(cohort, self.column), sort=True)
        if not 2 <= len(names) <= MOST_SITES:
            raise WorkbenchError(
                f"Leaving one site out takes from 2 to {MOST_SITES} sites, but '{self.column}' has {len(names):,}."
            )
        folds = []
        for k, value in enumerate(names):
            name = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
            test, advice = np.flatnonzero(site == k), f"Leave that site out with a filter on '{self.column}'."
            if len(test) < FEWEST_SITE_ROWS:
                raise WorkbenchError(f"Site '{name}' has fewer than {FEWEST_SITE_ROWS} rows to score. {advice}")
            train = without_patients_of(cohort.sample, np.flatnonzero(site != k), test)
            folds.append(checked_fold(cohort, train, test, advice, k + 1, name))
        return folds

    def describe(self) -> str:
        return (
            f"Each site (column '{self.column}') was held out in turn, and scored by models fitted on the patients of "
            "the other sites."
        )


class Temporal(Design):
    name: ClassVar[str] = "time"
    title: ClassVar[str] = "Earlier against later"
    scheme: ClassVar[Scheme] = "test-set"

    column: str = Field(description="The column with each row's date or year.")
    train: Percentage = Field(70, description="The percentage of the rows, earliest first, to train on.")
    start: str | None = Field(
        None, description="The first date (2024-01-31) or year that is tested. It takes the place of the percentage."
    )

    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def split(self, cohort: Cohort) -> list[Fold]:
        when = complete_column(cohort, self.column)
        if kind_of(when.dtype) not in ("date", "number"):
            raise WorkbenchError(f"'{self.column}' holds neither dates nor years, so it cannot put rows in order.")
        later = (when >= self._start(when)).to_numpy()
        train = np.flatnonzero(~later)
        test = without_patients_of(cohort.sample, np.flatnonzero(later), train)
        return [checked_fold(cohort, train, test, "Choose another start or percentage.")]

    def _start(self, when: pd.Series) -> object:
        if self.start is None:
            return when.quantile(self.train / 100, interpolation="higher")
        try:
            if kind_of(when.dtype) == "number":
                return float(self.start)
            return pd.to_datetime(self.start, format="ISO8601").tz_localize(when.dt.tz)
        except (ValueError, TypeError):
            spelling = "a number" if kind_of(when.dtype) == "number" else "a date such as 2024-01-31"
            raise WorkbenchError(f"time: start is '{self.start}', but it must be {spelling}.") from None

    def describe(self) -> str:
        earlier = f"the rows before {self.start}" if self.start else f"about the earliest {self.train:g}% of the rows"
        return f"Models were fitted on {earlier} (column '{self.column}'), and scored on later patients."


class GivenSplit(Design):
    name: ClassVar[str] = "given"
    title: ClassVar[str] = "The split that the data give"
    scheme: ClassVar[Scheme] = "test-set"
    unused: ClassVar[str] = "a training row of a patient who is tested, or a copy of a tested row"

    column: str = Field(SPLIT, description="The column that says which part each row belongs to.")
    test: str | None = Field(None, description="The part that is scored: test, or else validation. The rest train.")

    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def settled(self, cohort: Cohort) -> Self:
        parts = coded_in_use(complete_column(cohort, self.column))[1]
        wanted = TESTED if self.test is None else (self.test,)
        if not (found := [at for at in positions(wanted, parts).tolist() if at >= 0]):
            raise WorkbenchError(
                f"No included row has '{wanted[0]}' as its {self.column}, which holds {listing(parts, 5)}. "
                "Name the part to test, or choose cross-validation (--design kfold)."
            )
        return self.changed(test=parts[found[0]])

    def split(self, cohort: Cohort) -> list[Fold]:
        codes, parts = coded_in_use(complete_column(cohort, self.column))
        is_tested = codes == parts.index(str(self.test))
        test = np.flatnonzero(is_tested)
        train = without_patients_of(cohort.sample, np.flatnonzero(~is_tested), test)
        advice = "Choose cross-validation."
        if len(train) + len(test) < len(codes):
            advice = (
                "Patients and copies that are in the test part are not trained on. If the parts only number their "
                "patients alike, use --accept patients."
            )
        return [checked_fold(cohort, train, test, advice)]

    def findings(self, cohort: Cohort, folds: Sequence[Fold]) -> list[Finding]:
        rows = len(cohort.sample)
        if not (shared := rows - len(folds[0].test) - len(folds[0].training_rows(rows))):
            return []
        seen = f"The part '{self.test}' has the patient, or a copy, of {counted(shared, 'row')} in the other parts."
        return [Finding("given-split", "acted", seen, "Those rows are not trained on.")]

    def describe(self) -> str:
        return (
            f"The data came already split (column '{self.column}'). Models were scored on the part '{self.test}', and "
            "fitted on the other patients."
        )


class External(Design):
    name: ClassVar[str] = "external"
    title: ClassVar[str] = "A separate test file"
    scheme: ClassVar[Scheme] = "test-set"

    def split(self, cohort: Cohort) -> list[Fold]:
        """Every row trains. The Plan points `test` at the rows of the test file."""
        rows = np.arange(len(cohort.sample))
        return [Fold(1, 1, rows[:0], rows, classless=classless_of(cohort))]

    def describe(self) -> str:
        return "Models were fitted on the whole table, and scored on a separate test file."


def complete_column(cohort: Cohort, name: str) -> pd.Series:
    """A design's column for the included rows, none of which may lack it."""
    column = cohort.dataset.column(name).iloc[cohort.rows]
    if missing := int(column.isna().sum()):
        raise WorkbenchError(
            f"'{name}' is missing in {missing:,} of the rows, so they cannot be placed. "
            f"Fill it in, or leave them out with the filter: {name} is not missing"
        )
    return column


def without_patients_of(sample: Sample, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The rows whose patients have none among the others."""
    return rows if sample.groups is None else rows[~np.isin(sample.groups[rows], sample.groups[others])]


def checked_fold(
    cohort: Cohort, train: np.ndarray, test: np.ndarray, advice: str, number: int = 1, site: str = ""
) -> Fold:
    """A fold whose two sides both have something to tell apart."""
    sides = {f"Site '{site}'": test, f"Without site '{site}', the table": train}
    for side, rows in (sides if site else {"The test part": test, "The training part": train}).items():
        if len(rows) < 2:
            raise WorkbenchError(f"{side} has {'only one row' if len(rows) else 'no rows'}. {advice}")
        if follow_up := cohort.sample.follow_up:
            # A site whose follow-up ends early still trains the others' models, and its scores say what they lack.
            if not site and (why := why_unreached(follow_up.take(rows), cohort.unit)):
                raise WorkbenchError(f"In {side.lower()}, {why}. {advice[:-1]}, or another horizon.")
        elif cohort.labels and len(present := np.unique(cohort.sample.y[rows])) < 2:
            only = listing(cohort.labels[k] for k in present)
            raise WorkbenchError(f"{side} has only the class '{only}', so there is nothing to tell apart. {advice}")
    return Fold(1, number, test, train, site)
