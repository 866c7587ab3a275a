"""The audit beside pandas' own summary, `select` beside scikit-learn's, and `inspect` beside importing pandas."""

import sys

from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from tables import patients
from timing import SCRATCH, process_seconds, seconds, show, workbench_seconds

from workbench.data.read import from_frame
from workbench.steps.select import Select
from workbench.study.gather import gather
from workbench.study.study import Study


def audit(rows: int, columns: int) -> None:
    dataset = from_frame(patients(rows, columns))
    study, frame = Study(source=dataset.source), dataset.frame
    ours = seconds(lambda: gather(dataset, study), tries=3)
    theirs = seconds(lambda: (frame.describe(), frame.duplicated()))
    show(f"the audit of {rows:,} × {columns:,}", ours, "pandas' describe and duplicated", theirs)


def select(rows: int, columns: int) -> None:
    dataset = from_frame(patients(rows, columns))
    sample = gather(dataset, Study(source=dataset.source)).sample
    peer = make_pipeline(SimpleImputer(), SelectKBest(k=5))
    ours = seconds(lambda: Select(k=5).fit(sample, 1), tries=3)
    theirs = seconds(lambda: peer.fit(sample.predictors.values, sample.y), tries=3)
    show(f"select on {rows:,} × {columns:,}", ours, "SimpleImputer and SelectKBest", theirs, "the peer does not rank")


def main() -> None:
    for shape in ((800, 9), (60, 7_000), (70_000, 13), (100_000, 30), (1_000_000, 30)):
        audit(*shape)
    for shape in ((60, 7_000), (70_000, 13)):
        select(*shape)
    patients(800, 9).to_csv(SCRATCH / "table.csv", index=False)
    ours = workbench_seconds("inspect", SCRATCH / "table.csv", tries=5)
    show(
        "inspect, whole process", ours, "import pandas", process_seconds(sys.executable, "-c", "import pandas", tries=5)
    )


if __name__ == "__main__":
    main()
