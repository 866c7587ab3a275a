"""Following each predictor through a model's steps and encoding, so that its columns are sums of readable terms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from workbench.data.ranges import Ranges
from workbench.data.sample import UNNAMED, Column
from workbench.errors import WorkbenchError
from workbench.explain.equation.equation import Term
from workbench.explain.equation.rules import Bands, Blank, Cap, DrawIn, Fill, Logarithm, Rescale, Rule
from workbench.explain.equation.variable import IS_MISSING, MISSING_LEVEL, OTHER_LEVEL, VALUE, Variable, spelling
from workbench.steps.chained import Chained
from workbench.steps.discretise import Banded
from workbench.steps.encode import LARGEST_SCALED, MISSING, Encoding
from workbench.steps.impute import Filled
from workbench.steps.log import Logged
from workbench.steps.missing import Blanked
from workbench.steps.scale import Scaled
from workbench.steps.select import Selected
from workbench.steps.step import Chain, Transform
from workbench.steps.terms import Expanded
from workbench.weka.coding import Coding
from workbench.weka.filters.values import Ranged

Sum = dict[Term, float]
ONE: Sum = {(): 1.0}
DIGITS = 13  # what is left of a number that has been scaled and scaled back


class NoEquationError(WorkbenchError):
    """The model cannot be written as an equation. The message says why."""


@dataclass(eq=False)
class Track:
    """A predictor part of the way. The model sees `gain` × its value after the `rules` + `shift`.

    A category or bands has `labels`, and in `codes` what has become of a gap and then of each of them.
    """

    source: int
    column: Column
    rules: list[Rule] = field(default_factory=list)
    gain: float = 1.0
    shift: float = 0.0
    labels: tuple[str, ...] | None = None
    codes: np.ndarray = field(default_factory=lambda: np.zeros(0))
    has_gaps: bool = True
    estimated: bool = False  # its gaps are filled from the other predictors

    def label(self, labels: tuple[str, ...]) -> None:
        # No new patient can have a label that the model does not name.
        codes = [np.nan if label.startswith(UNNAMED) else code for code, label in enumerate(labels)]
        self.labels, self.codes = labels, np.array([np.nan, *codes])

    def back(self, value: float, size: float = 0.0) -> float:
        """A value that the model sees, in the units after the rules. `size` is that of what it was computed from."""
        if not size and (self.gain, self.shift) == (1, 0):
            return float(value)
        size = max(abs(value), abs(self.shift), size) / self.gain or 1.0
        return round(float((value - self.shift) / self.gain), DIGITS - 1 - int(np.floor(np.log10(size)))) + 0.0

    def rescale(self, gain: float, shift: float) -> None:
        self.gain, self.shift = self.gain * gain, self.shift * gain + shift
        if self.gain <= 0:
            self.settle()

    def settle(self) -> None:
        """Make a rule of the scaling, where it cannot be moved into the coefficients."""
        if (self.gain, self.shift) != (1, 0):
            self.rules.append(Rescale(self.gain, self.shift))
        self.gain, self.shift = 1.0, 0.0

    def filling(self, value: float) -> list[Rule]:
        return [Fill(self.back(value))] if self.has_gaps and not self.estimated else []

    def fill(self, value: float) -> None:
        if self.labels is None:
            self.rules += self.filling(value)
        elif not self.estimated:
            self.codes = np.nan_to_num(self.codes, nan=value)
        self.has_gaps = False

    def blank(self, codes: np.ndarray, below: float | None, above: float | None) -> None:
        codes = codes[np.isfinite(codes)]
        if self.labels is not None:
            self.codes = np.where(np.isin(self.codes, codes), np.nan, self.codes)
        elif len(codes) or below is not None or above is not None:
            below, above = (None if each is None else self.back(each) for each in (below, above))
            self.rules.append(Blank(tuple(map(self.back, codes.tolist())), below, above))
            self.has_gaps = True

    def band(self, cuts: np.ndarray, labels: tuple[str, ...]) -> None:
        ends = np.sort(cuts[np.isfinite(cuts)])
        if (self.gain, self.shift) == (1, 0):
            # A cut a hair above a round number leaves that number in the band below. All of Weka's are made so.
            near = np.array([float(f"{end:.12g}") for end in ends])
            near = np.where(np.abs(ends - near) <= 8 * np.spacing(np.abs(near)), near, ends)
            bands = Bands(tuple(near.tolist()), tuple((near < ends).tolist()))
        else:
            is_wekas = labels[0].startswith("'")
            bands = Bands(tuple(map(self.back, ends.tolist())), (is_wekas,) * len(ends))
        self.label(bands.labels(spelling(self.column, self.rules)))
        self.rules.append(bands)
        if not self.has_gaps and not self.estimated:
            self.codes[0] = 0


class Tracer:
    """Takes transforms in turn. After the one that makes numbers of everything, `sums` has each of its columns."""

    def __init__(self, columns: Sequence[Column], ranges: Ranges, references: Mapping[str, str]) -> None:
        self.references = references
        self.ranges, self.tracks = ranges, [Track(source, column) for source, column in enumerate(columns)]
        self.variables: dict[int, Variable] = {}
        self.sums: list[Sum] = []
        for track in self.tracks:
            if track.column.labels is not None:
                track.label(track.column.labels)

    def follow(self, transform: Transform | Coding) -> None:
        match transform:
            case Chain():
                for each in transform.transforms:
                    self.follow(each)
            case Selected():
                self.tracks = self._at(transform.columns)
            case Filled():
                for track, value in zip(self._at(transform.columns), transform.fill.tolist(), strict=True):
                    track.fill(value)
            case Chained():
                for track in self._at(transform.columns):
                    track.estimated = True
            case Blanked():
                for track, codes in zip(self._at(transform.columns), transform.codes, strict=True):
                    track.blank(codes, transform.below, transform.above)
            case Scaled():
                for at, track in enumerate(self._at(transform.columns)):
                    track.rescale(1 / transform.spread[at], -transform.centre[at] / transform.spread[at])
            case Ranged():
                for track, low, width in zip(self._at(transform.columns), transform.low, transform.width, strict=True):
                    gain = transform.length / width if width > 0 else 0.0
                    track.rescale(gain, transform.start - low * gain if width > 0 else 0.0)
            case Logged():
                floors = iter(transform.floor.tolist())
                for track, positive in zip(self._at(transform.columns), transform.positive, strict=True):
                    track.settle()
                    track.rules.append(Logarithm(next(floors) if positive else None))
            case Banded():
                for at, track in enumerate(self._at(transform.columns)):
                    track.band(transform.cuts[at], transform.labels[at])
            case Encoding():
                self._encode(transform, {})
            case Expanded():
                self._expand(transform)
            case Coding():
                self._code(transform)
            case _:
                raise NoEquationError(
                    "It has no equation in the file's units, because a step such as principal components replaces "
                    "the predictors by mixtures of them all. Train it without that step to have one."
                )

    def _at(self, positions: np.ndarray) -> list[Track]:
        return [self.tracks[at] for at in positions.tolist()]

    def _encode(self, encoding: Encoding, knots: dict[int, np.ndarray]) -> None:
        numbers, marks = encoding.numbers, encoding.indicators
        for at, track in enumerate(self._at(numbers.source)):
            median, span, gain, offset = (
                float(each[at]) for each in (numbers.median, numbers.span, numbers.gain, numbers.offset)
            )
            finish, size = track.filling(median), abs(median) + span
            if numbers.high[at] < LARGEST_SCALED:
                low, high = (track.back(median + span * each[at], size) for each in (numbers.low, numbers.high))
                finish.append(Cap(low, high) if not numbers.soft else DrawIn(low, high, span / track.gain))
            placed = [track.back(median + span * (knot - offset) / gain, size) for knot in knots.get(at, ())]
            value = self._number(track, finish, np.array(placed))
            self.sums.append(combined([value, ONE], [gain / span, offset - median * gain / span]))
        marked, redundant = dict[int, dict[int, Sum]](), marks.redundant()
        for source in np.unique(marks.source).tolist():
            own, track = marks.source == source, self.tracks[source]
            if track.labels is None:
                if track.source not in self.variables:
                    self._number(track, track.filling(track.shift))
                marked[source] = {MISSING: {((track.source, IS_MISSING),): 1.0}}
            else:
                otherwise, covered = int(marks.otherwise[own][0]), bool(redundant[own].any())
                marked[source] = self._category(track, marks.code[own].tolist(), otherwise, covered)
        for source, code, share, gain in zip(marks.source, marks.code, marks.share, marks.gain, strict=True):
            self.sums.append(combined([marked[source].get(code, {}), ONE], [gain, -share * gain]))
        self.sums = self.sums or [{}]

    def _expand(self, expanded: Expanded) -> None:
        self._encode(expanded.encoding, {curve.column: curve.knots for curve in expanded.curves})
        for curve in expanded.curves:
            source, line = self.tracks[expanded.encoding.source[curve.column]].source, self.sums[curve.column]
            # A spline term is in its number's units, so it takes that one's slope and no shift.
            terms: list[Sum] = [{((source, at),): line[(source, VALUE),]} for at in range(1, len(curve.knots) - 1)]
            self.sums += [combined([ONE, line, *terms], mix) for mix in curve.mix.T.tolist()]
        self.sums += [_product(self.sums[one], self.sums[other]) for one, other in expanded.pairs.tolist()]

    def _code(self, coding: Coding) -> None:
        inputs = []
        for track, fill in zip(self.tracks, coding.fill.tolist(), strict=True):
            if track.labels is None:
                inputs.append({MISSING: self._number(track, track.filling(fill))})
            else:
                track.fill(fill)
                marks = self._category(track, range(len(track.labels)), MISSING, True)
                inputs.append(marks | {MISSING: marks.get(1, {})})  # two labels are one input, which marks the second
        for source, label, shift, scale in zip(coding.source, coding.label, coding.shift, coding.scale, strict=True):
            self.sums.append(combined([inputs[source].get(label, {}), ONE], [scale, -shift * scale]))

    def _number(self, track: Track, finish: list[Rule], knots: np.ndarray | None = None) -> Sum:
        self._add(track, finish=tuple(finish), knots=np.zeros(0) if knots is None else knots)
        return {((track.source, VALUE),): track.gain, (): track.shift}

    def _category(self, track: Track, marked: Iterable[int], otherwise: int, covered: bool) -> dict[int, Sum]:
        """The indicator of each marked code, against the reference. Unmarked codes all count as `otherwise`.

        If the marks `covered` the training rows, only a new patient can have that.
        """
        labels, marked = track.labels or (), set(marked)
        rest = len(labels) if otherwise == MISSING and MISSING in marked else otherwise
        codes = np.nan_to_num(track.codes, nan=MISSING).astype(int).tolist()
        heads = [code if code in marked else rest for code in codes]
        known = [not (track.estimated and code == MISSING) for code in codes]
        reached = {head for head, is_known in zip(heads, known, strict=True) if is_known}
        wanted = [code for code, label in enumerate(labels) if label == self.references.get(track.column.name)]
        levels = sorted(reached, key=lambda head: (head not in wanted, head in (MISSING, len(labels)), head))
        names = {code: f"= {label}" for code, label in enumerate(labels)} | {MISSING: MISSING_LEVEL}
        labels_join_gaps = rest == MISSING and any(code != MISSING and code not in marked for code in codes)
        if len(marked) > 1 and labels_join_gaps:
            del names[MISSING]
        place = {head: level for level, head in enumerate(levels)}
        level_of = np.where(known, [place.get(head, 0) for head in heads], np.nan)
        named = tuple(OTHER_LEVEL if UNNAMED in names.get(head, UNNAMED) else names[head] for head in levels)
        self._add(track, levels=named, level_of=level_of, untrained=place.get(rest) if covered else None)
        others: dict[int, Sum] = {head: {((track.source, place[head]),): 1.0} for head in levels[1:]}
        return others | {head: combined([ONE, *others.values()], [1, *[-1] * len(others)]) for head in levels[:1]}

    def _add(self, track: Track, **fields: object) -> None:
        usual = float(self.ranges.low[track.source]), float(self.ranges.high[track.source])
        codes = self.ranges.codes.get(track.source, ())
        self.variables[track.source] = Variable(track.column, tuple(track.rules), usual, codes, **fields)  # type: ignore[arg-type]


def combined(sums: Iterable[Sum], weights: Iterable[float]) -> Sum:
    total: Sum = defaultdict(float)
    for each, weight in zip(sums, weights, strict=True):
        for term, size in each.items():
            total[term] += weight * size
    return total


def _product(one: Sum, other: Sum) -> Sum:
    return {tuple(sorted(a + b)): one[a] * other[b] for a, b in product(one, other)}
