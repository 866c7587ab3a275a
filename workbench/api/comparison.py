"""What a comparison gives back."""

import pandas as pd

from workbench.study.plan import Plan
from workbench.study.result import Result


class Comparison:
    """A Result, with the ways to read and export it."""

    def __init__(self, result: Result, plan: Plan | None = None) -> None:
        self.result = result
        self.plan = plan

    def predictions(self) -> pd.DataFrame:
        return self.result.predictions()
