"""An event by a horizon, among patients who were followed for different times."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.coding import OutcomeCoding, Recoding
from workbench.data.follow_up import CENSORED, COMPETING, EVENT, FREE, FollowUp
from workbench.data.timing import Timing, moment
from workbench.data.titles import Titles
from workbench.measures.auc import auc
from workbench.measures.concordance import c_index, fold_concordances
from workbench.measures.counts import accuracy, npv, ppv, sensitivity, specificity
from workbench.measures.held_out import HeldOut, Predictions, Scheme
from workbench.measures.losses import brier
from workbench.measures.measure import Measure
from workbench.outcomes.classes import widened
from workbench.outcomes.horizon_coding import horizon_coding
from workbench.outcomes.outcome import FOLLOW_UP
from workbench.outcomes.two_classes import SHARES, TwoClasses

STATES = (FREE, EVENT, COMPETING, CENSORED)  # the first two are the classes


@dataclass(frozen=True)
class EventByHorizon(TwoClasses):
    """`unit` is that of the `horizon`, where it is known. `competing` are the labels of the events that rule it out."""

    kind = "event by a horizon"
    task = FOLLOW_UP
    learners = ("svm", "mlp", "rbf", "cox", "kaplan-meier")
    measures = (auc, c_index, *TwoClasses.measures[1:])
    headline = (auc, c_index, brier, accuracy, sensitivity, specificity, ppv, npv)
    needed, being = "an outcome with follow-up", "is an event by a horizon"
    prevalence = "the observed risk by the horizon in the training data"
    output = "the risk of the event by the horizon"

    horizon: float = np.inf
    unit: str = ""
    competing: tuple[str, ...] = ()

    @classmethod
    def describes(cls, labels: tuple[str, ...], positive: str | None, timing: Timing | None) -> bool:
        return timing is not None

    @classmethod
    def of(
        cls, column: str, labels: tuple[str, ...], positive: str | None, timing: Timing | None, titles: Titles
    ) -> Self:
        assert timing is not None and timing.horizon is not None
        return cls(column, labels, positive, timing.horizon, timing.unit(titles), timing.competing)

    @classmethod
    def coding(cls, column: pd.Series, rows: np.ndarray, file: str, asked: Recoding) -> OutcomeCoding:
        return horizon_coding(column, rows, asked)

    @property
    def by_when(self) -> str:
        return f" by {moment(self.horizon, self.unit)}"

    def means(self, held_out: HeldOut) -> str:
        return "A patient with a competing event counts as having no event." if self.competing else ""

    def compared(self, scheme: Scheme) -> tuple[Measure, ...]:
        return super().compared(scheme) if scheme == "leave-one-out" else (auc, c_index, brier)

    def by_fold(self, whole: Predictions, of_class: Predictions) -> dict[str, np.ndarray]:
        concordances = fold_concordances(whole.held_out, whole.values[:, EVENT])[0]
        return super().by_fold(whole, of_class) | {c_index.key: concordances}

    def states(self, y: np.ndarray, follow_up: FollowUp | None) -> tuple[np.ndarray, tuple[str, ...]]:
        assert follow_up is not None
        others = (f"other {name}" if name in self.labels else name for name in ("competing event", "censored early"))
        return np.argsort(STATES)[follow_up.state], (*self.labels, *others)

    def state_phrases(self, event: str) -> dict[int, str]:
        phrases = {
            EVENT: f"with {event}",
            COMPETING: "with a competing event by then",
            FREE: "still at risk then",
            CENSORED: "censored before then",
        }
        return {STATES.index(state): text for state, text in phrases.items()}

    def predicted(self, label: str | None = None) -> tuple[str, int]:
        title, focus = super().predicted(label)
        return title + self.by_when, focus

    def _risk_called(self) -> str:
        return self.predicted()[0]

    def estimation(self, held_out: HeldOut, scheme: Scheme) -> list[str]:
        return [
            "A patient who was censored before the horizon was neither a case nor a control. Those whose state at the "
            "horizon was known were weighted by the inverse of their chance of being followed so long, from the "
            "Kaplan-Meier curve of censoring (Graf et al., 1999), which assumes that censoring is unrelated to risk. "
            "AUC (Blanche et al., 2013), the Brier score, the counts, calibration and net benefit are those at the "
            "horizon, under these weights.",
            "A competing event counted as a known absence of the event. Observed risks are Aalen-Johansen estimates."
            if self.competing
            else "Observed risks are Kaplan-Meier estimates.",
            *super().estimation(held_out, scheme),
            "" if scheme == "leave-one-out" else "Harrell's C-index spans all follow-up, and is not weighted.",
        ]

    def intervals(self, scheme: Scheme) -> list[str]:
        effective = "on the effective number of patients, which allows for the weights"
        if scheme == "folds":
            return [
                widened("accuracy, F1, the Brier score, log loss and calibration"),
                f"Wilson intervals were used for {SHARES}, and intervals on the log scale for likelihood ratios, "
                f"{effective}.",
            ]
        if scheme == "leave-one-out":
            return [f"The 95% intervals are Wilson's for accuracy, {SHARES}, {effective}; other measures have none."]
        return [
            f"The 95% intervals are Wilson's for accuracy, {SHARES}, {effective}. The others come from each patient's "
            "influence on the score, which includes that on the curve of censoring."
        ]

    def tests(self, scheme: Scheme) -> str:
        if scheme == "leave-one-out":
            return "McNemar's test on the weighted counts"
        return "paired tests on each patient's influence on the scores"
