"""Each report format, beside Altair's own export of the same charts, and what reports add to a whole command."""

import io
from dataclasses import replace
from functools import partial

import pandas as pd
from tables import patients
from timing import SCRATCH, seconds, show, workbench_seconds

import workbench
from workbench.report.contents import result_document
from workbench.report.write import FORMATS, report_bytes
from workbench.study.result import Result

# The pictures that each format holds. Excel has none, and is set beside pandas writing the same tables.
PICTURES = {".html": ("svg",), ".pdf": ("pdf",), ".docx": ("png",), ".zip": ("svg", "pdf", "png")}


def write(result: Result, *endings: str) -> None:
    fresh = replace(result)  # a copy has no scores or pictures kept for it
    for ending in endings:
        report_bytes(fresh, ending)


def save_charts(result: Result, *kinds: str) -> None:
    for figure in result_document(replace(result)).figures():
        chart = figure.draw()
        for kind in () if isinstance(chart, str) else kinds:
            chart.save(io.StringIO() if kind == "svg" else io.BytesIO(), kind, ppi=200)  # the report's own pixels


def save_tables(result: Result) -> None:
    with pd.ExcelWriter(io.BytesIO(), engine="xlsxwriter") as book:
        for exhibit in result_document(replace(result)).exhibits():
            exhibit.frame().to_excel(book, sheet_name=exhibit.label)


def formats(name: str, result: Result) -> None:
    for ending, kinds in PICTURES.items():
        ours, theirs = seconds(partial(write, result, ending), 2), seconds(partial(save_charts, result, *kinds), 2)
        show(f"{ending} report, {name}", ours, f"Altair, the charts alone as {', '.join(kinds)}", theirs)
    ours, theirs = seconds(partial(write, result, ".xlsx"), 2), seconds(partial(save_tables, result), 2)
    show(f".xlsx report, {name}", ours, "pandas, the tables alone", theirs)
    apart = sum(seconds(partial(write, result, ending)) for ending in FORMATS)
    show(f"all five reports, {name}", seconds(partial(write, result, *FORMATS)), "each by itself", apart)


def whole_command() -> None:
    patients(500).to_csv(SCRATCH / "table.csv", index=False)
    command = ("compare", SCRATCH / "table.csv", "--repeats", 1)
    bare = workbench_seconds(*command, tries=2)
    for endings in ((".html",), tuple(FORMATS)):
        reports = [word for ending in endings for word in ("--report", SCRATCH / f"report{ending}")]
        show(f"compare with {', '.join(endings)}", workbench_seconds(*command, *reports, tries=2), "with none", bare)


def main() -> None:
    tables = {"500 rows": patients(500), "70,000 rows": patients(70_000), "20 classes": patients(1000, classes=20)}
    for name, table in tables.items():
        formats(name, workbench.compare(table, repeats=1).result)
    whole_command()


if __name__ == "__main__":
    main()
