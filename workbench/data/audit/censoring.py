"""Follow-up that a table has and the outcome ignores, so that patients who left early pass for free of the event."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.association import associate
from workbench.data.audit.follow_up import MANY_TIMES, find_follow_up
from workbench.data.audit.giveaways import CLEAR_Z
from workbench.data.audit.horizon import supported_horizon, why_unreached
from workbench.data.audit.lineage import sources_of
from workbench.data.audit.names import (
    names_end_of_follow_up,
    names_event,
    names_follow_up,
    names_stay,
    names_time_of,
    words,
)
from workbench.data.audit.survey import Survey, take_survey, with_columns
from workbench.data.dataset import Dataset, kind_of
from workbench.data.follow_up import CENSORED, EVENT, FollowUp
from workbench.data.matching import coded_in_use
from workbench.data.positive import default_positive
from workbench.data.sample import Column, Predictors, Sample
from workbench.data.target import two_class_columns
from workbench.data.timing import Timing, moment
from workbench.data.titles import Titles
from workbench.errors import Finding, Remedy, counted

MOST_ENDINGS, MOST_DATES, MOST_STATUSES, MOST_TIMES = 4, 6, 3, 3
FEW_EARLY = 0.02
NEARLY, BEYOND_A_RISK_FACTOR = 0.75, 0.25  # of the variance in the times' ranks that an outcome explains
SPAN = "days to the end"  # what the rules for follow-up are told of the time between two dates


@dataclass(frozen=True, eq=False)
class Unused:
    """Follow-up times, with the rows that had some event. `status` says which, where that is not the outcome."""

    timing: Timing
    time: np.ndarray
    ended: np.ndarray
    unit: str
    status: str | None = None
    asked: tuple[float, ...] = ()  # horizons that the analyst's outcome implies

    def by(self, horizon: float) -> FollowUp:
        timed = self.time >= 0
        return FollowUp(self.time[timed], np.where(self.ended[timed], EVENT, CENSORED), horizon)

    @property
    def horizon(self) -> float | None:
        whole = self.by(np.inf)
        reached = (each for each in self.asked if not why_unreached(self.by(each), self.unit))
        return next(reached, None) or supported_horizon(whole.time, whole.event, self.unit)

    def left_early(self) -> str:
        """How many were censored early, if enough were to matter."""
        whole = self.by(np.inf)
        calm, events = whole.time[whole.event == CENSORED], whole.time[whole.event == EVENT]
        limits = [(each, moment(each, self.unit)) for each in (*self.asked[:1], self.horizon) if each]
        if len(events) and not self.asked:
            limits.append((np.quantile(events, 0.9), "some of the events occurred"))
        for limit, when in limits[: 1 if self.asked else None]:
            if (early := int((calm < limit).sum())) > FEW_EARLY * len(calm):
                return f"{early:,} of the {counted(len(calm), 'patient')} with no event were last seen before {when}"
        return ""


def with_horizon(finding: Finding, whole: Sample, dataset: Dataset, target: str, calm: int | None) -> Finding:
    """A finding of follow-up time among the predictors, with the outcome that would make use of it."""
    if finding.code != "follow-up" or not finding.remedy or not _could_be_status(whole):
        return finding
    times = _own(_among(whole, list(finding.columns), dataset, target, calm), whole, dataset, target)
    if finding.level != "inflates":
        return finding.offering(*finding.remedies, *_remedies(times, target))
    if times and (early := times[0].left_early()):
        finding = replace(finding, done=f"{finding.done} Leaving it out is not enough: {early}.")
    return finding.offering(*_remedies(times, target), *finding.remedies)


def censored_early(times: list[Unused], ignored: Collection[str], target: str) -> list[Finding]:
    if not times or not (early := (unused := times[0]).left_early()):
        return []
    seen = f"Judging by {unused.timing.called}, {early}."
    done = (
        "They count as free of the event, though they may have had it since, so the risks are too low and the scores "
        "biased."
        if unused.status is None
        else "An outcome that is made from the follow-up time takes no account of that censoring, so it is biased."
    )
    finding = Finding("censored-early", "warning", seen, done, unused.timing.columns)
    return [finding.offering(*_remedies(times, target, ignored))]


def _remedies(times: list[Unused], target: str, ignored: Collection[str] = ()) -> Iterator[Remedy]:
    for each in times:
        if horizon := each.horizon:
            column, start = each.timing.column, each.timing.start
            label = f"Predict the risk by {moment(horizon, each.unit)}" + (f", with {column}" if times[1:] else "")
            label += f" (outcome: {each.status or target})"
            freed = (("ignore", column),) if column in ignored else ()
            yield Remedy(
                label, target=each.status, follow_up=column, follow_up_from=start, horizon=horizon, without=freed
            )


def set_aside(whole: Sample, used: Collection[str], dataset: Dataset, target: str, calm: int | None) -> list[Unused]:
    """Follow-up in a column that is not `used`, or between two dates. `whole` has every column but the outcome."""
    if not _could_be_status(whole):
        return []
    columns = whole.predictors.columns
    aside = np.array([each.labels is None and not each.date and each.name not in used for each in columns], bool)
    found = _times_in(take_survey(with_columns(whole, aside)), calm, target) if aside.any() else []
    return _own(_among(whole, found, dataset, target, calm) or _between_dates(whole, calm), whole, dataset, target)


def in_outcome(dataset: Dataset, rows: np.ndarray, target: str, cut: float | None) -> list[Unused]:
    """Where the outcome is the follow-up time itself, whole or cut, or is derived from it."""
    frame, derived = dataset.frame, dataset.source.derived
    made_of = [name for name in (target, *sorted(sources_of(derived, [target]))) if name in frame.columns]
    times = [name for name in made_of if kind_of(frame[name].dtype) == "number" and not names_stay(name)]
    if not (times := [name for name in times if frame[name].nunique() >= MANY_TIMES]):
        return []
    table = Predictors(frame[times].iloc[rows].to_numpy(float, na_value=np.nan), tuple(map(Column, times)))
    for status in _statuses(dataset, target)[:MOST_STATUSES]:
        codes, labels = coded_in_use(frame[status].iloc[rows])
        if len(labels) != 2:
            continue
        ended = codes == labels.index(default_positive(labels, np.bincount(codes[codes >= 0]).tolist()))
        survey = take_survey(Sample(table, ended.astype(np.intp), 2).take(np.flatnonzero(codes >= 0)))
        for unused in _among(survey.sample, _times_in(survey, 0, status), dataset, status, 0):
            formula = dict(zip(derived, dataset.source.reading.derive, strict=False)).get(target, "")
            spelled = (float(each) for each in re.findall(r"[<>]=? *(\d+(?:\.\d+)?)", formula))
            asked = (cut,) if cut and unused.timing.column == target else tuple(filter(None, spelled))
            return [replace(unused, status=status, asked=asked)]
    return []


def _statuses(dataset: Dataset, target: str) -> list[str]:
    return list(filter(_names_status, two_class_columns(dataset, {target})))


def _names_status(name: str) -> bool:
    return (
        names_event(name)
        or re.search(r"\b(?:f?stat(?:us)?|cens(?:or\w*)?|recur|progress\w*)\b", words(name)) is not None
    )


def _could_be_status(whole: Sample) -> bool:
    return 2 <= whole.classes <= MOST_ENDINGS


def _own(times: list[Unused], whole: Sample, dataset: Dataset, target: str) -> list[Unused]:
    """A time that is named after the outcome is its own. Where another column is named like a status, any other is
    so only if the outcome tells its length.
    """
    if paired := [each for each in times if names_time_of(each.timing.column, target)]:
        return paired
    if not times or _names_status(target) or not (others := _statuses(dataset, target)):
        return times
    rivals = [whole.predictors.values[:, whole.predictors.names.index(name)] for name in others[:MOST_STATUSES]]
    endings = np.array([whole.y, *(np.unique(each, return_inverse=True)[1] for each in rivals)], dtype=float)

    def is_own(time: np.ndarray) -> bool:
        timed = ~np.isnan(time)
        told = associate(endings[:, timed], np.ones(len(endings), dtype=bool), time[timed], 0).effect
        return bool(told[0] >= max(NEARLY * told.max(), BEYOND_A_RISK_FACTOR))

    return [each for each in times if is_own(each.time)]


def _times_in(survey: Survey, calm: int | None, target: str = "") -> list[str]:
    return list(find_follow_up(survey, np.flatnonzero(survey.association.z >= CLEAR_Z).tolist(), calm, target)[0])


def _among(sample: Sample, names: list[str], dataset: Dataset, status: str, calm: int | None) -> list[Unused]:
    """The likeliest first. Nobody is lost from a stay in hospital, since how it ends is the outcome."""

    def unlikeliness(name: str) -> tuple[bool, ...]:
        own, theirs = words(name), words(status)
        return set(own.split()).isdisjoint(theirs.split()), own[:1] != theirs[:1], not names_follow_up(name)

    found = []
    for name in sorted((name for name in names if not names_stay(name)), key=unlikeliness)[:MOST_TIMES]:
        time, timing = sample.predictors.values[:, sample.predictors.names.index(name)], Timing(name)
        found.append(Unused(timing, time, _ended(time, sample.y, calm), timing.unit(Titles.of(dataset))))
    return found


def _ended(time: np.ndarray, y: np.ndarray, calm: int | None) -> np.ndarray:
    """Where the labels do not say which class had no event, it is the one that was followed longest."""
    if calm is None:
        timed = ~np.isnan(time)
        calm = int((np.bincount(y[timed], time[timed]) / np.bincount(y[timed]).clip(1)).argmax())
    return y != calm


def _between_dates(whole: Sample, calm: int | None) -> list[Unused]:
    """From the latest date that comes before, which is likelier than a date of birth."""
    names, values = whole.predictors.names, whole.predictors.values.T
    dates = [at for at, column in enumerate(whole.predictors.columns) if column.date]
    dates = [at for at in dates if np.count_nonzero(~np.isnan(values[at])) > 0.9 * len(whole)][:MOST_DATES]
    dates.sort(key=lambda at: -np.nanmedian(values[at]))
    for end in (at for at in dates if names_end_of_follow_up(names[at])):
        for start in dates[dates.index(end) + 1 :]:
            time = values[end] - values[start]
            span = replace(whole, predictors=Predictors(time.clip(0)[:, None], (Column(SPAN),)))
            is_named = names_follow_up(names[end])
            if np.mean(time < 0) < FEW_EARLY and (is_named or _times_in(take_survey(span), calm)):
                return [Unused(Timing(names[end], names[start]), time, _ended(time, span.y, calm), "days")]
    return []
