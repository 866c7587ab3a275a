"""What a Cox model's equation has besides its coefficients: the course of its hazards, and a check of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from workbench.data.titles import Titles
from workbench.errors import listing
from workbench.learners.cox import CoxModel
from workbench.numerals import p_value

COMPETING, TOGETHER = "competing event", "(all together)"
LEVEL = 0.05
EVENTS_EACH = 10  # with fewer a coefficient, the test's p is too small


@dataclass(frozen=True, eq=False)
class Hazards:
    """`shares` is stretches × `causes`. `tests` has cause, predictor, chi2, df and p, unless the model is too large.

    `typical_risk` is that of a patient with every term at its mean. `sparse` causes have too few events for the test.
    """

    causes: tuple[str, ...]
    shares: np.ndarray
    tests: pd.DataFrame | None
    typical_risk: float | None
    sparse: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: CoxModel, event: str) -> "Hazards":
        from scipy.special import chdtrc

        causes, found = (event, COMPETING)[: model.weights.shape[1]], model.proportionality
        typical = None if model.mean_scores is None else float(model.link.apply(model.mean_scores[None])[0, 1])
        if found is None:
            return cls(causes, model.link.shares, None, typical)
        tests = pd.MultiIndex.from_product([causes, [*found.names, TOGETHER]], names=["cause", "predictor"])
        tests = tests.to_frame(index=False).assign(chi2=found.statistics.ravel(), df=found.freedom.ravel().astype(int))
        tests = tests[tests["df"] > 0].reset_index(drop=True)
        sparse = (
            () if found.events is None else tuple(compress(causes, found.events < EVENTS_EACH * found.freedom[:, -1]))
        )
        return cls(causes, model.link.shares, tests.assign(p=chdtrc(tests["df"], tests["chi2"])), typical, sparse)

    @property
    def compete(self) -> bool:
        return len(self.causes) > 1

    def cautions(self, titles: Titles) -> Iterator[str]:
        """Only where the test of all predictors together fails, since one of many would by chance."""
        for cause, tests in () if self.tests is None else self.tests.groupby("cause", sort=False):
            if (p := tests["p"].iloc[-1]) < LEVEL:
                each = tests.iloc[:-1].sort_values("p")
                worst = each["predictor"][: max(1, (each["p"] < LEVEL).sum())]
                is_sparse = cause in self.sparse
                doubt = f" With under {EVENTS_EACH} events a coefficient, this test often raises a false alarm."
                yield (
                    f"The hazards{' of the competing event' if cause != self.causes[0] else ''} "
                    f"{'may not be' if is_sparse else 'are not'} proportional "
                    f"(p {'' if p < 0.001 else '= '}{p_value(p)}), most plainly for "
                    f"{listing(map(titles.term, worst))}. Such a hazard ratio is an average over the follow-up. Check "
                    f"the calibration, and compare learners that do not assume it, such as svm.{doubt * is_sparse}"
                )
