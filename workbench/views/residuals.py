"""The errors in a numeric outcome, against its prediction."""

import numpy as np
import pandas as pd

from workbench.study.result import Result
from workbench.views.kit.bins import banded
from workbench.views.observed import Observed
from workbench.views.result_view import Chart


class Residuals(Observed):
    name = "residuals"
    title = "Residuals"
    help = "Observed minus predicted. They should lie level around zero."

    def table(self, result: Result) -> pd.DataFrame:
        return banded(result, "residual", np.subtract)

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts import panels, theme

        ends, reach = panels.padded(table[["predicted"]]), table[["residual", "lower_quartile", "upper_quartile"]].abs()
        up = panels.padded(pd.concat([reach, -reach]))
        return panels.banded(table, "residual", "Observed − predicted", ends, up, theme.guide(ends, [0, 0]))
