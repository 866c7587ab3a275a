"""Every learner, step and design by name. A module is imported only when its name is used."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from workbench.errors import unknown

LEARNERS = {
    "svm": "learners.svm:Svm",
    "mlp": "learners.mlp:Mlp",
    "rbf": "learners.rbf:Rbf",
    "logistic": "learners.logistic:Logistic",
    "majority": "learners.constant:Majority",
    "linear": "learners.linear:Linear",
    "mean": "learners.constant:Mean",
    "perceptron": "learners.perceptron:Perceptron",
    "tree": "learners.tree:Tree",
    "forest": "learners.yardsticks:Forest",
    "boosting": "learners.yardsticks:Boosting",
    "naive-bayes": "learners.yardsticks:NaiveBayes",
    "knn": "learners.yardsticks:Knn",
}
STEPS = {
    "missing": "steps.missing:Missing",
    "impute": "steps.impute:Impute",
    "standardise": "steps.scale:Standardise",
    "normalise": "steps.scale:Normalise",
    "log": "steps.log:Log",
    "discretise": "steps.discretise:Discretise",
    "select": "steps.select:Select",
    "pca": "steps.project:PcaStep",
    "umap": "steps.project:UmapStep",
    "balance": "steps.balance:Balance",
}
DESIGNS = {
    "kfold": "study.designs:KFold",
    "loo": "study.designs:LeaveOneOut",
    "split": "study.designs:Split",
    "site": "study.designs:LeaveSiteOut",
    "time": "study.designs:Temporal",
    "external": "study.designs:External",
}
MAPS = {"tsne": "maps.tsne:Tsne", "umap": "maps.umap:Umap", "pca": "maps.pca:Pca"}
CLUSTERERS = {
    "kmeans": "maps.clustering:KMeans",
    "mixture": "maps.clustering:Mixture",
    "hierarchical": "maps.clustering:Hierarchical",
}
WEKA_DESIGNS = DESIGNS | {"kfold": "weka.folds:WekaFolds", "split": "weka.folds:WekaSplit"}

DEFAULT_LEARNERS = {
    "classes": ("svm", "mlp", "rbf", "logistic", "majority"),
    "number": ("svm", "mlp", "rbf", "linear", "mean"),
    "weka": ("SMO", "MultilayerPerceptron", "RBFNetwork"),
}


def look_up(table: Mapping[str, str], name: str, kind: str) -> Any:
    """The class that a name stands for."""
    if name.casefold() not in table:
        raise unknown(kind, name, table)
    return resolve_name(f"workbench.{table[name.casefold()]}")


def classes_of(table: Mapping[str, str]) -> dict[str, Any]:
    """Every class of a table by name, for a form to offer. This imports them all."""
    return {name: look_up(table, name, "entry") for name in table}
