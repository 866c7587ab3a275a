"""The peer: the same comparison as a careful scikit-learn script, with the folds on every core.

python scikit_learn.py TABLE.csv PREDICTIONS.csv OUT.npz LEARNER...
The folds are read from the workbench's predictions, so that both sides are scored on the same patients.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import calibration, cluster, compose, ensemble, impute, linear_model, model_selection, neural_network, svm
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def risks(learner: str, x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    match learner:
        case "svm":
            usual = 1 / x.var() / x.shape[1]
            search = model_selection.GridSearchCV(
                svm.SVC(),
                {"C": 0.5 * 8.0 ** np.arange(3), "gamma": usual / 4.0 ** np.arange(3)},
                scoring="roc_auc" if y.max() == 1 else "accuracy",
                cv=3,
                refit=False,
            )
            tuned = svm.SVC(**search.fit(x, y).best_params_)
            model = calibration.CalibratedClassifierCV(tuned, ensemble=False, cv=3)
        case "rbf":
            means = cluster.KMeans(min(len(y) // 4, 100), random_state=0, n_init=1)
            near, new_near = means.fit_transform(x) ** 2, means.transform(new) ** 2
            x, new = (np.exp(-each / np.median(near)) for each in (near, new_near))
            model = linear_model.LogisticRegressionCV(scoring="neg_log_loss", cv=3)
        case "mlp":
            model = neural_network.MLPClassifier(random_state=0)
        case "logistic":
            model = linear_model.LogisticRegression(max_iter=500)
        case "boosting":
            model = ensemble.HistGradientBoostingClassifier(random_state=0)
    return model.fit(x, y).predict_proba(new)


def one_fold(table: pd.DataFrame, y: np.ndarray, tested: np.ndarray, learners: list[str]) -> list[np.ndarray]:
    warnings.filterwarnings("ignore")
    numbers = Pipeline(
        [("fill", impute.SimpleImputer(strategy="median", add_indicator=True)), ("scale", StandardScaler())]
    )
    categories = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
    numeric = compose.make_column_selector(dtype_include="number")
    encoder = compose.ColumnTransformer([("numbers", numbers, numeric)], remainder=categories)
    x, new = encoder.fit_transform(table[~tested]), encoder.transform(table[tested])
    return [risks(learner, x, y[~tested], new) for learner in learners]


def main(source: str, predictions: str, out: str, *learners: str) -> None:
    table = pd.read_csv(source)
    y = pd.factorize(table.pop(table.columns[-1]), sort=True)[0]
    fold = pd.read_csv(predictions, usecols=["fold"], nrows=len(y))["fold"].to_numpy()
    answers = Parallel(-1)(delayed(one_fold)(table, y, fold == k, list(learners)) for k in np.unique(fold))
    back = np.argsort(np.argsort(fold, kind="stable"))
    np.savez(out, **{name: np.vstack(parts)[back] for name, *parts in zip(learners, *answers, strict=True)})


if __name__ == "__main__":
    main(*sys.argv[1:])
