"""Writes the sample files of the current format versions: `python -m tests.store.write_samples`.

Run it after raising a version or adding a kind of Fitted. A file that is there is never replaced, since every later
release must still open it.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import workbench as wb
from tests.scans import scans
from workbench.store.model_file import MODEL
from workbench.store.study_file import STUDY, save_study

SAMPLES = Path(__file__).with_name("samples")
NETWORK = SAMPLES / f"model-{MODEL.version}" / "images" / "cnn.wbmodel"
QUICK = {"folds": 2, "repeats": 1}
FOLLOWED = {"follow_up": "days", "horizon": 200, "positive": "relapse", "competing": "died", "censored": "well"}
# Between them, these hold every kind of Fitted. The outcome is the second word of each name.
LINES = {
    "svm-state": "missing columns=dose values=0 | impute | log columns=dose | standardise | svm",
    "svm-level": "normalise | select k=2 | svm kernel=linear",
    "svm-grade": "svm kernel=polynomial",
    "mlp-grade": "balance | pca components=2 | mlp hidden=3",
    "rbf-state": "discretise | rbf centres=3/4",
    "cutoffs-band": "mlp hidden=3 epochs=5 relevance=yes",
    "logistic-state": "logistic",
    "terms-state": "logistic penalty=0 splines=age knots=3 interactions=dose:unit",
    "tree-grade": "tree depth=2",
    "forest-grade": "forest trees=3",
    "boosting-state": "boosting rounds=3",
    "evidence-grade": "naive-bayes",
    "knn-level": "knn k=3",
    "chained-state": "impute method=chained | logistic",
    "recalibrated-state": "rbf",
    "cox-ending": "cox penalty=0",
    "majority-state": "majority",
    "smo-grade": "SMO -M",
    "multilayer-state": "MultilayerPerceptron -N 20",
    "gaussians-state": "RBFNetwork",
    "odds-state": "Logistic",
    "zeror-state": "ZeroR",
    "filters-state": "SMOTE | Normalize | AttributeSelection | supervised.attribute.Discretize | logistic",
    "j48-grade": "J48",
    "stump-state": "DecisionStump",
    "randomforest-state": "RandomForest -I 3",
    "oner-grade": "OneR",
    "bayes-grade": "NaiveBayes",
    "kernels-state": "NaiveBayes -K",
    "neighbours-state": "IBk -K 3 -I",
    "network-grade": "BayesNet -Q TAN",
    "boosted-state": "AdaBoostM1 -I 3",
    "bagged-state": 'CostSensitiveClassifier -cost-matrix "[0 1; 2 0]" -M -W Bagging -- -I 2',
}


def patients(outcome, rows=48):
    """Invented patients with one of three outcomes: `state` has two classes, `grade` three, and `level` is a number.

    A fourth, `ending`, comes after so many `days`. A fifth, `band`, has sharp limits of age, and more patients.
    """
    rows = 600 if outcome == "band" else rows
    rng = np.random.default_rng(3)
    age, dose, unit = rng.normal(60, 10, rows).round(), rng.gamma(2, 5, rows).round(1), rng.choice(list("abc"), rows)
    level = (age - 60) / 10 + (unit == "a") + rng.normal(0, 1, rows)
    outcomes = {
        "state": np.where(level > 0.3, "ill", "well"),
        "grade": np.array(["mild", "moderate", "severe"])[np.argsort(np.argsort(level)) * 3 // rows],
        "level": level.round(2),
        "band": np.where((age > 55) & (age < 62), "inside", "outside"),
    }
    dose[::9] = np.nan
    table = pd.DataFrame({"age": age, "dose": dose, "unit": unit})
    if outcome == "ending":
        days = rng.exponential(500 * np.exp(-level / 2)).round()
        return table.assign(days=days, ending=rng.choice(["relapse", "died", "well"], rows, p=[0.5, 0.3, 0.2]))
    return table.assign(**{outcome: outcomes[outcome]})


def main():
    studies, models = SAMPLES / f"study-{STUDY.version}", SAMPLES / f"model-{MODEL.version}"
    for folder in (studies, models):
        folder.mkdir(parents=True, exist_ok=True)
    if not (path := studies / "state.wbstudy").exists():
        table = patients("state", 96)
        comparison = wb.compare(table.assign(ward=7), target="state", threshold="youden", **QUICK)
        comparison.add_to_report("subgroups column=age cuts=60")
        comparison.edit_report(title="A sample")
        save_study(comparison.completed(), path)
        comparison.predictions().to_csv(path.with_suffix(".csv"), index=False)
    for name, line in LINES.items():
        if not (path := models / f"{name}.wbmodel").exists():
            table = patients(name.partition("-")[2])
            model = wb.train(table, line, **QUICK, **(FOLLOWED if "days" in table else {}))
            if name.startswith("recalibrated"):
                model = wb.recalibrate(model, wb.validate(model, patients("state", 96)), slope=True)
            model.save(path)
            scored = model.predict(table.iloc[:4, :3]).drop(columns=["row", "flags"])
            pd.concat([table.iloc[:4, :3], scored], axis=1).to_csv(path.with_suffix(".csv"), index=False)
    if not NETWORK.exists():
        NETWORK.parent.mkdir(exist_ok=True)
        model = wb.train(scans(60)[0], "cnn filters=2 dense=3", **QUICK)
        model.save(NETWORK)
        model.predict(scans(4)[0]).filter(like="p_").to_csv(NETWORK.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
