"""The tables that needed the data or a refit, and so were kept with the Result. A report prints those it finds."""

from collections.abc import Iterator

import pandas as pd

from workbench.evaluation.characteristics import characteristics_table
from workbench.evaluation.measures import in_sentence, measure
from workbench.evaluation.subgroups import subgroups_table
from workbench.evaluation.tables import class_name, ignores_predictors
from workbench.report.document import Block, Figure, Paragraph, Table
from workbench.report.sections.figures import drawing, grouped
from workbench.report.sections.scores import INTERVALS, leader, stacked, threshold, without_repeats
from workbench.report.wording import sentences
from workbench.study.result import Result

PREDICTORS_DRAWN = 20


def kept(result: Result, kind: str) -> list[pd.DataFrame]:
    """The views of one kind. One that was asked for in two ways, as by default and by name, is given once."""
    tables: list[pd.DataFrame] = []
    for key, table in result.views.items():
        if key.partition(":")[0] == kind and not table.empty and not any(map(table.equals, tables)):
            tables.append(table)
    return tables


def characteristics(result: Result) -> Iterator[Block]:
    for table in sorted(kept(result, "characteristics"), key=_of_test_file):
        printed = characteristics_table(table)
        tested = _of_test_file(table)
        where = "" if not result.study.test else " in the test file" if tested else " in the training table"
        yield Table(
            "test-characteristics" if tested else "characteristics",
            f"Characteristics of the patients{where}{', by outcome' * (table['group'].nunique() > 1)}.",
            [name.replace(" (n = ", "\n(n = ") for name in printed.cells],
            printed.cells.to_numpy().tolist(),
            table,
            sentences(*printed.notes),
        )


def subgroups(result: Result) -> Iterator[Block]:
    # A learner that ignores the predictors has nothing to show in any subgroup.
    shown = [run.name for run in result.runs if not ignores_predictors(run)] or [run.name for run in result.runs]
    for whole in kept(result, "subgroups"):
        table, label = whole[whole["learner"].isin(shown)], whole.attrs.get("label")
        where = f"by '{table['column'].iloc[0]}'"
        where += "" if label is None else f", for {class_name(result, label)} against the rest"
        printed = subgroups_table(table)
        rows = stacked(printed.cells.to_numpy().tolist(), printed.cells.shape[1] - 3, 3)
        note = sentences(INTERVALS, threshold(result), *printed.notes)
        caption = f"Performance {where}."
        yield Table("subgroups", caption, list(printed.cells), without_repeats(rows, 2), table, note, stubs=3)
        yield from grouped("subgroups", table, "subgroup", where, leader(result))


def predictors(result: Result) -> Iterator[Block]:
    for table in kept(result, "importance"):
        cut = f"The first {PREDICTORS_DRAWN} of {len(table):,} are drawn" if len(table) > PREDICTORS_DRAWN else ""
        chart = drawing("importance", table, PREDICTORS_DRAWN)
        caption = f"The predictors that {table['learner'].iloc[0]} relies on, by permutation importance."
        yield Figure("importance", caption, chart, table, sentences(_note(table), cut))
    for table in kept(result, "dependence"):
        whose = f" of {table['learner'].iloc[0]}" if table["learner"].nunique() == 1 else ""
        caption = f"How the predictions{whose} move with '{table['predictor'].iloc[0]}'."
        yield Figure("dependence", caption, drawing("dependence", table), table, _note(table))


def sample_size(result: Result) -> Iterator[Block]:
    for table in kept(result, "sample-size"):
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
    for table in kept(result, "learning-curve"):
        caption = f"Learning curves: {_title(table)} by the number of training rows, with 95% intervals."
        yield Figure("learning-curve", caption, drawing("learning-curve", table), table, _note(table))


def _of_test_file(table: pd.DataFrame) -> bool:
    return bool(table.attrs.get("test_file"))


def _note(table: pd.DataFrame) -> str:
    return str(table.attrs.get("note", ""))


def _title(table: pd.DataFrame) -> str:
    return in_sentence(measure(table["measure"].iloc[0]))
