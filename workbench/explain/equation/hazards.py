"""What a Cox model's equation has besides its coefficients: the course of its hazards, and a check of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from workbench.data.titles import Titles
from workbench.errors import counted, listing
from workbench.learners.cox import FEWEST_EVENTS_EACH, MOST_CHECKED, CoxModel, risks_from
from workbench.learners.recalibrated import moved
from workbench.numerals import p_value

COMPETING, TOGETHER = "competing event", "(all together)"
LEVEL = 0.05
EVENTS_EACH = 10  # with fewer a coefficient, the test's p is too small


@dataclass(frozen=True, eq=False)
class Hazards:
    """`shares` is stretches × `causes`. `tests` has cause, predictor, chi2, df and p, or `untested` says why not.

    `mean_scores` are those of a patient with every term at its mean. `sparse` causes have few events for the test.
    `moves` has the slope and the shift of the risk's log odds in each recalibration, the earliest first.
    """

    causes: tuple[str, ...]
    shares: np.ndarray
    mean_scores: np.ndarray | None
    moves: tuple[tuple[float, float], ...]
    tests: pd.DataFrame | None = None
    untested: str = ""
    sparse: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: CoxModel, event: str, moves: Sequence[tuple[float, float]]) -> "Hazards":
        from scipy.special import chdtrc

        causes, found = (event, COMPETING)[: model.weights.shape[1]], model.proportionality
        means = None if model.mean_scores is None else model.mean_scores + model.link.intercepts
        hazards = cls(causes, model.link.shares, means, tuple(moves))
        if found is None:
            why = f"there are over {MOST_CHECKED} coefficients" if model.estimated else "there is no coefficient"
            return replace(hazards, untested=f"Proportional hazards were not checked, as {why}.")
        tests = pd.MultiIndex.from_product([causes, [*found.names, TOGETHER]], names=["cause", "predictor"])
        tests = tests.to_frame(index=False).assign(chi2=found.statistics.ravel(), df=found.freedom.ravel().astype(int))
        tests = tests[tests["df"] > 0].reset_index(drop=True)
        hazards = replace(hazards, tests=tests.assign(p=chdtrc(tests["df"], tests["chi2"])) if len(tests) else None)
        if found.events is None:
            return hazards
        sparse = tuple(compress(causes, found.events < EVENTS_EACH * found.freedom[:, -1]))
        return replace(hazards, sparse=sparse, untested=_too_few(found.events, model.estimated))

    def risks(self, scores: np.ndarray) -> np.ndarray:
        """The chances of no event and of the event, from each cause's sum."""
        risks = risks_from(scores, self.shares)
        for slope, shift in self.moves:
            risks = moved(risks, slope, np.array([0, shift]))
        return risks

    def sums_for(self, risks: np.ndarray) -> np.ndarray:
        """The sums that give these risks, where nothing competes."""
        odds = np.log(risks / (1 - risks))
        for slope, shift in reversed(self.moves):
            odds = (odds - shift) / slope
        return np.log(np.logaddexp(0, odds))

    @property
    def typical_risk(self) -> float | None:
        return None if self.mean_scores is None else float(self.risks(self.mean_scores[None])[0, 1])

    @property
    def compete(self) -> bool:
        return len(self.causes) > 1

    def cautions(self, titles: Titles) -> Iterator[str]:
        """Only where the test of all predictors together fails, since one of many would by chance."""
        if self.tests is None:
            return
        for cause, tests in self.tests.groupby("cause", sort=False):
            if (p := tests["p"].iloc[-1]) < LEVEL:
                each = tests.iloc[:-1].sort_values("p")
                worst = each["predictor"][: max(1, (each["p"] < LEVEL).sum())]
                yield self._not_proportional(cause, p, listing(map(titles.term, worst)))

    def _not_proportional(self, cause: str, p: float, worst: str) -> str:
        whose = "" if cause == self.causes[0] else f" of the {COMPETING}"
        verb, doubt = "are not", ""
        if cause in self.sparse:
            verb = "may not be"
            doubt = f" With under {EVENTS_EACH} events a coefficient, this test often raises a false alarm."
        return (
            f"The hazards{whose} {verb} proportional (p {'' if p < 0.001 else '= '}{p_value(p)}), most plainly for "
            f"{worst}. Such a hazard ratio is an average over the follow-up. Check the calibration, and compare "
            f"learners that do not assume it, such as svm.{doubt}"
        )


def _too_few(events: np.ndarray, coefficients: int) -> str:
    lacking = events < FEWEST_EVENTS_EACH * coefficients
    if not lacking.any():
        return ""
    whose = "" if lacking.all() else " for the event" if lacking[0] else f" for the {COMPETING}"
    return (
        f"Proportional hazards were not checked{whose}. With {counted(coefficients, 'coefficient')} that takes "
        f"{FEWEST_EVENTS_EACH * coefficients} {'such ' if whose else ''}events, as with fewer the test often raises a "
        "false alarm. Judge the model by its calibration, or use fewer predictors."
    )
