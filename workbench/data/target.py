"""Which column is the outcome, where the analyst has not said."""

from collections.abc import Collection

import pandas as pd

from workbench.data.audit.names import names_event, names_identifier, names_place, names_trait, words
from workbench.data.coding import FEW_VALUES, MOST_CLASSES, default_task
from workbench.data.dataset import FAULT, PATIENT, SPLIT, Dataset, kind_of
from workbench.data.pixels import beside_pixels
from workbench.errors import Question, Remedy, WorkbenchError, listing, quoted

OUTCOME_NAMES = ("outcome", "class", "target", "diagnosis", "status")
COLUMNS_OFFERED = 200
ANSWERS = 4
BLANK = "(blank)"
# The states of a form, and the parts into which someone has split the rows.
BOOKKEEPING = frozenset(("complete", "incomplete", "unverified", "train", "training", "validation", "val", "test"))


def default_target(dataset: Dataset, taken: Collection[str] = ()) -> str:
    """The column that the file marks; an ARFF file's last; elsewhere one named like an outcome, or the last."""
    free = [name for name in beside_pixels(dataset) if name not in taken]
    if (imaging := dataset.source.images) and {imaging.file, SPLIT, PATIENT, FAULT}.issuperset(beside_pixels(dataset)):
        raise WorkbenchError(
            f"The images of {dataset.source.name} have no labels. Put each class in a subfolder of its own, or give a "
            "table with a column of file names. An IDX file of images needs its file of labels with it."
        )
    if not free:
        raise WorkbenchError(f"Every column of {dataset.source.name} is set aside, so none can be the outcome.")
    roles = {name: entry.role for name, entry in dataset.codebook.entries.items() if entry.role}
    free = [name for name in free if roles.get(name, "outcome") == "outcome"] or free
    marked = [name for name in free if roles.get(name) == "outcome"]
    if not marked and dataset.relation is not None:
        marked = free[-1:]
    by_name = {name.strip().casefold(): name for name in free}
    named = marked or [by_name[word] for word in OUTCOME_NAMES if word in by_name]
    faults = [_unfit(dataset.frame[name]) or ("" if marked else _keeps_books(dataset.frame[name])) for name in named]
    if not named:
        free = _before_additions(dataset, free)
        named, faults = free[-1:], [_unfit(dataset.frame[free[-1]]) or _unlikely(dataset, free)]
    if not all(faults):
        return named[faults.index("")]
    offered = outcome_candidates(dataset, {*taken, named[0]})
    blank = ticked_or_blank(dataset.frame[named[0]])
    if blank:  # which is likelier than any measurement
        offered = [name for name in offered if default_task(dataset.frame[name]) == "classes"]
    hint = f" It could be {listing(offered, last='or')}." if offered else ""
    answers = offered[:ANSWERS] + ([] if _unfit(dataset.frame[named[0]]) and not blank else named[:1])
    raise Question(
        f"Choose the outcome (--target) of {dataset.source.name}: {named[0]} would be the default, "
        f"but it {faults[0]}.{hint} {blank or ''}".strip(),
        [Remedy(f"Predict {name}", target=name) for name in answers],
    )


def _before_additions(dataset: Dataset, free: list[str]) -> list[str]:
    """A joined or derived column is last only because it was added, so it must also be named like an outcome."""
    stages = (change for change in dataset.source.changes if change.option in ("join", "derive"))
    added = {name for change in stages for name in change.made}
    own = [name for name in free if name not in added]
    events = [name for name in free if name in added and names_event(name) and _could_be(dataset.frame[name])]
    return own if own and names_event(own[-1]) else [*own, *events] or free


def ticked_or_blank(column: pd.Series) -> Question | None:
    """For an outcome that has one value, and is otherwise empty."""
    if not column.hasnans or column.nunique() != 1:
        return None
    return Question(
        f"{column.name} is filled in for {column.count():,} of {len(column):,} rows, always alike. If an empty cell "
        f'means no, use --target {quoted(str(column.name))} --merge "{BLANK}=no".',
        [Remedy("An empty cell means no", merge=((BLANK, "no"),))],
    )


def outcome_candidates(dataset: Dataset, taken: Collection[str] = ()) -> list[str]:
    """Columns that could be an outcome, the likeliest first."""

    def unlikeliness(name: str) -> tuple[bool, bool, bool, int]:
        values = min(dataset.frame[name].nunique(), FEW_VALUES + 1)
        return values > FEW_VALUES, not names_event(name), _describes(name), values

    return sorted((name for name in _offered(dataset, taken) if _could_be(dataset.frame[name])), key=unlikeliness)


def two_class_columns(dataset: Dataset, taken: Collection[str]) -> list[str]:
    columns = (dataset.frame[name] for name in _offered(dataset, taken))
    two = (column for column in columns if column.iloc[:100].nunique() <= 2 and column.nunique() == 2)
    return [str(column.name) for column in two if _could_be(column)]


def _offered(dataset: Dataset, taken: Collection[str]) -> list[str]:
    """A wide table offers its two ends."""
    aside = {name for name, entry in dataset.codebook.entries.items() if entry.role in ("identifier", "bookkeeping")}
    names = [name for name in beside_pixels(dataset) if name not in taken and name not in aside]
    return names if len(names) <= COLUMNS_OFFERED else names[: COLUMNS_OFFERED // 2] + names[-COLUMNS_OFFERED // 2 :]


def _could_be(column: pd.Series) -> bool:
    return not (_unfit(column) or _keeps_books(column))


def _unfit(column: pd.Series) -> str:
    """Why a column cannot be the outcome by default, if it cannot."""
    kind, distinct = kind_of(column.dtype), column.nunique()
    if distinct < 2:
        return "has only one class" if distinct else "is empty"
    if kind == "date":
        return "holds dates"
    if distinct > FEW_VALUES and names_identifier(str(column.name)):
        return "looks like an identifier"
    if kind != "number" and distinct > min(MOST_CLASSES, max(column.count() / 2, FEW_VALUES)):
        return f"has {distinct:,} different labels in {column.count():,} rows"
    return ""


def _keeps_books(column: pd.Series) -> str:
    """Why a column seems to tell of the record and not of the patient, if it does."""
    values = column.dropna().unique()
    if len(values) > 3:
        return ""
    flag = words(str(column.name)).split()[-1:] == ["complete"] or column.name == "filter_$"
    if flag or {words(str(value)) for value in values} <= BOOKKEEPING:
        return "tells the state of the record, not of the patient"
    return ""


def _unlikely(dataset: Dataset, free: list[str]) -> str:
    """Why the last column should not be taken when its place is all that speaks for it, if it should not."""
    last = free[-1]
    column = dataset.frame[last]
    is_number = default_task(column) == "number"
    if dataset.guessed is not None and dataset.guessed.header_row == 0:
        # Such files have their class last, or first, or just after a record number.
        if is_number or any(dataset.frame[name].nunique() <= FEW_VALUES for name in free[:-1][:2]):
            return "has no name to tell by, since the file has no header"
        return ""
    if fault := _keeps_books(column):
        return fault
    if names_event(last) and not is_number:
        return ""
    if _describes(last):
        return "describes the patients, and does not say how they fared"
    if 2 * column.count() < len(column) and kind_of(column.dtype) != "number":
        return f"is filled in for only {column.count():,} of {len(column):,} rows, as remarks are"
    if is_number and _numbers_rows(column):
        return "numbers the rows or the patients"
    if is_number:
        others = two_class_columns(dataset, set(dataset.frame) - {*free[:-1]})
        if event := next(filter(names_event, others), None):
            return f"is a number, while {event} has two classes and is named like an outcome"
    return ""


def _describes(name: str) -> bool:
    """Only where that is the whole name: a birth weight and a site infection are outcomes."""
    return " " not in words(name) and (names_trait(name) or names_place(name))


def _numbers_rows(column: pd.Series) -> bool:
    """Whether whole numbers run on without a gap, each as often as the next."""
    sizes = column.value_counts().sort_index()
    return len(sizes) > 2 * FEW_VALUES and sizes.nunique() == 1 and bool((sizes.index.diff()[1:] == 1).all())
