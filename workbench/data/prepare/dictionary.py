"""Giving a table's columns what a codebook and the analyst's own descriptions say of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from workbench.data import read
from workbench.data.codebook import Codebook, Entry
from workbench.data.dataset import Change, Dataset, Reading, kind_of
from workbench.data.files.kinds import asked_kinds
from workbench.data.files.opened import Mend, Mends
from workbench.data.files.statistical import LABELLED_MISSING, PARTLY_LABELLED
from workbench.data.labelling.description import Described, Description, by_column
from workbench.data.labelling.tables import read_codebook
from workbench.data.labelling.value_labels import labelled
from workbench.data.prepare.other_files import Files
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.prepare.taking import TAKES
from workbench.data.spelling import no_answer_codes, says_no_answer
from workbench.data.units import name_and_unit, same_unit
from workbench.errors import Finding, WorkbenchError, listing

UNLABELLED = Mend(
    "unlabelled-codes", "warning", "Some codes of {columns} have no label in the codebook",
    "Each is a category of its own, under its code. Label it, or correct it if it is a slip.",
)  # fmt: skip
OTHER_CODING = Mend(
    "other-coding", "warning", "No value of {columns} is among the codes or labels that the codebook lists",
    "They were left as they are. Check that the codebook belongs to this table.",
)  # fmt: skip
SHARED = Mend(
    "shared-labels", "note", "Two codes of {columns} have one label", "They stay apart, each with its code in brackets."
)
OTHER_UNIT = Mend(
    "other-unit", "warning", "The codebook gives {columns} another unit than the table itself does",
    "The table's own was kept, and nothing was converted. Correct the one that is wrong.",
)  # fmt: skip
DATES = Mend(
    "codebook-dates", "acted", "The dates in {columns} do not show whether the day or the month comes first",
    "They were read as the codebook has them. If a spreadsheet has saved the table since, check that.",
)  # fmt: skip
NO_COLUMN = Mend(
    "codebook-unused",
    "note",
    "The codebook describes columns that the table lacks: {columns}",
    "They were passed over.",
)
NOT_DESCRIBED = Mend(
    "described-unused", "warning", "The table has no column for the description of {columns}", "It was passed over."
)
UNREAD = Mend(
    "codebook-values", "warning", "The codebook's values of {columns} are not codes with labels",
    "They were passed over. If they are meant as labels, write them as 1=male|2=female.",
)  # fmt: skip
BARRED = Mend(
    "codebook-bars", "note", "In the codebook's values of {columns}, a bar is not followed by a code",
    "It was taken as part of the label before it.",
)  # fmt: skip
# What a reader said of a column before the codebook settled how to read it.
SETTLED = ("partly-labelled", "mixed-column", "beyond-limits", "ambiguous-dates", "units", "missing-words")


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The `edits` count before the `file`. It notes what it has used, and so serves one table."""

    name: str | None
    file: Described
    edits: Mapping[str, Description]
    missing_codes: dict[str, tuple[float, ...]]  # of all that is described, until it turns out to be categories
    used: dict[str, str] = field(default_factory=dict)  # each column's entry in the file
    added: set[str] = field(default_factory=set)  # by the stages
    mends: Mends = field(default_factory=Mends)
    told: set[tuple[Mend, str]] = field(default_factory=set)

    def applied(self, dataset: Dataset, columns: Sequence[str] | None = None) -> Dataset:
        """To a file's table, or to the `columns` that a stage has added to one."""
        self.added.update(columns or ())
        summaries = self._summaries(dataset, columns or ())
        columns = dataset.frame.columns.tolist() if columns is None else columns
        self.used.update(self._entries(dataset, columns))
        kinds = asked_kinds(dataset.source.reading, columns)
        unsaid = Description()
        pieces, entries, described = {}, dict(dataset.codebook.entries), {}
        for name in (name for name in columns if name in self.used or name in self.edits or name in summaries):
            said = self.file.columns.get(self.used.get(name, "")) or summaries.get(name) or unsaid
            described[name] = said = said.then(self.edits.get(name, unsaid))
            entries.pop(name, None)
            if entry := self._entry(dataset, name, said):
                entries[name] = entry
            if said.values is not None or said.type or name in kinds:
                piece = replace(Piece.of(dataset, name), entry=entry)
                pieces[name] = self._values(dataset, name, piece, said, kinds.get(name))
        retyped = {name for name, piece in pieces.items() if piece.spell is None}
        findings = (
            each for each in dataset.findings if each.code not in SETTLED or not retyped.issuperset(each.columns)
        )
        after = with_pieces(dataset, pieces)
        described = {**dataset.codebook.described, **described}
        codes = {**after.codebook.missing_codes, **self.missing_codes}
        codebook = replace(after.codebook, entries=entries, described=described, missing_codes=codes)
        return replace(after, findings=tuple(findings), codebook=codebook)

    def _tell(self, mend: Mend, name: str) -> None:
        """Once, though a joined column is met both in its own file and in the table."""
        if (mend, name) not in self.told:
            self.told.add((mend, name))
            self.mends.add(mend, name)

    def finished(self, dataset: Dataset) -> tuple[Dataset, Change]:
        used, names = set(self.used.values()), set(dataset.frame.columns.tolist())
        lacking = [name for name in self.file.columns if name not in used and name not in self.file.optional]
        if lacking and not used - self.file.optional:
            raise WorkbenchError(
                f"The codebook {self.name} describes none of the columns of {dataset.source.name}. It has "
                f"{listing(lacking, 5)}, and the table has {listing(dataset.frame.columns, 5)}. Check that they "
                "belong together."
            )
        for mend, columns in (
            (NOT_DESCRIBED, [name for name in self.edits if name not in names]),
            (UNREAD, [name for name, entry in self.used.items() if entry in self.file.unread]),
            (BARRED, [name for name, entry in self.used.items() if entry in self.file.barred]),
            (NO_COLUMN, lacking),
        ):
            if columns:
                self.mends.add(mend, *columns)
        findings = (*dataset.findings, *(_about(each, names) for each in self.mends.findings()))
        change = self._change(dataset, len(lacking))
        return replace(dataset, findings=findings, codebook=self._as_worded(dataset.codebook)), change

    def _as_worded(self, book: Codebook) -> Codebook:
        """Folding adds an event to a label. An edit is the last word, and so is a file that knows the other events."""
        stems = {name[:at] for name in self.added & self.file.columns.keys() for at in _underscores(name)}
        entries = dict(book.entries)
        for name, said in book.described.items():
            is_final = name in stems or (name in self.edits and self.edits[name].label is not None)
            if is_final and said.label is not None and name in entries:
                entries[name] = entries[name].changed(label=said.label)
        return replace(book, entries=entries)

    def _change(self, dataset: Dataset, lacking: int) -> Change:
        book, rows = dataset.codebook, len(dataset.frame)
        described = [name for name in dataset.frame.columns.tolist() if name in book.described]
        counts = {
            "Columns described": len(described),
            "With labels for their codes": sum(bool(dataset.codes(name)) for name in described),
            "Entries with no column": lacking,
        }
        whence = [*([f"taken from {self.name}"] if self.name else []), *(["set by the analyst"] if self.edits else [])]
        return Change(
            option="codebook",
            title=f"Labelled from {self.name}" if self.name else "Labelled by the analyst",
            method=f"Labels, units and the meanings of codes were {' or '.join(whence)}.",
            rows_before=rows,
            rows_after=rows,
            counts={what: count for what, count in counts.items() if count},
        )

    def _entries(self, dataset: Dataset, columns: Sequence[str]) -> dict[str, str]:
        """By name, or else in another spelling, by a SAS format, or by the label that an export has for a heading."""
        entries = self.file.columns
        found = {name: name for name in columns if name in entries}
        taken = {*self.used.values(), *found}
        by_name = _unique((_loosely(name), name) for name in entries if name not in taken)
        by_label = _unique((_loosely(said.label or ""), name) for name, said in entries.items() if name not in taken)
        for name in (name for name in columns if name not in found):
            known = dataset.codebook.entry(name)
            if entry := (
                (known.sas_format if known.sas_format in entries else None)
                or by_name.get(_loosely(name))
                or by_name.get(_loosely(name_and_unit(name)[0]))
                or by_label.get(_loosely(known.label or name))
            ):
                found[name] = entry
        return found

    def _summaries(self, dataset: Dataset, columns: Sequence[str]) -> dict[str, Description]:
        """For crp_max and the like, where crp was a test in a long table and so had no column to be labelled."""
        found = {}
        for name in columns:
            if name in self.file.columns or dataset.codebook.entry(name).label:
                continue
            test, _, take = name.rpartition("_")
            if take in TAKES and (said := self.file.columns.get(test)):
                is_counted = take in ("count", "any")
                found[name] = Description(
                    label=said.label and f"{said.label} ({take})", unit=None if is_counted else said.unit
                )
                self.used[test] = test
        return found

    def _entry(self, dataset: Dataset, name: str, said: Description) -> Entry | None:
        entry = dataset.codebook.entry(name)
        changes = {key: value for key in ("label", "unit") if (value := getattr(said, key)) is not None}
        if own := entry.unit or name_and_unit(name)[1]:
            if said.unit and not same_unit(own, said.unit):
                self._tell(OTHER_UNIT, name)
            changes["unit"] = own if said.label or entry.unit else ""
        entry = entry.changed(**changes, role=entry.role if said.role is None else said.role or None)
        return None if entry == Entry() else entry

    def _values(self, dataset: Dataset, name: str, piece: Piece, said: Description, asked: str | None) -> Piece:
        """The piece with its codes labelled. If it is then of another type, the file's spelling no longer tells it."""
        kind = kind_of(piece.values.dtype)
        if said.type in ("day-first", "month-first"):
            is_open = dataset.has_finding(name, "ambiguous-dates")
            return self._dated(piece, Reading(dates=said.type)) if is_open and not asked else piece
        meanings = piece.value_labels if said.values is None else said.values
        wanted = asked or said.type
        if meanings is None or kind == "date" or wanted in ("text", "date"):
            return piece
        if meanings == piece.value_labels and wanted in (None, kind):
            return piece
        found = labelled(dataset, name, meanings, None if wanted is None else wanted == "category")
        is_category = found.values is not None and kind_of(found.values.dtype) == "category"
        no_answers = any(map(says_no_answer, meanings.values()))
        if found.values is not None:
            piece = Piece(found.values, piece.entry, meanings or None)
        else:
            piece = replace(piece, value_labels=meanings if kind == "number" and meanings else None)
        measured = self._measured(name, piece, () if is_category else no_answer_codes(meanings))
        if not found.labelled:
            if found.unlabelled and meanings and (wanted == "category" or kind != "number" or not no_answers):
                self._tell(OTHER_CODING, name)
        elif found.unlabelled and is_category:
            self._tell(UNLABELLED, name)
        elif kind == "number" and not is_category and wanted is None and found.labelled > _lost(piece, measured):
            self._tell(PARTLY_LABELLED, name)
        if found.shared:
            self._tell(SHARED, name)
        return measured

    def _measured(self, name: str, piece: Piece, codes: tuple[float, ...]) -> Piece:
        """999=unknown is no weight. It goes now, before a mean or a formula can take it in."""
        self.missing_codes.pop(name, None)
        if codes:
            self.missing_codes[name] = codes
        if (measured := piece.without(codes)) is not piece:
            self._tell(LABELLED_MISSING, name)
        return measured

    def _dated(self, piece: Piece, reading: Reading) -> Piece:
        self.mends.add(DATES, str(piece.values.name))
        dates = read.from_frame(pd.DataFrame({"date": piece.values}), reading=reading).frame["date"]
        return Piece(dates, piece.entry)


def read_dictionary(reading: Reading, files: Files) -> Dictionary:
    edits = by_column(reading.describe)
    file = reading.codebook
    described = read_codebook(file, files.content(file)) if file else Described()
    labels = {
        name: said.values for name, said in (*described.columns.items(), *edits.items()) if said.values is not None
    }
    codes = {name: codes for name, meanings in labels.items() if (codes := no_answer_codes(meanings))}
    return Dictionary(file, described, edits, codes)


def _lost(before: Piece, after: Piece) -> int:
    return int(before.values.count() - after.values.count())


def _about(finding: Finding, names: set[str]) -> Finding:
    return replace(finding, columns=tuple(name for name in finding.columns if name in names))


def _underscores(name: str) -> list[int]:
    return [at for at, letter in enumerate(name) if letter == "_"]


def _loosely(name: str) -> str:
    """Without what programs change in a name: case, and the marks between words. A checkbox keeps its three."""
    return re.sub(r"[\s_.:?$-]", "", name.casefold().replace("____", "/~").replace("___", "/"))


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each key's value, or nothing where it has two."""
    found: dict[str, str] = {}
    for key, value in pairs:
        found[key] = "" if key in found or not key else value
    return found
