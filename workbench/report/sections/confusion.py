"""The confusion matrices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.evaluation import printing
from workbench.evaluation.confusion import confusion
from workbench.report.document import Block, Strong, Supplement, Table
from workbench.report.sections.scores import threshold
from workbench.report.wording import sentences
from workbench.study.result import Result

CLASSES_WITH_SHARES = 5
CLASSES_PRINTED = 40
MISTAKES_PRINTED = 15


def matrices(result: Result) -> Iterator[Block]:
    if not result.labels:
        return
    repeats = result.held_out.repeats
    averaged = f"Counts are means over the {repeats} repeats" if repeats > 1 else ""
    note = sentences(averaged, threshold(result))
    if len(result.labels) <= CLASSES_WITH_SHARES:
        yield _all_in_one(result, note)
        return
    for run in result.runs:
        counts = confusion(result, run.name)
        caption = f"Confusion matrix of {run.name}."
        if len(result.labels) <= CLASSES_PRINTED:
            yield _numbered(counts, caption, note)
        else:
            yield _commonest_mistakes(counts, run.name, note)
            yield Supplement("confusion", caption, _numbers(counts), note)


def _all_in_one(result: Result, note: str) -> Table:
    rows, numbers = [], []
    for run in result.runs:
        counts, shares = confusion(result, run.name), confusion(result, run.name, shares=True)
        for place, label in enumerate(result.labels):
            cells = zip(counts.iloc[place], shares.iloc[place], strict=True)
            shown = [printing.count(count) + ("" if np.isnan(share) else f" ({share:.1%})") for count, share in cells]
            rows.append(["" if place else run.name, label, *_right_in_bold(shown, place)])
        numbers.append(_numbers(counts))
        numbers[-1].insert(0, "Learner", run.name)
    return Table(
        "confusion",
        "Confusion matrix of each learner.",
        ["Learner", "Actual class", *result.labels],
        rows,
        pd.concat(numbers, ignore_index=True),
        sentences("Right calls are in bold, and percentages are of the actual class", note),
        stubs=2,
        spanner="Predicted class",
    )


def _numbered(counts: pd.DataFrame, caption: str, note: str) -> Table:
    """The columns go by the numbers of the rows, as twenty names would not fit across a page."""
    rows = [
        [f"{number}. {label}", *_right_in_bold([printing.count(n) if n else "·" for n in cells], number - 1)]
        for number, (label, cells) in enumerate(zip(counts.index, counts.to_numpy(), strict=True), 1)
    ]
    header = ["Actual class", *map(str, range(1, len(counts) + 1))]
    note = sentences("Columns are numbered as the rows are. Right calls are in bold, and a dot stands for none", note)
    return Table("confusion", caption, header, rows, _numbers(counts), note, spanner="Predicted class")


def _commonest_mistakes(counts: pd.DataFrame, learner: str, note: str) -> Table:
    cells = counts.stack().rename("rows").reset_index()
    wrong = cells[(cells["actual"] != cells["predicted"]) & (cells["rows"] > 0)].nlargest(MISTAKES_PRINTED, "rows")
    return Table(
        "mistakes",
        f"The commonest mistakes of {learner}.",
        ["Actual class", "Predicted class", "Rows"],
        [[actual, called, printing.count(rows)] for actual, called, rows in wrong.itertuples(index=False)],
        wrong,
        sentences("The Excel report and the .zip bundle hold the whole matrix", note),
        stubs=2,
    )


def _right_in_bold(cells: list[str], right: int) -> list[str]:
    return [Strong(cell) if place == right else cell for place, cell in enumerate(cells)]


def _numbers(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.add_prefix("Predicted ").rename_axis(index="Actual class", columns=None).reset_index()
