"""Linear regression, and the model and recipe that it shares with logistic regression."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from workbench.data.responses import Response
from workbench.data.sample import Sample
from workbench.errors import WorkbenchError, listing, unknown
from workbench.fitted import Fitted
from workbench.learners.abilities import CLASSES, FOLLOW_UP, NUMBER, Abilities
from workbench.learners.learner import Model
from workbench.learners.link import plain_link
from workbench.learners.parts import Layers, ModelParts
from workbench.learners.row_space import RowSpace
from workbench.learners.rows import EncodedRows, all_rows, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.solvers import lasso, unpenalised
from workbench.learners.solvers.penalised import Basis, Loss, try_penalties
from workbench.learners.training import Training
from workbench.learners.tuning import round_values
from workbench.steps.columns import MADE_BY_A_STEP
from workbench.steps.encode import GAPS_METHOD, MOST_INDICATOR_CELLS, MOST_LABELS, Encoding
from workbench.steps.terms import JOINERS, Expanded, TermEncoder, check_numbers, pair_in

TOLERANCE = 1e-11  # the coefficients themselves are read, so they are found more exactly than predictions need
MOST_UNPENALISED = 1_000
FEWEST_CLUSTERS = 30
PENALTIES = {"ridge": "a ridge penalty", "lasso": "a lasso penalty", "elastic-net": "an elastic net penalty"}
Errors = Literal["model", "weights", "patients", "groups", "resampled"]


@dataclass(frozen=True, eq=False)
class LinearModel(ScoringModel, kind="linear"):
    """`weights` has a row an encoded column, and a column an output."""

    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.intercepts

    def parts(self) -> ModelParts:
        return ModelParts(Layers((self.weights,)))


@dataclass(frozen=True, eq=False)
class Inference(Fitted, kind="inference"):
    """What an unpenalised fit knows of its errors; see `unpenalised.Solution`.

    `errors` says what the covariance allows for, among so many independent `units`. `repeating` names the encoded
    columns that were left out. `selected` is whether a step chose or shaped the predictors by the outcome.
    """

    covariance: np.ndarray
    drift: np.ndarray
    errors: Errors
    units: int
    repeating: tuple[str, ...]
    selected: bool


@dataclass(frozen=True, eq=False)
class RegressionModel(LinearModel, kind="regression"):
    """A penalised one has no `inference`. `references` has a label for some categories, and changes no prediction."""

    estimated: int
    inference: Inference | None = None
    references: dict[str, str] = field(default_factory=dict)

    def parameters(self) -> int:
        return self.estimated


class Regression(ScoringLearner):
    """One weighted sum of the predictors' terms for each output."""

    abilities = Abilities(CLASSES | FOLLOW_UP, baseline=True)

    penalty: float | None = Field(
        None,
        ge=0,
        le=1e9,
        description="Larger values shrink the coefficients more. 0 gives ordinary regression, with intervals.",
    )
    shrinkage: Literal["ridge", "lasso", "elastic-net"] = Field(
        "ridge", description="The kind of penalty. The lasso and the elastic net can drop predictors."
    )
    mix: float = Field(0.5, ge=0.01, le=1, description="The lasso's share of an elastic net's penalty.")
    splines: tuple[str, ...] = Field((), description="Numbers whose effect may bend, as restricted cubic splines.")
    knots: int = Field(4, ge=3, le=7, description="The knots of each spline. More let it bend more.")
    interactions: tuple[str, ...] = Field(
        (), description="Pairs of predictors whose effects depend on each other, such as age:sex."
    )
    reference: tuple[str, ...] = Field(
        (),
        title="Reference labels",
        description="The labels that the equation sets others against, such as smoker:never. By default, the first.",
    )
    cap: bool | None = Field(
        None, description="Whether wild values are held at limits. By default they are, unless the penalty is 0."
    )

    @field_validator("penalty", mode="before")
    @classmethod
    def _is_a_size(cls, value: Any) -> Any:
        if isinstance(value, str) and value in PENALTIES:
            raise ValueError(f"it must be a number. For that kind of penalty, write shrinkage={value}")
        return value

    @model_validator(mode="after")
    def _has_no_idle_option(self) -> Self:
        if self.mix != 0.5 and self.shrinkage != "elastic-net":
            raise ValueError("mix is for the elastic net. Add shrinkage=elastic-net, or leave mix out")
        if self.knots != 4 and not self.splines:
            raise ValueError("knots is for splines. Name their predictors, as in splines=age, or leave knots out")
        return self

    @property
    def _caps(self) -> bool:
        return self.penalty != 0 if self.cap is None else self.cap

    @property
    def _products(self) -> list[str]:
        return [" × ".join(map(str.strip, JOINERS.split(each, maxsplit=1))) for each in self.interactions]

    def named_predictors(self) -> list[str]:
        parts = (part.strip() for each in self.interactions for part in JOINERS.split(each))
        return [*self.splines, *parts, *(each.partition(":")[0] for each in self.reference)]

    def proper_name(self) -> str:
        options = ", ".join(words for words, is_set in self._said().items() if is_set)
        return f"{self.title} ({options})" if options else self.title

    def _said(self) -> dict[str, object]:
        """The words for each option, and whether it was set."""
        kind = self.shrinkage.replace("-", " ")
        return {
            "unpenalised": self.penalty == 0,
            f"{kind} penalty {self.penalty or 0:g}": self.penalty,
            kind: self.penalty is None and self.shrinkage != "ridge",
            f"lasso share {self.mix:g}": self.mix != 0.5,
            f"spline{'s' if self.splines[1:] else ''} for {listing(self.splines)}": self.splines,
            f"{self.knots} knots": self.knots != 4,
            listing(self._products): self.interactions,
            f"reference {listing(self.reference)}": self.reference,
            "capped" if self.cap else "uncapped": self.cap is not None,
        }

    @property
    def _mix(self) -> float:
        return {"ridge": 0.0, "lasso": 1.0, "elastic-net": self.mix}[self.shrinkage]

    def check(self, sample: Sample) -> None:
        self._terms(sample)
        check_numbers(self.splines, sample.predictors)
        columns = {column.name: column for column in sample.predictors.columns}
        for name, label in self._references(sample).items():
            if (labels := columns[name].labels) is None:
                raise WorkbenchError(f"A reference is a label, but {name} holds numbers. Make it a category first.")
            if label not in labels:
                raise unknown(f"label of {name} called", label, labels)

    def _references(self, sample: Sample) -> dict[str, str]:
        found, names = {}, sample.predictors.names
        for each in self.reference:
            name = max((name for name in names if each.startswith(f"{name}:")), key=len, default=None)
            if name is None and ":" in each:
                raise unknown("predictor called", each.partition(":")[0], names)
            if name is None:
                raise WorkbenchError(f"Write the reference '{each}' as a predictor and its label: smoker:never")
            found[name] = each[len(name) + 1 :].strip()
        return found

    def fit(self, training: Training) -> Model:
        if self.penalty == 0:
            _check_size(training.prepared()[1])
        return super().fit(training.encoded_by(self._terms(training.sample)))

    def _terms(self, sample: Sample) -> TermEncoder:
        made = MADE_BY_A_STEP.findall(" ".join((*self.splines, *self.interactions)))
        names = dict.fromkeys([*sample.predictors.names, *made] if self.splines or self.interactions else ())
        for name in self.splines:
            if name not in names:
                raise unknown("predictor called", name, names)
        pairs = (pair_in(each, names) for each in self.interactions)
        once = {frozenset(pair): pair for pair in pairs}
        return TermEncoder(self._caps, self.penalty == 0, self.splines, self.knots, tuple(once.values()))

    def fit_encoded(self, training: Training) -> ScoringModel:
        model = _unpenalised(training) if self.penalty == 0 else self._penalised(training)
        return replace(model, references=self._references(training.sample))

    def _penalised(self, training: Training) -> RegressionModel:
        rows = all_rows(training)
        penalty, weights, intercepts = (self._ridge if self.shrinkage == "ridge" else self._lasso)(training, rows)
        columns = estimable(encoding_of(training), len(weights))
        link, tuned = plain_link(rows.response, len(rows)), self.open_options(penalty=penalty)
        return RegressionModel(link, tuned, weights, intercepts, columns * max(rows.response.outputs - 1, 1))

    def _ridge(self, training: Training, rows: EncodedRows) -> tuple[float, np.ndarray, np.ndarray]:
        loss, penalty, space_of = Loss.usual(rows.response), self.penalty, cache(RowSpace.of)
        basis_of = cache(lambda own: Basis.of(space_of(own).rows))
        if penalty is None:
            splits = tuning_splits(training)
            variance = space_of(rows).rows.variance
            path = round_values(variance * 1e-3, len(splits[0].rows) * variance)[::-1]
            penalty = try_penalties(splits, basis_of, loss, path).setting
        weights, intercepts = basis_of(rows).solve(loss, penalty, TOLERANCE)
        return penalty, space_of(rows).of_columns(weights), intercepts

    def _lasso(self, training: Training, rows: EncodedRows) -> tuple[float, np.ndarray, np.ndarray]:
        penalty = self.penalty or lasso.tuned_penalty(rows, tuning_splits(training), self._mix)
        return penalty, *lasso.solve(rows, penalty, self._mix)

    def methods(self, rows: int, response: Response) -> str:
        kind = "Multinomial logistic regression" if response.classes > 2 else self.title
        penalty = self._penalty_text(f"the lowest {response.loss_name} in {tuning_text(rows)}")
        return " ".join([f"{kind} was fitted by {response.fitting_name} with {penalty}.", *self._terms_text()])

    def _penalty_text(self, aim: str) -> str:
        if self.penalty == 0:
            return "no penalty"
        penalty = PENALTIES[self.shrinkage] + (f" of {self.penalty:g}" if self.penalty else "")
        if self.shrinkage == "elastic-net":
            penalty += f" (lasso share {self.mix:g})"
        penalty += " on the standardised coefficients"
        return f"{penalty}, chosen for {aim}" if self.penalty is None else penalty

    def _terms_text(self) -> list[str]:
        labels = "against a reference" if self.penalty == 0 else f"(at most the {MOST_LABELS} commonest)"
        text = [f"Categories entered as indicators of their labels {labels}.", GAPS_METHOD]
        if self._caps:
            text.append(
                "Numbers, other than a projection's components, were capped at round limits, which lay beyond "
                "the 5th and 95th centiles by about a quarter of the distance between them."
            )
        if self.splines:
            text.append(
                f"Restricted cubic splines with up to {self.knots} knots at Harrell's centiles were used for "
                f"{listing(self.splines, len(self.splines))}; tied values leave fewer, or none."
            )
        if pairs := self._products:
            text.append(f"The model included the interaction{'s' if pairs[1:] else ''} {listing(pairs, len(pairs))}.")
        return text


class Linear(Regression):
    """Least squares, for a numeric outcome."""

    name = "linear"
    title = "Linear regression"
    abilities = Abilities(NUMBER, baseline=True)


def _check_size(sample: Sample) -> None:
    """Before the labels are spelled out, which is what takes the memory."""
    predictors = sample.predictors
    columns = sum(len(each.labels) - 1 if each.labels else 1 for each in predictors.columns)
    columns += int(np.isnan(predictors.values).any(axis=0).sum())
    count, most = columns * max(sample.classes - 1, 1), min(MOST_UNPENALISED, MOST_INDICATOR_CELLS // len(sample))
    if count > most:
        raise WorkbenchError(
            f"With penalty=0 there would be {count:,} coefficients, and the limit for this table is {most:,}. "
            "Leave the penalty to be tuned, or use fewer predictors or labels."
        )


def encoding_of(training: Training) -> Encoding:
    terms = training.encoded()[0].transforms[-1]
    encoding = terms.encoding if isinstance(terms, Expanded) else terms
    assert isinstance(encoding, Encoding)
    return encoding


def estimable(encoding: Encoding, columns: int) -> int:
    """How many of so many columns a penalised fit counts as parameters."""
    return columns - int(encoding.indicators.redundant().sum()) if len(encoding.source) else 0


def inference_of(
    training: Training, solve: Callable[[np.ndarray, np.ndarray | None], unpenalised.Solution]
) -> tuple[unpenalised.Solution, Inference]:
    """`solve` is given the order in which to keep columns, and any clusters."""
    sample, source = training.encoded()[1], encoding_of(training).source
    errors, clusters = _independent_units(sample)
    order = np.append(np.argsort(source, kind="stable"), np.arange(len(source), len(sample.predictors.columns)))
    found = solve(order, clusters)
    repeating = tuple(sample.predictors.names[at] for at in np.flatnonzero(~found.kept) if len(source))
    units = len(sample) if clusters is None else int(clusters.max()) + 1
    selected = any(step.supervised for step in training.steps)
    return found, Inference(found.covariance, found.drift, errors, units, repeating, selected)


def _unpenalised(training: Training) -> RegressionModel:
    rows = all_rows(training)
    found, inference = inference_of(training, partial(unpenalised.solve, rows))
    whole = np.zeros((rows.response.outputs, found.coefficients.shape[1]))
    whole[-len(found.coefficients) :] = found.coefficients
    link, estimated = plain_link(rows.response, len(rows)), int(found.kept.sum()) * len(found.coefficients)
    return RegressionModel(link, {}, whole[:, 1:].T.copy(), whole[:, 0].copy(), estimated, inference)


def _independent_units(sample: Sample) -> tuple[Errors, np.ndarray | None]:
    """Rows of one patient or family are not independent. A few sites are too few to estimate a covariance from."""
    if sample.origins is not None:
        return "resampled", None
    groups, patients = (np.unique(each, return_inverse=True)[1] for each in (sample.patients, sample.individuals))
    if FEWEST_CLUSTERS <= groups.max() + 1 <= patients.max():
        return "groups", groups
    if patients.max() + 1 < len(sample):
        return "patients", patients
    return ("weights", patients) if np.ptp(sample.row_weights) > 1e-12 else ("model", None)
