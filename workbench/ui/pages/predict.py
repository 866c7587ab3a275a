"""Train a model from the result on show, or open a saved one, and score new patients with it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench import Result
from workbench.api.models import HOLDS_PATIENTS, RESEARCH_ONLY, TrainedModel, open_model, saveable_learners, train_from
from workbench.errors import listing
from workbench.ui.background import show_job, start_job
from workbench.ui.display import download, explained, notice, plain, say, text_table
from workbench.ui.inputs import kept
from workbench.ui.navigation import go_to
from workbench.ui.result_table import table_behind
from workbench.ui.scoring import score_file, score_one
from workbench.ui.workspace import workspace

FROM_RESULT, FROM_FILE = "Train one from the result", "Open a saved model"


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        st.title("Score new patients", anchor=False, width="content")
        st.caption(RESEARCH_ONLY)
    space, model = workspace(), None
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="large")
    with controls:
        origin = kept(
            st.radio,
            "Model",
            [FROM_RESULT, FROM_FILE],
            key="predict:origin",
            default=FROM_RESULT if space.comparison else FROM_FILE,
            horizontal=True,
            help="A comparison scores learners. A model is one of them, fitted on all rows and ready for new patients.",
        )
    with explained():
        if origin == FROM_FILE:
            model = _opened()
        elif space.comparison:
            model = _trained(space.comparison.result, controls)
        else:
            notice("There is no result yet. Compare learners first, or open a run from the History page.")
            if st.button("Set up a comparison", type="primary"):
                go_to("data")
    if model:
        _use(model)


def _trained(result: Result, controls: DeltaGenerator) -> TrainedModel | None:
    names = saveable_learners(result)
    if not names:
        notice(f"A model of {listing(run.name for run in result.runs)} cannot be saved. Compare another learner.")
        return None
    if (dataset := table_behind("train a model")) is None:
        return None
    with controls:
        tip = "Its threshold and its scores are those of the result."
        name = kept(st.selectbox, "Learner", names, key="predict:learner", default=names[0], width=260, help=tip)
        settings, job = (result.study, result.moved_threshold, name), workspace().jobs.get("train")
        ready = job is not None and job.state == "done" and job.settings == settings
        if st.button("Train the model", type="secondary" if ready else "primary"):
            start_job("train", f"Training {name} on all rows", settings, train_from, result, dataset, name)
            st.rerun()
    return show_job("train", settings)


def _opened() -> TrainedModel | None:
    choices, key = workspace().choices, f"model:{workspace().token}"

    def take() -> None:
        choices["predict:model"] = (file := st.session_state[key]) and (file.file_id, file.getvalue())

    st.file_uploader("A .wbmodel file", key=key, on_change=take, width=520)
    if not (saved := choices.get("predict:model")):
        return None
    return workspace().memo("model", saved[0], lambda: open_model(saved[1]))


def _use(model: TrainedModel) -> None:
    trained = model.trained
    text, button = st.columns([4, 1], vertical_alignment="center")
    with text:
        notice(model.describe())
    with button:
        download("Download the model", model.to_bytes, f"{trained.study.target}.wbmodel", width="stretch")
    if model.holds_patients:
        st.caption(HOLDS_PATIENTS)
    for finding in trained.findings:
        if finding.level == "inflates":
            notice(f"This model's scores may be inflated. {finding.seen}", "error")
    one, many, about = st.tabs(["One patient", "A file of patients", "About this model"])
    with one, explained():
        score_one(model)
    with many, explained():
        score_file(model)
    with about:
        scores, methods = st.columns([2, 3], gap="large")
        with scores:
            text_table(model.printed_scores())
            st.caption("These come from patients who were held out, so they say what to expect of new ones like them.")
        with methods:
            say(f"Predictors: {listing((column.name for column in trained.columns), 60)}.")
            for paragraph in (*trained.methods, *(finding.text for finding in trained.findings)):
                st.caption(plain(paragraph))
