"""An Equation as it is printed: how to apply it, its coefficients, its effects and its nomogram."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import isfinite, isnan
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError, listing
from workbench.explain.equation.effects import effects
from workbench.explain.equation.equation import Equation
from workbench.explain.equation.nomogram import nomogram
from workbench.explain.equation.reading import equation_of
from workbench.explain.equation.tracing import NoEquationError
from workbench.numerals import DASH, p_value, plain
from workbench.outcomes.classes import class_name
from workbench.report.model.hazards import cause_heading, hazard_recipe, hazard_summary, hazard_tables
from workbench.report.summary import Json
from workbench.study.trained import Trained
from workbench.views.kit.blocks import Block, Figure, Paragraph, Supplement, Table
from workbench.views.kit.wording import sentences

MOST_ROWS, MOST_IN_EXAMPLE, MOST_CALCULATED = 120, 25, 1_000
SPLINE = (
    "Primes mark the terms of a restricted cubic spline (Harrell, 2015). The term with j primes is "
    "[c(x − t) − c(x − y) × (z − t) / (z − y) + c(x − z) × (y − t) / (z − y)] / (z − a)², where t is the jth knot, "
    "a the first, y the last but one and z the last, and c(u) is u³ for a positive u and otherwise 0"
)
ELSEWHERE = "The Excel report and the .zip bundle hold a calculator, whose formulas give the model's own predictions."
WORKBOOK = "The coefficients in full, with a calculator whose formulas give the prediction for one patient or a list."


def equation_blocks(trained: Trained) -> Iterator[Block]:
    """The section of a model's report."""
    try:
        equation = equation_of(trained)
    except NoEquationError as error:
        yield Paragraph(str(error), tone="small")
        return
    yield from (Paragraph(text, tone="warning") for text in equation.cautions)
    yield Paragraph(sentences(recipe(equation), *equation.notes))
    yield from _cut_short(coefficient_table(equation))
    if (preparation := preparation_table(equation)).rows:
        yield from _cut_short(preparation)
    if example := worked_example(equation):
        yield Paragraph(example, "To check your arithmetic.")
    for exhibit in (effect_table, nomogram_figure):
        try:
            made = exhibit(equation)
        except WorkbenchError as error:
            yield Paragraph(str(error), tone="small")
        else:
            yield from _cut_short(made) if isinstance(made, Table) else [made]
    yield from hazard_tables(equation)
    if can_calculate(equation):
        yield Paragraph(ELSEWHERE, tone="small")
        yield Supplement("calculator", WORKBOOK, equation.coefficients(), sheets=partial(_calculator, equation))


def can_calculate(equation: Equation) -> bool:
    """Whether it fits the sheets of a calculator."""
    return 1 < len(equation.terms) <= MOST_CALCULATED


def equation_summary(trained: Trained) -> dict[str, Json]:
    """Its part of `show MODEL --json`."""
    try:
        equation = equation_of(trained)
    except NoEquationError as error:
        return {"coefficients": None, "equation": {"notes": [str(error)]}}
    notes: list[Json] = [equation.intervals, *equation.cautions, *equation.notes]
    about: dict[str, Json] = {
        "recipe": recipe(equation),
        "reference": equation.labels[equation.classes[0]] if equation.labels else None,
        "predictors": [
            {"column": each.column.name, "rules": [*each.instructions()], "knots": each.knots.tolist()}
            for each in equation.variables.values()
        ],
        "notes": notes,
    }
    if equation.hazards:
        about |= hazard_summary(equation, equation.hazards)
    try:
        about[f"{equation.effect.replace(' ', '_')}s"] = _records(effects(equation))
    except WorkbenchError as error:
        notes.append(str(error))
    return {"coefficients": _records(equation.coefficients()), "equation": about}


def predicted(equation: Equation) -> list[str]:
    """What each number that a reader works out is called. With many classes, the reference's comes first."""
    title = equation.titles.title(equation.target)
    if len(equation.labels) == 2:
        return [f"Risk of {class_name(title, equation.outputs[0])}{equation.by_when}"]
    return [f"Probability of '{equation.labels[at]}'" for at in equation.classes] or [f"Predicted {title}"]


def recipe(equation: Equation) -> str:
    """From the terms to the prediction."""
    total = "the intercept plus each coefficient times its term"
    if equation.hazards:
        return hazard_recipe(equation, equation.hazards, predicted(equation)[0], total)
    if not equation.labels:
        return f"{predicted(equation)[0]} = {total}."
    if len(equation.labels) == 2:
        return f"{predicted(equation)[0]}: 1 / (1 + exp(−L)), where L is {total}."
    absent = [f"'{label}'" for at, label in enumerate(equation.labels) if at not in equation.classes]
    return sentences(
        f"Each class has a sum L: {total}. That of the reference, '{equation.labels[equation.classes[0]]}', is 0",
        "The probability of a class is its exp(L), divided by the total of exp(L) over all classes",
        f"Multiply it by {1 - equation.unseen:.8g}, since the rest is left for {listing(absent)}, which no training "
        "record had"
        if equation.unseen
        else "",
    )


def coefficient_table(equation: Equation) -> Table:
    data, names = equation.coefficients(), [equation.name(term, titled=True) for term in equation.terms]
    has_intervals = bool(data["low"].notna().any())
    rows: list[list[str]] = []
    for at, (estimate, low, high, p) in enumerate(data[["estimate", "low", "high", "p"]].itertuples(index=False)):
        output, term = divmod(at, len(names))
        rows += [[_against(equation, output)]] if len(equation.outputs) > 1 and not term else []
        size = _signed(estimate, 6) + ("" if isnan(low) else f" ({_signed(low, 3)} to {_signed(high, 3)})")
        rows.append([names[term], size, *([_p(p)] if has_intervals else [])])
    variables = equation.variables.values()
    note = sentences(
        "A term with a label, or with 'is missing', is 1 where that holds and otherwise 0"
        if any(each.levels for each in variables) or any(part < 0 for term in equation.terms for _, part in term)
        else "",
        SPLINE if any(len(each.knots) for each in variables) else "",
        equation.intervals,
    )
    header = ["Term", *(["Coefficient (95% interval)", "p"] if has_intervals else ["Coefficient"])]
    return Table("coefficients", "The model's equation, in the predictors' own units.", header, rows, data, note)


def preparation_table(equation: Equation) -> Table:
    rows = [
        (equation.titles.title(each.column.name), sentences(*said))
        for each in equation.variables.values()
        if (said := each.instructions())
    ]
    caption = "What is done to each value, in this order, before it enters the equation."
    return Table("preparation", caption, ("Predictor", "What is done"), rows)


def effect_table(equation: Equation) -> Table:
    data = effects(equation)
    if data.empty:
        raise WorkbenchError("No predictor has a coefficient, so everyone gets the same prediction.")
    has_intervals, rows, before = bool(data["low"].notna().any()), list[list[str]](), None
    spelled = _ratio if equation.labels else partial(_signed, digits=3)
    for at, row in enumerate(data.itertuples(index=False)):
        output, place = divmod(at, len(data) // len(equation.outputs))
        rows += [[_against(equation, output)]] if len(equation.outputs) > 1 and not place else []
        name = equation.titles.title(row.predictor) if row.predictor != before or not place else ""
        size = "not finite" if isnan(row.estimate) else spelled(row.estimate)
        size += "" if isnan(row.low) else f" ({spelled(row.low)} to {spelled(row.high)})"
        compared = f"{row.comparison}, where {row.where}" if row.where else row.comparison
        rows.append([name, compared, size, *([_p(row.p)] if has_intervals else [])])
        before = row.predictor
    noun, title = equation.effect.capitalize(), equation.titles.title(equation.target)
    of = class_name(title, equation.outputs[0]) if len(equation.labels) == 2 else title
    if equation.hazards and equation.hazards.compete:
        of = f"each cause in {title}. They compare rates among those still free of both, and not risks"
    elif not equation.hazards:
        of += equation.by_when
    header = ["Predictor", "Comparison", *([f"{noun} (95% interval)", "p"] if has_intervals else [noun])]
    note = sentences(
        "Each line compares two patients who are alike in every other predictor. It shows an association, not a cause",
        equation.intervals if has_intervals else "",
    )
    return Table(
        "effects", f"Adjusted {noun.lower()}s {'for' if equation.labels else 'in'} {of}.", header, rows, data, note, 2
    )


def nomogram_figure(equation: Equation) -> Figure:
    table = nomogram(equation, predicted(equation)[0])
    note = sentences(
        "Find the patient's value on each predictor's scale, and read its points off the top ruler. Add them, find the "
        "sum under Total points, and read the prediction below it",
        "Where a predictor has several scales, use the one that fits the patient, or go between the nearest two. A "
        "predictor that is named only beside such scales has no points of its own"
        if table["where"].any()
        else "",
        "The scales cover the usual values; for any others, use the equation",
    )
    return Figure("nomogram", "A nomogram of the model.", partial(_chart, table), table, note)


def worked_example(equation: Equation) -> str:
    """An invented patient, with round values."""
    if not 0 < len(equation.variables) <= MOST_IN_EXAMPLE:
        return ""
    states, said = {}, []
    for source, variable in equation.variables.items():
        if not (settings := variable.settings(5)):
            return ""
        state, name = settings[0 if variable.levels else len(settings) // 2]
        states[source] = np.array([state], dtype=float)
        said.append(f"{equation.titles.label(variable.column.name)} = {name}")
    scores = equation.design(states, 1) @ equation.estimates
    values = equation.predictions(scores)[0]
    if not equation.labels:
        result = f"the prediction is {plain(values[0], 5)}"
    else:
        risks = (f"{values[at]:.4f} for '{equation.labels[at]}'" for at in equation.classes[1:])
        result = f"L is {listing(_signed(each, 5) for each in scores[0])}, which gives {listing(risks)}"
    return f"For an invented patient with {listing(said, MOST_IN_EXAMPLE)}, {result}."


def first_rows(table: Table) -> Table:
    """As much of it as is printed."""
    if len(table.rows) <= MOST_ROWS:
        return table
    more = (
        f"These are the first {MOST_ROWS} of {len(table.rows):,} lines. The Excel report and the .zip bundle hold all"
    )
    return replace(table, rows=table.rows[:MOST_ROWS], data=None, note=sentences(more, table.note), appendix=True)


def _cut_short(table: Table) -> Iterator[Block]:
    yield first_rows(table)
    if len(table.rows) > MOST_ROWS:
        yield Supplement(f"all {table.key}", table.caption, table.frame(), table.note)


def _against(equation: Equation, output: int) -> str:
    if equation.hazards:
        return cause_heading(equation, output)
    return f"'{equation.outputs[output]}' against '{equation.labels[equation.classes[0]]}'"


def _signed(value: float, digits: int) -> str:
    return plain(value, digits) if value == 0 or 1e-7 < abs(value) < 1e12 else f"{value:.{digits - 1}e}"


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 100 else f"{value:.2g}" if value < 0.1 or value > 1e6 else f"{value:,.0f}"


def _p(p: float) -> str:
    return DASH if isnan(p) else p_value(p)


def _records(table: pd.DataFrame) -> list[Json]:
    return [
        {str(key): None if isinstance(value, float) and not isfinite(value) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]


def _chart(table: pd.DataFrame) -> Any:
    from workbench.charts.nomogram import nomogram_chart

    return nomogram_chart(table)


def _calculator(equation: Equation, book: Any) -> None:
    from workbench.report.model.calculator import add_calculator

    add_calculator(equation, book)
