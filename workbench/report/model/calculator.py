"""An Equation as sheets of live formulas, for one patient or a list.

A formula holds only numbers and references. Names and labels stand in cells of their own, as text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from workbench.errors import WorkbenchError
from workbench.explain.equation.equation import Equation, Factor
from workbench.explain.equation.hazards import Hazards
from workbench.explain.equation.rules import Rule, literal
from workbench.explain.equation.variable import IS_MISSING, VALUE, Variable
from workbench.measures.calibration import NEAREST_CERTAIN
from workbench.numerals import predictor_value
from workbench.report.excel import FORMATS, write_string
from workbench.report.model.equation import (
    MOST_CALCULATED,
    can_calculate,
    coefficient_table,
    predicted,
    preparation_table,
    recipe,
)
from workbench.report.model.hazards import stretch_table
from workbench.report.model.wording import RESEARCH_ONLY

MOST_PATIENTS, MOST_FORMULAS, LONGEST_LINE = 500, 30_000, 110
FIRST = 5  # the row, as a sheet counts them, of the first input, patient and coefficient
EPOCH = 25_569  # the number that spreadsheets give 1 January 1970
ROW, INPUT = "{row}", "{input}"
ENTRY = {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D0D0D0", "align": "right"}
STYLES: dict[str, dict[str, Any]] = FORMATS | {
    "title": {"bold": True, "font_size": 16},
    "usual": FORMATS["note"] | {"align": "right"},
    "number": ENTRY,
    "label": ENTRY | {"num_format": "@"},
    "date": ENTRY | {"num_format": "yyyy-mm-dd"},
    "risk": {"bold": True, "num_format": "0.0%", "align": "right"},
    "amount": {"bold": True, "num_format": "0.000", "align": "right"},
}
UNREADABLE = "A number is not a number, or a value that must be known is missing."
UNLISTED = "A label is not in the list, and was taken as missing."


@dataclass
class Working:
    """The columns of the sheet that does the arithmetic, each with a heading and the formula of any row.

    The first ones read the inputs, one each. A column is known by its cell in that row.
    """

    headings: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)

    def add(self, heading: str, formula: str) -> str:
        self.headings.append(heading)
        self.formulas.append(formula)
        return f"{xl_col_to_name(len(self.formulas) - 1)}{ROW}"

    def through(self, name: str, cell: str, rules: Sequence[Rule]) -> str:
        for rule in rules:
            cell = self.add(f"{name}: {type(rule).__name__.lower()}", rule.formula(cell))
        return cell


def add_calculator(equation: Equation, book: Any) -> None:
    """Adds the sheets Calculator, Patients, Equation, Working and Labels to an XlsxWriter workbook."""
    if not can_calculate(equation):
        raise WorkbenchError(
            f"A calculator takes from 1 to {MOST_CALCULATED - 1:,} terms, and this equation has "
            f"{len(equation.terms) - 1:,}. Train a model with other predictors, or with shrinkage=lasso for fewer."
        )
    styles = {name: book.add_format(style) for name, style in STYLES.items()}
    one, many, printed, sheet, labels = map(
        book.add_worksheet, ("Calculator", "Patients", "Equation", "Working", "Labels")
    )
    variables = list(equation.variables.values())
    working, terms, results = _working(equation)
    _write_labels(labels, variables, styles)
    _write_equation(printed, equation, styles)

    for column, heading in enumerate(working.headings):
        write_string(sheet, 0, column, heading, styles["text header"])
    for output in range(len(equation.outputs)):
        write_string(sheet, 1 + output, terms - 1, f"Coefficients: {equation.outputs[output]}", styles["caption"])
        for at in range(len(equation.terms)):
            cell = f"Equation!{xl_col_to_name(1 + output)}{FIRST + at}"
            sheet.write_formula(1 + output, terms + at, f"={cell}", None, equation.estimates[at, output])
    sheet.set_column(0, len(working.headings), 16)
    sheet.freeze_panes(1, 0)

    def answers(row: int, inputs: Sequence[str], all_inputs: str) -> list[str]:
        """Fills a row of the working. Gives the formulas that fetch its results, and then its remark."""
        for column, formula in enumerate(working.formulas):
            text = formula.replace(INPUT, inputs[column]) if column < len(inputs) else formula
            _write_formula(sheet, row - 1, column, text.replace(ROW, str(row)))
        return [f'IF(COUNTA({all_inputs})=0,"",Working!{cell.replace(ROW, str(row))})' for cell in results]

    row, last = 3 + len(equation.outputs), FIRST + len(variables) - 1
    inputs = [f"Calculator!B{at}" for at in range(FIRST, last + 1)]
    _write_one(one, equation, answers(row, inputs, f"B{FIRST}:B{last}"), styles)
    letters = [xl_col_to_name(at) for at in range(len(variables))]

    def of_patient(at: int) -> list[str]:
        inputs = [f"Patients!{letter}{at}" for letter in letters]
        return answers(row + 1 + at - FIRST, inputs, f"A{at}:{letters[-1]}{at}")

    _write_many(many, equation, of_patient, min(MOST_PATIENTS, MOST_FORMULAS // len(working.formulas)), styles)


def _working(equation: Equation) -> tuple[Working, int, list[str]]:
    """The columns, the place of the first term's, and the cells of the results and the remark."""
    working, factors = Working(), dict[Factor, str]()
    places = list(enumerate(equation.variables.items()))
    read = [working.add(variable.column.name, _reading(variable, at)) for at, (_, variable) in places]
    unlisted = [cell for cell, (_, (_, variable)) in zip(read, places, strict=True) if variable.column.labels]
    for at, (source, variable) in places:
        factors |= {(source, part): text for part, text in _parts(working, variable, read[at], at).items()}
    checks = [working.add("Unlisted label", f"IF({cell}<0,1,0)") for cell in unlisted]
    working.add("", '""')
    first = len(working.formulas)
    cells = [
        working.add(equation.name(term), "*".join(factors[each] for each in term) or "1") for term in equation.terms
    ]
    sums = []
    for output, name in enumerate(equation.outputs):
        coefficients = f"{cells[0]}:{cells[-1]}".replace(ROW, f"${output + 2}")
        sums.append(working.add(f"Sum: {name}", f"SUMPRODUCT({cells[0]}:{cells[-1]},{coefficients})"))
    named = zip(predicted(equation), _predictions(equation, working, sums), strict=True)
    results = [working.add(name, f'IFERROR({formula},"")') for name, formula in named]
    remark = f'IF(SUM({checks[0]}:{checks[-1]})>0,"{UNLISTED}","")' if checks else '""'
    return working, first, [*results, working.add("Remark", f'IF(ISERROR({sums[0]}),"{UNREADABLE}",{remark})')]


def _reading(variable: Variable, at: int) -> str:
    """A number or empty text; or a label's place from 1, with 0 for a gap and -1 for one that is not listed."""
    text = f'TRIM({INPUT}&"")'
    is_gap = f'OR({text}="",{text}="NA",{text}="?")'
    if (labels := variable.column.labels) is None:
        return f'IF(ISNUMBER({INPUT}),{INPUT}{f"-{EPOCH}" if variable.column.date else ""},IF({is_gap},"",NA()))'
    listed = _listed(at, 0, 3, len(labels))
    # EXACT knows no wildcards, unlike MATCH.
    alike = f"EXACT(LOWER({text}),LOWER(TRIM({listed})))"
    if len({" ".join(label.lower().split()) for label in labels}) < len(labels):
        alike = f'EXACT({INPUT}&"",{listed})'
    found = f"SUMPRODUCT({alike}*(ROW({listed})-2))"
    return f'IF({text}="",0,IF({found}>0,{found},IF({is_gap},0,-1)))'


def _parts(working: Working, variable: Variable, cell: str, at: int) -> dict[int, str]:
    """Adds a predictor's columns, and gives each of its parts as a formula."""
    name, state = variable.column.name, working.through(variable.column.name, cell, variable.rules)
    if variable.levels:
        place = f"MAX({state},0)+1" if variable.column.labels else f'IF({state}="",1,{state}+2)'
        level = working.add(f"{name}: level", f"INDEX({_listed(at, 1, 2, len(variable.level_of))},{place})")
        level = working.add(f"{name}: known", f"IF({level}<0,NA(),{level})") if variable.needs_value else level
        return {part: f"IF({level}={part},1,0)" for part in range(len(variable.levels))}
    value = working.through(name, state, variable.finish)
    value = working.add(f"{name}: known", f'IF({value}="",NA(),{value})') if variable.needs_value else value
    parts = {VALUE: value, IS_MISSING: f'IF({state}="",1,0)'}
    knots = variable.knots.tolist()
    for part, knot in enumerate(knots[:-2], 1):
        a, t, y, z = map(literal, (knots[0], knot, *knots[-2:]))
        cubes = f"MAX(MIN({value},{z})-{t},0)^3-MAX(MIN({value},{z})-{y},0)^3*({z}-{t})/({z}-{y})"
        spline = f"({cubes}+3*({z}-{t})*({y}-{t})*MAX({value}-{z},0))/({z}-{a})^2"
        parts[part] = working.add(name + "'" * part, spline)
    return parts


def _predictions(equation: Equation, working: Working, sums: list[str]) -> list[str]:
    if not equation.labels:
        return sums
    if equation.hazards:
        return [_risk_from_hazards(equation.hazards, working, sums)]
    if len(equation.labels) == 2:
        return [f"1/(1+EXP(MIN(-{sums[0]},700)))"]
    largest = working.add("Largest sum", f"MAX(0,{sums[0]}:{sums[-1]})")
    odds = [working.add("Exponential", f"EXP(MAX({each}-{largest},-700))") for each in ("0", *sums)]
    return [f"{each}/SUM({odds[0]}:{odds[-1]})*{literal(1 - equation.unseen)}" for each in odds]


def _risk_from_hazards(model: Hazards, working: Working, sums: list[str]) -> str:
    hazards = [working.add("Cumulative hazard", f"EXP(MAX(MIN({each},300),-300))") for each in sums]

    def within(parts: np.ndarray) -> str:
        return "+".join(f"{hazard}*{literal(part)}" for hazard, part in zip(hazards, parts, strict=True))

    risks, shares = [], model.shares
    for at, (own, earlier) in enumerate(zip(shares, shares.cumsum(axis=0) - shares, strict=True), 1):
        ends = f"EXP(-MIN({within(earlier)},700))*(1-EXP(-MIN({within(own)},700)))"
        risks.append(working.add(f"Risk in stretch {at}", f"{ends}*{hazards[0]}*{literal(own[0])}/({within(own)})"))
    risk, least = f"SUM({risks[0]}:{risks[-1]})", literal(NEAREST_CERTAIN)
    for slope, shift in model.moves:
        before = working.add("Risk before recalibration", risk)
        odds = f"{literal(slope)}*LN(MAX({before},{least})/MAX(1-{before},{least}))+{literal(shift)}"
        risk = f"1/(1+EXP(-({odds})))"
    return risk


def _listed(at: int, column: int, first: int, count: int) -> str:
    """Cells of a predictor's two columns on the sheet of labels."""
    letter = xl_col_to_name(2 * at + column)
    return f"Labels!${letter}${first}:${letter}${first + count - 1}"


def _write_labels(sheet: Any, variables: Sequence[Variable], styles: dict[str, Any]) -> None:
    sheet.set_column(0, 2 * len(variables), 14)
    for at, variable in enumerate(variables):
        if not variable.levels:
            sheet.set_column(2 * at, 2 * at + 1, None, None, {"hidden": True})
            continue
        names = variable.column.labels or [f"band {band}" for band in range(len(variable.level_of) - 1)]
        for row, text in enumerate([variable.column.name, "(missing)", *names]):
            write_string(sheet, row, 2 * at, text, styles["text" if row else "text header"])
        write_string(sheet, 0, 2 * at + 1, "Level", styles["number header"])
        sheet.write_column(1, 2 * at + 1, np.nan_to_num(variable.level_of, nan=-1).tolist())


def _write_equation(sheet: Any, equation: Equation, styles: dict[str, Any]) -> None:
    _write_top(sheet, "The equation", [recipe(equation)], styles)
    sheet.set_column(0, 0, 44)
    sheet.set_column(1, len(equation.outputs), 18)
    write_string(sheet, FIRST - 2, 0, "Term", styles["text header"])
    for output, name in enumerate(equation.outputs):
        heading = f"Coefficient: {name}" if equation.outputs[1:] else "Coefficient"
        write_string(sheet, FIRST - 2, 1 + output, heading, styles["number header"])
        sheet.write_column(FIRST - 1, 1 + output, equation.estimates[:, output].tolist())
    for row, term in enumerate(equation.terms, FIRST - 1):
        write_string(sheet, row, 0, equation.name(term, titled=True), None)
    preparation, hazards = preparation_table(equation), equation.hazards
    stretches = stretch_table(hazards) if hazards and hazards.compete else None
    lines = [
        coefficient_table(equation).note,
        *equation.cautions,
        *equation.notes,
        *([stretches.caption, *map(", ".join, [stretches.header, *stretches.rows])] if stretches else []),
        "",
        preparation.caption,
    ]
    wrapped = [
        line for text in (*lines, *map(": ".join, preparation.rows)) for line in wrap(text, LONGEST_LINE) or [""]
    ]
    for row, text in enumerate(wrapped, FIRST + len(equation.terms)):
        write_string(sheet, row, 0, text, styles["note"])


def _write_one(sheet: Any, equation: Equation, answers: list[str], styles: dict[str, Any]) -> None:
    how = "Fill in the shaded cells. Leave one empty if the value is not known."
    _write_top(sheet, f"Calculator for {equation.titles.label(equation.target)}", [how, RESEARCH_ONLY], styles)
    for at, (heading, width) in enumerate({"Predictor": 44, "Value": 20, "Usual values": 30}.items()):
        write_string(sheet, FIRST - 2, at, heading, styles["number header" if at else "text header"])
        sheet.set_column(at, at, width)
    for at, variable in enumerate(equation.variables.values()):
        row, column = FIRST - 1 + at, variable.column
        write_string(sheet, row, 0, equation.titles.title(column.name), styles["text"])
        _make_inputs(sheet, (row, 1, row, 1), variable, at, styles)
        if column.labels is None and np.isfinite(variable.usual).all():
            values = [predictor_value(column, each) for each in variable.codes or variable.usual]
            write_string(sheet, row, 2, (", " if variable.codes else " to ").join(values), styles["usual"])
    row = FIRST + len(equation.variables)
    for at, name in enumerate(predicted(equation)):
        write_string(sheet, row + at, 0, name, styles["caption"])
        _write_formula(sheet, row + at, 1, answers[at], styles["risk" if equation.labels else "amount"])
    _write_formula(sheet, row + len(answers) - 1, 0, answers[-1], styles["note"])


def _write_many(
    sheet: Any, equation: Equation, answers: Callable[[int], list[str]], patients: int, styles: dict[str, Any]
) -> None:
    how = f"Paste up to {patients} patients into the shaded cells, a row each. Do not cut, move or delete cells."
    _write_top(sheet, "A list of patients", [how, RESEARCH_ONLY], styles)
    variables = list(equation.variables.values())
    for column, heading in enumerate([*(each.column.name for each in variables), *predicted(equation), "Remark"]):
        write_string(sheet, FIRST - 2, column, heading, styles["number header"])
        sheet.set_column(column, column, 14)
    for at, variable in enumerate(variables):
        _make_inputs(sheet, (FIRST - 1, at, FIRST - 2 + patients, at), variable, at, styles)
    for row in range(FIRST, FIRST + patients):
        *results, remark = answers(row)
        for column, formula in enumerate(results, len(variables)):
            _write_formula(sheet, row - 1, column, formula, styles["risk" if equation.labels else "amount"])
        _write_formula(sheet, row - 1, len(variables) + len(results), remark, styles["note"])
    sheet.freeze_panes(FIRST - 1, 0)


def _make_inputs(
    sheet: Any, cells: tuple[int, int, int, int], variable: Variable, at: int, styles: dict[str, Any]
) -> None:
    column = variable.column
    for row in range(cells[0], cells[2] + 1):
        sheet.write_blank(
            row, cells[1], None, styles["label" if column.labels else "date" if column.date else "number"]
        )
    if column.labels:
        sheet.data_validation(*cells, {"validate": "list", "source": f"={_listed(at, 0, 3, len(column.labels))}"})


def _write_top(sheet: Any, title: str, notes: Sequence[str], styles: dict[str, Any]) -> None:
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    write_string(sheet, 0, 0, title, styles["title"])
    for row, text in enumerate(notes, 1):
        write_string(sheet, row, 0, text, styles["note"])


def _write_formula(sheet: Any, row: int, column: int, formula: str, style: Any = None) -> None:
    """With no stored result, so that a viewer which does not calculate shows nothing, and never a risk of 0."""
    sheet.write_formula(row, column, f"={formula}", style, "")
