"""Cox's proportional hazards regression, with a model for each cause where events compete."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from workbench.data.follow_up import COMPETING, EVENT, FollowUp
from workbench.data.responses import Response
from workbench.data.survival import LifeTable
from workbench.fitted import Fitted
from workbench.learners.abilities import FOLLOW_UP, Abilities
from workbench.learners.framing import AS_TIMES
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.linear import Inference, Regression, encoding_of, estimable, inference_of
from workbench.learners.link import Link
from workbench.learners.parts import Layers, ModelParts
from workbench.learners.rows import EncodedRows, all_rows, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringModel
from workbench.learners.solvers import hazards, lasso
from workbench.learners.solvers.partial_likelihood import Likelihood, RiskSets
from workbench.learners.solvers.penalised import MOST_AXES, principal_axes
from workbench.learners.training import Training
from workbench.learners.tuning import round_values
from workbench.steps.terms import Expanded

STRETCHES = 20
FEWEST_EVENTS = 50  # where fewer have happened by the horizon, later ones add more than they mislead
LARGEST_SCORE = 300
MOST_CHECKED = 100
FEWEST_EVENTS_EACH = 6  # a coefficient. With fewer, the check of proportional hazards often raises false alarms.
# In loss an event.
TUNING_TOLERANCE, FINAL_TOLERANCE, CLEARLY_WORSE = 1e-3, 1e-11, 0.01


@dataclass(frozen=True, eq=False)
class HazardLink(Link, kind="hazard-link"):
    """Takes `scores + intercepts` as the log of each cause's cumulative hazard by the horizon, the event's first.

    `shares` is stretches × causes: how each hazard is spread over the time until then. It holds no patient's time.
    """

    shares: np.ndarray

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return risks_from(scores + self.intercepts, self.shares)


def risks_from(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The chances of no event and of the event. Within a stretch, the causes' hazards keep one ratio."""
    own = np.exp(scores.clip(-LARGEST_SCORE, LARGEST_SCORE))
    event, both = own[:, :1] * shares[:, 0], own @ shares.T
    earlier = np.column_stack([np.zeros(len(both)), both[:, :-1].cumsum(axis=1)])
    risk = np.minimum((np.exp(-earlier) * -np.expm1(-both) * (event / both)).sum(axis=1), 1)
    return np.column_stack([1 - risk, risk])


@dataclass(frozen=True, eq=False)
class Proportionality(Fitted, kind="proportionality"):
    """A test for each predictor or interaction, and a last one for them all. The arrays are causes × tests.

    A cause with too few events is not tested, and has zeros.
    """

    names: tuple[str, ...]
    statistics: np.ndarray
    freedom: np.ndarray
    events: np.ndarray | None = None  # of each cause


@dataclass(frozen=True, eq=False)
class CoxModel(ScoringModel, kind="cox"):
    """`weights` has a row an encoded column, and a column a cause. The rest is as in a RegressionModel.

    `mean_scores` has each cause's mean score over the training rows.
    """

    link: HazardLink
    weights: np.ndarray
    estimated: int
    proportionality: Proportionality | None
    inference: Inference | None = None
    references: dict[str, str] = field(default_factory=dict)
    mean_scores: np.ndarray | None = None

    def scores(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights

    def parameters(self) -> int:
        return self.estimated

    def parts(self) -> ModelParts:
        return ModelParts(Layers((self.weights[:, :1],)))


class Cox(Regression):
    """Each predictor multiplies the rate of the event, by the same factor at all times."""

    name = "cox"
    title = "Cox regression"
    abilities = Abilities(FOLLOW_UP, baseline=True, framing=AS_TIMES)

    until: Literal["horizon", "end"] | None = Field(
        None, description="How far follow-up is used. By default to the horizon or, if the penalty is 0, to its end."
    )

    @property
    def _stops(self) -> bool:
        return self.penalty != 0 if self.until is None else self.until == "horizon"

    def _last_time(self, training: Training) -> float:
        """Effects often fade, and those fitted to later events then give timid risks by the horizon."""
        follow_up = _follow_up(all_rows(training))
        times = np.sort(follow_up.time[follow_up.event == EVENT])
        return (
            max(follow_up.horizon, times[FEWEST_EVENTS - 1]) if self._stops and len(times) > FEWEST_EVENTS else np.inf
        )

    def _said(self) -> dict[str, object]:
        return super()._said() | {f"follow-up to the {self.until}": self.until}

    def fit_encoded(self, training: Training) -> CoxModel:
        rows = all_rows(training)
        follow_up, encoding = _follow_up(rows), encoding_of(training)
        causes = [EVENT, COMPETING] if (follow_up.state == COMPETING).any() else [EVENT]
        sets = [_risk_sets(rows, cause, rows.weights, self._last_time(training)) for cause in causes]
        x, inference, tuned = rows.x - rows.x.mean(axis=0), None, {}
        if self.penalty == 0:
            found, inference = inference_of(training, partial(hazards.unpenalised, x, sets))
            weights, estimated = found.coefficients[:, 1:].T.copy(), int(found.kept.sum())
        else:
            path = self._path(rows, sets)
            penalty = self.penalty or self._best_penalty(training, causes, path)
            weights, tuned = self._shrunken(x, sets, path, penalty), self.open_options(penalty=penalty)
            estimated = estimable(encoding, len(weights))
        fits = [each.at(scores) for each, scores in zip(sets, (rows.x @ weights).T, strict=True)]
        link, means = _baseline(fits, follow_up.horizon), np.average(rows.x @ weights, 0, rows.weights)
        return CoxModel(link, tuned, weights, estimated, None, inference, self._references(training.sample), means)

    def examined(self, model: Model, training: Training) -> Model:
        core = model.model if isinstance(model, Preprocessed) else None
        if not (isinstance(model, Preprocessed) and isinstance(core, CoxModel) and 0 < core.estimated <= MOST_CHECKED):
            return model
        training = training.encoded_by(self._terms(training.sample)).framed_by(self.abilities.framing)
        tests = _proportionality(training, core, self.penalty != 0, self._last_time(training))
        return replace(model, model=replace(core, proportionality=tests))

    def _path(self, rows: EncodedRows, sets: list[RiskSets]) -> list[float]:
        """Penalties from strong to weak."""
        if self._mix:
            return lasso.path_from(np.array([each.at(np.zeros(len(rows))).residuals for each in sets]), rows, self._mix)
        strongest = max(len(sets[0].events), 10) * rows.variance
        return round_values(rows.variance * 1e-2, 3 * strongest)[::-1].tolist()

    def _features(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """A row a feature, and the axes that made them. A ridge is the same on principal axes, and quicker to fit."""
        if self._mix or min(x.shape) > MOST_AXES:
            return np.ascontiguousarray(x.T), None
        axes = principal_axes(x - x.mean(axis=0))
        return np.ascontiguousarray(axes.T @ x.T), axes

    def _best_penalty(self, training: Training, causes: list[int], path: list[float]) -> float:
        """By the cross-validated partial likelihood of Verweij and van Houwelingen (1993), summed over the causes."""
        fits, last = [], self._last_time(training)
        for inner in tuning_splits(training):
            rows, features = inner.rows, self._features(inner.rows.x)[0]
            for cause in causes:
                everyone = _risk_sets(rows, cause, rows.weights, last)
                parts = (_risk_sets(rows, cause, weights, last) for weights in inner.training_weights)
                fits += [(hazards.Descent(features, part, self._mix), everyone) for part in parts if len(part.events)]
        events = sum(everyone.observed.sum() - fit.sets.observed.sum() for fit, everyone in fits)
        whole, losses = all_rows(training).weights.sum(), dict[float, float]()
        for penalty in path:
            for fit, _ in fits:
                fit.advance(penalty * (fit.sets.weights.sum() / whole if self._mix else 1), TUNING_TOLERANCE)
            losses[penalty] = sum(everyone.at(fit.scores).loss - fit.fit.loss for fit, everyone in fits)
            if len(losses) > len(path) // 4 and losses[penalty] > min(losses.values()) + CLEARLY_WORSE * events:
                break
        return min(losses, key=losses.__getitem__)

    def _shrunken(self, x: np.ndarray, sets: list[RiskSets], path: list[float], penalty: float) -> np.ndarray:
        features, axes = self._features(x)
        fits = [hazards.Descent(features, each, self._mix) for each in sets]
        for fit in fits:
            for stronger in path[::2] if self._mix else ():
                if stronger > penalty:
                    fit.advance(stronger, TUNING_TOLERANCE)
            fit.advance(penalty, FINAL_TOLERANCE)
        weights = np.column_stack([fit.weights for fit in fits])
        return weights if axes is None else axes @ weights

    def methods(self, rows: int, response: Response) -> str:
        penalty = self._penalty_text(f"the highest cross-validated partial likelihood in {tuning_text(rows)}")
        stopped = f"follow-up that was censored at the horizon (or at the {FEWEST_EVENTS}th event, if that came later)"
        used = stopped if self._stops else "all of the follow-up"
        fitted = (
            f"Cox regression was fitted to {used} by partial likelihood, with Efron's rule for ties and "
            f"{penalty}. Risks came from the baseline hazard by the horizon. If a competing event occurred by then, it "
            "had a model of its own, and the two cause-specific hazards together gave the risk."
        )
        return " ".join([fitted, *self._terms_text()])


def _follow_up(rows: EncodedRows) -> FollowUp:
    assert rows.follow_up is not None
    return rows.follow_up


def _risk_sets(rows: EncodedRows, cause: int, weights: np.ndarray, last: float) -> RiskSets:
    follow_up = _follow_up(rows)
    return RiskSets(follow_up.time, (follow_up.event == cause) & (follow_up.time <= last), weights)


def _baseline(fits: list[Likelihood], horizon: float) -> HazardLink:
    """The hazards of a score of 0. Where causes compete, time is cut into stretches that hold equal parts of both."""
    times = np.unique(np.concatenate([fit.sets.times for fit in fits]))
    times = times[times <= horizon]
    steps = [np.append(0, fit.sets.by_time(fit.hazards).cumsum()) for fit in fits]
    reached = [np.append(0, np.searchsorted(fit.sets.times, times, side="right")) for fit in fits]
    totals = np.array([each[at] for each, at in zip(steps, reached, strict=True)])
    parts = totals / totals[:, -1:]
    ends = np.linspace(0, 1, STRETCHES + 1 if fits[1:] else 2)
    shares = np.diff([np.interp(ends, parts.mean(axis=0), each) for each in parts]).T.copy()
    return HazardLink(1.0, np.log(totals[:, -1]) - [fit.top for fit in fits], 2, np.arange(2), 0.0, shares)


def _proportionality(training: Training, model: CoxModel, penalised: bool, last: float) -> Proportionality:
    """Against time on the Kaplan-Meier scale, as R's `cox.zph` has it."""
    encoding, terms = encoding_of(training), training.encoded()[0].transforms[-1]
    owners = [encoding.inputs[source].name for source in encoding.source.tolist()]
    if isinstance(terms, Expanded):
        owners += [owners[curve.column] for curve in terms.curves for _ in range(curve.mix.shape[1])]
        owners += [f"{owners[one]} × {owners[other]}" for one, other in terms.pairs.tolist()]
    names = tuple(dict.fromkeys([*(each.name for each in encoding.inputs if each.name in owners), *owners]))
    rows, groups, causes = all_rows(training), np.array([names.index(each) for each in owners]), model.weights.shape[1]
    follow_up, x = _follow_up(rows), rows.x - rows.x.mean(axis=0)
    (statistics, freedom), events = np.zeros((2, causes, len(names) + 1)), np.zeros(causes, dtype=np.int64)
    for at, cause in enumerate((EVENT, COMPETING)[:causes]):
        sets = _risk_sets(rows, cause, rows.weights, last)
        events[at] = len(sets.events)
        if events[at] >= FEWEST_EVENTS_EACH * model.estimated:
            alone = LifeTable.of(replace(follow_up, event=EVENT * (follow_up.event == cause)))
            fit, clock = sets.at(x @ model.weights[:, at]), alone.incidence.before(follow_up.time[sets.events])
            statistics[at], freedom[at] = hazards.proportionality(x, fit, clock, groups, penalised)
    return Proportionality(names, statistics, freedom, events)
