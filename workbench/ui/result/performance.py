"""The tabs that need the predictions alone: differences, confusion matrices, curves and the threshold."""

from dataclasses import replace

import numpy as np
import streamlit as st

from workbench.api.comparison import Comparison
from workbench.api.views import VIEWS
from workbench.evaluation.comparative import comparative_table, differences_table
from workbench.evaluation.differences import compared_measures
from workbench.evaluation.measures import MEASURES, main_measure
from workbench.evaluation.tables import scored_labels
from workbench.evaluation.threshold import threshold_table
from workbench.evaluation.winner import contenders
from workbench.ui.display import chart, explained, plain, table
from workbench.ui.forms import kept
from workbench.ui.result.panels import heading, panel, show_printed, store
from workbench.ui.workspace import workspace

MEASURE_HELP = {each.title: each.help for each in MEASURES.values()}
FEW_CLASSES = 6


def pick_learner(comparison: Comparison, key: str) -> str:
    names = [run.name for run in comparison.result.runs]
    best = (contenders(comparison.result) or comparison.result.runs)[0].name
    return kept(st.selectbox, "Learner", names, key=key, default=best, width=320)


def pick_class(comparison: Comparison) -> str | None:
    """With many classes, the one that is set against the rest."""
    if not comparison.result.labels or comparison.result.positive is not None:
        return None
    labels = scored_labels(comparison.result)
    return kept(st.selectbox, "Class, against the rest", labels, key="class", default=labels[0], width=320)


def differences_tab(comparison: Comparison) -> None:
    result = comparison.result
    measure = kept(
        st.selectbox,
        "Measure",
        compared_measures(result),
        key="measure",
        default=main_measure(result).key,
        format_func=lambda key: MEASURES[key].title,
        width=320,
    )
    st.caption(plain(MEASURES[measure].help))
    left, right = st.columns(2, gap="medium")
    with left, explained():
        heading("scores")
        chart(comparison.chart("scores", measure), alt="Forest plot of the scores")
    if len(result.runs) > 1:
        with right, explained():
            heading("differences")
            chart(comparison.chart("differences", measure), alt="Paired differences")
        with right:
            show_printed(differences_table(result, measure), "differences")


def details_tab(comparison: Comparison) -> None:
    result = comparison.result
    st.subheader("Every measure", anchor=False)
    everything = comparative_table(result, list(comparison.scores()["measure"].unique()))
    down = everything.cells.set_index(everything.cells.columns[0]).T.reset_index(names="Measure", allow_duplicates=True)
    down["What it means"] = down.iloc[:, 0].map(MEASURE_HELP).fillna("")
    show_printed(replace(everything, cells=down), "scores")
    if result.labels and result.positive is None:
        panel(comparison, "classes", beside=False)
    panel(comparison, "chosen")
    if result.scheme == "folds":
        panel(comparison, "folds")


def confusion_tab(comparison: Comparison) -> None:
    result = comparison.result
    heading("confusion")
    shares = kept(st.toggle, "Show shares of the actual class", key="shares", default=False)
    if len(result.labels) <= FEW_CLASSES:
        with st.container(horizontal=True):
            for run in result.runs:
                chart(comparison.chart("confusion", learner=run.name, shares=shares), alt="Confusion matrix")
    learner = pick_learner(comparison, "confusion-learner")
    if len(result.labels) > FEW_CLASSES:
        chart(comparison.chart("confusion", learner=learner, shares=shares), alt="Confusion matrix")
    st.caption("Select a cell to list its patients.")
    matrix = comparison.confusion(learner, shares).round(3 if shares else 1)
    key = f"cell:{result.created}:{learner}"
    picked = table(matrix, "confusion", index=True, key=key, on_select="rerun", selection_mode="single-cell")
    for row, column in picked.selection.cells:
        if column in result.labels:
            _patients(comparison, learner, result.labels[row], column)


def _patients(comparison: Comparison, learner: str, actual: str, called: str) -> None:
    rows = comparison.view("cell", learner=learner, actual=actual, called=called)
    st.markdown(plain(f"{len(rows):,} rows of class {actual} that {learner} called {called} in at least one repeat"))
    if comparison.plan:
        values = comparison.plan.scored.dataset.frame.iloc[rows["row"] - 1].reset_index(drop=True)
        rows = rows.reset_index(drop=True).join(values, rsuffix=" (in the file)")
    table(rows, "patients")


def curves_tab(comparison: Comparison) -> None:
    label = pick_class(comparison)
    panel(comparison, "roc", label=label)
    panel(comparison, "precision-recall", label=label)


def calibration_tab(comparison: Comparison) -> None:
    label = pick_class(comparison)
    panel(comparison, "calibration", label=label)
    panel(comparison, "calibration-scores", label=label)
    panel(comparison, "risks", label=label)


def errors_tab(comparison: Comparison) -> None:
    panel(comparison, "observed")
    panel(comparison, "residuals")


def threshold_tab(comparison: Comparison) -> None:
    label = pick_class(comparison)
    _slider(comparison, label)
    panel(comparison, "decision", label=label)


@st.fragment
def _slider(comparison: Comparison, label: str | None) -> None:
    result = comparison.result
    own = result.threshold(result.runs[0])
    start = own if isinstance(own, float) else round(float(np.median(own)), 2)
    heading("threshold")
    slider, buttons = st.columns([3, 2], gap="large", vertical_alignment="center")
    with slider:
        key = f"threshold:{result.created}"
        threshold = kept(st.slider, "Threshold", key=key, default=start, min_value=0.0, max_value=1.0, step=0.01)
    if label is None:
        with buttons.container(horizontal=True):
            tip = "Scores, reports and models then use it, and say that it was moved after seeing the results."
            if st.button("Use this threshold", help=tip, disabled=isinstance(own, float) and own == threshold):
                _move(comparison, threshold)
            if result.moved_threshold is not None and st.button("Go back to the planned one"):
                _move(comparison, None)
    with explained():
        show_printed(threshold_table(result, threshold, label), "threshold", MEASURE_HELP)
    heading("prevalence")
    percent = kept(
        st.number_input, "Prevalence (%)", key="prevalence", min_value=0.001, max_value=99.999, format="%g", width=320
    )
    if percent:
        with explained():
            scores = comparison.view("prevalence", prevalence=percent / 100, threshold=threshold, label=label)
            show_printed(VIEWS["prevalence"].printed(scores), "prevalence", MEASURE_HELP)


def _move(comparison: Comparison, threshold: float | None) -> None:
    comparison.result = comparison.result.at_threshold(threshold)
    store(workspace(), comparison)
    st.rerun()
