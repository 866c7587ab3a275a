"""How the prediction moves with one predictor: Friedman's partial dependence."""

from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd

from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError, listing, unknown
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.study.design import Fold
from workbench.study.fold_models import chosen_learners, fold_model, with_progress
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.levels import FEW_VALUES, MOST_LEVELS, commonest, level_name, round_quantiles
from workbench.views.kit.names import (
    class_called,
    column_in_sentence,
    learner_in_sentence,
    outcome_called,
    row_noun,
    yes_or_no,
)
from workbench.views.kit.tables import learner_rows
from workbench.views.result_view import Chart, LearnerNames, NeededLabel, ResultView, Subject
from workbench.views.view import Offer

MOST_MODELS, MOST_ROWS, POINTS = 5, 1000, 19


class Dependence(ResultView):
    name = "dependence"
    title = "How the prediction moves with one predictor"
    help = "The mean prediction if every patient had this value, with all else unchanged."
    tab, section = "Predictors", "predictors"
    is_curve = True
    needs = "refit"
    by_predictor = True

    predictor: Annotated[str, Offer(lambda on: on.result.predictors)]
    learners: LearnerNames = None
    label: NeededLabel = None

    def compute(self, on: Subject) -> ViewTable:
        """The mean prediction when every patient is given one value of a predictor, from its 5th to 95th percentile.

        Columns: learner, predictor, kind (number, date or category), at, level (`at` as text), outcome, prediction, and
        low and high, which are the range over the folds' models.
        """
        result, plan, predictor = on.result, on.plan, self.predictor
        names, sample = chosen_learners(result, plan, self.learners), plan.cohort.sample
        if predictor not in sample.predictors.names:
            raise unknown("predictor called", predictor, sample.predictors.names)
        index, (outcome, focus) = sample.predictors.names.index(predictor), result.outcome.predicted(self.label)
        column = sample.predictors.columns[index]
        grid = value_grid(plan.as_recorded(plan.cohort).values[:, index], column, patients_of(sample))
        if len(grid) < 2:
            raise WorkbenchError(
                f"'{predictor}' lacks two values that enough patients have, so there is nothing to draw."
            )
        rows = np.random.default_rng(result.study.seed).permutation(len(sample))[:MOST_ROWS]
        folds = plan.first_folds[:MOST_MODELS]

        def curve(task: tuple[str, Fold]) -> list[float]:
            model, means = fold_model(plan, *task), []
            for value in grid:
                values = sample.predictors.values[rows]
                values[:, index] = value
                means.append(model.predict(Predictors(values, sample.predictors.columns))[:, focus].mean())
            return means

        curves = np.reshape(
            with_progress(curve, list(product(names, folds)), on.jobs, on.progress), (len(names), len(folds), -1)
        )
        kind = "category" if column.labels is not None else "date" if column.date else "number"
        levels = [level_name(value, column) for value in grid]
        found = (
            (name, predictor, kind, value, level, outcome, means.mean(), means.min(), means.max())
            for name, of_learner in zip(names, curves, strict=True)
            for value, level, means in zip(grid, levels, of_learner.T, strict=True)
        )
        table = learner_rows(
            result, found, ["predictor", "kind", "at", "level", "outcome", "prediction", "low", "high"]
        )
        models = f", and over the models of {len(folds)} folds, whose range is shown" if len(folds) > 1 else ""
        note = (
            f"The mean over {len(rows):,} {row_noun(result)}s, each given the value in turn{models}. It describes the "
            "model, and not what changing the predictor would do to a patient."
        )
        return ViewTable(table, note)

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        outcome, answers = result.outcome, yes_or_no(table["level"], result.titles.label(self.predictor))
        table = table.assign(level=table["level"].map(answers), kind="category") if answers else table
        if not result.labels:
            return super().for_chart(result, table).assign(outcome=f"Predicted {outcome_called(result)}")
        risk = f"Risk of {class_called(result, outcome.labels[outcome.class_of(self.label)])}"
        return super().for_chart(result, table).assign(outcome=risk)

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.theme import HEIGHT, WIDTH, Series, predictor_axis, shortened, themed, tips

        first = table.iloc[0]
        predictor, outcome = (shortened([first[field]], 60)[first[field]] for field in ("predictor", "outcome"))
        levels = shortened(table["level"], 24)
        series = Series(table[["learner", "at", "prediction", "low", "high"]].assign(level=table["level"].map(levels)))
        y = alt.Y("prediction:Q", title=outcome, scale=alt.Scale(zero=False))
        tooltip = tips("learner", "level", prediction="Prediction")
        if first["kind"] == "category":
            axis = alt.Axis(labelAngle=-40 * (len(levels) * max(map(len, levels.values())) > 55))
            scale = alt.Scale(domain=list(levels.values()), paddingInner=0.45, paddingOuter=0.25)
            base = alt.Chart(series.table).encode(
                alt.X("level:N", title=predictor, scale=scale, axis=axis),
                alt.XOffset("learner:N", scale=alt.Scale(domain=series.labels)),
            )
            spread = base.mark_rule(strokeWidth=1.5).encode(y="low:Q", y2="high:Q", color=series.colour())
            marks = base.mark_point(filled=True, opacity=1, size=50).encode(y, tooltip=tooltip, **series.points())
        else:
            x = alt.X("at:Q", title=predictor, scale=alt.Scale(zero=False, nice=False), axis=predictor_axis())
            if first["kind"] == "date":
                series.table["at"] *= 86_400_000  # Vega counts milliseconds
                x = alt.X("at:T", title=predictor, scale=alt.Scale(type="utc"))
            base = alt.Chart(series.table).encode(x)
            colour = series.colour(True, "stroke")
            spread = base.mark_area(fillOpacity=0.1).encode(y="low:Q", y2="high:Q", color=colour)
            marks = base.mark_line().encode(y, tooltip=tooltip, **series.lines())
        return themed(alt.layer(marks, spread).properties(width=WIDTH, height=HEIGHT))

    def caption(self, result: Result) -> str:
        whose = (
            f" of {listing(learner_in_sentence(result.run(name)) for name in self.learners)}" if self.learners else ""
        )
        return f"How the predictions{whose} move with {column_in_sentence(result, self.predictor)}."

    def legend(self, result: Result) -> str:
        return ""


def value_grid(values: np.ndarray, column: Column, people: Patients) -> np.ndarray:
    distinct, codes = np.unique(values, return_inverse=True)
    known = ~np.isnan(distinct)
    if column.labels is None and known.sum() > FEW_VALUES:
        # One row a patient, so that the ends of the grid are never one patient's many visits.
        return round_quantiles(values[np.unique(people.of_row, return_index=True)[1]], np.linspace(0.05, 0.95, POINTS))
    sizes = people.in_each(codes, len(distinct)) * known
    return distinct[np.sort(commonest(sizes, MOST_LEVELS, FEWEST_SHOWN))]
