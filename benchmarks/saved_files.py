"""Scoring a file with a saved model against a pickled scikit-learn pipeline, and saving a study against pickle."""

import pickle
import sys

import joblib
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from tables import patients
from timing import SCRATCH, process_seconds, seconds, show, workbench_seconds

import workbench as wb
from workbench.atomic import write_bytes
from workbench.store.study_file import open_study, save_study

PEERS = {"logistic": LogisticRegression(), "mlp": MLPClassifier((32,), early_stopping=True), "svm": SVC()}
SCRIPT = (
    "import sys, joblib, pandas; model, table = joblib.load(sys.argv[1]), pandas.read_csv(sys.argv[2]);"
    "score = getattr(model, 'predict_proba', None) or model.decision_function;"
    "pandas.DataFrame(score(table)).to_csv(sys.argv[3])"
)


def predicting() -> None:
    training, new, out = patients(2_000), SCRATCH / "new.csv", SCRATCH / "scored.csv"
    for name, peer in PEERS.items():
        wb.train(training, name, folds=2).save(SCRATCH / f"{name}.wbmodel")
        columns = make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(handle_unknown="ignore"),
        )
        joblib.dump(make_pipeline(columns, peer).fit(training.iloc[:, :-1], training.iloc[:, -1]), SCRATCH / name)
    for rows in (100, 200_000):
        patients(rows, seed=1).iloc[:, :-1].to_csv(new, index=False)
        for name in PEERS:
            ours = workbench_seconds("predict", SCRATCH / f"{name}.wbmodel", new, "--out", out, "--overwrite")
            theirs = process_seconds(sys.executable, "-c", SCRIPT, SCRATCH / name, new, out)
            show(f"predict {rows:,} rows, {name}", ours, "joblib and scikit-learn", theirs)


def saving() -> None:
    result = wb.compare(patients(1_000_000, columns=4), learners=["majority"] * 5, folds=2).result
    path, pickled = SCRATCH / "large.wbstudy", SCRATCH / "large.pickle"
    ours = seconds(lambda: save_study(result, path))
    show("save a study of a million rows", ours, "pickle", seconds(lambda: write_bytes(pickled, pickle.dumps(result))))
    ours = seconds(lambda: open_study(path))
    show("open and check it", ours, "pickle, unchecked", seconds(lambda: pickle.loads(pickled.read_bytes())))


def main() -> None:
    predicting()
    saving()


if __name__ == "__main__":
    main()
