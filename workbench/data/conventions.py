"""Reading a new table as the training table was read: in its units, and by its rules for dates and limits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.data.codebook import Entry
from workbench.data.dataset import NO_IMAGES, Dataset, Imaging, Reading
from workbench.data.files.cells import MISSING, MISSING_AMONG_NUMBERS, Cells, Distinct, as_text
from workbench.data.files.dates import NOT_A_DATE, parse_counted_date
from workbench.data.files.numbers import NOT_A_NUMBER, ParsedNumber, flagged_numbers, parse_number
from workbench.data.matching import coded, find_columns, positions
from workbench.data.pixels import Pixels
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.prepare.recipe import Recipe
from workbench.data.read import from_frame
from workbench.data.sample import Column
from workbench.data.spelling import NO_ANSWER, code_key, label_key
from workbench.data.units import name_and_unit, same_unit, unit_in
from workbench.errors import Finding, WorkbenchError, listing
from workbench.options import Record

# What a reader says of a column that it could not type by itself.
UNTYPED = ("mixed-column", "ambiguous-dates")


@dataclass(frozen=True, eq=False)
class Conformed:
    """A table whose predictors have their training types. `unread` marks each cell that held words for a number."""

    dataset: Dataset
    unread: np.ndarray


class Conventions(Record):
    """How the training table was read. It tells of no single patient."""

    entries: dict[str, Entry] = Field({}, description="The Codebook's entries for the predictors and their sources.")
    value_labels: dict[str, dict[str, str]] = Field({}, description="For each predictor, the label of each code.")
    used: Reading = Field(default_factory=Reading, description="Its decimal mark, order of dates and rule for limits.")
    knows_units: bool = Field(True, description="Whether units were noted, which models of format 1 did not do.")
    recipe: Recipe = Field(default_factory=Recipe, description="How it was prepared.")
    images: Imaging | None = Field(None, description="How its image files were scaled.")

    @classmethod
    def of(cls, dataset: Dataset, columns: Sequence[Column]) -> Self:
        used, book = dataset.guessed or dataset.source.reading, dataset.codebook
        labelled = (each for each in columns if each.labels and each.name in book.value_labels)
        recipe = Recipe.of(dataset)
        names = [*(each.name for each in columns), *recipe.columns]
        return cls(
            recipe=recipe,
            images=dataset.source.images,
            entries={name: book.entries[name] for name in names if name in book.entries},
            value_labels={each.name: _meanings(book.value_labels[each.name], each) for each in labelled},
            used=Reading(
                decimal=used.decimal,
                dates=used.dates,
                beyond_limits=used.beyond_limits,
                image_column=NO_IMAGES if dataset.source.reading.image_column == NO_IMAGES else None,
            ),
        )

    def unit(self, name: str) -> str:
        """The unit that the training column's cells named, or else its heading or its label."""
        entry = self.entries.get(name) or Entry()
        return entry.unit or (name_and_unit(name)[1] or unit_in(entry.label) if self.knows_units else "")

    def opened(self, read: Callable[[Reading], Dataset], reading: Reading) -> Dataset:
        """A new file. Its own decimal mark counts first, but a few rows may not show it."""
        try:
            return read(reading)
        except WorkbenchError:
            if reading.decimal or not self.used.decimal:
                raise
        dataset = read(reading.changed(decimal=self.used.decimal))
        seen = "The file does not show whether its decimal mark is a point or a comma."
        done = f"It was taken to be '{self.used.decimal}', as in training. If that is wrong, set the decimal mark."
        return replace(dataset, findings=(*dataset.findings, Finding("decimal-marks", "warning", seen, done)))

    def check_images(self, dataset: Dataset, columns: Sequence[Column]) -> None:
        """Part of a larger image has the same columns as a small one, so the names alone would let it pass."""
        ours = Pixels.named(column.name for column in columns) if self.images or dataset.source.images else None
        if ours is None:
            return
        name, theirs = dataset.source.name, Pixels.of(dataset)
        if theirs is None:
            raise WorkbenchError(
                f"{name} has no images, and {ours.words} are needed. Give a folder or a zip of them, or a table that "
                "names files which lie beside it."
            )
        if self.images is None:
            raise WorkbenchError(
                f"{name} has image files, but training was on a table of pixels, whose scale they may not share. "
                "Give a table with the same columns."
            )
        given = dataset.source.images
        if theirs.shape != ours.shape or (given and given.window not in (None, self.images.window or given.window)):
            how = listing(f"{key}={value!r}" for key, value in self.images.reading.items() if value)
            raise WorkbenchError(
                f"{name} was opened as {theirs.words}, and not as the training images were. Give its path, or open it "
                f"with {how}."
            )

    def conformed(self, dataset: Dataset, columns: Sequence[Column]) -> Conformed:
        """A few rows cannot show what a column is, so each predictor is read as what it was in training."""
        self._check_headings(dataset, columns)
        found = find_columns(dataset, [column.name for column in columns])
        worded = set(dataset.frame.select_dtypes(exclude=["number", "datetime", "datetimetz"]).columns.tolist())
        mended = {name for finding in dataset.findings for name in finding.columns}
        doubted = {
            at: _Words.of(dataset, name, column.date)
            for at, (column, name) in enumerate(zip(columns, found, strict=True))
            if column.labels is None and (name in worded or (name in mended and dataset.frame[name].hasnans))
        }
        with_codes = {
            at: _Words.of(dataset, name, date=False)
            for at, (column, name) in enumerate(zip(columns, found, strict=True))
            if column.labels
            and self.knows_units
            and (self.unit(column.name) or column.name in self.value_labels or (name in mended and name not in worded))
        }
        entries = enumerate(map(dataset.codebook.entries.get, found))
        units = {at: {entry.unit or unit_in(entry.label)} for at, entry in entries if entry}
        for at, words in (doubted | with_codes).items():
            units[at] = units.get(at, set()) | words.units
        self._check_units(dataset, {columns[at].name: named for at, named in units.items()})
        if with_codes:
            labelled = {
                found[at]: words.labels(columns[at], dataset.frame[found[at]], self.value_labels.get(columns[at].name))
                for at, words in with_codes.items()
            }
            dataset = replace(dataset, frame=dataset.frame.assign(**labelled))
        again = {
            found[at]: words.without_units() if self.unit(columns[at].name) else words
            for at, words in doubted.items()
            if (found[at] in worded and words.are_results) or (self.unit(columns[at].name) and words.units)
        }
        dataset = self._typed(dataset, again, worded) if again else dataset
        unread = np.zeros((len(dataset.frame), len(columns)), dtype=bool)
        for at, words in doubted.items():
            unread[:, at] = words.say_something & dataset.frame[found[at]].isna().to_numpy()
        codes = self.recipe.missing_codes
        coded_gaps = {
            name: Piece.of(dataset, name).without(codes[column.name])
            for column, name in zip(columns, found, strict=True)
            if column.name in codes and column.labels is None
        }
        return Conformed(with_pieces(dataset, coded_gaps) if coded_gaps else dataset, unread)

    def _check_headings(self, dataset: Dataset, columns: Sequence[Column]) -> None:
        """Otherwise `crp (mg/dL)` would seem a slip for `crp (mg/L)`, and the advice would be to rename it."""
        present = set(dataset.frame.columns.tolist())
        if lacking := [column.name for column in columns if column.name not in present]:
            spare = map(name_and_unit, present.difference(column.name for column in columns))
            headed = {label_key(name): unit for name, unit in spare}
            self._check_units(dataset, {name: {headed.get(label_key(name_and_unit(name)[0]), "")} for name in lacking})

    def _check_units(self, dataset: Dataset, given: dict[str, set[str]]) -> None:
        wrong = [
            f"{name} is in {other} here, but was in {unit} in training"
            for name, units in given.items()
            if (unit := self.unit(name))
            for other in sorted(units)
            if other and not same_unit(unit, other)
        ]
        if wrong:
            raise WorkbenchError(
                f"{dataset.source.name}: {listing(wrong, 5)}. Convert the values, and write the training unit in place "
                "of the other."
            )

    def _typed(self, dataset: Dataset, again: dict[str, "_Words"], worded: set[str]) -> Dataset:
        own, asked = dataset.guessed or Reading(), dataset.source.reading
        reading = Reading(
            decimal=own.decimal,
            dates=own.dates or self.used.dates,
            beyond_limits=asked.beyond_limits or self.used.beyond_limits,
            kinds={name: "date" if words.date else "number" for name, words in again.items()},
        )
        cells = pd.DataFrame({name: words.values(own.decimal) for name, words in again.items()})
        typed, frame = from_frame(cells, dataset.source.name, reading), dataset.frame.copy(deep=False)
        for name, column in typed.frame.items():
            frame[name] = column if name in worded else frame[name].fillna(column)
        stale = [each for each in dataset.findings if each.code in UNTYPED and set(each.columns) <= again.keys()]
        findings = [each for each in dataset.findings if each not in stale]
        findings += [each for each in typed.findings if worded.intersection(each.columns)]
        codebook = replace(dataset.codebook, beyond={**typed.codebook.beyond, **dataset.codebook.beyond})
        return replace(dataset, frame=frame, findings=tuple(findings), codebook=codebook)


def _meanings(declared: Mapping[str, str], column: Column) -> dict[str, str]:
    """The labels that a model may name, by code. Where a label is another's code, cells are taken for labels."""
    named = set(column.named_labels)
    spellings = ((code, each) for code, label in declared.items() for each in (label.strip(), f"{label} ({code})"))
    meanings = {code: label for code, label in spellings if label in named}
    return {} if any(label in declared and label != code for code, label in meanings.items()) else meanings


def _strange(cell: str) -> str | None:
    return None if cell in MISSING else cell if isinstance(code_key(cell), str) else f"code {cell}"


@dataclass(frozen=True, eq=False)
class _Words:
    """A column as it was written. `numbers` has what each different word says as a number."""

    cells: Distinct
    date: bool
    numbers: list[ParsedNumber]
    readable: np.ndarray
    stored: frozenset[str]
    written: pd.Series

    @classmethod
    def of(cls, dataset: Dataset, name: str, date: bool) -> Self:
        written = dataset.written(name)
        cells = Distinct.of(as_text(written))
        numbers = [NOT_A_NUMBER if date else parse_number(word) for word in cells.words]
        for at, number in ({} if date else flagged_numbers(cells.words, numbers)).items():
            numbers[at] = number
        dates = [date and parse_counted_date(word) is not NOT_A_DATE for word in cells.words]
        readable = np.array([each is not NOT_A_NUMBER for each in numbers], bool) | np.array(dates, bool)
        spelled = dataset.codebook.spelled.get(name)
        stored = spelled.exact if isinstance(spelled, Cells) else frozenset()
        return cls(cells, date, numbers, readable, stored, written)

    @property
    def units(self) -> set[str]:
        return {number.unit for number in self.numbers} - {"", "HH", "LL"}  # those two flag a result

    @property
    def are_results(self) -> bool:
        """Words with no value among them, such as yes and no, are another coding, unless all say that there is none."""
        nothing = (word.lower() in MISSING_AMONG_NUMBERS or label_key(word) in NO_ANSWER for word in self.cells.words)
        return bool(self.readable.any()) or all(nothing)

    @property
    def say_something(self) -> np.ndarray:
        """The rows that hold more than a mark for a gap, or than a limit, which the analyst may read as a gap."""
        pairs = zip(self.cells.words, self.numbers, strict=True)
        said = [word.lower() not in MISSING_AMONG_NUMBERS and not number.side for word, number in pairs]
        return self.cells.spread(np.array(said, bool), False)

    def without_units(self) -> Self:
        pairs = zip(self.cells.words, self.numbers, strict=True)
        bare = [word.removesuffix(number.unit).strip() for word, number in pairs]
        return replace(self, cells=Distinct(bare, self.cells.codes))

    def labels(self, column: Column, read: pd.Series, meanings: Mapping[str, str] | None) -> pd.Series:
        """For a category that had codes, or whose labels pass for numbers, here (`>2`) or in training (`10 mg`)."""
        if meanings:
            # Where 1 and 2 meant yes and no, a 0 is another coding, and must not pass for a way to say no.
            meant = {code_key(label): label for label in column.labels or ()}
            meant |= {code_key(code): label for code, label in meanings.items()}
            rows, cells = coded(self.written)
            said = [meanings.get(cell) or meant.get(code_key(cell)) or _strange(cell) for cell in cells]
            return pd.Series(np.array([*said, None], object)[rows], read.index, dtype="str")
        codes = np.full(len(read), -1)
        for words in (self.without_units(), self):
            known = self.cells.spread(positions(words.cells.words, column.labels or ()), -1)
            codes = np.where(known < 0, codes, known)
        matched = pd.Series(pd.Categorical.from_codes(codes, column.labels), read.index).astype("str")
        return matched.fillna(as_text(read).to_pandas().set_axis(read.index))

    def values(self, decimal: str | None) -> pd.Series:
        """Each row's word if it is a value. What a sheet stored as a number gets the decimal mark of its text."""
        words = [word.replace(".", decimal or ".") if word in self.stored else word for word in self.cells.words]
        kept = np.array([word if fits else None for word, fits in zip(words, self.readable, strict=True)], object)
        return pd.Series(self.cells.spread(kept, None), dtype="str")
