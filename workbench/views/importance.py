"""Which predictors matter: how much the held-out score suffers when one is shuffled among the patients."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
import pandas as pd

from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model, Preprocessed
from workbench.measures.estimate import ESTIMATE_COLUMNS, Estimate, Spread, around
from workbench.measures.measure import Measure
from workbench.measures.measure import measure as measure_called
from workbench.measures.weighing import weighing_for
from workbench.numerals import decimals_to_show, with_interval
from workbench.steps.encode import Encoding
from workbench.steps.step import Chain
from workbench.study.design import Fold
from workbench.study.fold_models import chosen_learners, fold_model, refitted_part, with_progress
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.restricting import restricted
from workbench.study.result import Result
from workbench.study.winner import contenders, leader
from workbench.views.kit.names import learner_in_sentence, row_noun
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import learner_rows
from workbench.views.kit.wording import INTERVALS
from workbench.views.result_view import Chart, ResultView, Subject, best_learner, learner_names
from workbench.views.view import Offer

MOST_ROWS, FEWEST_ROWS, MOST_SHUFFLES = 20_000, 2_000, 5
# What one view may cost: rows put through the model, their cells, and the cells that a thread holds at once.
PREDICTIONS, CELLS, CELLS_AT_ONCE = 600_000, 400_000_000, 2_000_000
FEWEST_COLUMNS, SCREENING_ROWS = 20, 5_000
PREDICTORS_DRAWN = 20


class Importance(ResultView):
    name = "importance"
    title = "Which predictors matter"
    help = "How much the held-out score suffers when one predictor is shuffled among the patients. It shows no cause."
    tab, section = "Predictors", "predictors"
    needs = "refit"
    by_predictor = True

    learner: Annotated[str | None, Offer(learner_names, best_learner)] = None

    def reported(self, result: Result) -> Self:
        run = result.run(self.learner or leader(result))
        return self.changed(learner=run.alias or run.name)

    def compute(self, on: Subject) -> ViewTable:
        """A row a predictor, weightiest first: learner, predictor, measure, value, low, high, reason.

        `value` is how much worse the score gets. The learner is by default the best. The note states any cap.
        """
        result, plan = on.result, on.plan
        best = [run.name for run in contenders(result) if not run.is_score][:1]
        name = chosen_learners(result, plan, [self.learner] if self.learner else best)[0]
        whole, folds = refitted_part(result, plan)
        predictors = plan.scored.sample.predictors
        measure = result.outcome.sensitive(whole.scheme, coarse=len(predictors.columns) > len(whole.held_out.y))
        effort = effort_for(len(whole.held_out.y), len(predictors.columns))
        rng = np.random.default_rng(result.study.seed)
        used = rng.permutation(len(whole.held_out.y)) < effort.rows
        rows = np.concatenate([fold.test for fold in folds])[used]
        folds = [fold for fold, span in zip(folds, whole.held_out.slices, strict=True) if used[span].any()]
        part = restricted(replace(whole, runs=(whole.run(name),)), used)
        run, spans = part.runs[0], part.held_out.slices
        if not (before := measure.estimate(part.scored(run))).defined:
            raise WorkbenchError(f"There is no score for a shuffle to spoil. {before.reason}")
        # Values are swapped among all the held-out rows, since a fold of leave-one-out has nobody to swap with.
        donors = np.array([rng.permutation(rows) for _ in range(effort.shuffles)])

        def shuffle(task: tuple[Fold, slice]) -> dict[int, np.ndarray]:
            fold, span = task
            columns = _screened(plan, fold, effort.columns)
            return _shuffled(fold_model(plan, name, fold), predictors, rows[span], donors[:, span], columns)

        changed = with_progress(shuffle, list(zip(folds, spans, strict=True)), on.jobs, on.progress)
        found = []
        for column in sorted(set().union(*changed)):
            values = np.repeat(run.values[None], effort.shuffles, axis=0)
            for span, of_fold in zip(spans, changed, strict=True):
                values[:, span] = of_fold.get(column, run.values[span])
            harm = _harm(before, [measure.estimate(part.scored(replace(run, values=each))) for each in values], measure)
            found.append((name, predictors.columns[column].name, measure.key, *harm.cells()))
        table = learner_rows(result, found, ["predictor", "measure", *ESTIMATE_COLUMNS])
        table = table.sort_values("value", ascending=False, kind="stable", ignore_index=True)
        scored = len(result.held_out.y) // result.held_out.repeats
        return ViewTable(table, _note(effort, scored, len(predictors.columns), measure, row_noun(result)))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        cut = []
        if result.pixels and len(table) > PREDICTORS_DRAWN:
            table, cut = table.head(PREDICTORS_DRAWN), [f"The first {PREDICTORS_DRAWN} of {len(table):,} are listed."]
        decimals, shown = decimals_to_show(table["value"].max()), measure_called(table["measure"].iloc[0])
        changes = [with_interval(row.value, row.low, row.high, shown, decimals) for row in table.itertuples()]
        cells = {"Predictor": self.for_chart(result, table)["predictor"], _change(shown): changes}
        return Printed(pd.DataFrame(cells), (*cut, INTERVALS, *dict.fromkeys(filter(None, table["reason"]))))

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.forest import forest
        from workbench.charts.theme import Series, shortened

        series, shown = Series(table.head(PREDICTORS_DRAWN)), measure_called(table["measure"].iloc[0])
        names = series.table["predictor"]
        title = f"{_change(shown)} (95% CI)"
        named = series.table.assign(name=names.map(shortened(names)))
        decimals = decimals_to_show(table["value"].max())
        return forest(named, title, 0, series.points(legend=False), decimals)

    def caption(self, result: Result) -> str:
        learner = learner_in_sentence(result.run(self.learner or leader(result)))
        return f"The predictors that {learner} relies on, by permutation importance."

    def legend(self, result: Result) -> str:
        return f"The first {PREDICTORS_DRAWN} are drawn." if len(result.predictors) > PREDICTORS_DRAWN else ""


def _change(measure: Measure) -> str:
    return f"{'Fall' if measure.higher_is_better else 'Rise'} in {measure.in_sentence} when shuffled"


@dataclass(frozen=True)
class Effort:
    """How many held-out rows are used, how many predictors are shuffled in a fold, and how often each."""

    rows: int
    columns: int
    shuffles: int


def effort_for(rows: int, width: int) -> Effort:
    affordable = min(PREDICTIONS, CELLS // width)
    rows = min(rows, MOST_ROWS, max(FEWEST_ROWS, affordable // width))
    columns = min(width, max(FEWEST_COLUMNS, affordable // rows))
    return Effort(rows, columns, max(1, min(MOST_SHUFFLES, affordable // (rows * columns))))


def _harm(before: Estimate, after: list[Estimate], measure: Measure) -> Estimate:
    value = measure.sign * float(np.mean([before.value - each.value for each in after]))
    spreads = [(before.spread - each.spread).deviations for each in after if before.spread and each.spread]
    if before.spread is None or not spreads:
        return Estimate(value, reason=before.reason)
    spread = Spread(np.mean(spreads, axis=0), before.spread.freedom, before.spread.units)
    return around(value, spread)


def _shuffled(
    model: Model, predictors: Predictors, rows: np.ndarray, donors: np.ndarray, columns: np.ndarray
) -> dict[int, np.ndarray]:
    """For each column, the rows' predictions under each shuffle of it. Many columns go through the model at once."""
    model, own, source = _behind_encoding(model, predictors, np.vstack([rows, donors]).ravel())
    plain, *given = own.values.reshape(1 + len(donors), len(rows), -1)
    found: dict[int, np.ndarray] = {}
    together = max(1, CELLS_AT_ONCE // (plain.size * len(donors)))
    for start in range(0, len(columns), together):
        batch = columns[start : start + together].tolist()
        copies = np.tile(plain, (len(batch), len(donors), 1, 1))
        for copy, column in zip(copies, batch, strict=True):
            made = np.flatnonzero(source == column)
            copy[:, :, made] = [each[:, made] for each in given]
        values = model.predict(Predictors(copies.reshape(-1, plain.shape[1]), own.columns))
        found |= dict(zip(batch, values.reshape(*copies.shape[:3], -1), strict=True))
    return found


def _behind_encoding(model: Model, predictors: Predictors, rows: np.ndarray) -> tuple[Model, Predictors, np.ndarray]:
    """The model, the rows as it takes them, and the predictor that each of their columns comes from.

    An encoding takes each predictor alone, so rows are encoded once, and not again for every shuffle.
    """
    if isinstance(model, Preprocessed) and isinstance(model.transform, Chain):
        match model.transform.transforms:
            case (Encoding() as encoding,) if len(encoding.source):
                source = np.append(encoding.source, encoding.cutoffs.source) if encoding.cutoffs else encoding.source
                return model.model, encoding.apply(predictors.take(rows)), source
    return model, predictors.take(rows), np.arange(len(predictors.columns))


def _screened(plan: Plan, fold: Fold, most: int) -> np.ndarray:
    """The columns to shuffle: all or, of too many, those most correlated with the outcome in the training rows."""
    whole = plan.cohort.sample
    if most >= len(whole.predictors.columns):
        return np.arange(len(whole.predictors.columns))
    train = fold.training_rows(len(whole))
    sample = whole.take(train[:: -(-len(train) // SCREENING_ROWS)])
    outcome = np.column_stack([*map(weighing_for(sample.follow_up).completed, sample.response.targets(sample.y))])
    return np.argsort(-np.abs(_unit(sample.predictors.values).T @ _unit(outcome)).max(axis=1), kind="stable")[:most]


def _unit(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    centred = np.where(known, values - values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1), 0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)


def _note(effort: Effort, rows: int, width: int, measure: Measure, noun: str) -> str:
    times = "once" if effort.shuffles == 1 else f"{effort.shuffles} times"
    which = f"{effort.rows:,} of the {rows:,}" if effort.rows < rows else "the"
    note = f"The change in {measure.in_sentence} when a predictor is shuffled {times} among {which} held-out {noun}s."
    if effort.columns < width:
        note += (
            f" In each fold, only the {effort.columns:,} of {width:,} predictors most correlated with the outcome in "
            "its training data were shuffled; the others count as no change."
        )
    return f"{note} Predictors that say the same thing hide each other, and none is shown to be a cause."
