"""The tabs that need the patients' table: subgroups, predictors, and the sample."""

import streamlit as st

from workbench.api.comparison import Comparison
from workbench.data.dataset import kind_of
from workbench.options import split_list
from workbench.ui.display import explained
from workbench.ui.forms import kept
from workbench.ui.result.panels import body, heading, panel, refit_panel
from workbench.ui.result.performance import pick_class, pick_learner


def subgroups_tab(comparison: Comparison) -> None:
    if comparison.plan is None:
        _stored(comparison, "subgroups")
        return
    frame = comparison.plan.scored.dataset.frame
    names = [name for name in frame.columns if comparison.result.roles.get(name) not in ("outcome", "patient")]
    with st.container(horizontal=True):
        tip = "Such as sex, site or age. Each column that you look at is added to the report."
        column = kept(st.selectbox, "Divide the patients by", names, key="subgroup", help=tip, width=320)
        cuts = ""
        if column and kind_of(frame[column].dtype) == "number":
            key = f"cuts:{column}"
            cuts = kept(st.text_input, "Cut at", key=key, default="", placeholder="its quartiles, or 50, 70", width=320)
        label = pick_class(comparison)
    if column:
        cut_at = [cut.strip() for cut in split_list(cuts)] or None
        panel(comparison, "subgroups", beside=False, column=column, cuts=cut_at, label=label)


def predictors_tab(comparison: Comparison) -> None:
    if comparison.plan is None:
        _stored(comparison, "importance", "dependence")
        return
    heading("importance")
    refit_panel(comparison, "importance", "Measure the importance", learner=pick_learner(comparison, "importance"))
    heading("dependence")
    with st.container(horizontal=True):
        predictor = kept(st.selectbox, "Predictor", comparison.result.predictors, key="dependence", width=320)
        label = pick_class(comparison)
    if predictor:
        refit_panel(comparison, "dependence", "Draw it", predictor=predictor, label=label)


def sample_tab(comparison: Comparison) -> None:
    panel(comparison, "sample-size")
    heading("learning-curve")
    refit_panel(comparison, "learning-curve", "Draw the learning curve")
    panel(comparison, "characteristics")


def _stored(comparison: Comparison, *names: str) -> None:
    """Without its table, a result still shows the views that were made while it had one."""
    for key, table in comparison.result.views.items():
        if (name := key.partition(":")[0]) in names:
            heading(name)
            body(comparison, name, table, {}, name != "subgroups", None)
    with explained():
        comparison.planned()
