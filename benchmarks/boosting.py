"""The default comparison against CatBoost alone: whole processes, the same ten folds. It needs `pip install catboost`.

python boosting.py [FILE ...]     With no file, the examples. The outcome is each one's last column.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from timing import SCRATCH, process_seconds, show, workbench_seconds

import workbench as wb
from workbench.data.examples import examples

PEER = Path(__file__).with_name("cat_boost.py")
THREE = ("svm", "mlp", "rbf")
JOB, ANSWERS = SCRATCH / "job.parquet", SCRATCH / "peer.npy"


def race(path: Path) -> None:
    frame, study = wb.load(path).frame, SCRATCH / "run.wbstudy"
    arguments = ("compare", path, "--target", frame.columns[-1], "--repeats", 1)
    ours = workbench_seconds(*arguments, "--save", study, "--json", tries=2)
    result = wb.open_study(study).result
    predictors, y = [name for name, role in result.roles.items() if role == "predictor"], result.held_out.y
    rows = frame.iloc[result.held_out.row - 1]
    assert pd.Series(y).groupby(rows.iloc[:, -1].to_numpy()).nunique().max() == 1, "rows and outcomes are out of step"
    rows[predictors].assign(_y=y, _fold=result.held_out.fold).to_parquet(JOB, index=False)
    theirs = process_seconds(sys.executable, PEER, JOB, ANSWERS)

    def log_loss(risks: np.ndarray) -> float:
        return -np.log(np.maximum(risks[np.arange(len(y)), y], 1e-6)).mean()

    ratios = ", ".join(f"{log_loss(result.run(name).values) / log_loss(np.load(ANSWERS)):.2f}" for name in THREE)
    show(f"{path.name}, {len(y):,} × {len(predictors)}", ours, "CatBoost", theirs, f"log loss over its: {ratios}")


def main() -> None:
    usual = (each.path for each in examples() if wb.load(each.path).frame.iloc[:, -1].nunique() == 2)
    for path in map(Path, sys.argv[1:] or usual):
        race(path)


if __name__ == "__main__":
    main()
