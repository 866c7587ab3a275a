"""Reading the Equation off a saved model, with what must be said of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.data.pixels import Pixels
from workbench.errors import Finding, listing
from workbench.explain.equation.equation import STILL_MOVING, Equation, Errors, Term
from workbench.explain.equation.hazards import Hazards
from workbench.explain.equation.tracing import ONE, NoEquationError, Sum, Tracer
from workbench.explain.equation.variable import IS_MISSING
from workbench.fitted import parts
from workbench.learners.cox import CoxModel
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.linear import FEWEST_CLUSTERS, Inference, LinearModel, RegressionModel
from workbench.learners.recalibrated import Recalibrated
from workbench.learners.search import Searched
from workbench.steps.terms import Expanded
from workbench.study.trained import Trained
from workbench.weka.logistic import LogisticModel

Estimated = RegressionModel | CoxModel
Core = LinearModel | LogisticModel | CoxModel
Wrapper = Preprocessed | Searched | Recalibrated
ORDINARY = "For 95% intervals, fit the regression with penalty=0."
ROBUST = "The 95% intervals are Wald's, with robust (sandwich) standard errors that allow for "
INTERVALS = {
    "model": "The 95% intervals are Wald's.",
    "weights": ROBUST + "the weights of the records.",
    "patients": ROBUST + "several records of one participant.",
    "groups": ROBUST + "the likeness of participants within a group.",
}
SHRUNKEN = (
    "There are no intervals: the penalty pulls each estimate towards no effect, so Wald's interval would be wrong, and "
    f"a bootstrap's would hide that bias. {ORDINARY}"
)


def equation_of(trained: Trained) -> Equation:
    """Raises NoEquationError, with the reason, for a model that has none."""
    if trained.study.source.images and Pixels.among(trained.columns):
        raise NoEquationError("It has no equation, because its predictors are images.")
    core = _core(trained.model)
    tracer = Tracer(trained.columns, trained.ranges, core.references if isinstance(core, Estimated) else {})
    for wrapper in _wrappers(trained.model):
        if isinstance(wrapper, Preprocessed):
            tracer.follow(wrapper.transform)
    if isinstance(core, LogisticModel):
        tracer.follow(core.coding)
    present, weights, unseen = _scores(core)
    classes = present[::-1] if len(present) == 2 and present[0] == trained.outcome.focus else present
    if classes:
        weights = (weights[:, 1:] - weights[:, :1]) * (1 if classes == present else -1)

    sums = [ONE, *tracer.sums]
    terms, estimates = _collected(sums, weights)
    inference = core.inference if isinstance(core, Estimated) else None
    used = {source for term in terms for source, _ in term}
    equation = Equation(
        {source: tracer.variables[source] for source in sorted(used)},
        terms,
        estimates,
        None,
        trained.outcome.column,
        trained.labels,
        tuple(classes),
        unseen,
        trained.titles,
        _why_no_intervals(trained, core),
        by_when=trained.outcome.by_when,
        hazards=Hazards.of(core, trained.labels[1], _moves(trained.model)) if isinstance(core, CoxModel) else None,
    )
    if isinstance(core, Estimated) and inference:
        equation = _with_errors(equation, core, inference, sums, any(each.estimated for each in tracer.tracks))
    cautions = (*equation.cautions, *(equation.hazards.cautions(trained.titles) if equation.hazards else ()))
    return replace(equation, cautions=cautions, notes=tuple(_notes(trained, tracer, equation, inference)))


def fit_findings(trained: Trained) -> list[Finding]:
    """What is amiss with an unpenalised regression, or a Cox model."""
    if not any(isinstance(part, Inference | CoxModel) for part in parts(trained.model)):
        return []
    try:
        return [Finding("regression", "warning", text) for text in equation_of(trained).cautions]
    except NoEquationError:
        return []


def _why_no_intervals(trained: Trained, core: Model) -> str:
    if trained.recalibrations and not isinstance(core, CoxModel):
        return "There are no intervals, because the coefficients have been recalibrated to another cohort."
    return SHRUNKEN if isinstance(core, Estimated) else f"This fit keeps no standard errors. {ORDINARY}"


def _wrappers(model: Model) -> list[Wrapper]:
    return [model, *_wrappers(model.model)] if isinstance(model, Wrapper) else []


def _moves(model: Model) -> list[tuple[float, float]]:
    """The other regressions take a recalibration into their coefficients. Cox's cannot, as it moves the log odds."""
    done = (each for each in reversed(_wrappers(model)) if isinstance(each, Recalibrated))
    return [(each.slope, float(each.intercepts[1] - each.intercepts[0])) for each in done]


def _core(model: Model) -> Core:
    core = wrappers[-1].model if (wrappers := _wrappers(model)) else model
    if not isinstance(core, Core):
        raise NoEquationError(
            "It has no equation, because it is not a regression. Logistic, linear and Cox regression have one."
        )
    return core


def _scores(core: Core) -> tuple[list[int], np.ndarray, float]:
    """The classes that it knows, a column of weights for each or for the number, and the others' probability.

    The first row of weights holds the intercepts.
    """
    if isinstance(core, LogisticModel):
        weights = np.vstack([core.odds.intercepts, core.odds.weights.T])
        return list(range(weights.shape[1] + 1)), np.column_stack([weights, np.zeros(len(weights))]), 0.0
    link = core.link
    if isinstance(core, CoxModel):
        return link.present.tolist(), np.block([[0, link.intercepts], [0 * core.weights[:, :1], core.weights]]), 0.0
    weights = link.slope * np.vstack([core.intercepts, core.weights])
    weights[0] += link.intercepts
    if len(link.present) == 2:
        weights = np.column_stack([np.zeros(len(weights)), weights])
    return link.present.tolist(), weights, link.unseen


def _collected(sums: list[Sum], weights: np.ndarray) -> tuple[tuple[Term, ...], np.ndarray]:
    """The terms that have a say, and their coefficients: predictor by predictor, and interactions last."""
    totals: dict[Term, np.ndarray] = {}
    for each, row in zip(sums, weights, strict=True):
        for term, size in each.items():
            totals[term] = totals.get(term, 0) + size * row

    def place(term: Term) -> tuple[object, ...]:
        return len(term), [source for source, _ in term], [(part == IS_MISSING, part) for _, part in term]

    terms = sorted((term for term, total in totals.items() if total.any() or not term), key=place)
    return tuple(terms), np.array([totals[term] for term in terms])


def _with_errors(equation: Equation, core: Estimated, inference: Inference, sums: list[Sum], imputed: bool) -> Equation:
    change = np.array([[each.get(term, 0.0) for each in sums] for term in equation.terms]) * core.link.slope
    if equation.hazards:
        change[0] = 0  # the partial likelihood knows nothing of the baseline
    drift = change @ inference.drift.T
    drift *= np.abs(drift) > STILL_MOVING * np.abs(change).sum(axis=1, keepdims=True)
    whole = np.kron(np.eye(len(inference.drift)), change)
    exact = not equation.labels and inference.errors == "model"
    left = inference.units - core.estimated - 1
    covariance = whole @ inference.covariance @ whole.T
    if intervals := _why_withheld(inference, left):
        covariance = np.full(covariance.shape, np.nan)
    else:
        intervals = "The 95% intervals are from Student's t distribution." if exact else INTERVALS[inference.errors]
        intervals += " They take imputed values as known." if imputed else ""
    errors = Errors(covariance, drift, left if exact and left > 0 else np.inf)
    cautions = tuple(_cautions(equation, drift, inference))
    return replace(equation, errors=errors, intervals=intervals, cautions=cautions, repeating=inference.repeating)


def _why_withheld(inference: Inference, left: int) -> str:
    """Why Wald's intervals would not hold, with so many degrees of freedom left. It is empty where they do."""
    if inference.errors == "resampled":
        return "There are no intervals, because a step copied, dropped or made up training records."
    if left < 1:
        return "There are no intervals, because there are as many coefficients as independent participants."
    if inference.selected:
        return (
            "There are no intervals, because a step used the outcome to choose or shape the predictors, which "
            "overstates their effects. For intervals, fit predictors that were chosen without seeing these outcomes."
        )
    if inference.errors != "model" and inference.units < FEWEST_CLUSTERS:
        return (
            "There are no intervals: weighted or repeated records need robust standard errors, which are too small "
            f"with under {FEWEST_CLUSTERS} participants."
        )
    return ""


def _cautions(equation: Equation, drift: np.ndarray, inference: Inference) -> Iterator[str]:
    endless = [equation.name(term, True) for term, row in zip(equation.terms, drift, strict=True) if row.any()]
    if endless and equation.hazards:
        yield (
            f"There is no finite estimate for {listing(endless)}, as when a group has no "
            f"{'events of one kind' if equation.hazards.compete else 'events'} (monotone likelihood). The coefficients "
            "there are merely where the fit stopped. Merge rare labels, leave such a predictor out, or use a penalty."
        )
    elif endless:
        yield (
            f"The outcome is told without error in some of the training records (separation), so there is no finite "
            f"estimate for {listing(endless)}. The coefficients there are merely where the fit stopped, and give "
            "risks of nearly 0 or 1. Merge rare labels, leave such a predictor out, or use a penalty."
        )
    if inference.repeating:
        yield (
            f"Left out, as the other terms determine them exactly (collinearity): "
            f"{listing(map(equation.titles.term, inference.repeating))}. Their effect cannot be told from the others'."
        )


def _notes(trained: Trained, tracer: Tracer, equation: Equation, inference: Inference | None) -> Iterator[str]:
    label, stepped = trained.titles.label, {track.source for track in tracer.tracks}
    without: dict[str, list[str]] = {}
    for source, column in enumerate(trained.columns):
        if source not in stepped:
            without.setdefault("Left out by a step", []).append(label(column.name))
        elif source not in tracer.variables:
            without.setdefault("Left out, as constant or empty in the training records", []).append(label(column.name))
        elif source not in equation.variables and not inference:
            without.setdefault("Left out, with a coefficient of 0", []).append(label(column.name))
    for part in parts(trained.model):
        if isinstance(part, Expanded) and part.straight:
            without["Kept straight, with too few different values for a spline"] = list(map(label, part.straight))
    yield from (f"{reason}: {listing(names)}." for reason, names in without.items())
    if equation.hazards and equation.hazards.untested and equation.variables:
        yield equation.hazards.untested
    if any(variable.needs_value for variable in equation.variables.values()):
        yield (
            "The equation is for patients whose values are known. The model estimates a gap from the other "
            "predictors, which takes the saved model."
        )
