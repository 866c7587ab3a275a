"""The figures of performance. Their numbers and their drawings are the ones that the app shows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from workbench.errors import WorkbenchError, listing
from workbench.evaluation.by_fold import fold_scores
from workbench.evaluation.calibration import calibration, calibration_scores
from workbench.evaluation.decision_curve import decision_curve
from workbench.evaluation.differences import differences
from workbench.evaluation.measures import in_sentence, main_measure, measure
from workbench.evaluation.residuals import predicted_against_observed, residuals
from workbench.evaluation.risks import risks_by_outcome
from workbench.evaluation.roc import precision_recall, roc
from workbench.evaluation.scores import class_scores, scores
from workbench.evaluation.tables import class_of
from workbench.report.document import Block, Figure, Paragraph, Supplement
from workbench.report.sections.scores import leader, pairs_shown, score_table
from workbench.report.wording import quoted, scored_counts
from workbench.study.result import Result

CLASSES_DRAWN = 3
MOST_BARS = 60  # what a page has room for


def drawing(chart: str, *arguments: Any) -> Callable[[], Any]:
    """A chart of `workbench.charts` by name. Altair is not imported until a format asks for the picture."""
    return partial(_draw, chart, *arguments)


def _draw(chart: str, *arguments: Any) -> Any:
    return resolve_name(f"workbench.charts.{chart}")(*arguments)


def forest(result: Result) -> Iterator[Block]:
    main, table = main_measure(result), scores(result)
    table = table[table["measure"] == main.key]
    if table["value"].notna().any():
        caption = f"The {in_sentence(main)} of each learner, with its 95% interval."
        yield Figure("forest", caption, drawing("forest:forest_chart", table, main.key), table)


def gaps(result: Result) -> Iterator[Block]:
    main, table = main_measure(result), differences(result)
    table = table[table["measure"] == main.key].reset_index(drop=True)
    if table["value"].notna().any():
        table = table[pairs_shown(result, table)]
        yield Figure(
            "differences",
            f"Paired differences in {in_sentence(main)}, with 95% intervals.",
            drawing("forest:differences_chart", table, main.key),
            table,
            "The grey line marks no difference.",
        )


def by_class(result: Result) -> Iterator[Block]:
    if not result.labels or result.positive is not None:
        return
    yield from grouped("classes", class_scores(result), "label", "for each class against the rest", leader(result))


def grouped(key: str, long: pd.DataFrame, by: str, where: str, best: str) -> Iterator[Block]:
    """The first measure that is defined, group by group: of every learner or, if a page is too short, of the best."""
    defined = long["measure"][long["value"].notna()]
    if defined.empty:
        return
    shown, whose = measure(defined.iloc[0]), "each learner"
    table = long[long["measure"] == shown.key]
    if len(table) > MOST_BARS:
        table, whose = table[table["learner"] == best], best
    if len(table) <= MOST_BARS and table["value"].notna().any():
        caption = f"The {in_sentence(shown)} of {whose} {where}, with 95% intervals."
        yield Figure(key, caption, drawing("forest:grouped_chart", table, by), table)


def classes_drawn(result: Result, asked: tuple[str, ...]) -> list[str]:
    """The classes that get figures of their own, where no class is the positive one."""
    if not result.labels or result.positive is not None:
        return []
    counts = dict(zip(result.labels, scored_counts(result), strict=True))
    commonest = sorted(filter(counts.get, counts), key=counts.__getitem__, reverse=True)[:CLASSES_DRAWN]
    for label in asked:
        class_of(result, label)
    return list(dict.fromkeys(asked)) or sorted(commonest, key=result.labels.index)


def introduction(result: Result, labels: list[str]) -> Iterator[Block]:
    if labels and len(labels) < sum(map(bool, scored_counts(result))):
        yield Paragraph(
            f"Discrimination, calibration and net benefit are drawn for {listing(quoted(labels))}, each against all "
            "the other classes. Other classes can be chosen in the report's settings."
        )


def essentials(result: Result, label: str | None = None) -> Iterator[Block]:
    """For a risk: the ROC curve, calibration, the decision curve, and the risks by outcome."""
    if not result.labels or (label is None and result.positive is None):
        return
    of = f"for '{result.study.positive}'" if label is None else f"for '{label}' against the rest"
    try:
        fits = calibration_scores(result, label)
    except WorkbenchError as error:
        yield Paragraph(str(error), f"No figures {of}.", "small")
        return
    averaged = "Each curve is the mean of the folds' curves. " if result.scheme == "folds" else ""
    yield from _figure(
        "roc",
        f"ROC curves {of}.",
        "curves:roc_chart",
        partial(roc, result, label),
        f"{averaged}The diagonal is chance.",
    )
    yield from _figure(
        "calibration",
        f"Calibration {of}.",
        "panels:calibration_chart",
        partial(calibration, result, label),
        "Each point is a band of patients with similar risks, with its 95% interval. Points on the diagonal mean "
        "that the risks can be taken at face value.",
        fits,
    )
    note = "Perfect calibration has an intercept of 0 and a slope of 1; a slope under 1 means too extreme risks"
    caption = f"Calibration intercept and slope {of}."
    yield score_table("calibration", caption, fits, ["learner"], ["intercept", "slope"], note)
    yield from _figure(
        "decision-curve",
        f"Decision curves {of}.",
        "curves:decision_chart",
        partial(decision_curve, result, label),
        "A learner is of use at the thresholds where its net benefit is above that of treating all and treating none.",
    )
    yield from _figure(
        "risks",
        f"Predicted risks {of}, by actual outcome.",
        "panels:risks_chart",
        partial(risks_by_outcome, result, label),
        "The curves are smoothed. The less they overlap, the better the learner tells the outcomes apart.",
    )
    if label is None:
        yield from _figure(
            "precision-recall",
            f"Precision-recall curves {of}.",
            "curves:precision_recall_chart",
            partial(precision_recall, result),
            "The grey line is the share of rows with the outcome, which is the PPV of a guess.",
        )


def numeric(result: Result) -> Iterator[Block]:
    if result.labels:
        return
    bands = "Each point is the mean of a band of patients with similar predictions, and its bar spans their quartiles."
    target = result.study.target
    yield from _figure(
        "observed",
        f"Observed against predicted '{target}'.",
        "panels:observed_chart",
        partial(predicted_against_observed, result),
        bands,
    )
    yield from _figure(
        "residuals",
        f"Residuals against predicted '{target}'.",
        "panels:residuals_chart",
        partial(residuals, result),
        bands,
    )


def folds(result: Result) -> Iterator[Block]:
    if result.scheme == "folds":
        with suppress(WorkbenchError):
            yield Supplement("folds", "Each learner's scores in each fold.", fold_scores(result))


def _figure(
    key: str, caption: str, chart: str, numbers: Callable[[], pd.DataFrame], note: str, *more: Any
) -> Iterator[Block]:
    """The figure or, in its place, why this Result has none."""
    try:
        table = numbers()
    except WorkbenchError as error:
        yield Paragraph(str(error), caption, "small")
        return
    if table.empty:
        yield Paragraph("There are too few patients to draw this without showing single ones.", caption, "small")
    else:
        yield Figure(key, caption, drawing(chart, table, *more), table, note)
