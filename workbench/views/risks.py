"""How the risks are spread among the patients with the outcome, and among those without."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.study.result import Result
from workbench.views.kit.names import classes_called
from workbench.views.kit.tables import cases_of, learner_rows, scored_labels
from workbench.views.result_view import Chart, ClassView

POINTS = 50
NARROWEST = 0.015


class Risks(ClassView):
    name = "risks"
    title = "Risks by outcome"
    help = "The curves are smoothed. The less they overlap, the better the learner tells the outcomes apart."
    tab = "Calibration"
    is_curve = needs_risks = True

    def table(self, result: Result) -> pd.DataFrame:
        """Smoothed densities, so that no patient has a mark: learner, outcome, risk, density. The cases come first."""
        groups, rows = list(_groups(result, self.label)), []
        # The risks of a rare outcome would all lie against the axis.
        reach = max((np.quantile(risk, 0.95) for _, _, risk, _, _ in groups), default=1)
        top = next((top for top in (0.05, 0.1, 0.25, 0.5) if 1.1 * reach <= top), 1)
        grid = np.linspace(0, top, POINTS + 1)
        fine = (np.arange(40 * POINTS) + 0.5) / (40 * POINTS)
        for name, outcome, risk, weights, count in groups:
            shares = np.histogram(risk, len(fine), (0, 1), True, weights)[0] / len(fine)
            # Silverman's bandwidth, with what would spill past 0 or 1 folded back.
            width = max(0.9 * risk.std() * count**-0.2, NARROWEST * top)
            bumps = sum(np.exp(-0.5 * np.square((grid[:, None] - at) / width)) for at in (fine, -fine, 2 - fine))
            density = (bumps @ shares / (width * np.sqrt(2 * np.pi))).round(4)
            rows += [(name, outcome, *point) for point in zip(grid, density, strict=True)]
        return learner_rows(result, rows, ["outcome", "risk", "density"])

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(outcome=table["outcome"].replace(classes_called(result)))

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.panels import panels
        from workbench.charts.theme import GUIDE, Series, share_axis

        # Each panel has its own height, since only the shapes matter.
        series = Series(table)
        outcomes = Series(series.table, "outcome", "Outcome")
        series.table = outcomes.table
        base = alt.Chart().encode(
            alt.X("risk:Q", title="Predicted risk", **share_axis(table["risk"].max() if len(table) else 1)),
            alt.Y("density:Q", title="Density", stack=None, axis=alt.Axis(labels=False, ticks=False, grid=False)),
        )
        looks = outcomes.lines()
        # Colours that no learner has in the default comparison, so that an outcome is not taken for one.
        looks["color"] = looks["color"].scale(domain=outcomes.labels, range=["#B2182B", GUIDE])
        marks = [base.mark_line().encode(**looks), base.mark_area(fillOpacity=0.15).encode(looks["color"])]
        return panels(series, [], marks, height=120)

    def caption(self, result: Result) -> str:
        return f"Predicted risks {self.of_class(result)}, by actual outcome."


def _groups(result: Result, label: str | None) -> Iterator[tuple[str, str, np.ndarray, np.ndarray | None, int]]:
    focus, case = cases_of(result, label)
    name, people = result.labels[focus], patients(result.held_out)
    others = [each for each in scored_labels(result) if each != name]
    sides = {name: case, others[0] if len(others) == 1 else f"not {name}": people.weighing.known(~case)}
    weights = people.weighing.weights
    counts = {outcome: people.among(rows) for outcome, rows in sides.items()}
    for run in result.runs:
        for outcome, rows in sides.items():
            if counts[outcome] >= FEWEST_SHOWN:
                risk = run.values[rows, focus].clip(0, 1)
                yield run.name, outcome, risk, None if weights is None else weights[rows], counts[outcome]
