"""A fitted model laid open, with some of the patients that it was trained on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.data.sample import Column, Predictors, Sample
from workbench.data.titles import Titles
from workbench.explain.descent import Surface, error_surface
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.parts import Contrast, ModelParts
from workbench.learners.scoring import ScoringModel
from workbench.learners.search import Searched
from workbench.outcomes.outcome import Outcome
from workbench.steps.encode import Encoding, fit_encoding
from workbench.steps.missing import Blanking
from workbench.steps.step import Chain
from workbench.study.refitting import Refit, threshold_of
from workbench.threads import one_blas_thread

MOST_ROWS = 10_000
MOST_CELLS = 2**23
FEWEST_ROWS = 500
MOST_RANKED = 200
FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`sample` is all `total` training rows or a random part of them, shuffled. `row` counts the file's from 1.

    The model is fed from `sample`. What is shown comes from `measured`, which lacks the values that count as missing.
    """

    name: str
    model: Model
    parts: ModelParts
    surface: Surface | None  # in place of the parts' path, which holds every training row
    sample: Sample
    measured: Predictors
    row: np.ndarray
    total: int
    outcome: Outcome
    threshold: float | None
    titles: Titles
    images: np.ndarray | None = None  # of the sample, where its predictors are pixels

    @classmethod
    def of(cls, fit: Refit, moved_threshold: float | None = None) -> "FittedModel":
        cohort, sample = fit.cohort, fit.cohort.sample
        most = np.clip(MOST_CELLS // len(sample.predictors.columns), FEWEST_ROWS, MOST_ROWS)
        drawn = np.random.default_rng(cohort.study.seed).permutation(len(sample))[:most]
        some, pixels = sample.take(drawn), cohort.pixels
        with one_blas_thread():  # as in the fit, which a path must repeat exactly
            parts = fit.candidate.learner.parts_of(fit.model, fit.training)
            surface = error_surface(parts.path) if parts.path else None
        opened = cls(
            fit.candidate.name,
            fit.model.model if isinstance(fit.model, Searched) else fit.model,
            replace(parts, path=None),
            surface,
            some,
            Blanking.of(fit.training.prepared()[0]).apply(some.predictors),
            cohort.rows[drawn] + 1,
            len(sample),
            cohort.outcome,
            threshold_of(fit, moved_threshold),
            Titles.of(cohort.dataset),
            pixels.images(cohort.dataset.frame, cohort.rows[drawn]) if pixels else None,
        )
        _ = opened.telling_pair  # many predictions, which belong in the app's worker and not in its page
        return opened

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.model.predict(predictors)

    @property
    def core(self) -> ScoringModel | None:
        """The model behind the steps and the encoding. Weka's learners and the constant baselines have none."""
        inner = self.model.model if isinstance(self.model, Preprocessed) else None
        return inner if isinstance(inner, ScoringModel) else None

    @cached_property
    def chain(self) -> Chain:
        """From raw predictors to the core's inputs or, with no core, to like numbers."""
        if self.core is None:
            return Chain((fit_encoding(self.measured, self.sample.weights),))
        assert isinstance(self.model, Preprocessed) and isinstance(self.model.transform, Chain)
        return self.model.transform

    @property
    def encoding(self) -> Encoding:
        last = self.chain.transforms[-1]
        assert isinstance(last, Encoding)
        return last

    @cached_property
    def encoded(self) -> Predictors:
        return self.chain.apply(self.sample.predictors if self.core else self.measured)

    @cached_property
    def typical(self) -> np.ndarray:
        return typical_row(self.measured)

    @cached_property
    def telling_pair(self) -> tuple[str, str] | None:
        """The two predictors that most move a typical patient's prediction, numbers first.

        There are none for a very wide table or for many classes, which two predictors seldom part.
        """
        predictors = self.measured
        count = len(predictors.columns)
        if not 2 <= count <= MOST_RANKED or self.outcome.leading is None:
            return None
        effects, continuous = np.zeros(count), np.zeros(count, bool)
        for at, values in enumerate(predictors.values.T):
            if len(known := values[~np.isnan(values)]):
                tried = np.unique(np.quantile(known, np.linspace(0.05, 0.95, 10), method="nearest"))
                rows = np.tile(self.typical, (len(tried), 1))
                rows[:, at] = tried
                effects[at] = np.ptp(self.predict(Predictors(rows, predictors.columns)), axis=0).max()
                continuous[at] = len(np.unique(known)) > FEW_VALUES and predictors.columns[at].labels is None
        first, second = np.lexsort((-effects, ~(continuous & (effects > 0))))[:2]
        return predictors.columns[first].name, predictors.columns[second].name

    @property
    def columns(self) -> tuple[Column, ...]:
        """Those that the model behind the steps is fed."""
        return _fed_columns(self.model, self.sample)

    @property
    def outputs(self) -> list[str]:
        """What each of the model's scores speaks for, once multiplied by `sign`."""
        labels, contrasts = self.outcome.labels, self._contrasts
        if not contrasts:
            return [self.outcome.column]
        if len(contrasts) == 1:
            return [labels[self.outcome.class_of(None) if self.sign < 0 else contrasts[0][0]]]
        return [labels[one] if other is None else f"{labels[one]} against {labels[other]}" for one, other in contrasts]

    @property
    def sign(self) -> int:
        """A single score that speaks against the positive class is turned round."""
        focus = self.outcome.focus
        return -1 if focus is not None and [other for _, other in self._contrasts] == [focus] else 1

    def as_shown(self, weights: np.ndarray) -> np.ndarray:
        """Output weights that speak for `outputs`, and for a number are in its own units."""
        return weights * (self.core.link.slope if self.core and self.outcome.in_units else self.sign)

    @property
    def _contrasts(self) -> tuple[Contrast, ...]:
        if self.parts.layers and self.parts.layers.contrasts:
            return self.parts.layers.contrasts
        present = self.core.link.present.tolist() if self.core else []
        return ((present[1], present[0]),) if len(present) == 2 else tuple((each, None) for each in present)


def model_text(model: Model, sample: Sample, outcome: Outcome) -> str:
    """As Weka prints it, or nothing for a model that has no such form. `sample` has some of its training rows."""
    text = model.parts().text
    return text(_fed_columns(model, sample), outcome.labels, outcome.column) if text else ""


def _fed_columns(model: Model, sample: Sample) -> tuple[Column, ...]:
    first = sample.predictors.take(np.arange(1))
    while isinstance(model, Preprocessed):
        first, model = model.transform.apply(first), model.model
    return first.columns


def typical_row(predictors: Predictors) -> np.ndarray:
    """Each number's median and each category's commonest label, among the values that are not missing."""
    ordered = np.sort(predictors.values, axis=0)
    last, columns = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0), np.arange(ordered.shape[1])
    typical = ordered[last // 2, columns] / 2 + ordered[(last + 1) // 2, columns] / 2
    for at in np.flatnonzero(predictors.is_category & ~np.isnan(typical)):
        typical[at] = np.bincount(ordered[: last[at] + 1, at].astype(int)).argmax()
    return typical
