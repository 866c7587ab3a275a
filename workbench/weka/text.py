"""A Result laid out as Weka 3.6 prints its own: summary, detailed accuracy by class, confusion matrix."""

import math
import textwrap
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from workbench.study.result import Result, Run
from workbench.weka.figures import Figures, figures
from workbench.weka.notes import weka_notes

CLASS_HEADING = "               TP Rate   FP Rate   Precision   Recall  F-Measure   ROC Area  Class"
CLASS_WIDTHS = (7, 10, 11, 10, 10, 11)
PAGE_WIDTH = 100


def weka_text(result: Result, learner: str | None = None) -> str:
    """The text for one learner, or for each in turn."""
    suspect = [f"The scores may be inflated. {each.text}" for each in result.findings if each.level == "inflates"]
    failed = [f"{failure.name} failed: {failure.reason}" for failure in result.failures if learner is None]
    parts = [_paragraphs("Warnings", suspect + failed)]
    for run in result.runs if learner is None else [result.run(learner)]:
        parts += [_run_information(result, run), evaluation_text(result, run)]
    parts.append(_paragraphs("Notes", weka_notes(result)))
    return "\n\n".join(filter(None, parts))


def evaluation_text(result: Result, run: Run) -> str:
    if not result.labels:
        return _section("Summary", _numeric_summary(result.held_out.y, run.values[:, 0], result.held_out.repeats))
    found = figures(result, run)
    sections = {
        "Summary": _summary(found),
        "Detailed Accuracy By Class": _by_class(found, result.labels),
        "Confusion Matrix": _matrix(found.confusion, result.labels),
    }
    return "\n\n".join(_section(title, lines) for title, lines in sections.items())


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"=== {title} ===", "", *lines, ""])


def _paragraphs(title: str, texts: Sequence[str]) -> str:
    return _section(title, ["\n\n".join(textwrap.fill(text, PAGE_WIDTH) for text in texts)]) if texts else ""


def _run_information(result: Result, run: Run) -> str:
    study = result.study
    facts = {
        "Scheme": " | ".join([*study.steps, run.line]),
        "Relation": study.source.name,
        "Instances": result.included_rows,
        "Attributes": len(result.predictors) + 1,
        "Test mode": result.methods[0],
        "Seed": study.seed,
    }
    threshold = study.threshold if result.moved_threshold is None else str(result.moved_threshold)
    if threshold != "0.5":
        facts["Threshold"] = f"{threshold} for {study.positive}"
    return _section("Run information", [f"{name + ':':14}{fact}" for name, fact in facts.items()])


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
