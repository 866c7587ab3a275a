"""The rows that a learner may learn from, and the work on them that learners share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from workbench.data.folds import deal_folds
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.classless import Classless
from workbench.learners.framing import AT_HORIZON, Framing, at_horizon
from workbench.steps.encode import Encoding, fit_encoding
from workbench.steps.step import Chain, Step, Transform, fit_steps

T = TypeVar("T")
Encoder = Callable[[Predictors, np.ndarray | None], Transform]
Adaptation = Callable[["Training"], Encoding]


@dataclass(frozen=True, eq=False)
class Training:
    """One training fold: raw rows in the resampling's order, and the steps still to be fitted on them.

    One thread uses it at a time. All randomness comes from `seed`.
    """

    sample: Sample
    steps: tuple[Step, ...] = ()
    seed: int = 1
    classless: Classless | None = None
    encoder: Encoder = fit_encoding
    framing: Framing = AT_HORIZON
    adaptation: Adaptation | None = None
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all learners. It must not depend on which of them asks first."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def prepared(self) -> tuple[Chain, Sample]:
        """The steps fitted on all of these rows, and the rows after them."""
        return self.shared("prepared", lambda: fit_steps(self.steps, self.sample, self.seed))

    def with_classless(self) -> tuple[Chain, Sample]:
        """As `prepared`, with the rows that have no class in their places. Steps are fitted without those."""
        if self.steps or self.classless is None:
            return self.prepared()
        return Chain(), self.classless.among(self.sample)

    def encoded(self) -> tuple[Chain, Sample]:
        """The steps and then the Encoding, and the rows after them: all numbers, none missing.

        Rows of no weight are left out, and the weights of the rest average 1.
        """
        return self.shared("encoded", self._encode)

    def encoded_by(self, encoder: Encoder) -> "Training":
        """The same rows and fitted steps, for a learner that has an encoding of its own."""
        return self._sharing_steps(self.shared(encoder, lambda: replace(self, encoder=encoder)))

    def framed_by(self, framing: Framing) -> "Training":
        """The same, for a learner that takes follow-up in another way."""
        if self.sample.follow_up is None or framing == self.framing:
            return self
        return self._sharing_steps(self.shared(framing, lambda: replace(self, framing=framing)))

    def adapted_by(self, adaptation: Adaptation) -> "Training":
        """The same, with an Encoding that the adaptation makes from the plain one, by looking at the outcome."""
        other = self._sharing_steps(self.shared(adaptation, lambda: replace(self, adaptation=adaptation)))
        other.shared("encoded", lambda: other._encode(self))
        return other

    def _sharing_steps(self, other: "Training") -> "Training":
        other.shared("prepared", self.prepared)
        return other

    def framed(self) -> Sample:
        """The rows after the steps, with any follow-up as the learner takes it."""
        sample = self.prepared()[1]
        return sample if sample.follow_up is None else self.shared("framed", lambda: self.framing.frame(sample))

    def known(self) -> Sample:
        """The same rows, with the weights under which their own outcome may be taken as it stands."""
        return self.shared("known", lambda: at_horizon(self.prepared()[1]))

    def _encode(self, plain: "Training | None" = None) -> tuple[Chain, Sample]:
        chain, sample = self.prepared()[0], self.framed()
        if sample.weights is not None:
            kept = np.flatnonzero(sample.weights > 0)
            if not len(kept):
                raise WorkbenchError("Every row of a training set has a weight of zero, so there is nothing to learn.")
            sample = replace(sample, weights=sample.weights / sample.weights[kept].mean())
            sample = sample.take(kept) if len(kept) < len(sample) else sample
        if self.adaptation:
            encoding: Transform = self.adaptation(plain or self._sharing_steps(replace(self, adaptation=None)))
        else:
            encoding = self.encoder(sample.predictors, sample.weights)
        return Chain((*chain.transforms, encoding)), replace(sample, predictors=encoding.apply(sample.predictors))

    @property
    def is_skewed(self) -> bool:
        """Whether a step changed the classes' shares, in a way that risks are to be corrected for."""
        return not self.sample.response.numeric and any(step.skews_risks for step in self.steps)

    def weights_if_held_out(self) -> np.ndarray:
        """Weights for the raw rows that give each stratum the share that the steps leave it.

        Held-out rows so weighted calibrate a model for the classes as they were resampled, as `balance` does.
        """
        sample, stepped = self.sample, self.prepared()[1]
        if stepped.origins is None:
            return stepped.row_weights
        strata = sample.strata
        before = np.bincount(strata, sample.row_weights)
        after = np.bincount(strata[stepped.origins], stepped.row_weights, len(before))
        return sample.row_weights * (after / np.where(before > 0, before, 1))[strata]

    def splits(self, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Inner (training, held-out) rows that keep each patient whole. Empty where there is only one patient."""
        fold = deal_folds(self.sample, folds, np.random.default_rng([self.seed, folds]))
        pairs = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]
        return [(train, held_out) for train, held_out in pairs if len(train) and len(held_out)]

    def subset(self, rows: np.ndarray) -> "Training":
        """Some of the rows, on which the steps are fitted afresh."""
        return replace(self, sample=self.sample.take(rows), classless=None)
