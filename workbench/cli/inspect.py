"""`workbench inspect`."""

from typing import TYPE_CHECKING

import workbench as wb
from workbench.cli.arguments import AsJson, File, PresetOption, ReadingOptions, TableOptions
from workbench.cli.printing import paragraph, print_findings, print_json, say

if TYPE_CHECKING:
    import pandas as pd

    from workbench.api.inspection import Inspection

COLUMNS_PRINTED = 60
CLASSES_PRINTED = 6
WIDEST_CELL = 60


def inspect(
    file: File,
    table: TableOptions,
    reading: ReadingOptions,
    preset: PresetOption,
    as_json: AsJson = False,
) -> None:
    """Show a table's columns, its outcome, and what could spoil a result."""
    from workbench.api.scripts import remedy_arguments

    seen = wb.inspect(reading.load(file), **preset.fields(), **table.fields())
    if as_json:
        print_json(seen.summary())
        return
    _print_outcome(seen)
    _print_columns(seen)
    if seen.findings:
        say("\nFindings")
    for finding in seen.findings:
        print_findings([finding])
        for remedy in finding.remedies:
            say(f"  {remedy.label}: {remedy_arguments(remedy)}")


def _print_outcome(seen: "Inspection") -> None:
    cohort = seen.cohort
    rows, columns = cohort.dataset.frame.shape
    say(f"{cohort.dataset.source.name}: {rows:,} rows and {columns:,} columns")
    for exclusion in cohort.exclusions:
        say(f"{exclusion.reason}: {exclusion.rows:,} left out")
    if seen.question:
        paragraph(seen.question)
    if seen.study.target is None:
        return
    classes = [
        f"{label} ({count:,}{', positive' if positive else ''})"
        for label, count, positive in seen.classes().to_numpy().tolist()
    ]
    paragraph(f"Outcome: {seen.study.target}, " + (f"with the classes {', '.join(classes)}" if classes else "a number"))


def _print_columns(seen: "Inspection") -> None:
    columns = seen.columns()
    _print(columns.head(COLUMNS_PRINTED), "Columns, with median (quartiles) or commonest labels")
    if len(columns) > COLUMNS_PRINTED:
        say(f"and {len(columns) - COLUMNS_PRINTED:,} more, which --json lists")
    long = seen.by_outcome(COLUMNS_PRINTED)
    classes = long["outcome"].unique().tolist()
    if 1 < len(classes) <= CLASSES_PRINTED:
        wide = long[["column", "label"]][:: len(classes)].copy()
        for at, label in enumerate(classes):
            wide.insert(at + 2, label, long["summary"].to_numpy()[at :: len(classes)], allow_duplicates=True)
        _print(wide, "By outcome")
    patterns = seen.missing_patterns()
    if len(patterns):
        say("\nCommonest patterns of missing values")
        for _, pattern in patterns.groupby("pattern"):
            names = ", ".join(pattern["column"][pattern["missing"]]) or "(none missing)"
            paragraph(f"{pattern['rows'].iloc[0]:>9,}  {names}", indent=" " * 11)


def _print(table: "pd.DataFrame", title: str) -> None:
    """Text reads better from the left, where pandas would set it to the right."""
    cells = [[" ".join(str(cell).split())[:WIDEST_CELL] for cell in row] for row in [table.columns, *table.to_numpy()]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(f"\n{title}")
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
