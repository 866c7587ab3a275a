"""What a learner can do. Whoever needs to know asks this, and keeps no list of learners' names."""

from dataclasses import dataclass

from workbench.data.responses import OutcomeName
from workbench.learners.framing import AT_HORIZON, Framing

CLASSES: frozenset[OutcomeName] = frozenset({"two classes", "many classes"})
NUMBER: frozenset[OutcomeName] = frozenset({"number"})
FOLLOW_UP: frozenset[OutcomeName] = frozenset({"event by a horizon"})
ANY_OUTCOME = CLASSES | NUMBER | FOLLOW_UP


@dataclass(frozen=True)
class Abilities:
    outcomes: frozenset[OutcomeName] = CLASSES
    weights: bool = True  # it learns from rows that have weights
    saveable: bool = True  # its model is plain arrays
    repeatable: bool = True  # its line says everything, so a run of the same line can stand for it
    baseline: bool = False  # the others are set against it
    ignores_predictors: bool = False  # everyone gets the same prediction, by design
    cuts_at_half: bool = False  # it names the likelier class, however rare the outcome is
    encodes: bool = False  # it sees the predictors through our Encoding
    needs_images: bool = False  # its predictors must be pixels
    framing: Framing = AT_HORIZON  # how it takes follow-up, if that is among its outcomes

    def suit(self, images: bool) -> bool:
        """Whether it is worth offering for a table that has images, or has none."""
        return images or not self.needs_images
