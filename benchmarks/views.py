"""Start-up, and the views of a result on a small and a large table, beside scikit-learn where it has the same."""

import sys
from functools import partial

import pandas as pd
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import StratifiedKFold, learning_curve
from sklearn.neural_network import MLPClassifier
from tables import patients
from timing import process_seconds, seconds, show, workbench_seconds

import workbench as wb

FOLDS = 5


def race(rows: int) -> None:
    table = patients(rows)
    comparison = wb.compare(table, learners="mlp", folds=FOLDS, repeats=1)
    y, x = table.pop("outcome").cat.codes, pd.get_dummies(table, dtype=float)
    x = ((x - x.mean()) / x.std()).fillna(0)
    net, folds = partial(MLPClassifier, (32,), early_stopping=True, random_state=0), StratifiedKFold(FOLDS)

    def by_fold(view):
        return [view(net().fit(x.iloc[a], y.iloc[a]), x.iloc[b], y.iloc[b]) for a, b in folds.split(x, y)]

    peers = {
        "importance": ({}, lambda: by_fold(partial(permutation_importance, scoring="roc_auc"))),
        "dependence": (
            {"predictor": "marker_0"},
            lambda: by_fold(lambda model, rows, _: partial_dependence(model, rows, [0], grid_resolution=19)),
        ),
        "learning-curve": (
            {},
            lambda: learning_curve(net(), x, y, train_sizes=[1 / 16, 1 / 8, 1 / 4, 1 / 2], cv=folds, n_jobs=-1),
        ),
    }
    for name, (options, peer) in peers.items():
        show(
            f"{name}, {rows:,} rows", seconds(partial(comparison.view, name, **options)), "scikit-learn", seconds(peer)
        )
    fit = comparison.result.seconds
    show(
        f"another threshold, {rows:,} rows",
        seconds(partial(comparison.view, "threshold", threshold=0.3)),
        "refitting",
        fit,
    )


def main() -> None:
    pandas = process_seconds(sys.executable, "-c", "import pandas", tries=5)
    show("--help, whole process", workbench_seconds("--help", tries=5), "import pandas", pandas)
    wb.compare(patients(100), learners="mlp", repeats=1)  # loads the compiled code
    for rows in (800, 70_000):
        race(rows)


if __name__ == "__main__":
    main()
