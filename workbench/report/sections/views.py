"""The tables that needed the data or a refit, and so were kept with the Result. A report prints those it finds."""

from collections.abc import Iterator

import pandas as pd

from workbench.evaluation.characteristics import characteristics_table
from workbench.evaluation.measures import in_sentence, measure
from workbench.evaluation.subgroups import subgroups_table
from workbench.report.document import Block, Figure, Paragraph, Table
from workbench.report.sections.figures import drawing, grouped
from workbench.report.sections.scores import INTERVALS, leader, stacked, threshold, without_repeats
from workbench.report.wording import sentences
from workbench.study.result import Result

PREDICTORS_DRAWN = 20


def kept(result: Result, kind: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The views of one kind, each with what follows the kind in its key."""
    for key, table in result.views.items():
        name, _, rest = key.partition(":")
        if name == kind and not table.empty:
            yield rest, table


def characteristics(result: Result) -> Iterator[Block]:
    for which, table in kept(result, "characteristics"):
        printed = characteristics_table(table)
        yield Table(
            "characteristics",
            f"Characteristics of the patients{f' ({which})' if which else ''}, by outcome.",
            [name.replace(" (n = ", "\n(n = ") for name in printed.cells],
            printed.cells.to_numpy().tolist(),
            table,
            sentences(*printed.notes),
        )


def subgroups(result: Result) -> Iterator[Block]:
    for column, table in kept(result, "subgroups"):
        printed = subgroups_table(table)
        rows = stacked(printed.cells.to_numpy().tolist(), printed.cells.shape[1] - 3, 3)
        note = sentences(INTERVALS, threshold(result), *printed.notes)
        caption = f"Performance by '{column}'."
        yield Table("subgroups", caption, list(printed.cells), without_repeats(rows, 2), table, note, stubs=3)
        yield from grouped("subgroups", table, "subgroup", f"by '{column}'", leader(result))


def predictors(result: Result) -> Iterator[Block]:
    for learner, table in kept(result, "importance"):
        cut = f"The first {PREDICTORS_DRAWN} of {len(table):,} are drawn" if len(table) > PREDICTORS_DRAWN else ""
        chart = drawing("forest:importance_chart", table, PREDICTORS_DRAWN)
        caption = f"The predictors that {learner} relies on, by permutation importance."
        yield Figure("importance", caption, chart, table, sentences(_note(table), cut))
    for _, table in kept(result, "dependence"):
        whose = f"the predictions of {table['learner'].iloc[0]}" if table["learner"].nunique() == 1 else "predictions"
        caption = f"How {whose} move with '{table['predictor'].iloc[0]}'."
        yield Figure("dependence", caption, drawing("dependence:dependence_chart", table), table, _note(table))


def sample_size(result: Result) -> Iterator[Block]:
    for _, table in kept(result, "sample-size"):
        if _note(table):
            yield Paragraph(_note(table))
        columns = table[["criterion", "needed", "available", "enough"]].itertuples(index=False)
        yield Table(
            "sample-size",
            "The patients needed by the criteria of Riley and others.",
            ["Criterion", "Needed", "Available", "Met"],
            [[name, f"{needed:,}", f"{there:,}", "yes" if met else "no"] for name, needed, there, met in columns],
            table,
        )
    for _, table in kept(result, "learning-curve"):
        caption = f"Learning curves: {_title(table)} by the number of training rows, with 95% intervals."
        yield Figure("learning-curve", caption, drawing("curves:learning_curve_chart", table), table, _note(table))


def _note(table: pd.DataFrame) -> str:
    return str(table.attrs.get("note", ""))


def _title(table: pd.DataFrame) -> str:
    return in_sentence(measure(table["measure"].iloc[0]))
