"""The default comparison against a careful scikit-learn script: whole processes, the same ten folds."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from tables import patients
from timing import SCRATCH, process_seconds, show, workbench_seconds

import workbench as wb
from workbench.data.examples import examples

PEER = Path(__file__).with_name("scikit_learn.py")
THREE = ("svm", "mlp", "rbf")
SOURCE, PREDICTIONS, ANSWERS = SCRATCH / "table.csv", SCRATCH / "predictions.csv", SCRATCH / "peer.npz"


def quality(actual: pd.Series, risks: list[np.ndarray]) -> str:
    """AUC and log loss over all held-out rows, averaged over the learners."""
    risks = [each / each.sum(axis=1, keepdims=True) for each in (np.clip(each, 1e-6, 1) for each in risks)]
    areas = [roc_auc_score(actual, each[:, 1] if each.shape[1] == 2 else each, multi_class="ovr") for each in risks]
    return f"{np.mean(areas):.3f} / {np.mean([log_loss(actual, each) for each in risks]):.3f}"


def ours(table: pd.DataFrame, tries: int) -> tuple[float, str]:
    table.to_csv(SOURCE, index=False)
    taken = workbench_seconds("compare", SOURCE, "--repeats", 1, "--json", "--predictions", PREDICTIONS, tries=tries)
    rows, actual = pd.read_csv(PREDICTIONS), table.iloc[:, -1].astype(str)
    columns = [f"p_{label}" for label in sorted(actual.unique())]
    return taken, quality(actual, [rows.loc[rows.learner == name, columns].to_numpy() for name in THREE])


def theirs(table: pd.DataFrame, learners: tuple[str, ...], tries: int) -> tuple[float, str]:
    taken = process_seconds(sys.executable, PEER, SOURCE, PREDICTIONS, ANSWERS, *learners, tries=tries)
    with np.load(ANSWERS) as answers:
        return taken, quality(table.iloc[:, -1].astype(str), [answers[name] for name in learners[: len(THREE)]])


def race(work: str, table: pd.DataFrame, tries: int = 1) -> None:
    (our_time, our_quality), (their_time, their_quality) = (
        ours(table, tries),
        theirs(table, (*THREE, "logistic"), tries),
    )
    show(work, our_time, "scikit-learn", their_time, f"AUC / log loss {our_quality}, against {their_quality}")


def main() -> None:
    ours(patients(100), 1)  # compiled code reaches its cache
    for example in examples():
        frame = wb.load(example.path).frame
        if frame.iloc[:, -1].nunique() == 2:
            race(f"{example.path.name}, {len(frame)} × {frame.shape[1] - 1}", frame.dropna(subset=frame.columns[-1]), 2)
    race("300 × 12", patients(300), 2)
    race("3,000 × 30", patients(3000, 30))
    race("60 × 7,000", patients(60, 7000))
    race("1,000 × 30, 20 classes", patients(1000, 30, classes=20))
    large = patients(70_000)
    our_time, our_quality = ours(large, 1)
    (their_time, their_quality), (_, boosted) = theirs(large, ("mlp",), 1), theirs(large, ("boosting",), 1)
    remark = f"AUC / log loss {our_quality}, against {their_quality}; gradient boosting {boosted}"
    show("70,000 × 12", our_time, "scikit-learn's MLP alone", their_time, remark)


if __name__ == "__main__":
    main()
