"""What is kept of how a model came about. None of it tells of a single patient."""

from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from workbench.errors import Finding
from workbench.options import Record
from workbench.study.reference import Reference
from workbench.study.study import Study

# The columns of a profile, and of a table of dependence.
QUARTILES = ["lower_quartile", "median", "upper_quartile"]
KEYS = ["characteristic", "level", "kind"]
FIGURES = ["count", "share", "mean", "sd", *QUARTILES, "decimals"]
FOLLOWED = "Follow-up time"  # a characteristic, whatever each cohort calls its column
DEPENDENCE = ["predictor", "kind", "at", "level", "outcome", "prediction"]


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


@dataclass(frozen=True, eq=False)
class Recalibration:
    """`slope` multiplied a model's log odds, or its number, and `intercepts` were added: one for each of its outputs.

    The slope is None where it was held at 1. `study` says which patients they were fitted to, and `profile` what
    those were like.
    """

    study: Study
    profile: pd.DataFrame
    rows: int
    intercepts: tuple[float, ...]
    slope: float | None
    created: str


class ValidationChoices(Record):
    """What the analyst has said of a new cohort, where it is not to be taken as the development table was."""

    target: str | None = Field(None, description="The outcome's column, if it has another name here.")
    follow_up: str | None = Field(None, description="The follow-up time or its last date, if it has another name here.")
    follow_up_from: str | None = Field(None, description="The date on which follow-up began, likewise.")
    use: dict[str, str] = Field({}, description="The column that stands for a predictor here, by the predictor.")
    merge: dict[str, str] = Field({}, description="The model's class for each label that is spelled otherwise here.")
    filters: tuple[str, ...] = Field((), description="Conditions that rows must meet, besides the model's own.")
    lift: tuple[str, ...] = Field((), description="Columns whose filters from development are not to apply.")
    group: str | None = Field(None, description="The column that tells which rows are one patient's.")
    accept: tuple[str, ...] = Field((), description="Columns that are right, however unlike development they are.")


@dataclass(frozen=True, eq=False)
class Development:
    """What a validation keeps of its model: all that describes it, and nothing that predicts.

    `methods` has headings with their texts, and `design` says how the scores came about. `path` is the model's file,
    if it came from one.
    """

    name: str
    title: str
    study: Study
    reference: Reference
    codes: dict[str, dict[str, str]]
    labels: tuple[str, ...]
    rows: int
    patients: int | None
    profile: pd.DataFrame | None
    scores: pd.DataFrame
    threshold: float | None
    threshold_basis: str
    findings: tuple[Finding, ...]
    methods: tuple[tuple[str, str], ...]
    design: str
    created: str
    recalibrations: tuple[Recalibration, ...]
    asked: ValidationChoices
    path: str | None = None
