"""What is kept of how a model came about. None of it tells of a single patient."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Account:
    """The tables and texts that a model's report needs, made while the patients' table is at hand.

    `profile` describes the outcome and the predictors, and `dependence` how the prediction moves with the strongest.
    `preprocessing` and `statistics` are methods texts. The model was one of `compared` learners.
    """

    patients: int
    profile: pd.DataFrame
    dependence: pd.DataFrame
    preprocessing: str
    statistics: str
    compared: int


@dataclass(frozen=True)
class Recalibration:
    """`slope` multiplied a model's log odds, or its number, and `intercepts` were added: one for each of its outputs.

    The slope is None where it was held at 1. `table` and `sha256` are of the file that they were fitted to.
    """

    table: str
    sha256: str
    rows: int
    intercepts: tuple[float, ...]
    slope: float | None
    created: str
