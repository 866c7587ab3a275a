"""Predictors that know the outcome: by their values, by when they were recorded, or by being missing."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from workbench.data.association import associate
from workbench.data.audit.concern import Concern, leave_out
from workbench.data.audit.follow_up import find_follow_up
from workbench.data.audit.formulas import find_formula
from workbench.data.audit.mistakes import FALSE_ALARM, guessing, mistakes, too_few
from workbench.data.audit.names import labels_later_event, names_later_event
from workbench.data.audit.sizes import patients_by_class
from workbench.data.audit.survey import Survey, take_survey
from workbench.data.follow_up import CENSORED
from workbench.errors import Finding, Level, listing

GIVES_NUMBER_AWAY = 0.98
COLUMNS_TRIED = 25
FEW_LEVELS = 30
CLEAR_Z = 2.5
TRACKS, TRACKS_TIME = 0.85, 0.95
STRONGEST_LISTED = 3
MISSING_GAP, WIDE_MISSING_GAP = 0.25, 0.5
FEWEST_IN_A_CLASS = 10
FEWEST_ONE_SIDED, STRAY = 40, 0.01

_FILTER = re.compile(r"weka\.filters\.supervised\.\w+\.(\w+)")
_HARMLESS_FILTERS = {"ClassOrder", "StratifiedRemoveFolds"}
_THINNING_FILTERS = {"SpreadSubsample", "ClassBalancer"}


def find_giveaways(
    survey: Survey, target: str, labels: tuple[str, ...], calm: int | None, imputed: Collection[str]
) -> list[Concern]:
    """Each column is named once, under the first cause that fits it. `calm` is the class with no event, if known."""
    linked = np.flatnonzero(survey.association.z >= CLEAR_Z).tolist()
    follow_up, like_follow_up = find_follow_up(survey, linked, calm, target)
    telling, hinting = _missingness(survey, labels)
    decisive = _without(_knowing_follow_up(survey) | _decisive(survey, linked), follow_up, telling)
    later = _without(_recorded_later(survey, linked, follow_up), follow_up, decisive)
    telling, hinting = (_without(each, follow_up, decisive, later) for each in (telling, hinting))
    how, formula = find_formula(survey, {*follow_up, *decisive})
    filled = {name: why for name, why in (telling | hinting).items() if name in imputed}
    filled_level: Level = "warning" if filled.keys() & telling else "note"
    telling, hinting = _without(telling, filled), _without(hinting, filled)
    gaps_say = "A model can learn who was tested, which often follows from the diagnosis."
    return [
        Concern(
            "give-away",
            "inflates",
            "One column alone all but gives the outcome away",
            decisive,
            "If the outcome was worked out from it, or it was recorded afterwards, leave it out.",
            leave_out,
        ),
        Concern(
            "formula",
            "inflates",
            how,
            dict.fromkeys(formula, ""),
            "If the outcome was worked out from them, a model only learns that rule. Leave them out.",
            leave_out,
        ),
        Concern(
            "follow-up",
            "inflates",
            "Follow-up time seems to be among the predictors",
            follow_up,
            "Follow-up ends when the event happens, so it is not known at the time of prediction.",
            leave_out,
        ),
        Concern(
            "recorded-later",
            "inflates",
            "These go with the outcome, and seem to be later events, costs or another's prognosis",
            later,
            "Leave out whatever is not known at the time of prediction.",
            leave_out,
        ),
        Concern(
            "follow-up",
            "warning",
            "Events crowd the low end and then thin out, as they do along a follow-up time",
            _without(like_follow_up, decisive, later),
            "If it is one, it is not known at the time of prediction, so leave it out.",
            leave_out,
        ),
        Concern(
            "one-sided",
            "warning",
            "An answer is common in one class and all but absent from the other",
            _without(_one_sided(survey, linked, labels), decisive, later),
            "If it follows from the outcome, as a treatment does, or was used to choose the patients, leave it out.",
            leave_out,
        ),
        Concern(
            "missingness", "inflates", "Whether a value is missing tells the outcome", telling, gaps_say, leave_out
        ),
        Concern("uneven-missing", "warning", "Missing values go with the outcome", hinting, gaps_say, leave_out),
        Concern(
            "uneven-missing",
            filled_level,
            "Missing values go with the outcome",
            filled,
            "A step fills them in, which hides most of that. A flexible model may still recognise the filled value.",
            leave_out,
        ),
    ]


def strongest(survey: Survey) -> list[Finding]:
    """No rule can see when a value was recorded, so the analyst is always asked about those that matter most."""
    if survey.sample.classes == 1:
        return []
    names = tuple(survey.names[at] for at in np.argsort(-survey.association.z, kind="stable")[:STRONGEST_LISTED])
    if len(names) == 1:
        seen, asked = f"The only predictor is {names[0]}.", "Is it"
    else:
        seen, asked = f"Taken one at a time, the strongest predictors are {listing(names)}.", "Is each"
    return [
        Finding("strongest", "note", seen, f"{asked} known at the time of prediction? If not, leave it out.", names)
    ]


def weka_filters(relation: str | None) -> list[Finding]:
    """Weka adds each filter that it runs to the relation's name."""
    used = [name for name in dict.fromkeys(_FILTER.findall(relation or "")) if name not in _HARMLESS_FILTERS]
    if not used:
        return []
    seen = f"The file's @relation shows that {listing(used)} was run on all of its rows, using the outcome."
    advice = "Open the file as it was before, and add the filter here as a step, which is fitted inside each fold."
    if _THINNING_FILTERS.issuperset(used):
        return [
            Finding("weka-filter", "warning", seen, f"The classes' shares, and so the risks, are not real. {advice}")
        ]
    return [Finding("weka-filter", "inflates", seen, f"The test rows have shaped the training data. {advice}")]


def _without(details: dict[str, str], *named: dict[str, str]) -> dict[str, str]:
    return {name: why for name, why in details.items() if not any(name in each for each in named)}


def _decisive(survey: Survey, linked: list[int]) -> dict[str, str]:
    sample, evidence, found = survey.sample, survey.association, {}
    clearest = sorted(linked, key=lambda at: -evidence.z[at])[:COLUMNS_TRIED]
    # Codes can tell the class without rising or falling with it.
    coded = np.flatnonzero(survey.is_number & (survey.distinct > 2) & (survey.distinct <= FEW_LEVELS))
    for index in dict.fromkeys([*clearest, *coded[: 4 * COLUMNS_TRIED].tolist()]):
        name, values = survey.names[index], survey.values(index)
        if sample.response.numeric:
            if evidence.effect[index] >= GIVES_NUMBER_AWAY and evidence.z[index] >= _beyond_chance(survey):
                found[name] = f"it explains {evidence.effect[index]:.1%} of the variance in rank"
            elif _is_band(survey, index):
                found[name] = "each of its values marks one range of the outcome"
            continue
        levels = survey.levels(index) if survey.is_category[index] or survey.distinct[index] <= FEW_LEVELS else None
        measured = ~np.isnan(values)
        # A value that settles the class wherever it was measured gives it away too.
        for rows in (np.ones(len(values), dtype=bool), measured)[: 1 + (not measured.all())]:
            if (wrong := _few_mistakes(survey, values, levels, rows)) is not None:
                which = "rows" if rows.all() else "rows that have it"
                found[name] = f"it sorts {rows.sum() - wrong:,} of {rows.sum():,} {which} into their class"
                break
    return found


def _knowing_follow_up(survey: Survey) -> dict[str, str]:
    """Columns that tell how long follow-up was, whether it ended in any event, or who had the event by the horizon."""
    sample = survey.sample
    if (follow_up := sample.follow_up) is None:
        return {}
    likeness = associate(survey.ranks, survey.is_category, follow_up.time[survey.probe], 0)
    tracks = survey.is_number & (likeness.effect >= TRACKS_TIME**2) & (likeness.z >= _beyond_chance(survey))
    found = {survey.names[at]: "it tracks the follow-up time" for at in np.flatnonzero(tracks)}
    others = [take_survey(replace(sample, y=1 * follow_up.case).take(survey.probe[follow_up.known[survey.probe]]))]
    if follow_up.competes:
        others.append(replace(survey, sample=replace(sample, y=1 * (follow_up.event != CENSORED))))
    for other in (each for each in others if np.ptp(each.sample.y)):
        found |= _decisive(other, np.flatnonzero(other.association.z >= CLEAR_Z).tolist())
    return found


def _is_band(survey: Survey, index: int) -> bool:
    """Whether a column is a numeric outcome cut into bands, as low birth weight is of birth weight."""
    if not 2 <= survey.distinct[index] <= FEW_LEVELS:
        return False
    values = survey.values(index)
    known = ~np.isnan(values)
    y, levels = survey.sample.y[known], np.searchsorted(survey.levels(index), values[known])
    lows, highs = np.full(levels.max() + 1, np.inf), np.full(levels.max() + 1, -np.inf)
    np.minimum.at(lows, levels, y)
    np.maximum.at(highs, levels, y)
    order = np.argsort(lows)
    outside_largest = len(y) - np.bincount(levels).max()
    return bool(outside_largest >= FEWEST_IN_A_CLASS and (highs[order][:-1] < lows[order][1:]).all())


def _few_mistakes(survey: Survey, values: np.ndarray, levels: np.ndarray | None, wanted: np.ndarray) -> int | None:
    """How many of the wanted rows a column gets wrong, if that is too few for an honest marker or for chance."""
    sample, probe = survey.sample, survey.probe[wanted[survey.probe]]
    if np.isnan(values[probe]).all():
        return None
    if mistakes(values[probe], sample.y[probe], levels) > 0.25 * guessing(sample.y[probe]):
        return None
    y = sample.y[wanted]
    wrong = mistakes(values[wanted], y, levels)
    patients = patients_by_class(sample if wanted.all() else sample.take(np.flatnonzero(wanted)))
    choices = y.max() + 2 if levels is None else len(levels) + 1
    log_rules = choices * math.log(np.count_nonzero(patients)) + math.log(len(survey.names))
    return wrong if too_few(wrong, y, patients, log_rules) else None


def _one_sided(survey: Survey, linked: list[int], labels: tuple[str, ...]) -> dict[str, str]:
    """Yes-or-no columns whose rarer answer marks most of one class and next to nobody else, as a treatment does."""
    if survey.sample.classes != 2 or patients_by_class(survey.sample).min() < FEWEST_ONE_SIDED:
        return {}
    y, sizes, found = survey.sample.y, np.bincount(survey.sample.y), {}
    for index in (at for at in linked if survey.distinct[at] == 2):
        counts = min(
            (np.bincount(y[survey.values(index) == level], minlength=2) for level in survey.levels(index)), key=sum
        )
        own = int(counts.argmax())
        if 2 * counts[own] > sizes[own] and counts[1 - own] <= STRAY * min(counts[own], sizes[1 - own]):
            found[survey.names[index]] = (
                f"{counts[own]:,} of {sizes[own]:,} in class {labels[own]}, {counts[1 - own]:,} in the other"
            )
    return found


def _beyond_chance(survey: Survey) -> float:
    """The z that any of so many columns of noise reaches less often than FALSE_ALARM."""
    return math.sqrt(2 * math.log(len(survey.names) / FALSE_ALARM))


def _recorded_later(survey: Survey, linked: list[int], follow_up: dict[str, str]) -> dict[str, str]:
    found = {}
    for index in linked:
        column = survey.columns[index]
        if names_later_event(column.name):
            found[column.name] = ""
        elif survey.distinct[index] <= FEW_LEVELS and any(map(labels_later_event, column.labels or ())):
            found[column.name] = "by its labels"
    numbers = [at for at in linked if survey.is_number[at] and survey.distinct[at] > FEW_LEVELS]
    sources = [at for at in numbers if survey.names[at] in found or survey.names[at] in follow_up]
    for source in sources[:COLUMNS_TRIED]:
        both = ~np.isnan(survey.ranks[source])
        ranks = survey.ranks[numbers][:, both]
        likeness = associate(ranks, np.zeros(len(numbers), dtype=bool), survey.ranks[source, both], 0)
        tracks = (likeness.effect >= TRACKS**2) & (likeness.z >= _beyond_chance(survey))
        # A day that is filled in with the length of stay where nothing happened equals it in most rows.
        values = survey.sample.predictors.values[np.ix_(survey.probe, np.array([source, *numbers]))]
        equal = ((values[:, 1:] == values[:, :1]) & (values[:, :1] != 0)).mean(axis=0) > 0.5
        for index in np.flatnonzero(tracks | equal).tolist():
            found.setdefault(survey.names[numbers[index]], f"it tracks {survey.names[source]}")
    return found


def _missingness(survey: Survey, labels: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    """Columns whose share of gaps differs widely between classes, and those where it differs less."""
    sample = survey.sample
    gappy = np.flatnonzero((survey.present > 0) & (survey.present < len(sample)))
    y, whose = sample.y, tuple(f"in class {label}" for label in labels)
    if sample.response.numeric:
        y, whose = (y > np.median(y)).astype(np.intp), ("with a lower outcome", "with a higher")
    sizes = np.bincount(y, minlength=len(whose))
    large = np.flatnonzero(sizes >= max(FEWEST_IN_A_CLASS, 0.1 * len(y) * (np.count_nonzero(sizes) > 2)))
    if not len(gappy) or len(large) < 2:
        return {}, {}
    gaps = np.isnan(sample.predictors.values.T[gappy])
    counts = np.array([np.count_nonzero(gaps & (y == label), axis=1) for label in large]).T
    shares, overall = counts / sizes[large], counts.sum(axis=1, keepdims=True) / sizes[large].sum()
    chi_squared = (sizes[large] * (shares - overall) ** 2 / np.maximum(overall * (1 - overall), 1e-12)).sum(axis=1)
    clear = chi_squared >= 2 * math.log(len(gappy) / FALSE_ALARM) + 2 * (len(large) - 2)
    telling: dict[str, str] = {}
    hinting: dict[str, str] = {}
    gap = np.ptp(shares, axis=1)
    for at in sorted(np.flatnonzero(clear & (gap >= MISSING_GAP)), key=lambda at: -gap[at]):
        ends = (shares[at].argmax(), shares[at].argmin())
        if sample.response.numeric:
            ends = (0, 1)
        most, least = (f"{counts[at, end]:,} of {sizes[large[end]]:,} {whose[large[end]]}" for end in ends)
        (telling if gap[at] >= WIDE_MISSING_GAP else hinting)[survey.names[gappy[at]]] = f"missing for {most}, {least}"
    return telling, hinting
