"""How the main score grows with the number of training patients."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.folds import patients_by_stratum
from workbench.errors import WorkbenchError
from workbench.measures.counts import accuracy
from workbench.measures.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.measures.measure import measure
from workbench.study.design import Fold
from workbench.study.fold_models import chosen_learners, refitted_part
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.runner import run_plan
from workbench.views.kit.tables import learner_rows
from workbench.views.result_view import Chart, LearnerNames, ResultView, Subject

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
FEWEST_ROWS = 12


class LearningCurve(ResultView):
    name = "learning-curve"
    title = "Learning curve"
    help = "The score with fewer training patients. Where it still climbs, more patients would help."
    tab, section = "Sample", "sample-size"
    needs = "refit"
    suits = ("comparison",)

    learners: LearnerNames = None

    def rests_on_threshold(self, result: Result) -> bool:
        return result.main_measure is accuracy

    def compute(self, on: Subject) -> ViewTable:
        """Columns: learner, rows (in a training set), measure, value, low, high, reason.

        Each size is a stratified draw of patients from the first repeat's training sets, scored on its held-out rows.
        The largest is taken from the Result, and needs no refit.
        """
        result, plan = on.result, on.plan
        names = chosen_learners(result, plan, self.learners)
        whole, folds = refitted_part(result, plan)
        key, sample = result.main_measure.key, plan.cohort.sample
        full = round(np.mean([len(fold.training_rows(len(sample))) for fold in folds]))
        shares = [share for share in SHARES if share * full >= FEWEST_ROWS]
        if not shares:
            raise WorkbenchError(f"A learning curve needs {2 * FEWEST_ROWS} training rows, but there are {full}.")
        # Only accuracy depends on the threshold, and choosing one by a rule would take five more fits a fold.
        study = plan.study if key == "accuracy" else plan.study.changed(threshold="0.5")
        smaller = replace(plan, study=study, candidates=tuple(each for each in plan.candidates if each.name in names))
        patient, strata = patients_by_stratum(sample)
        rows = []
        for done, share in enumerate(shares, 1):
            thinned = tuple(_thinned(plan, fold, share, patient, strata) for fold in folds)
            size = round(np.mean([len(fold.training_rows(len(sample))) for fold in thinned]))
            for name, estimate in _scores(whole, replace(smaller, folds=thinned), on.jobs).items():
                rows.append((name, size, key, *estimate.cells()))
            if on.progress:
                on.progress(done, len(shares))
        rows += [(name, full, key, *whole.main_estimate(whole.run(name)).cells()) for name in names]
        table = learner_rows(result, rows, ["rows", "measure", *ESTIMATE_COLUMNS])
        if table["value"].isna().all():
            raise WorkbenchError(f"There is no learning curve to draw. {table['reason'].iloc[-1]}")
        table = table.sort_values(["learner", "rows"], ignore_index=True)
        sets = "the training set" if len(folds) == 1 else f"each of {len(folds):,} training sets"
        return ViewTable(table, f"Each size was drawn at random from {sets}, and scored on the data held out from it.")

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.theme import HEIGHT, WIDTH, Series, themed, tips

        title = measure(table["measure"].iloc[0]).title
        series = Series(table[["learner", "rows", "value", "low", "high"]].dropna(subset="value"))
        sizes = sorted(table["rows"].unique().tolist())
        axis = alt.Axis(values=sizes, format=",d", labelOverlap=True)
        base = alt.Chart(series.table).encode(
            alt.X(
                "rows:Q",
                title="Size of the training set",
                scale=alt.Scale(type="log", nice=False, padding=12),
                axis=axis,
            )
        )
        y = alt.Y("value:Q", title=f"Held-out {title}", scale=alt.Scale(zero=False))
        bands = base.mark_area(opacity=0.09).encode(y="low:Q", y2="high:Q", color=series.colour(legend=False))
        tooltip = tips("learner", value=title, low="From", high="To")
        points = base.mark_point(filled=True, opacity=1, size=40).encode(
            y, tooltip=tooltip, **series.points(legend=False)
        )
        chart = alt.layer(bands, base.mark_line().encode(y, **series.lines()), points)
        return themed(
            chart.resolve_legend(color="independent", strokeDash="independent").properties(width=WIDTH, height=HEIGHT)
        )

    def caption(self, result: Result) -> str:
        return (
            f"Learning curves: {result.main_measure.in_sentence} by the size of the training set, with 95% intervals."
        )

    def legend(self, result: Result) -> str:
        return ""


def _scores(whole: Result, plan: Plan, jobs: int | None) -> dict[str, Estimate]:
    try:
        small = run_plan(plan, jobs)
    except WorkbenchError as error:  # too few rows for every learner, which larger sizes may still have
        return {candidate.name: Estimate(reason=str(error)) for candidate in plan.candidates}
    failed = {failure.name: Estimate(reason=f"Failed: {failure.reason}") for failure in small.failures}
    return {run.name: whole.main_estimate(run) for run in small.runs} | failed


def _thinned(plan: Plan, fold: Fold, share: float, patient: np.ndarray, strata: np.ndarray) -> Fold:
    """The fold with a share of each stratum's training patients, and at least two. Larger shares hold the smaller."""
    train = fold.training_rows(len(patient))
    drawn = np.random.default_rng(plan.seed(fold)).permutation(pd.unique(patient[train]))
    by_stratum = pd.Series(strata[drawn]).groupby(strata[drawn])
    kept = drawn[by_stratum.cumcount() < np.maximum(np.rint(share * by_stratum.transform("size")), 2)]
    return replace(fold, train=train[np.isin(patient[train], kept)])
