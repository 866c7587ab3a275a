"""One patient's reasons as a table, a chart and a few sentences."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.numerals import plain, predictor_value
from workbench.outcomes.classes import percent
from workbench.store.new_patients import Scored
from workbench.store.reasons import no_reasons
from workbench.study.trained import Trained

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

__all__ = ["NOT_CAUSES", "PatientReasons", "Scored", "no_reasons"]

MOST_BARS = 8
NOT_CAUSES = "Reasons describe the model. They do not say what caused the outcome, or what a treatment would change."


@dataclass(frozen=True, eq=False)
class PatientReasons:
    """`table` has each predictor's value and reason, the largest first. They lead from `base` to `prediction`."""

    table: pd.DataFrame
    base: float
    prediction: float
    what: str
    is_risk: bool

    @classmethod
    def of(cls, trained: Trained, scored: Scored) -> Self:
        reasons, outcome, titles = scored.reasons, trained.outcome, trained.titles
        assert reasons is not None
        if np.isnan(base := float(reasons.base[0])):
            raise WorkbenchError(f"There are no reasons to give: {scored.table['flags'].iloc[0]}.")
        columns, shares = reasons.patients.columns, reasons.shares[0]
        table = pd.DataFrame(
            {
                "predictor": [column.name for column in columns],
                "title": [titles.label(each.name) if each.labels else titles.title(each.name) for each in columns],
                "value": list(map(predictor_value, columns, reasons.patients.values[0])),
                "reason": shares,
            }
        )
        largest_first = table.iloc[np.argsort(-np.abs(shares), kind="stable")].reset_index(drop=True)
        what = outcome.predicted(outcome.labels[reasons.outputs[0]] if outcome.labels else None)[0]
        return cls(largest_first, base, base + float(shares.sum()), what, not outcome.in_units)

    def chart(self) -> "Chart":
        """The largest reasons, and the rest as one."""
        from workbench.charts.reasons import reasons_chart

        bars = self.table
        if len(bars) > MOST_BARS:
            rest = bars["reason"].iloc[MOST_BARS - 1 :]
            others = pd.DataFrame({"title": [f"The other {len(rest)} predictors"], "value": "", "reason": rest.sum()})
            bars = pd.concat([bars.iloc[: MOST_BARS - 1], others], ignore_index=True)
        weights = bars["reason"] * (100 if self.is_risk else 1)
        decimals = int(np.clip(1 - np.floor(np.log10(weights.abs().max() or 1)), 1 if self.is_risk else 0, 6))
        texts = [f"{weight:+z,.{decimals}f}".replace("-", "−") for weight in weights]
        axis = f"{'Points' if self.is_risk else 'Change'} from the average of {self._worded(self.base)}"
        return reasons_chart(bars.assign(weight=weights, text=texts), axis)

    def caption(self) -> str:
        return (
            f"{self.what}: {self._worded(self.base)} on average for patients like those in training. This patient's "
            f"values move it to {self._worded(self.prediction)}. {NOT_CAUSES}"
        )

    def _worded(self, value: float) -> str:
        return percent(value) if self.is_risk else plain(value, 4)
