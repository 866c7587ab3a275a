"""Which column, under any name, holds a number or label for each patient. Its values decide; its name only adds."""

from dataclasses import dataclass

import numpy as np

from workbench.data.audit.likeness import FEWEST_REPEATS, Likeness, likeness
from workbench.data.audit.names import mentions_person, names_identifier, names_place, names_trait
from workbench.data.audit.survey import Survey, for_each
from workbench.data.sample import blocks

KEYS_TRIED = 24
FEWEST_KEYS = 10
MOST_ROWS_A_PATIENT = 30
# Patients outnumber each one's visits by this much. Sites seldom outnumber each one's patients so.
OUTNUMBER, MANY_KEYS = 4, 25
# No measurement has more values than this that are all equally common.
MOST_EVEN_LEVELS = 100
# Ages, weights and pressures lie under this, and there many patients share one value.
SMALL_NUMBER = 250
OUTCOME_ALIKE = 0.25


@dataclass(frozen=True)
class Key:
    """A column whose values repeat. `even` says that nearly all have the same number of rows, beyond chance.

    `labels` says that the values are such as could number patients, `named` that the name suggests it too, and
    `place` that it suggests a site. `bunched` is how far numbers are from being evenly spread, as a numbering is.
    """

    column: int
    count: int
    rows_each: float
    even: bool
    labels: bool
    named: bool
    place: bool
    bunched: float
    seen: Likeness

    @property
    def many(self) -> bool:
        return self.count >= max(OUTNUMBER * self.rows_each, MANY_KEYS)

    @property
    def settled(self) -> bool:
        """Whether the evidence leaves no doubt that each value is one patient."""
        seen = self.seen
        some = seen.alike + bool(seen.outcome)
        if not self.labels:  # a measurement that was taken once, and that no two patients share
            beyond_chance = self.even and some > 0 and self.count > MOST_EVEN_LEVELS
            return beyond_chance or ((self.even or seen.fixed >= 2) and seen.typical)
        if self.place:
            return False
        if seen.crossed and (some or self.many):
            return True
        if self.named and (some or self.even):
            return True
        if self.rows_each > MOST_ROWS_A_PATIENT:
            return False
        if seen.close or (seen.typical and (seen.fixed or self.even or self.count >= 2 * MANY_KEYS)):
            return True
        if self.even and (some or self.count > MOST_EVEN_LEVELS):
            return self.many
        return self.many and (seen.fixed >= 2 or (seen.fixed >= 1 and some >= 3))

    @property
    def doubtful(self) -> bool:
        """Whether it may mark patients, and a model could then tell the outcome by recognising one."""
        seen = self.seen
        if self.place:
            recognised = seen.typical and self.many
        else:
            partly = seen.alike >= max(1, seen.witnesses / 4) and self.count >= MANY_KEYS
            recognised = seen.typical or partly or (self.labels and self.many)
        return recognised and seen.outcome >= OUTCOME_ALIKE


def find_key(survey: Survey, candidates: np.ndarray, witnesses: np.ndarray, originals: np.ndarray) -> Key | None:
    """The likeliest patient column among those that are settled, or else among those that are doubtful."""
    tried = _promising(survey, candidates)
    keys = list(
        filter(None, for_each(lambda at: _weighed(survey, at, witnesses, originals), tried, len(survey.sample)))
    )
    settled = [key for key in keys if key.settled]
    # Whatever is fixed for a patient shows their rows to be alike too, but less so, since others share its value.
    best = max(
        settled or [key for key in keys if key.doubtful],
        key=lambda key: (
            key.labels,
            key.named,
            key.seen.crossed,
            key.even,
            key.seen.fixed > 0,
            key.count,
            -key.bunched,
        ),
        default=None,
    )
    if best is None or not best.settled:
        return best
    wider = (key for key in settled if _holds_admissions(survey, key, best))
    return min(wider, key=lambda key: key.count, default=best)


def _promising(survey: Survey, candidates: np.ndarray) -> list[int]:
    """Columns that repeat. Of very many, those at the table's edge, with labels, or with the fewest lone values."""
    indices = np.flatnonzero(
        candidates & (survey.distinct >= FEWEST_KEYS) & (survey.present >= survey.distinct + FEWEST_REPEATS)
    )
    if len(indices) <= KEYS_TRIED:
        return indices.tolist()
    lone = np.zeros(len(indices))
    for block in blocks(len(indices), len(survey.sample)):
        steps = np.diff(survey.ordered[indices[block]], axis=1) > 0
        lone[block] = np.count_nonzero(steps[:, 1:] & steps[:, :-1], axis=1) / survey.distinct[indices[block]]
    at_edge = (indices < 4) | (indices >= len(candidates) - 2)
    promise = 2 * at_edge + survey.is_category[indices] + survey.whole[indices] - lone
    return np.sort(indices[np.argsort(-promise, kind="stable")[:KEYS_TRIED]]).tolist()


def _weighed(survey: Survey, index: int, witnesses: np.ndarray, originals: np.ndarray) -> Key | None:
    values, name = survey.sorted(index), survey.names[index]
    sizes = np.diff(np.flatnonzero(np.diff(values, prepend=-np.inf, append=np.inf)))
    whole = bool(survey.whole[index])
    # One value with a heap of the repeats is a zero or a filled gap. Fractions that seldom repeat are a measurement.
    if sizes.max() - 1 > (len(values) - len(sizes)) / 4 or not (whole or np.mean(sizes > 1) >= 0.8):
        return None
    others = witnesses & (np.arange(len(witnesses)) != index)
    seen = likeness(survey, np.where(originals[survey.probe], survey.ranks[index], np.nan), others)
    # Chance spreads a measurement's counts at least as widely as Poisson's law does.
    even = bool(np.median(sizes) >= 2 and np.mean(sizes == np.median(sizes)) >= 0.8)
    rows_each = len(values) / len(sizes)
    named = mentions_person(name) or (names_identifier(name) and len(sizes) > MOST_EVEN_LEVELS and not even)
    small = values[0] > 1 and values[-1] < SMALL_NUMBER
    skewed = np.median(values) - values[0] < 0.15 * (values[-1] - values[0])
    like_a_measurement = survey.is_number[index] and (small or skewed)
    labels = whole and values[0] >= 0 and not names_trait(name)
    labels = labels and (not like_a_measurement or even or named or seen.crossed or seen.fixed > 0)
    # A hospital number is often the patient's.
    place = names_place(name) and not named and len(sizes) < 5 * OUTNUMBER * rows_each
    levels = survey.levels(index)
    bunched = np.abs((levels - levels[0]) / np.ptp(levels) - np.linspace(0, 1, len(levels))).mean()
    return Key(index, len(sizes), rows_each, even, bool(labels), named, place, float(bunched), seen)


def _holds_admissions(survey: Survey, wide: Key, narrow: Key) -> bool:
    """Whether one key is a patient's, and the other only that of each of their admissions."""
    if not (wide.labels and wide.count < 0.75 * narrow.count and wide.seen.fixed >= 2):
        return False
    pairs = survey.sample.predictors.values[np.ix_(survey.probe, np.array([narrow.column, wide.column]))]
    pairs = np.unique(pairs[~np.isnan(pairs).any(axis=1)], axis=0)
    return len(np.unique(pairs[:, 0])) == len(pairs) and wide.seen.strength >= narrow.seen.strength / 2
