"""Speed and agreement against a live Weka, by 10-fold cross-validation with seed 1.

Usage: python benchmarks/weka.py [functions | papers] [FILE.arff ...]

With no files it takes generated tables and the examples. WEKA_JAR says where Weka 3.6 is. The schemes of papers
are set against Weka 3.9, which .ci/fetch-weka fetches and WEKA39_JARS can point to.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from tables import patients
from timing import SCRATCH, show, workbench_seconds

import workbench as wb
from workbench.data.examples import examples
from workbench.data.read import from_frame
from workbench.data.write import write_table

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
JARS_39 = Path(os.environ.get("WEKA39_JARS", Path(__file__).parents[1] / ".weka"))
WEKA_36 = ["java", "-cp", JAR]
WEKA_39 = [
    "java",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-Dweka.packageManager.offline=true",
    "-cp",
    JARS_39 / "*",
]
# Each is timed as one process of ours, against one of Weka's for each scheme.
PAPERS = {
    "J48, REPTree and RandomTree": ["J48", "REPTree", "RandomTree"],
    "RandomForest": ["RandomForest"],
    "Bagging and AdaBoostM1": ["Bagging", "AdaBoostM1"],
    "NaiveBayes, BayesNet and IBk": ["NaiveBayes", "BayesNet", "IBk"],
}
PAPER_SHAPE = (2000, 12)
GAPS = 0.1  # of the cells
TIMED = ["SMO", "MultilayerPerceptron", "RBFNetwork"]
SCHEMES = [*TIMED, "SMO -M", 'SMO -C 10 -K "RBFKernel -G 0.1"', "Logistic", "ZeroR"]
GENERATED = [(150, 8, 2), (300, 12, 3), (500, 10, 2), (250, 15, 5), (1500, 20, 2)]  # rows, columns, classes
MOST_EXAMPLE_CELLS = 50_000  # Weka's perceptron takes a quarter of an hour on the digits


def own_tables() -> list[Path]:
    paths = []
    for seed, (rows, columns, classes) in enumerate(GENERATED):
        paths.append(SCRATCH / f"{rows} × {columns}, {classes} classes.arff")
        write_table(from_frame(patients(rows, columns, classes, seed)), paths[-1])
    for example in examples():
        frame = wb.load(example.path).frame
        if frame.dtypes.iloc[-1] == "category" and frame.size <= MOST_EXAMPLE_CELLS:
            paths.append(example.path)
    return paths


def paper_tables() -> list[Path]:
    """One table with no gaps, and the same with them."""
    table = patients(*PAPER_SHAPE)
    whole = table.ffill().bfill()
    gaps = (np.random.default_rng(0).random(table.shape) < GAPS) & (table.columns != "outcome")
    paths = []
    for frame, name in ((whole, "no gaps"), (whole.mask(gaps), f"{GAPS:.0%} gaps")):
        paths.append(SCRATCH / f"{PAPER_SHAPE[0]} × {PAPER_SHAPE[1]}, {name}.arff")
        write_table(from_frame(frame), paths[-1])
    return paths


def run_weka(weka: list, line: str, path: Path) -> tuple[np.ndarray, float]:
    """Weka's confusion matrix, and the seconds that its process took."""
    start = time.perf_counter()
    name, *options = shlex.split(line)  # Weka's own arguments go first, since those after `--` are an inner scheme's
    text = subprocess.check_output([*weka, name, "-t", path, "-o", "-v", *options], encoding="utf-8")
    rows = text.partition("classified as")[2].strip().splitlines()
    return np.array([row.split("|")[0].split() for row in rows], dtype=float), time.perf_counter() - start


def measure(title: str, weka: list, schemes: list[str], timed: list[str], paths: list[Path]) -> list[str]:
    """Shows the times, and gives the rows of the table of agreement."""
    # For each scheme and table: whether the matrices are equal, and the gap in correct rows as a share of all rows.
    agreement: dict[str, list[tuple[bool, float]]] = {scheme: [] for scheme in schemes}
    for path in paths:
        comparison, theirs = wb.compare(path, preset="weka", learners=schemes), 0.0
        for run in comparison.result.runs:
            ours, (matrix, seconds) = comparison.confusion(run.name).to_numpy(), run_weka(weka, run.line, path)
            agreement[run.name].append((np.array_equal(ours, matrix), abs(ours.trace() - matrix.trace()) / ours.sum()))
            if run.name in timed:
                theirs += seconds
        learners = [word for scheme in timed for word in ("--learner", scheme)]
        show(
            f"{title}, {path.stem}",
            workbench_seconds("compare", path, "--preset", "weka", "--json", *learners),
            "Weka",
            theirs,
        )
    rows = []
    for scheme, tables in agreement.items():
        equal, gaps = zip(*tables, strict=True)
        rows.append(f"| `{scheme}` | {sum(equal)} of {len(equal)} | {100 * max(gaps):.1f} points |")
    return rows


def main() -> None:
    parts = {"functions", "papers"}
    paths, rows = [Path(name) for name in sys.argv[1:] if name not in parts], []
    asked = parts.intersection(sys.argv[1:]) or parts
    if "functions" in asked:
        rows += measure("Weka's three learners", WEKA_36, SCHEMES, TIMED, paths or own_tables())
    if "papers" in asked and (JARS_39 / "weka.jar").exists():
        tables = paths or paper_tables()
        for title, schemes in PAPERS.items():
            rows += measure(title, WEKA_39, schemes, schemes, tables)
    elif "papers" in asked:
        print("The schemes of papers need Weka 3.9: run .ci/fetch-weka.", file=sys.stderr)
    print("\n| scheme | equal matrices | largest gap in accuracy |\n|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
