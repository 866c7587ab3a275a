"""Every part of the workbench by name. A module is imported only when its name is used, so any layer may ask."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from workbench.errors import unknown


class Registry(dict[str, str]):
    """Names of one kind of part, each with the place of its class: `module:Class`, under `workbench`."""

    def __init__(self, noun: str, places: Mapping[str, str]) -> None:
        super().__init__(places)
        self.noun = noun

    def look_up(self, name: str) -> Any:
        """The class that a name stands for, in any letter case."""
        place = self.get(name) or self.get(name.casefold())
        if place is None:
            raise unknown(f"{self.noun} called", name, self)
        return resolve_name(f"workbench.{place}")

    def classes(self) -> dict[str, Any]:
        """Every class by name, for a form to offer. This imports them all."""
        return {name: self.look_up(name) for name in self}


LEARNERS = Registry(
    "learner",
    {
        "svm": "learners.svm:Svm",
        "mlp": "learners.mlp:Mlp",
        "rbf": "learners.rbf:Rbf",
        "logistic": "learners.logistic:Logistic",
        "majority": "learners.majority:Majority",
        "cox": "learners.cox:Cox",
        "kaplan-meier": "learners.kaplan_meier:KaplanMeier",
        "linear": "learners.linear:Linear",
        "mean": "learners.mean:Mean",
        "perceptron": "learners.perceptron:Perceptron",
        "tree": "learners.tree:Tree",
        "forest": "learners.forest:Forest",
        "boosting": "learners.boosting:Boosting",
        "naive-bayes": "learners.naive_bayes:NaiveBayes",
        "knn": "learners.knn:Knn",
        "cnn": "learners.cnn:Cnn",
    },
)
SCHEMES = Registry(
    "Weka scheme",
    {
        "weka.classifiers.functions.SMO": "weka.smo:Smo",
        "weka.classifiers.functions.MultilayerPerceptron": "weka.perceptron:MultilayerPerceptron",
        "weka.classifiers.functions.RBFNetwork": "weka.rbf_network:RbfNetwork",
        "weka.classifiers.functions.Logistic": "weka.logistic:WekaLogistic",
        "weka.classifiers.trees.J48": "weka.trees.j48:J48",
        "weka.classifiers.trees.RandomForest": "weka.trees.random_tree:RandomForest",
        "weka.classifiers.trees.RandomTree": "weka.trees.random_tree:RandomTree",
        "weka.classifiers.trees.REPTree": "weka.trees.rep_tree:RepTree",
        "weka.classifiers.trees.DecisionStump": "weka.trees.stump:DecisionStump",
        "weka.classifiers.rules.OneR": "weka.one_r:OneR",
        "weka.classifiers.rules.ZeroR": "weka.zero_r:ZeroR",
        "weka.classifiers.bayes.NaiveBayes": "weka.naive_bayes:WekaNaiveBayes",
        "weka.classifiers.bayes.BayesNet": "weka.bayes_net:BayesNet",
        "weka.classifiers.lazy.IBk": "weka.ibk:IBk",
        "weka.classifiers.meta.AdaBoostM1": "weka.adaboost:AdaBoostM1",
        "weka.classifiers.meta.Bagging": "weka.bagging:Bagging",
        "weka.classifiers.meta.Vote": "weka.vote:Vote",
        "weka.classifiers.meta.CostSensitiveClassifier": "weka.cost_sensitive:CostSensitiveClassifier",
        "weka.classifiers.meta.FilteredClassifier": "weka.filtered:FilteredClassifier",
        "weka.classifiers.meta.AttributeSelectedClassifier": "weka.filtered:AttributeSelectedClassifier",
    },
)
FILTERS = Registry(
    "Weka filter",
    {
        "weka.filters.supervised.instance.SMOTE": "weka.filters.smote:Smote",
        "weka.filters.supervised.instance.Resample": "weka.filters.subsamples:Resample",
        "weka.filters.supervised.instance.SpreadSubsample": "weka.filters.subsamples:SpreadSubsample",
        "weka.filters.supervised.instance.ClassBalancer": "weka.filters.subsamples:ClassBalancer",
        "weka.filters.supervised.attribute.AttributeSelection": "weka.filters.attribute_selection:AttributeSelection",
        "weka.filters.supervised.attribute.Discretize": "weka.filters.discretize:SupervisedDiscretize",
        "weka.filters.unsupervised.attribute.Discretize": "weka.filters.discretize:Discretize",
        "weka.filters.unsupervised.attribute.ReplaceMissingValues": "weka.filters.values:ReplaceMissingValues",
        "weka.filters.unsupervised.attribute.Normalize": "weka.filters.values:Normalize",
        "weka.filters.unsupervised.attribute.Standardize": "weka.filters.values:Standardize",
    },
)
EVALUATORS = Registry(
    "evaluator",
    {
        "weka.attributeSelection.CfsSubsetEval": "weka.selection.cfs:Cfs",
        "weka.attributeSelection.InfoGainAttributeEval": "weka.selection.scores:InfoGain",
        "weka.attributeSelection.GainRatioAttributeEval": "weka.selection.scores:GainRatio",
        "weka.attributeSelection.ChiSquaredAttributeEval": "weka.selection.scores:ChiSquared",
        "weka.attributeSelection.CorrelationAttributeEval": "weka.selection.scores:Correlation",
        "weka.attributeSelection.ReliefFAttributeEval": "weka.selection.relief:ReliefF",
    },
)
SEARCHES = Registry(
    "search",
    {
        "weka.attributeSelection.BestFirst": "weka.selection.cfs:BestFirst",
        "weka.attributeSelection.Ranker": "weka.selection.ranker:Ranker",
    },
)
STEPS = Registry(
    "step",
    {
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
        **FILTERS,
    },
)
DESIGNS = Registry(
    "design",
    {
        "kfold": "study.designs:KFold",
        "loo": "study.designs:LeaveOneOut",
        "split": "study.designs:RandomSplit",
        "site": "study.designs:LeaveSiteOut",
        "time": "study.designs:Temporal",
        "given": "study.designs:GivenSplit",
        "external": "study.designs:External",
    },
)
WEKA_DESIGNS = Registry(
    "design", DESIGNS | {"kfold": "study.weka_designs:WekaFolds", "split": "study.weka_designs:WekaSplit"}
)
OUTCOMES = Registry(
    "kind of outcome",
    {
        "two classes": "outcomes.two_classes:TwoClasses",
        "many classes": "outcomes.many_classes:ManyClasses",
        "number": "outcomes.number:Number",
        "event by a horizon": "outcomes.event_by_horizon:EventByHorizon",
    },
)
# In the order of the app's tabs, and of each section of a report.
VIEWS = Registry(
    "view",
    {
        "development": "views.development:BesideDevelopment",
        "scores": "views.scores:Scores",
        "sites": "views.sites:Sites",
        "added-value": "views.added_value:AddedValue",
        "added-benefit": "views.added_value:AddedBenefit",
        "differences": "views.differences:Differences",
        "confusion": "views.confusion:Confusion",
        "roc": "views.roc:Roc",
        "precision-recall": "views.precision_recall:PrecisionRecall",
        "calibration": "views.calibration:Calibration",
        "calibration-scores": "views.calibration_scores:CalibrationScores",
        "risks": "views.risks:Risks",
        "survival": "views.survival:Survival",
        "observed": "views.observed:Observed",
        "residuals": "views.residuals:Residuals",
        "threshold": "views.threshold:AtThreshold",
        "prevalence": "views.prevalence:AtPrevalence",
        "decision": "views.decision:DecisionCurve",
        "subgroups": "views.subgroups:Subgroups",
        "selected": "views.selected:SelectedPredictors",
        "tree": "views.tree:TreePicture",
        "importance": "views.importance:Importance",
        "dependence": "views.dependence:Dependence",
        "cohorts": "views.cohorts:Cohorts",
        "characteristics": "views.characteristics:Characteristics",
        "sample-size": "views.sample_size:SampleSize",
        "learning-curve": "views.learning_curve:LearningCurve",
        "published": "views.published:Published",
        "classes": "views.classes:EachClass",
        "folds": "views.folds:ByFold",
        "cell": "views.cell:Cell",
        "chosen": "views.chosen:ChosenOptions",
        "weka-model": "views.weka_model:WekaModel",
    },
)
# Those that a report has unasked and that need the patients' table. A run makes these without importing the others.
ROUTINE_FROM_TABLE = ("cohorts", "characteristics", "sample-size")
MODEL_VIEWS = Registry(
    "view of a model",
    {
        "tree": "views.inside.tree:TreeDiagram",
        "regions": "views.inside.regions:DecisionRegions",
        "highlights": "views.inside.highlights:Highlights",
        "margin": "views.inside.margin:MarginScores",
        "weights": "views.inside.weights:LinearWeights",
        "network": "views.inside.network:NetworkDiagram",
        "loss": "views.inside.loss:LossByEpoch",
        "descent": "views.inside.descent:GradientDescent",
        "centres": "views.inside.centres:TypicalCentres",
        "text": "views.inside.text:ModelAsText",
    },
)
MAPS = Registry("map", {"tsne": "maps.tsne:Tsne", "umap": "maps.umap:Umap", "pca": "maps.pca:Pca"})
CLUSTERERS = Registry(
    "clustering",
    {
        "kmeans": "maps.clustering:KMeans",
        "mixture": "maps.clustering:Mixture",
        "hierarchical": "maps.clustering:Hierarchical",
    },
)

# Without a preset, the kind of outcome names the learners.
PRESET_LEARNERS = {"weka": ("SMO", "MultilayerPerceptron", "RBFNetwork")}
