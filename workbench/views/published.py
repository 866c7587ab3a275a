"""The figure that a paper gets by filtering the whole table first, beside the honest one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import nan
from typing import TYPE_CHECKING

import pandas as pd

from workbench.errors import WorkbenchError, counted
from workbench.measures.measure import measure
from workbench.numerals import with_interval
from workbench.study.lines import split_line
from workbench.study.plan import Candidate
from workbench.study.report import ViewTable
from workbench.study.result import Result, Run
from workbench.study.runner import run_plan
from workbench.views.kit.blocks import Block, Figure, Paragraph, Table
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import learner_rows
from workbench.views.kit.wording import INTERVALS, sentences
from workbench.views.result_view import FIRST_SCREEN, ResultView, Subject
from workbench.weka.figures import figures

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

MEASURES_SHOWN = 4
WEKAS = {"weka_roc": "Weka's ROC area", "weka_accuracy": "Weka's accuracy", "weka_f": "Weka's F-measure"}
HONEST, INFLATED = "Honest: steps inside each fold", "Inflated: steps on the whole table"
WHY = (
    "The inflated figures come from steps that saw the rows which were then tested on, and may have copied, made up "
    "or dropped some of them. Use them only to explain a published figure: new patients will not get them, even where "
    "chance makes one lower than the honest figure"
)

HOLDING_A_FILTER = ("weka-filtered", "weka-attribute-selected")
TAKEN_OUT = (
    "Weka too runs the filter of a FilteredClassifier or an AttributeSelectedClassifier inside each fold, so a paper "
    "that used one has the honest figure. For the inflated one, the filter was taken out and run first"
)


class Published(ResultView):
    name = "published"
    title = "Inflated figure beside the honest one"
    help = (
        "Many papers apply their filters to the whole file before they cross-validate. This repeats that mistake with "
        "your steps. Once added to the report, it stands in the answer too."
    )
    tab, section = FIRST_SCREEN, "scores"
    switch = "Show the inflated figure that a paper gets by running the steps on the whole table"
    needs = "refit"
    suits = ("comparison",)
    wide = True

    @classmethod
    def applies(cls, result: Result) -> bool:
        has_own = any(
            len(split_line(run.line)) > 1 + bool(run.columns) or run.family in HOLDING_A_FILTER for run in result.runs
        )
        return result.study.test is None and bool(result.study.steps or has_own)

    def rests_on_threshold(self, result: Result) -> bool:
        return True

    def compute(self, on: Subject) -> ViewTable:
        """Columns: learner, measure, honest, honest_low, honest_high, inflated. The main measure comes first."""
        from workbench.study.published import inflated_plan

        result, plan = on.result, on.plan
        if result.study.test:
            raise WorkbenchError("No step sees a separate test file, so there is no inflated figure to repeat.")
        finished, by_steps = {run.name for run in result.rivals}, dict[tuple, list[Candidate]]()
        for candidate in map(Candidate.taken_apart, plan.candidates):
            if candidate.steps and candidate.name in finished:
                by_steps.setdefault((candidate.columns, candidate.steps), []).append(candidate)
        if not by_steps:
            raise WorkbenchError(
                "The view published needs a step, such as SMOTE or select. Give the paper's filter as a step, and "
                "compare again."
            )
        rows, notes = dict[str, list[tuple]](), [WHY]
        notes += [TAKEN_OUT] if any(run.family in HOLDING_A_FILTER for run in result.runs) else []
        for done, candidates in enumerate(by_steps.values(), 1):
            inflated = run_plan(inflated_plan(plan, candidates), on.jobs)
            inflated = replace(inflated, report=result.report)  # for its moved threshold
            rows |= {run.name: list(_rows(result, inflated, run.name)) for run in inflated.runs}
            notes += [f"On the whole table, {each.name} failed: {each.reason}" for each in inflated.failures]
            if inflated.included_rows != result.included_rows:
                sizes = f"{counted(result.included_rows, 'row')} into {inflated.included_rows:,}"
                notes.append(f"On the whole table, the steps turned {sizes}")
            if on.progress:
                on.progress(done, len(by_steps))
        ordered = (row for run in result.runs for row in rows.get(run.name, ()))
        table = learner_rows(result, ordered, ["measure", "honest", "honest_low", "honest_high", "inflated"])
        return ViewTable(table, sentences(*dict.fromkeys(notes)))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        cells = []
        for learner, key, honest, low, high, inflated in table.itertuples(index=False):
            known = None if key in WEKAS else measure(key)
            figures = with_interval(honest, low, high, known), f"{with_interval(inflated, nan, nan, known)} (inflated)"
            cells.append([learner, known.title if known else WEKAS[key], *figures])
        pooled = "Weka's figures are those of its text: pooled over the folds, and with any weights."
        notes = (INTERVALS, *([pooled] if table["measure"].isin(WEKAS).any() else ()))
        return Printed(pd.DataFrame(cells, columns=["Learner", "Measure", HONEST, INFLATED]), notes)

    def chart(self, table: pd.DataFrame) -> "Chart":
        import altair as alt

        from workbench.charts.forest import forest
        from workbench.charts.theme import COLOURS, shortened

        main, rows = _main(table), []
        names = shortened(main["learner"])
        for learner, key, honest, low, high, inflated in main.itertuples(index=False):
            rows.append((f"{names[learner]}: honest", "honest", key, honest, low, high, ""))
            rows.append((f"{names[learner]}: inflated", "inflated", key, inflated, nan, nan, " (inflated)"))
        drawn = pd.DataFrame(rows, columns=["name", "learner", "measure", "value", "low", "high", "remark"])
        kinds = partial(alt.Scale, domain=["honest", "inflated"])
        looks = {
            "color": alt.Color("learner:N", scale=kinds(range=list(COLOURS[:2])), legend=None),
            "shape": alt.Shape("learner:N", scale=kinds(range=["circle", "triangle-up"]), legend=None),
        }
        return forest(drawn, f"{measure(main['measure'].iloc[0]).title} (95% CI)", None, looks)

    def caption(self, result: Result) -> str:
        return "The honest scores, beside the inflated ones that come from applying the steps before the folds."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        table = found.frame
        yield Paragraph(found.note, "Not a result.", "warning")
        printed = Table.of_printed(self.name, self.caption(result), self.printed(result, table), table, stubs=2)
        yield printed.without_repeats(1)
        caption = f"The honest {result.main_measure.in_sentence} of each learner, and the inflated one."
        yield Figure(f"{self.name}-chart", caption, partial(self.chart, table), _main(table))


def in_answer(result: Result, table: pd.DataFrame) -> str:
    """The best inflated figure, which a paper would lead with, and the same learner's honest one."""
    key, main = result.main_measure, _main(table).dropna(subset="inflated")
    if main.empty:
        return ""
    best = main.loc[(key.sign * main["inflated"]).idxmax()]
    run = result.run(best["learner"])
    inflated, honest = (with_interval(x, nan, nan, key) for x in (best["inflated"], result.main_estimate(run).value))
    return (
        f"Applying the steps to the whole table before the folds, as many papers do, gives {run.called} an inflated "
        f"{key.in_sentence} of {inflated}, where the honest one is {honest}."
    )


def _main(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["measure"] == table["measure"].iloc[0]]


def _rows(result: Result, inflated: Result, name: str) -> Iterator[tuple]:
    """The inflated figures get no interval, since nothing true lies within one."""
    sides = [(each, each.run(name)) for each in (result, inflated)]
    as_weka = result.study.preset == "weka" and result.labels
    measures = list(dict.fromkeys([result.main_measure, *(() if as_weka else result.outcome.headline)]))
    for each in measures[:MEASURES_SHOWN]:
        honest, other = (each.estimate(side.scored(run)) for side, run in sides)
        yield name, each.key, honest.value, honest.low, honest.high, other.value
    if as_weka:
        for key, ours, theirs in zip(WEKAS, *(_wekas(side, run) for side, run in sides), strict=True):
            yield name, key, ours, nan, nan, theirs


def _wekas(result: Result, run: Run) -> tuple[float, float, float]:
    found = figures(result.scored(run))
    *_, f_measure, _, roc_area, _ = found.weighted
    return roc_area, found.accuracy, f_measure
