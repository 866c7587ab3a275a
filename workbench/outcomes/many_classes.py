"""An outcome of three classes or more. Each is scored against the rest, and the scores are averaged."""

import numpy as np
import pandas as pd

from workbench.data.timing import Timing
from workbench.errors import listing
from workbench.measures.counts import mcc
from workbench.measures.held_out import HeldOut, Scheme
from workbench.measures.losses import brier, log_loss
from workbench.measures.patients import FEWEST_SHOWN, averaged_classes
from workbench.outcomes.classes import Classes, percent, widened

TINY_CLASSES_NAMED = 5
LIKELIEST_NAMED = 3


class ManyClasses(Classes):
    kind = "many classes"
    measures = (*Classes.headline, mcc, brier, log_loss)

    @classmethod
    def describes(cls, labels: tuple[str, ...], positive: str | None, timing: Timing | None) -> bool:
        return bool(labels) and positive is None

    def prediction(self, row: pd.Series, threshold: float | None) -> str:
        likeliest = sorted(self.labels, key=lambda label: -row[f"p_{label}"])[:LIKELIEST_NAMED]
        return "The likeliest: " + ", ".join(f"'{each}' ({percent(row[f'p_{each}'])})" for each in likeliest) + "."

    def estimation(self, held_out: HeldOut, scheme: Scheme) -> list[str]:
        return [
            *super().estimation(held_out, scheme),
            "Each patient was given the most probable class. Each class was scored against the rest, and the "
            "classes' scores were averaged with equal weights.",
            self.means(held_out),
        ]

    def intervals(self, scheme: Scheme) -> list[str]:
        if scheme == "folds":
            return [widened("accuracy, the Brier score, log loss and calibration")]
        if scheme == "leave-one-out":
            return ["The 95% intervals are Wilson's for accuracy; other measures have none."]
        return [
            "The 95% intervals are DeLong's for AUC; Wilson's for accuracy; and jackknife t intervals for the rest."
        ]

    def means(self, held_out: HeldOut) -> str:
        tiny = [f"'{self.labels[each]}'" for each in np.setdiff1d(held_out.y, averaged_classes(held_out))]
        named = listing(tiny, TINY_CLASSES_NAMED)
        return f"The means leave out {named}, with under {FEWEST_SHOWN} patients." if tiny else ""
