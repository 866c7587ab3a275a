"""The answer, the comparative table and the differences between learners."""

import re
from collections.abc import Iterator, Sequence
from math import nan
from typing import Any

import pandas as pd

from workbench.errors import counted
from workbench.evaluation.by_fold import fold_scores
from workbench.evaluation.comparative import comparative_table, differences_table, printed_scores
from workbench.evaluation.differences import compared_measures, differences
from workbench.evaluation.measures import in_sentence, main_measure, measure
from workbench.evaluation.patients import FEWEST_SHOWN, patients
from workbench.evaluation.printing import with_interval
from workbench.evaluation.scores import class_scores, scores
from workbench.evaluation.verdict import verdict
from workbench.evaluation.winner import contenders
from workbench.report.document import Block, Paragraph, Supplement, Table, Verbatim
from workbench.report.wording import scored_counts, scored_rows, sentence, sentences
from workbench.study.result import Result
from workbench.weka.notes import weka_notes
from workbench.weka.text import weka_text

ESTIMATES_ON_ONE_LINE = 4
PAIRS_PRINTED = 45
CLASS_MEASURES = ("auc", "sensitivity", "specificity", "ppv", "f1")
INTERVALS = "95% intervals are in brackets."
SPELLED_OUT = {
    "auc": "AUC, area under the ROC curve",
    "ppv": "PPV and NPV, positive and negative predictive value",
    "mcc": "MCC, Matthews correlation",
    "lr_positive": "LR, likelihood ratio",
    "rmse": "RMSE, root mean squared error",
    "mae": "MAE, mean absolute error",
}


def answer(result: Result) -> Iterator[Block]:
    yield Paragraph(verdict(result), tone="answer")
    yield from _inflating(result)[1:]  # the verdict opens with the first
    task = f"The outcome was '{result.study.target}'{_for_class(result)}"
    given = f"The learners were given {counted(len(result.predictors), 'predictor')}"
    yield Paragraph(sentences(task, given, result.methods[0], scored(result)))
    if result.moved_threshold is not None:
        yield Paragraph(threshold(result), tone="warning")


def scored(result: Result) -> str:
    people = patients(result.held_out)
    whose = f" from {counted(people.count, 'patient')}" if people.grouped else ""
    events = (
        "" if result.positive is None else f"; {scored_counts(result)[result.positive]:,} of the rows were positive"
    )
    return f"The scores rest on {counted(scored_rows(result).stop, 'row')}{whose}{events}"


def _inflating(result: Result) -> list[Paragraph]:
    texts = [finding.text for finding in result.findings if finding.level == "inflates"]
    return [Paragraph(text, "These scores may be inflated.", "warning") for text in texts]


def warnings(result: Result) -> Iterator[Block]:
    """What no choice of sections may hide from a reader of the scores."""
    yield from _inflating(result)
    if result.partial:
        yield Paragraph("Later repeats were still running when this report was written.", "Unfinished.", "warning")


def threshold(result: Result) -> str:
    """How a prediction became a class."""
    if not result.labels:
        return ""
    if result.positive is None:
        return "Each patient was given the most probable class."
    if result.moved_threshold is None:
        return result.study.rule.describe()
    return (
        f"The threshold was moved to {result.moved_threshold:g} after seeing the results, so the figures that depend "
        "on it may be optimistic."
    )


def comparison(result: Result) -> Iterator[Block]:
    long = scores(result)
    keys = list(long["measure"].unique())
    printed = comparative_table(result, keys)
    # Learners across and measures down, so that every measure fits with its interval.
    header = ["Measure", *printed.cells["Learner"]]
    rows = printed.cells.iloc[:, 1:].T.reset_index().to_numpy().tolist()
    glossary = "; ".join(text for key, text in SPELLED_OUT.items() if key in keys)
    timing = "Time is the total spent fitting and predicting"
    yield Table(
        "scores",
        f"Performance of each learner on held-out rows{_for_class(result)}.",
        header,
        stacked(rows, len(header) - 1),
        _learners_across(result, long),
        sentences(INTERVALS, threshold(result), glossary, timing, *printed.notes),
    )
    yield from map(Paragraph, weka_notes(result))
    for failure in result.failures:
        yield Paragraph(sentence(failure.reason), f"{failure.name} could not be fitted.", "warning")


def classes(result: Result) -> Iterator[Block]:
    if not result.labels or result.positive is not None:
        return
    long, shown, best = class_scores(result), sizeable_classes(result), leader(result)
    few = f"Classes of under {FEWEST_SHOWN} rows are too small to score alone"
    if len(shown):
        yield score_table(
            "classes",
            f"Performance of {best} for each class against the rest.",
            shown[shown["learner"] == best].rename(columns={"label": "class"}),
            ["class", "rows"],
            CLASS_MEASURES,
            few if len(shown) < len(long) else "",
        )
    yield Supplement("classes", "Each learner's performance for each class.", wide(long, ["learner", "label", "rows"]))


def sizeable_classes(result: Result) -> pd.DataFrame:
    """`class_scores`, without the classes whose scores would be those of a patient or two."""
    long = class_scores(result)
    return long[long["rows"] >= FEWEST_SHOWN]


def pairs(result: Result) -> Iterator[Block]:
    if len(result.runs) < 2:
        return
    main, everything = main_measure(result), differences(result)
    printed = differences_table(result)
    numbers = everything[everything["measure"] == main.key].reset_index(drop=True)
    caption = f"Paired differences in {in_sentence(main)}"
    shown = pairs_shown(result, numbers)
    caption += "" if shown.all() else f" between {leader(result)} and each other learner"
    numbers = numbers[shown]
    favours = f"A {'positive' if main.higher_is_better else 'negative'} difference favours the first learner"
    cells = printed.cells[shown].drop(columns="Test")
    note = sentences(favours, INTERVALS, f"The p values are from the {numbers['test'].iloc[0]} test", *printed.notes)
    yield Table("differences", f"{caption}.", list(cells), cells.to_numpy().tolist(), numbers, note)
    if len(compared_measures(result)) > 1 or len(numbers) < len(everything):
        yield Supplement("differences", "Paired differences in every measure that was tested.", everything)


def weka(result: Result) -> Iterator[Block]:
    if result.study.preset == "weka":
        yield from (Verbatim(part.strip("\n")) for part in re.split(r"\n(?==== )", weka_text(result)))


def pairs_shown(result: Result, pairs: pd.DataFrame) -> pd.Series:
    """Which pairs to print: all of them or, among very many learners, those with the best."""
    best = leader(result)
    return (pairs["a"] == best) | (pairs["b"] == best) | (len(pairs) <= PAIRS_PRINTED)


def sites(result: Result) -> Iterator[Block]:
    if not any(fold.name for fold in result.held_out.folds):
        return
    main, table = main_measure(result), fold_scores(result)
    names, across = [run.name for run in result.runs], table.pivot(index="fold", columns="learner", values=main.key)
    facts = list(table.drop_duplicates("fold")[["name", "rows"]].itertuples(index=False))
    numbers = pd.concat([pd.DataFrame(facts, columns=["Site", "Rows"]), across[names].reset_index(drop=True)], axis=1)
    rows = [
        [site, f"{size:,}", *(with_interval(value, nan, nan, main.key) for value in values)]
        for site, size, *values in numbers.to_numpy()
    ]
    caption = f"The {in_sentence(main)} at each site, from models fitted on the other sites."
    yield Table("sites", caption, ["Site", "Rows", *names], rows, numbers)


def leader(result: Result) -> str:
    """The learner to show where there is room for only one."""
    return (contenders(result) or result.runs)[0].name


def score_table(
    key: str, caption: str, long: pd.DataFrame, by: Sequence[str], measures: Sequence[str], note: str = ""
) -> Table:
    """A long table of scores with the `by` columns down and the measures across."""
    keys = [each for each in measures if each in set(long["measure"])]
    printed = printed_scores(long, by, keys)
    rows = stacked(printed.cells.to_numpy().tolist(), len(keys), len(by))
    notes = sentences(INTERVALS if long["low"].notna().any() else "", note, *printed.notes)
    return Table(key, caption, list(printed.cells), rows, wide(long, by), notes)


def stacked(rows: Sequence[Sequence[Any]], estimates: int, names: int = 1) -> list[list[str]]:
    """The rows, with each interval under its value if there are too many for one line."""
    gap = " " if estimates + names - 1 <= ESTIMATES_ON_ONE_LINE else "\n"
    return [[*row[:names], *(_under(cell, gap) for cell in row[names:])] for row in rows]


def without_repeats(rows: Sequence[Sequence[str]], names: int) -> list[list[str]]:
    """The rows, with their first cells blank where they say what the row above says."""
    return [
        [*([""] * names if at and row[:names] == rows[at - 1][:names] else row[:names]), *row[names:]]
        for at, row in enumerate(rows)
    ]


def _under(cell: str, gap: str) -> str:
    return cell.replace(" ", gap, 1) if " to " in cell else cell


def wide(long: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For a spreadsheet: a column for each measure, and one for each end of its interval."""
    records: dict[tuple, dict[str, Any]] = {}
    for *names, key, value, low, high in long[[*by, "measure", "value", "low", "high"]].itertuples(index=False):
        title = measure(key).title
        record = records.setdefault(tuple(names), dict(zip(map(str.capitalize, by), names, strict=True)))
        record |= {title: value, f"{title} low": low, f"{title} high": high}
    return pd.DataFrame(list(records.values()))


def _learners_across(result: Result, long: pd.DataFrame) -> pd.DataFrame:
    """The comparative table's numbers, laid out as it is printed."""
    columns = [
        pd.Series([*(measure(key).title for key in long["measure"].unique()), "Time in seconds"], name="Measure")
    ]
    for run in result.runs:
        own = long[long["learner"] == run.name]
        columns.append(pd.Series([*own["value"], run.seconds], name=run.name))
        columns += [pd.Series(own[end].to_numpy(), name=f"{run.name} {end}") for end in ("low", "high")]
    return pd.concat(columns, axis=1)


def _for_class(result: Result) -> str:
    return "" if result.positive is None else f", with '{result.study.positive}' as the positive class"
