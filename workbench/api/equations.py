"""A regression as it is published: its equation, odds ratios, nomogram and calculator."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from workbench.disk.outputs import DOCUMENT, WORKBOOK, check_outputs
from workbench.errors import WorkbenchError, counted
from workbench.explain.equation.effects import effects
from workbench.explain.equation.equation import Equation
from workbench.report.model import equation as printed
from workbench.report.model.hazards import hazard_tables
from workbench.views.kit.blocks import Table
from workbench.views.kit.printed import Printed
from workbench.views.view import Shown


class ModelEquation:
    """A model's equation, in the units of the file that it was trained on."""

    def __init__(self, equation: Equation, table_path: str | None = None) -> None:
        self._equation, self._table_path = equation, table_path

    def __repr__(self) -> str:
        return f"<An equation with {counted(len(self._equation.terms) - 1, 'term')} and an intercept>"

    @property
    def has_workbook(self) -> bool:
        return printed.can_calculate(self._equation)

    def coefficients(self) -> pd.DataFrame:
        """term, estimate, low, high and p. With more than two classes, `class` comes first."""
        return self._equation.coefficients()

    def odds_ratios(self) -> pd.DataFrame:
        """predictor, comparison, where, estimate, low, high and p. For a numeric outcome they are differences."""
        if self._equation.hazards:
            raise WorkbenchError("A Cox model has hazard ratios, not odds ratios. Use hazard_ratios().")
        return effects(self._equation)

    def hazard_ratios(self) -> pd.DataFrame:
        """The same for a Cox model. With a competing event, `class` comes first and names the cause."""
        if not self._equation.hazards:
            raise WorkbenchError("Only a Cox model has hazard ratios. Use odds_ratios().")
        return effects(self._equation)

    def proportional_hazards(self) -> pd.DataFrame:
        """cause, predictor, chi2, df and p: whether each effect in a Cox model changes with time, and then any."""
        hazards = self._equation.hazards
        if hazards is None:
            raise WorkbenchError("Only a Cox model has that check.")
        if hazards.tests is None:
            raise WorkbenchError(hazards.untested or "No effect in this model could be tested.")
        return hazards.tests.copy()

    def describe(self) -> str:
        """How the terms give the prediction, what has no term, and an example to check against."""
        equation = self._equation
        return " ".join([printed.recipe(equation), *equation.notes, printed.worked_example(equation)]).strip()

    def cautions(self) -> tuple[str, ...]:
        """What is amiss with the fit: separation, terms that repeat others, or hazards that are not proportional."""
        return self._equation.cautions

    def printed(self) -> dict[str, Printed]:
        """Its tables as a report has them, by their captions: coefficients, preparation, effects and checks."""
        tables = [printed.coefficient_table(self._equation), printed.preparation_table(self._equation)]
        with suppress(WorkbenchError):
            tables.append(printed.effect_table(self._equation))
        tables += hazard_tables(self._equation)
        return {table.caption: _as_printed(printed.first_rows(table)) for table in tables if table.rows}

    def nomogram(self) -> Shown:
        """Its table, chart and `save`. Where there can be none, the error says why."""
        figure = printed.nomogram_figure(self._equation)
        return Shown("Nomogram", figure.data, [figure.note], figure.draw)

    def workbook_bytes(self) -> bytes:
        from workbench.report.excel import workbook_bytes
        from workbench.report.model.calculator import add_calculator

        return workbook_bytes(partial(add_calculator, self._equation))

    def save_workbook(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write an Excel calculator, whose formulas give the model's predictions."""
        WORKBOOK.write(path, self.workbook_bytes(), [self._table_path], overwrite)


def save_files(
    equation: ModelEquation, workbook: Path | None, nomogram: Path | None, reports: Iterable[Path], overwrite: bool
) -> None:
    """Write both or neither. `reports` are to be written too, and may not share a name with them."""
    check_outputs([(WORKBOOK, workbook), *((DOCUMENT, path) for path in (nomogram, *reports))], (), overwrite)
    files = [(WORKBOOK, workbook, equation.workbook_bytes())] if workbook else []
    if nomogram:
        files.append((DOCUMENT, nomogram, equation.nomogram().to_bytes(nomogram.suffix[1:].casefold())))
    for kind, path, content in files:
        kind.write(path, content, overwrite=overwrite)


def _as_printed(table: Table) -> Printed:
    rows = [[*row, *[""] * (len(table.header) - len(row))] for row in table.rows]
    return Printed(pd.DataFrame(rows, columns=list(table.header)), (table.note,) if table.note else ())
