"""The order in which a table is prepared. Each patient's row depends on that patient alone, so it precedes the folds.

1. The codebook labels each file's own columns, and after each later stage the columns that this added.
2. Visits, or a REDCap export's events and forms, become one row a patient.
3. Other files are joined, in the order given.
4. Columns are derived, in the order given. A formula may use any column that is there by then.

A stage takes a Dataset, and gives another with the `Change` that tells of it. It adds its findings to the Dataset's,
gets other files from `Files`, and moves rows only through `pieces.py`, which keeps the Codebook true. The
codebook's `applied(dataset, columns)` gives a Dataset, and its `finished(dataset)` the last one with the `Change`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from workbench.data.dataset import Change, Dataset, Reading
from workbench.data.prepare.other_files import Files, file_and_options, with_file
from workbench.data.prepare.redcap_layout import EVERY_ROW, folding_line

Stage = Callable[[Dataset], tuple[Dataset, Change]]
# In place of a line for one row a patient, until the table shows what is needed.
IF_REDCAP, AS_TRAINED = "if REDCap", "as trained: "


def prepared(dataset: Dataset, reading: Reading, files: Files) -> Dataset:
    """A table that is as its file has it, after the preparation that `reading` asks for."""
    if (line := _folding(dataset, reading.one_row)) != reading.one_row:
        reading = reading.changed(one_row=line)
        dataset = replace(dataset, source=dataset.source.changed(reading=reading))
    if not reading.preparation:
        return dataset
    files = files.for_table(dataset.source)
    # From here on a line holds a file's name alone, so that no path reaches a report or a model.
    joins = [with_file(files.name(file), options) for file, options in map(file_and_options, reading.join)]
    reading = reading.changed(join=joins, codebook=reading.codebook and files.name(reading.codebook))
    dataset = replace(dataset, source=dataset.source.changed(reading=reading))
    dictionary, last = None, dataset.frame.columns[-1]
    if reading.codebook or reading.describe:
        from workbench.data.prepare.dictionary import read_dictionary

        dictionary = read_dictionary(reading, files)
        dataset, files = dictionary.applied(dataset), replace(files, labelling=dictionary.applied)
    changes = []
    for stage in _stages(reading, files):
        before = dataset.frame.columns
        dataset, change = stage(dataset)
        dataset = _later_too(dataset, change)
        changes.append(change)
        if dictionary:
            dataset = dictionary.applied(dataset, dataset.frame.columns.difference(before, sort=False).tolist())
    if dictionary:
        dataset, change = dictionary.finished(dataset)
        changes.insert(0, change)
    if dataset.relation is not None and last in dataset.frame.columns:  # an ARFF file's class stays its last column
        dataset = replace(dataset, frame=dataset.frame[[*dataset.frame.columns.drop(last), last]])
    source = dataset.source.changed(changes=changes, others=files.opened())
    return replace(dataset, source=source, in_memory=files.in_memory())


def folding_redcap(reading: Reading) -> Reading:
    """The reading that folds a REDCap export unasked, and leaves other tables."""
    return reading if reading.one_row else reading.changed(one_row=IF_REDCAP)


def _folding(dataset: Dataset, line: str | None) -> str | None:
    if line and line.startswith(AS_TRAINED):
        from workbench.data.prepare.as_trained import folding_as_trained

        return folding_as_trained(dataset, line.removeprefix(AS_TRAINED))
    return folding_line(dataset) if line == IF_REDCAP else line


def _later_too(dataset: Dataset, change: Change) -> Dataset:
    """What is made of something later is later."""
    book = dataset.codebook
    later = [name for name, sources in change.made.items() if any(book.entry(each).is_later for each in sources)]
    entries = {**book.entries, **{name: book.entry(name).changed(is_later=True) for name in later}}
    return replace(dataset, codebook=replace(book, entries=entries))


def _stages(reading: Reading, files: Files) -> Iterator[Stage]:
    if reading.one_row and reading.one_row != EVERY_ROW:
        from workbench.data.prepare.one_row import one_row

        yield partial(one_row, line=reading.one_row)
    for line in reading.join:
        from workbench.data.prepare.join import joined

        yield partial(joined, line=line, files=files)
    for line in reading.derive:
        from workbench.data.prepare.derive import derived

        yield partial(derived, line=line)
