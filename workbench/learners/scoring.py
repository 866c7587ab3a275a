"""What the learners that score encoded predictors have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.sample import Predictors
from workbench.errors import listing
from workbench.learners.abilities import CLASSES, FOLLOW_UP, Abilities
from workbench.learners.learner import Constant, Learner, Model, Preprocessed
from workbench.learners.link import Link
from workbench.learners.rows import tuning_text
from workbench.learners.training import Training

BLOCK_ROWS = 512
CORRECTION = (
    "Its risks were corrected for the rebalancing: each class's probability was multiplied by its share of the "
    "training set before rebalancing over its share afterwards, and they were rescaled to add up to 1."
)


@dataclass(frozen=True, eq=False)
class ScoringModel(Model):
    """Gives scores, which its link turns into predictions. `tuned` holds the options chosen from the training rows."""

    link: Link
    tuned: dict[str, float | str]

    def scores(self, x: np.ndarray) -> np.ndarray:
        """For encoded rows, a column an output. With two classes, the one output speaks for the second."""
        raise NotImplementedError

    def predict(self, predictors: Predictors) -> np.ndarray:
        x = predictors.values
        blocks = [self.scores(x[start : start + BLOCK_ROWS]) for start in range(0, max(len(x), 1), BLOCK_ROWS)]
        return self.link.apply(np.concatenate(blocks))

    def chosen(self) -> Mapping[str, float | str]:
        return self.tuned


class ScoringLearner(Learner):
    """Fits a model behind the fold's steps and Encoding. An outcome that never varies gives a Constant instead."""

    abilities = Abilities(CLASSES | FOLLOW_UP, encodes=True)
    correction = CORRECTION

    def fit(self, training: Training) -> Model:
        training = training.framed_by(self.abilities.framing)
        sample, known = training.encoded()[1], training.known()
        y = known.y[known.row_weights > 0]
        if y.min() < y.max() and sample.y.min() < sample.y.max():
            training = self.adapted(training)
            model = self.fit_encoded(training)
            return Preprocessed(
                training.encoded()[0], _at_real_shares(model, training) if training.is_skewed else model
            )
        return Constant(sample.response.constant(y))

    def adapted(self, training: Training) -> Training:
        """The training with the inputs that this learner is fitted on."""
        return training

    def fit_encoded(self, training: Training) -> ScoringModel:
        raise NotImplementedError

    @staticmethod
    def settings_text(options: Mapping[str, float | None], rows: int) -> list[str]:
        """Sentences that give the options that were set, and say how the rest were chosen."""
        fixed = [f"{name} = {value:g}" for name, value in options.items() if value is not None]
        tuned = [name for name, value in options.items() if value is None]
        sentences = [f"It had {listing(fixed)}."] if fixed else []
        if tuned:
            sentences.append(f"Its {listing(tuned)} {'were' if tuned[1:] else 'was'} chosen by {tuning_text(rows)}.")
        return sentences

    def open_options(self, **values: float | str) -> dict[str, float | str]:
        """Those of the values whose options were left to be tuned."""
        return {option: value for option, value in values.items() if getattr(self, option) is None}


def _at_real_shares(model: ScoringModel, training: Training) -> ScoringModel:
    """By Bayes' rule, since within each class the predictors are spread as they were."""
    both = (training.sample, training.prepared()[1])
    real, seen = (np.bincount(each.y, each.row_weights, each.classes) for each in both)
    ratios = np.divide(real, seen, out=np.ones(len(real)), where=seen > 0)
    return replace(model, link=model.link.moved(1.0, np.log(ratios)))
