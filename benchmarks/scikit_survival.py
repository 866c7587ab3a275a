"""One of scikit-survival's models on the workbench's folds: TABLE PREDICTIONS OUT.npy cox|forest."""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv


def held_out(x: np.ndarray, y: np.ndarray, test: np.ndarray, name: str) -> np.ndarray:
    # The leaves are those of its user guide.
    forest = RandomSurvivalForest(200, min_samples_split=10, min_samples_leaf=15, low_memory=True, random_state=0)
    model = forest if name == "forest" else CoxPHSurvivalAnalysis(alpha=1, ties="efron")
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
    return pipeline.fit(np.delete(x, test, axis=0), np.delete(y, test)).predict(x[test])


def main(source: str, predictions: str, out: str, name: str) -> None:
    table, rows = pd.read_csv(source), pd.read_csv(predictions).query("learner == 'svm'")
    y = Surv.from_arrays(table.pop("event") == "yes", table.pop("days"))
    x = pd.get_dummies(table, drop_first=True).to_numpy(float)
    tests = [fold["row"].to_numpy() - 1 for _, fold in rows.groupby(["repeat", "fold"])]
    scores = Parallel(-1, prefer="threads")(delayed(held_out)(x, y, test, name) for test in tests)
    np.save(out, np.concatenate(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
