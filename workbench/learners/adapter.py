"""Any scikit-learn estimator as a learner. `estimator.py` goes the other way."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, Self

import numpy as np

from workbench.data.responses import OutcomeName, Response
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.abilities import CLASSES, NUMBER, Abilities
from workbench.learners.inner_predictions import INNER_FOLDS
from workbench.learners.learner import Constant, Estimator, Learner, Model, Preprocessed
from workbench.learners.link import Link, calibration_text, fitted_link, plain_link
from workbench.learners.solvers.scikit_learn import one_thread, scikit_learn
from workbench.learners.training import Training

LONGEST_LABEL, LONGEST_TEXT, MOST_LISTED = 48, 1000, 12
MOST_GROWTH = 5  # of a training set whose rows are repeated in place of their weights


@dataclass(frozen=True, eq=False)
class EstimatorModel(Model):
    """A fitted estimator, asked by `method`. Scores that are not risks need a `link`. It is never saved."""

    fitted: Any
    method: str
    by_name: bool
    response: Response
    link: Link | None = None

    def predict(self, predictors: Predictors) -> np.ndarray:
        if self.link is not None:
            return self.link.apply(self.scores(predictors, self.response))
        answers = self._answers(predictors)
        return answers if self.response.numeric else self._by_class(answers, np.zeros((len(answers), 1)))

    def scores(self, predictors: Predictors, response: Response) -> np.ndarray:
        """A column for each of the response's outputs. A class that was not trained on gets the lowest score."""
        answers = self._answers(predictors)
        if self.method == "predict":
            answers = 1.0 * (answers == self.fitted.classes_)
        elif answers.shape[1] == 1:
            answers = np.hstack([0 * answers, answers])
        scores = self._by_class(answers, answers.min(axis=1, keepdims=True))[:, response.present]
        return np.diff(scores) if response.outputs == 1 else scores

    def holds_patients(self) -> bool:
        return True

    def _answers(self, predictors: Predictors) -> np.ndarray:
        with _calling(predictors, self.by_name) as x:
            return np.asarray(getattr(self.fitted, self.method)(x), dtype=float).reshape(len(predictors), -1)

    def _by_class(self, answers: np.ndarray, absent: np.ndarray) -> np.ndarray:
        spread = np.repeat(absent, self.response.classes, axis=1)
        spread[:, self.fitted.classes_] = answers
        return spread


class Adapter(Learner):
    """Fits a fresh clone in each fold. A saved study keeps only its `text`, and then it cannot be fitted."""

    name = "scikit-learn"
    title = "A scikit-learn estimator"

    text: str
    estimator: Any = None
    outcomes: frozenset[OutcomeName] = CLASSES | NUMBER
    by_name: bool = False  # it picks columns, so it gets a DataFrame in place of the Encoding

    abilities = property(
        lambda self: Abilities(self.outcomes, saveable=False, encodes=not self.by_name, repeatable=False)
    )

    @classmethod
    def of(cls, estimator: Estimator) -> Self:
        try:
            estimator = scikit_learn("base").clone(estimator)
            tags = scikit_learn("utils").get_tags(estimator)
        except (TypeError, AttributeError, RuntimeError) as error:
            what = f"the class {estimator.__name__}" if isinstance(estimator, type) else f"a {type(estimator).__name__}"
            raise WorkbenchError(
                f"A learner is {what}, but it must be a line such as 'svm', or a scikit-learn estimator that can be "
                "cloned, such as LinearDiscriminantAnalysis() with its brackets."
            ) from error
        text = _spelled(estimator)[:LONGEST_TEXT]
        if tags.estimator_type not in ("classifier", "regressor"):
            raise WorkbenchError(f"{text} is neither a classifier nor a regressor. End a pipeline with one.")
        outcomes = NUMBER
        if tags.estimator_type == "classifier":
            outcomes = CLASSES if tags.classifier_tags.multi_class else CLASSES - {"many classes"}
        picker = scikit_learn("compose").ColumnTransformer
        by_name = any(isinstance(part, picker) for part in estimator.get_params().values())
        return cls(text=text, estimator=estimator, outcomes=outcomes, by_name=by_name)

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls(text=line.strip().removeprefix(cls.name).strip())

    def line(self) -> str:
        return f"{self.name} {self.text}"

    def label(self) -> str:
        label, found = self.text, len(self.text) > LONGEST_LABEL
        while found:
            label, found = (shorter := re.sub(r"\([^()]*\)", "", label)), shorter != label
        return label[: 2 * LONGEST_LABEL]

    def proper_name(self) -> str:
        return self.label()

    def check_at_hand(self) -> None:
        if self.estimator is None:
            raise WorkbenchError(
                f"{self.label()} was a scikit-learn estimator, of which a study keeps only the name, so it cannot be "
                "fitted again. In Python, pass the estimator itself to compare(learners=...)."
            )

    def fit(self, training: Training) -> Model:
        self.check_at_hand()
        whole = self._uncalibrated(training)
        if not isinstance(whole.model, EstimatorModel) or not self._needs_calibrating:
            return whole
        return replace(whole, model=replace(whole.model, link=self._link(training, whole.model.response)))

    def methods(self, rows: int, response: Response) -> str:
        given = "the predictors as they stood, to prepare by itself" if self.by_name else "the encoded predictors"
        if self._needs_positive:
            given += ", rescaled to run from 0 to 1"
        parts = [
            f"The estimator {self.text} was supplied through scikit-learn's interface, and a fresh copy was fitted in "
            f"each training set, on {given}. The workbench did not tune it, and had no say in any splits of its own."
        ]
        if _weight_keyword(self.estimator) is None:
            parts.append("It takes no row weights, so any rows that had them were repeated in proportion.")
        if self._needs_calibrating:
            what = "predicted classes" if self._method == "predict" else "decision function"
            parts += calibration_text(response, f"its {what} in {INNER_FOLDS}-fold inner cross-validation")
        return " ".join(parts)

    @property
    def _method(self) -> str:
        better = ("predict_proba", "decision_function") if self.outcomes != NUMBER else ()
        return next((method for method in better if hasattr(self.estimator, method)), "predict")

    @property
    def _needs_calibrating(self) -> bool:
        return self.outcomes != NUMBER and self._method != "predict_proba"

    @property
    def _needs_positive(self) -> bool:
        return not self.by_name and scikit_learn("utils").get_tags(self.estimator).input_tags.positive_only

    def _uncalibrated(self, training: Training) -> Preprocessed:
        chain, sample = training.prepared() if self.by_name else training.encoded()
        # The weights keep their own scale, as scikit-learn's penalties expect.
        weights = training.prepared()[1].row_weights
        sample = replace(sample.take(np.flatnonzero(sample.row_weights)), weights=weights[weights > 0])
        if not np.ptp(sample.y):
            return Preprocessed(chain, Constant(sample.response.constant(sample.y)))
        fresh, extras = self._fresh(training.seed), {}
        if (sample.row_weights != 1).any():
            if keyword := _weight_keyword(fresh):
                extras[keyword] = sample.row_weights
            else:
                sample = _repeated_by_weight(sample, training.seed)
        routing = scikit_learn("utils.metadata_routing").get_routing_for_object(getattr(fresh, "cv", None))
        if "groups" in signature(fresh.fit).parameters or routing.consumes("split", ["groups"]):
            extras["groups"] = sample.patients
        with _calling(sample.predictors, self.by_name) as x:
            fresh.fit(x, sample.y.copy(), **extras)
        response = sample.response.settled(sample.y, sample.weights)
        return Preprocessed(chain, EstimatorModel(fresh, self._method, self.by_name, response))

    def _fresh(self, seed: int) -> Any:
        fresh = scikit_learn("base").clone(self.estimator)
        for key, value in fresh.get_params().items():
            option = key.rpartition("__")[2]
            if option == "random_state" and value is None:
                fresh.set_params(**{key: seed})
            elif option == "decision_function_shape":  # one score a class, and not one a pair
                fresh.set_params(**{key: "ovr"})
            elif option == "cv" and getattr(value, "shuffle", True) and getattr(value, "random_state", 0) is None:
                value.random_state = seed
        if self._needs_positive:
            return scikit_learn("pipeline").make_pipeline(scikit_learn("preprocessing").MinMaxScaler(clip=True), fresh)
        return fresh

    def _link(self, training: Training, response: Response) -> Link:
        sample, weights = training.sample, training.weights_if_held_out()
        scores, scored = [], []
        for train, held in training.splits(INNER_FOLDS):
            held = held[weights[held] > 0]
            if len(held) and sample.row_weights[train].any():
                inner = self._uncalibrated(training.subset(train))
                if isinstance(inner.model, EstimatorModel):
                    scores.append(inner.model.scores(inner.transform.apply(sample.predictors.take(held)), response))
                    scored.append(held)
        if not scores:
            return plain_link(response, len(sample))
        rows = np.concatenate(scored)
        targets, weights = response.targets(sample.y[rows]), weights[rows] / weights[rows].mean()
        return fitted_link(response, len(sample), np.concatenate(scores).T, targets, weights)


@contextmanager
def _calling(predictors: Predictors, by_name: bool) -> Iterator[Any]:
    """The estimator's own copy of the rows, which it may write to. What it raises is its fault, and is told so."""
    try:
        with one_thread():
            yield predictors.frame() if by_name else predictors.values.copy()
    except MemoryError:
        raise
    except Exception as error:
        said = str(error).strip().partition("\n")[0][:300].rstrip(".:")
        # It may quote patients' values, and a failure is saved with the study.
        said = re.sub(r"\[.*", "…", said)
        if by_name:
            names = set(predictors.names)
            said = re.sub(r"""(?<!\w)(['"]).*?\1""", lambda m: m[0] if m[0][1:-1] in names else "…", said)
        raise WorkbenchError(f"The estimator stopped with {type(error).__name__}: {said}.") from error


def _weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` that takes row weights to the estimator at the end of any pipelines and searches."""
    if "sample_weight" in signature(estimator.fit).parameters:
        return "sample_weight"
    if isinstance(estimator, scikit_learn("pipeline").Pipeline):
        name, last = estimator.steps[-1]
        return (keyword := _weight_keyword(last)) and f"{name}__{keyword}"
    return _weight_keyword(estimator.estimator) if {"estimator", "refit"} <= vars(estimator).keys() else None


def _repeated_by_weight(sample: Sample, seed: int) -> Sample:
    """Systematic sampling: each row comes as often as its weight says, give or take one."""
    weights = sample.row_weights
    marks = np.cumsum(weights / max(weights.min(), weights.mean() / MOST_GROWTH)) + np.random.default_rng(seed).random()
    return replace(sample, weights=None).take(np.repeat(np.arange(len(sample)), np.diff(marks.astype(int), prepend=0)))


def _spelled(value: Any) -> str:
    """An estimator with the options that were set. Arrays and long lists may hold patients, so they are left out."""
    if isinstance(value, scikit_learn("pipeline").Pipeline):
        return " + ".join(_spelled(step) for _, step in value.steps)
    if hasattr(value, "get_params") and not isinstance(value, type):
        usual = {key: _spelled(each.default) for key, each in signature(type(value)).parameters.items()}
        given = {key: _spelled(each) for key, each in value.get_params(deep=False).items()}
        changed = ", ".join(f"{key}={text}" for key, text in given.items() if text != usual.get(key, "None"))
        return f"{type(value).__name__}({changed})" if changed else type(value).__name__
    if isinstance(value, np.generic):
        return _spelled(value.item())
    if isinstance(value, str | int | float | None):
        return repr(value)
    if isinstance(value, list | tuple) and len(value) <= MOST_LISTED:
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, dict) and len(value) <= MOST_LISTED:
        return f"{{{', '.join(f'{_spelled(key)}: {_spelled(each)}' for key, each in value.items())}}}"
    return getattr(value, "__name__", f"<{type(value).__name__}>")
