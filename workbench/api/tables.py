"""Opening and converting tables."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import pandas as pd

from workbench.api.keywords import ReadingChoices, spelled_out
from workbench.data import read
from workbench.data.dataset import NO_IMAGES, Dataset, Reading, Source
from workbench.data.images.files import zipped
from workbench.data.images.sniffing import holds_images
from workbench.data.prepare.other_files import Files, Given
from workbench.data.prepare.preparation import folding_redcap, prepared
from workbench.disk.outputs import TABLE
from workbench.errors import Finding, WorkbenchError, listing

if TYPE_CHECKING:
    from workbench.data.conventions import Conventions
    from workbench.study.reference import Reference


@dataclass(frozen=True)
class Upload:
    """A file that is only in memory, with the `others` that its preparation may name. No path is ever opened."""

    name: str
    content: bytes
    others: Mapping[str, Given] = field(default_factory=dict)

    @classmethod
    def together(cls, files: Sequence[tuple[str, bytes]]) -> "Upload":
        """Files that were given at once, such as an IDX pair or a table with its images."""
        if len(files) == 1:
            return cls(*files[0])
        content = zipped(files)
        if not holds_images("", content):
            raise WorkbenchError("Several files can be opened together only if they hold images. Choose one table.")
        return cls(f"{len(files):,} files", content)

    def open(self, reading: Reading | None = None) -> Dataset:
        return read.load_bytes(self.name, self.content, reading, files=Files(self.others, on_disk=False))

    def digest(self, among: Iterable[Source]) -> str:
        """Its SHA-256, as one of these would have it. That of images is the same however they are packed."""
        for source in (each for each in among if each.images):
            with suppress(WorkbenchError):
                if self.open(source.reading.unprepared()).source.sha256 == source.sha256:
                    return source.sha256
        return hashlib.sha256(self.content).hexdigest()

    def load(self, reading: Reading | None = None) -> Dataset:
        """As a table for a new study."""
        return self.open(folding_redcap(reading or Reading()))

    def prepared(self, dataset: Dataset, reading: Reading) -> Dataset:
        """What `load` would give, from what `open` gave for the same reading without its preparation."""
        return prepared(dataset, folding_redcap(reading), Files(self.others, on_disk=False, own=self.content))


@dataclass(frozen=True, eq=False)
class Conversion:
    """A table in the format of an ending, for those who want its bytes and not a file."""

    dataset: Dataset
    ending: str

    def losses(self) -> tuple[Finding, ...]:
        from workbench.data.write import losses

        return losses(self.dataset, self.ending)

    def to_bytes(self) -> bytes:
        from workbench.data.write import table_bytes

        return table_bytes(self.dataset, self.ending)


Table: TypeAlias = Dataset | pd.DataFrame | str | Path
NewTable: TypeAlias = Table | Upload | Mapping[str, object]


@spelled_out
def load(
    path: str | Path | pd.DataFrame, *, files: Mapping[str, Given] | None = None, **reading: Unpack[ReadingChoices]
) -> Dataset:
    """Open a table, and prepare it. What is left out is worked out from the file.

    path: A file, a folder of images, or a DataFrame.
    files: DataFrames or paths, under the names that `join` and `codebook` call them.
    """
    asked, others = folding_redcap(Reading.checked(reading, "the reader")), Files(files or {})
    if isinstance(path, pd.DataFrame):
        dataset = read.from_frame(path, reading=asked, files=others)
    elif isinstance(path, str | os.PathLike):
        dataset = read.load(Path(path), asked, others)
    else:
        raise WorkbenchError(f"A table must be a file's path or a DataFrame, not a {type(path).__name__}.")
    read.check_kinds(dataset)
    return dataset


def as_dataset(data: Table, reading: Reading | None = None, files: Files | None = None) -> Dataset:
    """A table opened with `reading`, whose types may name columns that it lacks. A Dataset is only prepared by it."""
    if isinstance(data, Dataset):
        return data if reading is None or not reading.preparation else _prepared(data, reading, files or Files())
    if reading is None:
        return load(data)
    if isinstance(data, pd.DataFrame):
        return read.from_frame(data, reading=reading, files=files)
    return read.load(data, reading, files)


def _prepared(dataset: Dataset, reading: Reading, files: Files) -> Dataset:
    done = dataset.source.reading
    if done.preparation == reading.preparation:
        return dataset
    if done.preparation:
        raise WorkbenchError(
            f"{dataset.source.name} has been prepared already, in another way. Give its file, or load it afresh."
        )
    return prepared(dataset, done.changed(**reading.preparation), files)


def as_studied(data: Table, source: Source, folders: Iterable[Path] = ()) -> Dataset:
    """A table read and prepared as a study's was. Its other files are where they were, beside it, or in `folders`."""
    is_file = isinstance(data, str | os.PathLike)
    if not (is_file or source.reading.preparation):
        return as_dataset(data)
    path = data.source.path if isinstance(data, Dataset) else data
    beside = [Path(path).parent] if isinstance(path, str | os.PathLike) else []
    files = Files.of(source, [*beside, *folders])
    if source.images or not is_file or source.reading.image_column:
        return as_dataset(data, source.reading, files)
    # Images that have since been put beside the table are no part of the study.
    dataset = as_dataset(data, source.reading.changed(image_column=NO_IMAGES), files)
    return replace(dataset, source=dataset.source.changed(reading=dataset.source.reading.changed(image_column=None)))


def with_categories(reading: Reading, names: Iterable[str]) -> Reading:
    """The reading for new patients. By themselves, a few rows' labels such as `>2` could pass for numbers."""
    return reading.changed(kinds=dict.fromkeys(names, "category") | reading.kinds)


def new_reading(reference: "Reference", asked: Reading | None = None) -> Reading:
    asked = asked or Reading()
    used, imaging = reference.conventions.used, reference.conventions.images
    asked = asked.changed(
        beyond_limits=asked.beyond_limits or used.beyond_limits,
        image_column=asked.image_column or used.image_column,
        **(imaging.reading if imaging else {}),
    )
    return with_categories(asked, (column.name for column in reference.columns if column.labels))


def new_dataset(
    data: NewTable, reference: "Reference", asked: Reading | None = None, replaced: Collection[str] = ()
) -> Dataset:
    """New patients for a model or a map, with its derived columns. One patient may be given as a dict.

    A predictor that is `replaced` by another column need not be there, nor be of its type.
    """
    reference = replace(reference, columns=tuple(each for each in reference.columns if each.name not in replaced))
    opener: Callable[[Reading], Dataset]
    if isinstance(data, Mapping):
        opener = partial(read.from_frame, pd.DataFrame([data]), "The patient")
    else:
        opener = data.open if isinstance(data, Upload) else partial(as_dataset, data)
    reading, recipe = new_reading(reference, asked), reference.conventions.recipe
    if (recipe.one_row or recipe.joins) and not isinstance(data, Mapping):
        from workbench.data.prepare.as_trained import checked_against, reading_as_trained

        reading = reading if isinstance(data, Dataset) else reading_as_trained(recipe, reading)
        dataset = checked_against(recipe, reference.conventions.opened(opener, reading))
    else:
        dataset = reference.conventions.opened(opener, reading)
    return _derived_like(dataset, reference.conventions, [column.name for column in reference.columns])


def _derived_like(dataset: Dataset, conventions: "Conventions", needed: Sequence[str]) -> Dataset:
    if not conventions.recipe.prepares or not len(dataset.frame):
        return dataset
    from workbench.data.prepare.new_tables import derived_like

    return derived_like(dataset, conventions, needed)


def shared_reading(dataset: Dataset) -> Reading:
    """How to read a test file: with this table's conventions for values, but a layout of its own."""
    asked = dataset.source.reading
    shared = Reading(decimal=asked.decimal, dates=asked.dates, beyond_limits=asked.beyond_limits)
    shared = shared.changed(image_column=asked.image_column, damaged_images=asked.damaged_images)
    shared = shared.changed(hidden_rows=asked.hidden_rows)
    shared = shared.changed(**dataset.source.images.reading) if dataset.source.images else shared
    categories = dataset.frame.select_dtypes("category").columns
    return with_categories(shared, (name for name in categories if name not in dataset.source.derived))


def as_test(dataset: Dataset, test: Table | Upload) -> Dataset:
    """A test file, prepared as the table was. What it has been through already is not done again."""
    source, reading = dataset.source, shared_reading(dataset)
    opened = test.open(reading) if isinstance(test, Upload) else as_dataset(test, reading)
    if not opened.source.reading.preparation:
        present = set(opened.frame.columns.tolist())
        joins = zip(source.reading.join, (each for each in source.changes if each.option == "join"), strict=True)
        wanted = [line for line, change in joins if not present.issuperset(change.made)]
        files = Files.of(source, in_memory=dataset.in_memory)
        same = opened.source.reading.changed(**source.reading.preparation | {"join": wanted, "derive": ()})
        opened = prepared(opened, same, replace(files, own=test.content if isinstance(test, Upload) else None))
    return with_derived(dataset, opened)


def with_derived(dataset: Dataset, test: Dataset) -> Dataset:
    """A test file with the table's derived columns, as a model would derive them."""
    if not dataset.source.changes:
        return test
    from workbench.data.conventions import Conventions

    derived, on_the_way = dataset.source.derived, dataset.source.in_formulas
    return _derived_like(test, Conventions.of(dataset, ()), [name for name in derived if name not in on_the_way])


def with_test(data: Table, test: Table | None) -> tuple[Dataset, Dataset | None]:
    dataset = as_dataset(data)
    return dataset, None if test is None else as_test(dataset, test)


@spelled_out
def convert(
    source: Table,
    out: str | Path,
    *,
    overwrite: bool = False,
    steps: str | Sequence[str] = (),
    target: str | None = None,
    ignore: str | Sequence[str] = (),
    **reading: Unpack[ReadingChoices],
) -> tuple[Finding, ...]:
    """Save a table in another format. Gives what was mended or lost on the way.

    source: A Dataset, a DataFrame or a file.
    out: The file to write: .arff, .csv or .xlsx.
    overwrite: Replace a file even if the workbench did not write it.
    steps: Steps to fit on the whole table and apply to it. One that uses the outcome can only be written as ARFF.
    target: The outcome, which the steps leave alone and may learn from.
    ignore: Other columns that the steps pass over. They are written as they are.
    """
    from workbench.data.write import known_ending, losses, write_table

    ending = known_ending(Path(out).name)
    origin = source.source.path if isinstance(source, Dataset) else source
    with TABLE.guarding(out, [origin] if isinstance(origin, str | Path) else [], overwrite):
        is_open = isinstance(source, Dataset)
        dataset = as_dataset(source, Reading.checked(reading, "the reader")) if is_open else load(source, **reading)  # type: ignore[arg-type]
        TABLE.check(out, dataset.source.paths, overwrite)
        written = _stepped(dataset, ending, steps=steps, target=target, ignore=ignore) if steps else dataset
        write_table(written, out)
    return (*written.findings, *losses(replace(written, codebook=dataset.codebook), ending))


def _stepped(dataset: Dataset, ending: str, **choices: Any) -> Dataset:
    from workbench.study.lines import parse_step
    from workbench.study.planning import make_study
    from workbench.study.whole_table import stepped_table

    # The preset takes the table as it stands, with no column left out unasked.
    study = make_study(dataset, preset="weka", **choices)
    supervised = listing(step.label() for step in map(parse_step, study.steps) if step.uses_outcome)
    if not supervised:
        return stepped_table(dataset, study)
    if ending != ".arff":
        raise WorkbenchError(
            f"The outcome of every row would be used by {supervised}, and only ARFF can keep a mark of that. "
            "Write a file that ends in .arff."
        )
    stepped = stepped_table(dataset, study)
    seen = f"The outcome of every row was used by {supervised}, so scores from the new file cannot be trusted."
    done = "Its @relation says so. For honest scores, compare on the original file with the same steps."
    return replace(stepped, findings=(*stepped.findings, Finding("weka-filter", "warning", seen, done)))
