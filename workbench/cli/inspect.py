"""`workbench inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import workbench as wb
from workbench.cli.arguments import AsJson, File, Overwrite, PresetOption, ReadingOptions, TableOptions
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
    save_codebook: Annotated[
        Path | None, Option(metavar="OUT", help="Save the labels, units and value labels: .csv or .xlsx.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show a table's columns, its outcome, and what could spoil a result."""
    from workbench.api.scripts import remedy_arguments

    seen = wb.inspect(reading.load(file), **preset.fields(), **table.fields())
    if save_codebook:
        wb.codebook(seen.cohort.dataset).save(save_codebook, overwrite=overwrite)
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
    if save_codebook:
        say(f"\nWrote {save_codebook}.")


def _print_outcome(seen: "Inspection") -> None:
    cohort = seen.cohort
    rows, columns = cohort.dataset.frame.shape
    size = f"{rows:,} {seen.pixels.words}" if seen.pixels else f"{rows:,} rows and {columns:,} columns"
    say(f"{cohort.dataset.source.name}: {size}")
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
    paragraph(
        f"Outcome: {seen.titles.with_name(seen.study.target)}{cohort.outcome.by_when}, "
        + (f"with the classes {', '.join(classes)}" if classes else "a number")
    )


def _print_columns(seen: "Inspection") -> None:
    columns = seen.columns()
    _print(
        columns.head(COLUMNS_PRINTED).drop(columns=["label", "unit"], errors="ignore"),
        "Columns, with median (quartiles) or commonest labels",
    )
    if len(columns) > COLUMNS_PRINTED:
        say(f"and {len(columns) - COLUMNS_PRINTED:,} more, which --json lists")
    _print_codebook(seen)
    long = seen.titles.worded(seen.by_outcome(COLUMNS_PRINTED), "column")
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


def _print_codebook(seen: "Inspection") -> None:
    book = seen.cohort.dataset.codebook
    if not (seen.titles.labels or seen.titles.units or book.value_labels):
        return
    entries = wb.codebook(seen.cohort.dataset).table()[["name", "label", "unit", "values"]]
    entries = entries[(entries.iloc[:, 1:] != "").any(axis=1)]
    _print(entries.head(COLUMNS_PRINTED), "Codebook")
    if len(entries) > COLUMNS_PRINTED:
        say(f"and {len(entries) - COLUMNS_PRINTED:,} more, which --save-codebook writes")


def _print(table: "pd.DataFrame", title: str) -> None:
    """Text reads better from the left, where pandas would set it to the right."""
    cells = [[" ".join(str(cell).split())[:WIDEST_CELL] for cell in row] for row in [table.columns, *table.to_numpy()]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(f"\n{title}")
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
