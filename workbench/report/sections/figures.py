"""The figures of performance. Their numbers and their drawings are the ones that the app shows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from workbench.charts.catalogue import VIEWS
from workbench.errors import WorkbenchError, listing
from workbench.evaluation.by_fold import fold_scores
from workbench.evaluation.calibration import calibration_scores
from workbench.evaluation.differences import differences
from workbench.evaluation.measures import in_sentence, main_measure, measure
from workbench.evaluation.scores import scores
from workbench.evaluation.tables import class_name, class_of
from workbench.report.document import Block, Figure, Paragraph, Supplement
from workbench.report.sections.scores import leader, pairs_shown, score_table, sizeable_classes
from workbench.report.wording import quoted, scored_counts
from workbench.study.result import Result

CLASSES_DRAWN = 3
MOST_BARS = 60  # what a page has room for


def drawing(view: str, *arguments: Any) -> Callable[[], Any]:
    """A view's chart, which is not drawn until a format asks for the picture."""
    return partial(VIEWS[view].drawn, *arguments)


def forest(result: Result) -> Iterator[Block]:
    main, table = main_measure(result), scores(result)
    table = table[table["measure"] == main.key]
    if table["value"].notna().any():
        caption = f"The {in_sentence(main)} of each learner, with its 95% interval."
        yield Figure("forest", caption, drawing("scores", table, main.key), table)


def gaps(result: Result) -> Iterator[Block]:
    main, table = main_measure(result), differences(result)
    table = table[table["measure"] == main.key].reset_index(drop=True)
    if table["value"].notna().any():
        table = table[pairs_shown(result, table)]
        yield Figure(
            "differences",
            f"Paired differences in {in_sentence(main)}, with 95% intervals.",
            drawing("differences", table, main.key),
            table,
            "The grey line marks no difference.",
        )


def by_class(result: Result) -> Iterator[Block]:
    if not result.labels or result.positive is not None:
        return
    yield from grouped("classes", sizeable_classes(result), "label", "for each class against the rest", leader(result))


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
        yield Figure(key, caption, drawing("subgroups", table, by), table)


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
    of = f"for {class_name(result, result.labels[class_of(result, label)])}" + " against the rest" * (label is not None)
    try:
        fits = calibration_scores(result, label)
    except WorkbenchError as error:
        yield Paragraph(str(error), f"No figures {of}.", "small")
        return
    figure = partial(_figure, result, {"label": label})
    averaged = "Each curve is the mean of the folds' curves. " if result.scheme == "folds" else ""
    yield figure("roc", f"ROC curves {of}.", f"{averaged}The diagonal is chance.")
    note = (
        "Each point is a band of patients with similar risks, with its 95% interval. Points on the diagonal mean "
        "that the risks can be taken at face value."
    )
    yield figure("calibration", f"Calibration {of}.", note, fits)
    note = "Perfect calibration has an intercept of 0 and a slope of 1; a slope under 1 means too extreme risks"
    caption = f"Calibration intercept and slope {of}."
    yield score_table("calibration", caption, fits, ["learner"], ["intercept", "slope"], note)
    note = (
        "A learner is of use at the thresholds where its net benefit is above that of treating all and treating none."
    )
    yield figure("decision", f"Decision curves {of}.", note, key="decision-curve")
    note = "The curves are smoothed. The less they overlap, the better the learner tells the outcomes apart."
    yield figure("risks", f"Predicted risks {of}, by actual outcome.", note)
    if label is None:
        note = "The grey line is the share of rows with the outcome, which is the PPV of a guess."
        yield figure("precision-recall", f"Precision-recall curves {of}.", note)


def numeric(result: Result) -> Iterator[Block]:
    if result.labels:
        return
    bands = "Each point is the mean of a band of patients with similar predictions, and its bar spans their quartiles."
    for view, what in (("observed", "Observed"), ("residuals", "Residuals")):
        yield _figure(result, {}, view, f"{what} against predicted '{result.study.target}'.", bands)


def folds(result: Result) -> Iterator[Block]:
    if result.scheme == "folds":
        with suppress(WorkbenchError):
            yield Supplement("folds", "Each learner's scores in each fold.", fold_scores(result))


def _figure(
    result: Result, options: dict[str, Any], view: str, caption: str, note: str, *more: Any, key: str = ""
) -> Block:
    """The view's figure or, in its place, why this Result has none."""
    try:
        table = VIEWS[view].compute(result, None, options)
    except WorkbenchError as error:
        return Paragraph(str(error), caption, "small")
    if table.empty:
        return Paragraph("There are too few patients to draw this without showing single ones.", caption, "small")
    return Figure(key or view, caption, drawing(view, table, *more), table, note)
