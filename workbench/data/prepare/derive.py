"""Adding a column from a formula."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.data.codebook import Entry
from workbench.data.dataset import Change, Dataset
from workbench.data.matching import find_columns
from workbench.data.prepare.evaluation import Evaluation
from workbench.data.prepare.formula import Formula, FormulaError, in_formula, parse_formula
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.prepare.values import Sort, Value
from workbench.errors import Finding, WorkbenchError, counted, unknown

MOST_FORMULAS = 500
SORTS: dict[str, Sort] = {"number": "number", "date": "date", "category": "text", "text": "text"}
TIMES = ("years", "months", "days", "hours")
UNDEFINED = "a division by zero, the logarithm of zero or the like"
LEFT = "It is missing there."
UNREAD = "a text that is not the number, date or answer that the formula needs"


def derived(dataset: Dataset, line: str) -> tuple[Dataset, Change]:
    if len(dataset.source.reading.derive) > MOST_FORMULAS:
        raise WorkbenchError(f"A table takes at most {MOST_FORMULAS} derived columns.")
    formula = parse_formula(line)
    name, columns, rows = formula.name, columns_of(formula, dataset), len(dataset.frame)
    if name in dataset.frame.columns:
        cause = f"the table already has a column called {name}. Give the new one another name."
        raise FormulaError(line, 0, line.index("="), cause)
    asked = dataset.source.reading.kinds.get(name)
    piece, counts, findings = worked_out(Evaluation(formula, dataset, columns), SORTS.get(asked or ""))
    logs = any((each.form, each.word, len(each.parts)) == ("call", "log", 1) for each in formula.root.walk())
    natural = ", where log is the natural logarithm" if logs else ""
    change = Change(
        option="derive",
        title=f"Derived {name}",
        method=f"The column '{name}' was derived as '{formula.expression}'{natural}.",
        rows_before=rows,
        rows_after=rows,
        counts=counts,
        made={name: tuple(dict.fromkeys(columns.values()))},
    )
    dataset = with_pieces(dataset, {name: piece})
    return replace(dataset, findings=(*dataset.findings, *findings)), change


def columns_of(formula: Formula, dataset: Dataset) -> dict[str, str]:
    """The table's own spelling of each column that a formula names."""
    columns: dict[str, str] = {}
    for node in formula.root.walk():
        if node.form == "column" and node.word not in columns:
            try:
                [columns[node.word]] = find_columns(dataset, [node.word])
            except WorkbenchError:
                names = dataset.frame.columns.tolist()
                cause = f"t{str(unknown('column called', node.word[:200], names))[1:]}"
                meant = (name for name in names if formula.line.startswith(name, node.start))
                if len(awkward := max(meant, key=len, default="")) > len(node.word):
                    cause = f"write the column {awkward} as {in_formula(awkward)}."
                raise formula.fault(node, cause) from None
    return columns


def worked_out(work: Evaluation, sort: Sort | None = None) -> tuple[Piece, Mapping[str, int], list[Finding]]:
    """The new column, how many of its cells have a value and why the others have none, and what to say of that."""
    root, name = work.formula.root, work.formula.name
    value = work.result(sort)
    gaps = ~value.known
    lost = {UNDEFINED: int((gaps & work.undefined).sum()), UNREAD: int((gaps & work.unread & ~work.undefined).sum())}
    counts = {
        "Rows with a value": int(value.known.sum()),
        **_answers(value),
        "Missing, from a missing value": int(gaps.sum()) - sum(lost.values()),
        **{f"Missing, from {cause}": count for cause, count in lost.items()},
    }
    findings = [
        Finding("derived-missing", "warning", f"{name} meets {cause} in {counted(count, 'row')}.", LEFT, (name,))
        for cause, count in lost.items()
        if count
    ]
    piece = Piece(value.as_column())
    if root.form == "column" and sort in (None, work.result().sort):
        piece = Piece.of(work.dataset, work.columns[root.word])
        piece = replace(piece, entry=piece.entry and piece.entry.changed(role=None))
    elif root.form == "call" and root.word in TIMES and value.sort == "number":
        piece = replace(piece, entry=Entry(unit=root.word))
        if count := int((value.cells < 0).sum()):
            seen = f"{name} is negative in {counted(count, 'row')}, where the second date comes before the first."
            done = "Check the dates, and their order in the formula."
            findings.append(Finding("negative-time", "warning", seen, done, (name,)))
    return piece, {what: count for what, count in counts.items() if count or what == "Rows with a value"}, findings


def _answers(value: Value) -> dict[str, int]:
    return {"Rows with yes": int(np.nansum(value.cells))} if value.sort == "condition" else {}
