"""PPV and NPV where the outcome is more or less common than in the table."""

from math import isnan
from typing import Annotated

import pandas as pd
from pydantic import BeforeValidator, Field

from workbench.errors import WorkbenchError
from workbench.measures.counts import NO_FALSE_POSITIVES, NO_TRUE_NEGATIVES, lr_negative, lr_positive, npv, ppv
from workbench.measures.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.study.result import Result
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import learner_rows
from workbench.views.threshold import AtThreshold
from workbench.views.view import Share


class AtPrevalence(AtThreshold):
    name = "prevalence"
    title = "At another prevalence"
    help = "PPV and NPV depend on how common the outcome is. Sensitivity and specificity are taken to carry over."

    prevalence: Annotated[float, BeforeValidator(Share.read), Share()] = Field(
        description="The share of patients with the outcome where the model would be used: 0.05 or 5%."
    )

    def table(self, result: Result) -> pd.DataFrame:
        """The intervals are those of the likelihood ratios, put through Bayes' rule."""
        if not 0 < self.prevalence < 1:
            raise WorkbenchError(
                f"The prevalence is {self.prevalence:g}, but it must lie between 0 and 1. For 5%, write 0.05 or 5%."
            )
        odds, rows = self.prevalence / (1 - self.prevalence), []
        for run in result.runs:
            cut = self.cut(result, run)
            for measure, ratio in ((ppv, lr_positive.estimate(cut)), (npv, lr_negative.estimate(cut))):
                value, low, high = (each if isnan(each) else 1 - 1 / (1 + odds * each) for each in ratio.cells()[:3])
                ends = (value, low, high) if measure is ppv else (1 - value, 1 - high, 1 - low)
                found = Estimate(*ends, ratio.reason)
                if ratio.reason in (NO_FALSE_POSITIVES, NO_TRUE_NEGATIVES):
                    # Only patients with the outcome got this call, if any did, and no prevalence changes that.
                    here = measure.estimate(cut)
                    found = Estimate(here.value, reason=here.reason or f"No interval. {ratio.reason}")
                rows.append((run.name, measure.key, *found.cells()))
        return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        return self.explained(result, printed_scores(table, ["learner"]))

    def caption(self, result: Result) -> str:
        return f"PPV and NPV {self.of_class(result)}, at a prevalence of {100 * self.prevalence:g}% and {self.where()}."
