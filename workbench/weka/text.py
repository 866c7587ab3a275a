"""One learner's predictions as Weka 3.6 prints them: summary, accuracy by class, confusion matrix."""

import math
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from workbench.measures.held_out import Predictions
from workbench.weka.figures import Figures, figures

CLASS_HEADING = "               TP Rate   FP Rate   Precision   Recall  F-Measure   ROC Area  Class"
CLASS_WIDTHS = (7, 10, 11, 10, 10, 11)


def numeric_text(of: Predictions) -> str:
    return section("Summary", _numeric_summary(of.held_out.y, of.called, of.held_out.repeats))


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
        f"{_line('Correctly Classified Instances', right)}{_number(100 * right / rows, 17)} %",
        f"{_line('Incorrectly Classified Instances', rows - right)}{_number(100 * (rows - right) / rows, 17)} %",
        _line("Kappa statistic", found.kappa),
        _line("Mean absolute error", found.mae),
        _line("Root mean squared error", found.rmse),
        f"{_line('Relative absolute error', found.rae)} %",
        f"{_line('Root relative squared error', found.rrse)} %",
        _line("Total Number of Instances", rows),
    ]


def _numeric_summary(y: np.ndarray, predicted: np.ndarray, repeats: int) -> list[str]:
    return [
        _line("Correlation coefficient", np.corrcoef(y, predicted)[0, 1] if np.ptp(y) and np.ptp(predicted) else 0),
        _line("Mean absolute error", np.abs(y - predicted).mean()),
        _line("Root mean squared error", np.sqrt(np.square(y - predicted).mean())),
        _line("Total Number of Instances", len(y) / repeats),
    ]


def _by_class(found: Figures, labels: Sequence[str]) -> list[str]:
    def cells(rates: np.ndarray) -> str:
        return "".join(_number(rate, width, 3) for rate, width in zip(rates, CLASS_WIDTHS, strict=True))

    lines = [f"{'':15}{cells(rates)}    {label}" for rates, label in zip(found.by_class, labels, strict=True)]
    return [CLASS_HEADING, *lines, f"{'Weighted Avg.':15}{cells(found.weighted)}"]


def _matrix(confusion: np.ndarray, labels: Sequence[str]) -> list[str]:
    decimals = 2 if np.any(confusion % 1) else 0
    letters = [_letters(index) for index in range(len(labels))]
    width = max(len(f"{confusion.max():.{decimals}f}"), len(_letters(len(labels))))
    lines = ["".join(f" {each:>{width}}" for each in letters) + "   <-- classified as"]
    for counts, each, label in zip(confusion, letters, labels, strict=True):
        lines.append(
            "".join(f" {_number(count, width, decimals)}" for count in counts) + f" | {each:>{width}} = {label}"
        )
    return lines


def _letters(index: int) -> str:
    """a, b, … z, aa, ab, …"""
    before, last = divmod(index, len(ascii_lowercase))
    return (_letters(before - 1) if before else "") + ascii_lowercase[last]


def _line(title: str, value: float) -> str:
    return f"{title:35}{_number(value, 12)}"


def _number(value: float, width: int, decimals: int = 4) -> str:
    """Rounded half up, with spaces in place of trailing zeros so that the points line up."""
    if not math.isfinite(value):
        return f"{'?':>{width - decimals - 1}}{'':{decimals + 1}}"
    rounded = math.copysign(math.floor(abs(value) * 10**decimals + 0.5), value) / 10**decimals
    text = f"{rounded:z{width}.{decimals}f}"
    return text.rstrip("0").rstrip(".").ljust(len(text)) if decimals else text
