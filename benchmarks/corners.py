"""Inputs that are awkward but ordinary, beside plain ones or a peer, and the memory that a cell takes."""

import os
import subprocess
import sys
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import xlsxwriter
from growth import measured
from tables import patients
from timing import SCRATCH, seconds, show, workbench_seconds

import workbench as wb

ROWS = 200_000
NOTE = "seen in clinic with chest pain and 3 days of fever no cough BP 120/80 stable for review"
rng = np.random.default_rng(0)


def loading(path: Path) -> float:
    return seconds(lambda: wb.load(path), 3)


def saved(frame: pd.DataFrame, name: str) -> Path:
    frame.to_csv(SCRATCH / name, index=False)
    return SCRATCH / name


def nominal_arff() -> None:
    """As hospital tables in Weka's collection are: mostly yes and no, with gaps and comments among the rows."""
    flags = {f"sign_{at}": pd.Categorical(rng.choice(["f", "t", None], 3_750, p=[0.8, 0.15, 0.05])) for at in range(23)}
    path = SCRATCH / "nominal.arff"
    wb.convert(patients(3_750, 6).assign(**flags).round(1), path)
    header, rows = path.read_text(encoding="utf-8").split("@data\n")
    path.write_text(f"{header}@data\n" + f"{rows}%\n" * 80, encoding="utf-8")
    theirs = seconds(lambda: arff.loads(path.read_text(encoding="utf-8")))
    show("ARFF of labels, gaps and comments, 300,000 × 30", loading(path), "liac-arff", theirs)


def beyond_limits() -> None:
    numbers = pd.DataFrame(rng.gamma(3, 9, (ROWS, 3)).round(3), columns=list("abc"))
    marked = saved(numbers.astype(str).mask(rng.random(numbers.shape) < 0.002, "<5"), "limits.csv")
    show("CSV with a few `<5`, 200,000 × 3", loading(marked), "the same without", loading(saved(numbers, "plain.csv")))


def day_first() -> None:
    moments = pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 4_000_000, ROWS), "min")
    path = saved(pd.DataFrame({"seen": moments.strftime("%d/%m/%Y %H:%M"), "ward": "A"}), "dates.csv")
    theirs = seconds(lambda: pd.read_csv(path, parse_dates=["seen"], date_format="%d/%m/%Y %H:%M"), 3)
    show("200,000 day-first dates with times", loading(path), "pandas, told the form", theirs)


def long_notes() -> None:
    words = np.array(NOTE.split())
    table = patients(20_000, 4).assign(note=[" ".join(each) for each in rng.choice(words, (20_000, 200))])
    dataset = wb.load(table)
    ours = seconds(lambda: wb.inspect(dataset, target="outcome"), 3)
    theirs = seconds(lambda: (table.describe(include="all"), table.duplicated()), 3)
    show("the audit of 20,000 notes of 200 words", ours, "pandas' describe and duplicated", theirs)


def wide_importance() -> None:
    table, made = wb.load(patients(60, 7_000)), []
    comparing = seconds(lambda: made.append(wb.compare(table)))
    show("importance, 60 × 7,000", seconds(lambda: made[0].view("importance")), "the comparison", comparing)


def first_run() -> None:
    path = wb.examples()[0].path
    command = [sys.executable, "-m", "workbench", "compare", path]
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(SCRATCH / "compiled")}
    cold = seconds(lambda: subprocess.run(command, env=fresh, check=True, capture_output=True))
    show("the first comparison on a computer", cold, "a later one", workbench_seconds("compare", path, tries=2))


def sparse_codes() -> Path:
    lines = [*(f"@attribute c{at} numeric" for at in range(10_000)), "@attribute outcome {no,yes}", "@data"]
    for row in range(2_000):
        given = [f"{at} 1" for at in np.unique(rng.integers(10_000, size=35))] + ["10000 yes"] * (row % 2)
        lines.append("{" + ",".join(given) + "}")
    (SCRATCH / "codes.arff").write_text("\n".join(["@relation codes", *lines]), encoding="utf-8")
    return SCRATCH / "codes.arff"


def stray_cell() -> Path:
    with xlsxwriter.Workbook(SCRATCH / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["age", "outcome"], *([40 + at % 30, "ab"[at % 2]] for at in range(60))]):
            sheet.write_row(row, 0, cells)
        sheet.write(500_000, 99, " ")
    return SCRATCH / "stray.xlsx"


def memory() -> None:
    def peak(work: str, cells: int, *arguments: object) -> None:
        time, most = measured(*arguments)
        each = f"; {(most - idle) / cells:.0f} bytes a cell" if cells else ""
        print(f"| {work} | {time:.3g} s | | | | {most / 2**30:.2f} GiB{each} |", flush=True)

    idle, once = measured("inspect", wb.examples()[0].path)[1], ("--folds", 3, "--repeats", 1, "--jobs", 1)
    peak("a small sheet with a stray cell far away", 0, "inspect", stray_cell())
    peak("sparse ARFF, 2,000 × 10,000, logistic", 20_000_000, "compare", sparse_codes(), "--learner", "logistic", *once)
    for rows, columns in ((300_000, 30), (1_000, 9_000)):
        path, shape = saved(patients(rows, columns), "large.csv"), f"{rows:,} × {columns:,}"
        peak(f"inspect, {shape}", rows * columns, "inspect", path)
        peak(f"compare on one core, {shape}", rows * columns, "compare", path, *once)


CORNERS = [nominal_arff, beyond_limits, day_first, long_notes, wide_importance, first_run, memory]

if __name__ == "__main__":
    for corner in CORNERS:
        if corner.__name__ in sys.argv[1:] or not sys.argv[1:]:
            corner()
