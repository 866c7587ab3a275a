"""One learner's predictions as Weka 3.8 prints them: summary, accuracy by class, confusion matrix."""

import math
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import numpy as np

from workbench.measures.held_out import HeldOut, Predictions
from workbench.weka.figures import Figures, figures
from workbench.weka.numbers import half_up, number

CLASS_COLUMNS = {
    "TP Rate": 9,
    "FP Rate": 9,
    "Precision": 11,
    "Recall": 9,
    "F-Measure": 11,
    "MCC": 9,
    "ROC Area": 10,
    "PRC Area": 10,
}


def numeric_text(of: Predictions) -> str:
    return section("Summary", _numeric_summary(of.held_out, of.called))


def classes_text(of: Predictions, labels: Sequence[str]) -> str:
    found = figures(of)
    sections = {
        "Summary": _summary(found),
        "Detailed Accuracy By Class": _by_class(found, labels),
        "Confusion Matrix": _matrix(found.confusion, labels),
    }
    return "\n\n".join(section(title, lines) for title, lines in sections.items())


def section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"=== {title} ===", "", *lines, ""])


def _summary(found: Figures) -> list[str]:
    rows, right = found.confusion.sum(), found.confusion.trace()
    return [
        f"{_line('Correctly Classified Instances', right)}{number(100 * right / rows, 17)} %",
        f"{_line('Incorrectly Classified Instances', rows - right)}{number(100 * (rows - right) / rows, 17)} %",
        _line("Kappa statistic", found.kappa),
        _line("Mean absolute error", found.mae),
        _line("Root mean squared error", found.rmse),
        f"{_line('Relative absolute error', found.rae)} %",
        f"{_line('Root relative squared error', found.rrse)} %",
        _line("Total Number of Instances", rows),
    ]


@np.errstate(divide="ignore", invalid="ignore")
def _numeric_summary(held_out: HeldOut, predicted: np.ndarray) -> list[str]:
    y, weight = held_out.y, held_out.row_weights
    shares = weight / weight.sum()
    apart = [each - shares @ each for each in (y, predicted)]
    correlation = shares @ (apart[0] * apart[1]) / np.sqrt((shares @ apart[0] ** 2) * (shares @ apart[1] ** 2))
    return [
        _line("Correlation coefficient", correlation if np.ptp(y) and np.ptp(predicted) else 0),
        _line("Mean absolute error", shares @ np.abs(y - predicted)),
        _line("Root mean squared error", np.sqrt(shares @ np.square(y - predicted))),
        _line("Total Number of Instances", weight.sum() / held_out.repeats),
    ]


def _by_class(found: Figures, labels: Sequence[str]) -> list[str]:
    def line(title: str, cells: Iterable[str], label: str) -> str:
        return f"{title:17}{''.join(map(str.ljust, cells, CLASS_COLUMNS.values()))}{label}"

    lines = [line("", map(_rate, rates), label) for rates, label in zip(found.by_class, labels, strict=True)]
    return [line("", CLASS_COLUMNS, "Class"), *lines, line("Weighted Avg.", map(_rate, found.weighted), "")]


def _rate(value: float) -> str:
    return "?" if math.isnan(value) else f"{half_up(value, 3):f}"


def _matrix(confusion: np.ndarray, labels: Sequence[str]) -> list[str]:
    decimals = 2 if np.any(np.abs(confusion - confusion.round()) >= 0.01) else 0
    fraction = " " * (decimals + 1) if decimals else ""
    letters = [_letters(index) for index in range(len(labels))]
    whole = max(len(f"{half_up(confusion.max(), decimals):f}") - len(fraction), len(_letters(len(labels))))
    width = whole + len(fraction)
    lines = ["".join(f" {each:>{whole}}{fraction}" for each in letters) + "   <-- classified as"]
    for counts, each, label in zip(confusion, letters, labels, strict=True):
        cells = "".join(f" {number(count, width, decimals)}" for count in counts)
        lines.append(f"{cells} | {each:>{width}} = {label}")
    return lines


def _letters(index: int) -> str:
    """a, b, … z, aa, ab, …"""
    before, last = divmod(index, len(ascii_lowercase))
    return (_letters(before - 1) if before else "") + ascii_lowercase[last]


def _line(title: str, value: float) -> str:
    return f"{title:35}{number(value, 12)}"
