"""Any learner as a scikit-learn estimator, whose parameters are the learner's options."""

from functools import cache
from inspect import Parameter, Signature
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from workbench.data.dataset import Dataset, Source
from workbench.data.matching import match, to_predictors
from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.learner import Learner
from workbench.learners.training import Training
from workbench.steps.step import Step

OWN_PARAMETERS = {"preprocessing": (), "random_state": 1}


class LearnerEstimator(BaseEstimator):
    """Takes arrays, or raw DataFrames with categories, text, dates and missing values.

    Beside the learner's options it has `preprocessing`, the Steps that come before it, and `random_state`.
    After `fit`, `model_` is the fitted Model and `chosen_` has the options that were tuned.
    """

    learner_class: ClassVar[type[Learner]]
    preprocessing: tuple[Step, ...]
    random_state: Any

    def learner(self) -> Learner:
        return self.learner_class.checked(self._options(), type(self).__name__)

    def _options(self) -> dict[str, Any]:
        return {option: getattr(self, option) for option in self.learner_class.model_fields}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with equal `groups` are one patient's, and stay together while options are tuned."""
        learner = self.learner()
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        predictors = self._predictors(X, fitting=True)
        outcome, classes = self._outcome(column_or_1d(check_array(y, ensure_2d=False, dtype=None), warn=True))
        check_consistent_length(predictors.values, outcome)
        sample = Sample(predictors, outcome, classes, _weights(sample_weight, outcome), _patients(groups, outcome))
        learner.check(sample)
        seed = self.random_state
        seed = int(seed) if isinstance(seed, Integral) else int(check_random_state(seed).randint(2**31 - 1))
        self.model_ = learner.fit(Training(sample, tuple(self.preprocessing), seed))
        self.columns_, self.chosen_ = predictors.columns, dict(self.model_.chosen())
        return self

    def _outcome(self, y: np.ndarray) -> tuple[np.ndarray, int]:
        raise NotImplementedError

    def _values(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.predict(self._predictors(X, fitting=False))

    def _predictors(self, X: Any, fitting: bool) -> Predictors:
        if isinstance(X, pd.DataFrame) and X.size:
            validate_data(self, X, reset=fitting, skip_check_array=True)
        elif fitting or all(column.labels is None for column in self.columns_):
            values = validate_data(self, X, reset=fitting, dtype=np.float64, ensure_all_finite="allow-nan")
            columns = tuple(Column(f"x{at}") for at in range(values.shape[1])) if fitting else self.columns_
            return Predictors(values, columns)
        else:
            X = pd.DataFrame(validate_data(self, X, reset=False, dtype=None, ensure_all_finite="allow-nan"))
        names = [str(name) for name in X.columns] if fitting else [column.name for column in self.columns_]
        frame = X.set_axis(names, axis=1).reset_index(drop=True).infer_objects()
        if fitting:
            return to_predictors(frame, names)
        return match(Dataset(frame, Source(name="X", sha256="")), self.columns_).predictors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _ignores_predictors(self) -> bool:
        # Unchecked, since scikit-learn reads tags at any time and expects a wrong option to fail only in `fit`.
        return self.learner_class.model_construct(**self._options()).abilities.ignores_predictors

    def __reduce__(self) -> tuple[Any, ...]:
        # The class is made on demand, so pickle cannot find it by name.
        return _blank, (self.learner_class, isinstance(self, Regressor)), self.__getstate__()


class Classifier(ClassifierMixin, LearnerEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self._ignores_predictors()
        return tags

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._values(X)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._values(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _outcome(self, y: np.ndarray) -> tuple[np.ndarray, int]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes, len(self.classes_)


class Regressor(RegressorMixin, LearnerEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self._ignores_predictors()
        return tags

    def predict(self, X: Any) -> np.ndarray:
        return self._values(X)[:, 0]

    def _outcome(self, y: np.ndarray) -> tuple[np.ndarray, int]:
        return check_array(y, ensure_2d=False, dtype=np.float64), 0


@cache
def estimator_class(learner_class: type[Learner], numeric: bool) -> type[LearnerEstimator]:
    """The class whose constructor takes this learner's options, as scikit-learn's `clone` and searches require."""
    fields = learner_class.model_fields
    defaults = {key: None if field.is_required() else field.default for key, field in fields.items()} | OWN_PARAMETERS
    keywords = [Parameter(key, Parameter.KEYWORD_ONLY, default=default) for key, default in defaults.items()]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def initialise(self: LearnerEstimator, **parameters: Any) -> None:
        signature.bind(self, **parameters)
        for key, value in (defaults | parameters).items():
            setattr(self, key, value)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    base = Regressor if numeric else Classifier
    members = {"__init__": initialise, "__doc__": learner_class.__doc__, "learner_class": learner_class}
    return type(learner_class.__name__ + base.__name__, (base,), members | {"__module__": __name__})


def _blank(learner_class: type[Learner], numeric: bool) -> LearnerEstimator:
    return estimator_class(learner_class, numeric)()


def _weights(sample_weight: Any, y: np.ndarray) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True)
    if weights.shape != y.shape:
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {len(y)} rows.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there is nothing to learn from.")
    return weights


def _patients(groups: Any, y: np.ndarray) -> np.ndarray | None:
    if groups is None:
        return None
    check_consistent_length(groups, y)
    codes = pd.factorize(column_or_1d(groups))[0]
    # A row with no patient's name is a patient of its own.
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
