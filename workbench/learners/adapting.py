"""Adapting a learner's inputs to the outcome: marking cut-offs, and scaling by relevance."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from workbench.data.folds import deal_folds
from workbench.learners.cutoffs import RAMP, with_cutoffs
from workbench.learners.learner import ADAPTED, CUT_OFF_IN
from workbench.learners.rows import (
    MANY_ROWS,
    MOST_ADAPTING_ROWS,
    MOST_TUNING_ROWS,
    EncodedRows,
    Inner,
    all_rows,
    set_aside,
)
from workbench.learners.scoring import ScoringLearner
from workbench.learners.scout import LEAST_FACTOR, Scout
from workbench.learners.solvers.small_tree import LEAST_GAIN, MOST_LEAVES
from workbench.learners.training import Training
from workbench.steps.encode import Encoding

Cuts = Literal["none", "sharp", "all"]
SCOUT_FOLDS = 5
LEAST_SAVED = 0.01  # of the scout's loss, a class. A cut that serves one class parts the others at random.

CutoffsOption = Annotated[
    bool | None,
    Field(
        title="Cut-offs",
        description="Whether values at which the outcome jumps, such as a laboratory's limit, are found and marked.",
    ),
]
RelevanceOption = Annotated[
    bool | None,
    Field(description=f"Whether weaker predictors count less. If unset, they do above {MANY_ROWS:,} training rows."),
]

CUTS_METHOD = (
    f"Cut-offs in the numeric predictors were sought with one decision tree of at most {MOST_LEAVES} leaves, in which "
    f"each split had to raise the log likelihood by {LEAST_GAIN}."
)
SHARP_METHOD = f"A step at a cut-off also had to fit better, by the same margin, than a ramp {RAMP:g} SD wide."
KEPT_METHOD = (
    "The cut-offs were added to the inputs as indicators if together they lowered the held-out loss of a small pilot "
    f"network by {LEAST_SAVED:.0%} for each class, and by at least {2 * LEAST_SAVED:.0%}."
)
RELEVANCE_METHOD = (
    "Each input was scaled by its relevance, taken as the square root of the root mean square slope of a small pilot "
    f"network's output along it, and as at least {LEAST_FACTOR:.0%} of the largest."
)
AFRESH_METHOD = "This used the training set alone, and the inputs were adapted afresh in each inner split."
ASIDE_METHOD = (
    f"This used a random part of the training set (half, or at most about {MOST_ADAPTING_ROWS:,} rows), which no "
    "inner split held out."
)


@dataclass(frozen=True)
class Adapting:
    """What is done to a training set's inputs, and afresh to those of each of its inner splits."""

    cuts: Cuts
    scaled: bool

    def __call__(self, plain: Training) -> Encoding:
        encoding = _cut(plain, self.cuts)
        scout = _scout(plain, self.cuts) if self.scaled else None
        return encoding.times(scout.factors) if scout else encoding


class AdaptingLearner(ScoringLearner):
    """A learner whose inputs are adapted. It declares the options `cutoffs` and `relevance`, as the last of its own."""

    if TYPE_CHECKING:
        cutoffs: bool | None
        relevance: bool | None

    @property
    def takes_plain_inputs(self) -> bool:
        """Whether another option was set that means something only for the inputs as they are."""
        return False

    def adapted(self, training: Training) -> Training:
        """Where there is nothing to adapt it is the same training, whose inner splits share their work."""
        rows = len(all_rows(training))
        cuts, scaled = self._wanted(rows)
        if _cut(training, cuts).cutoffs is None or not _cuts_help(training, cuts):
            cuts = "none"
        return training.adapted_by(Adapting(cuts, scaled)) if scaled or cuts != "none" else training

    def adapting_text(self, rows: int) -> list[str]:
        cuts, scaled = self._wanted(rows)
        sentences = {"none": [], "sharp": [CUTS_METHOD, SHARP_METHOD, KEPT_METHOD], "all": [CUTS_METHOD, KEPT_METHOD]}[
            cuts
        ]
        sentences += [RELEVANCE_METHOD] if scaled else []
        return [ADAPTED, *sentences, AFRESH_METHOD if rows <= MOST_TUNING_ROWS else ASIDE_METHOD] if sentences else []

    def _wanted(self, rows: int) -> tuple[Cuts, bool]:
        usual, large = not self.takes_plain_inputs, rows > MANY_ROWS
        marked = usual if self.cutoffs is None else self.cutoffs
        scaled = usual and large if self.relevance is None else self.relevance
        return "none" if not marked else "all" if large else "sharp", scaled


def cutoffs_in(training: Training) -> dict[str, float | str]:
    """Names the predictors in which cut-offs were marked, among what a model chose."""
    encoding = _cut(training, "none")
    sources = np.unique(encoding.cutoffs.source).tolist() if encoding.cutoffs else []
    return {CUT_OFF_IN + encoding.inputs[at].name: "yes" for at in sources}


def _cuts_help(plain: Training, cuts: Cuts) -> bool:
    marked, unmarked = _scout(plain, cuts), _scout(plain, "none")
    least = LEAST_SAVED * max(len(all_rows(plain).targets), 2)
    return bool(marked and unmarked and marked.loss < (1 - least) * unmarked.loss)


def _cut(plain: Training, cuts: Cuts) -> Encoding:
    chain, sample = plain.encoded()
    encoding = chain.transforms[-1]
    assert isinstance(encoding, Encoding)
    if cuts == "none" or not len(encoding.numbers.source) or not np.ptp(sample.y):
        return encoding
    return plain.shared(("cut", cuts), lambda: with_cutoffs(encoding, _rows(plain), cuts == "sharp"))


def _scout(plain: Training, cuts: Cuts) -> Scout | None:
    """There is none where there is nothing to learn from, or one patient."""

    def send() -> Scout | None:
        encoding, sample, rows = _cut(plain, cuts), plain.encoded()[1].take(_used(plain)), _rows(plain)
        held_out = deal_folds(sample, SCOUT_FOLDS, np.random.default_rng(plain.seed)) == 0
        if not len(encoding.source) or held_out.all() or not np.ptp(sample.y):
            return None
        if encoding.cutoffs:
            framed = plain.framed()
            raw = framed.predictors.take(np.flatnonzero(framed.row_weights > 0)[_used(plain)])
            rows = replace(rows, x=np.hstack([rows.x, encoding.cutoffs.encode(raw.values)]))
        return Scout.of(Inner(rows, held_out[None]), plain.seed)

    return plain.shared(("scout", cuts), send)


def _used(plain: Training) -> np.ndarray:
    aside = set_aside(plain)
    return np.arange(len(all_rows(plain))) if aside is None else np.flatnonzero(aside)


def _rows(plain: Training) -> EncodedRows:
    return all_rows(plain).take(_used(plain))
