"""Train a model from the result on show, or open a saved one, and score new patients with it."""

from functools import partial
from hashlib import sha256
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench import Result
from workbench.api.models import HOLDS_PATIENTS, RESEARCH_ONLY, open_model, saveable_learners, train_from
from workbench.errors import listing
from workbench.ui.background import show_job, start_job
from workbench.ui.display import download, explained, notice, plain, text_table
from workbench.ui.equation import show_equation
from workbench.ui.inputs import kept, kept_files, was_pressed
from workbench.ui.navigation import go_to
from workbench.ui.result.export import report_download
from workbench.ui.result_table import run_key, table_behind
from workbench.ui.scoring import score_file, score_one
from workbench.ui.validating import Chosen, validate_tab, validated_model
from workbench.ui.workspace import run_again, workspace

FROM_RESULT, FROM_FILE = "Train one from the result", "Open a saved model"


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        st.title("Score new patients", anchor=False, width="content")
        st.caption(RESEARCH_ONLY)
    space, chosen = workspace(), None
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
            chosen = _opened()
        elif space.comparison and space.comparison.result.development:
            if not (chosen := validated_model(space.comparison.result)):
                notice("The result on show is a validation, which does not hold its model. Open the saved model.")
            else:
                controls.caption("The result on show is its validation. To train another, open a run from History.")
        elif space.comparison:
            chosen = _trained(space.comparison.result, controls)
        else:
            notice("There is no result yet. Compare learners first, or open a run from the History page.")
            if was_pressed("Set up a comparison", type="primary"):
                go_to("data")
    if chosen:
        _use(chosen)


def _trained(result: Result, controls: DeltaGenerator) -> Chosen | None:
    names = saveable_learners(result)
    if not names:
        notice(f"A model of {listing(run.called for run in result.runs)} cannot be saved. Compare another learner.")
        return None
    if (dataset := table_behind("train a model")) is None:
        return None
    space, titles = workspace(), {name: result.run(name).called for name in names}
    with controls:
        tip = "Its threshold and its scores are those of the result."
        shared: dict[str, Any] = {"format_func": titles.get, "width": 300, "help": tip}
        name = kept(st.selectbox, "Learner", names, key="predict:learner", default=names[0], **shared)
        job_key, settings = f"train:{name}", (run_key(result), result.moved_threshold)
        job = space.jobs.get(job_key)
        ready = job is not None and job.state == "done" and job.settings == settings
        if was_pressed("Train the model", type="secondary" if ready else "primary") and not ready:
            start_job(job_key, f"Training {titles[name]} on all rows", settings, train_from, result, dataset, name)
            run_again()
    if job is None or job.settings[0] != run_key(result):
        return None
    if job.settings != settings:
        notice("The result's threshold has been moved since this model was trained. Press Train the model again.")
        return None
    model = show_job(job_key)
    return model and Chosen(model, f"{run_key(result)}:{name}", space.comparison)


def _opened() -> Chosen | None:
    for _, content in kept_files("A .wbmodel file", key="predict:model", width=520):
        return workspace().memo("model", content, partial(_open, content))
    return None


def _open(content: bytes) -> Chosen:
    return Chosen(open_model(content), sha256(content).hexdigest())


def _use(chosen: Chosen) -> None:
    model, key, trained = chosen.model, chosen.key, chosen.model.trained
    text, buttons = st.columns([1, 1], vertical_alignment="center")
    with text:
        notice(model.describe())
    with buttons.container(horizontal=True, horizontal_alignment="right"):
        download("Download the model", model.to_bytes, f"{trained.study.target}.wbmodel")
        report_download(model.report_bytes, f"{trained.study.target} model")
    if model.holds_patients:
        st.caption(HOLDS_PATIENTS)
    for finding in trained.findings:
        if finding.level == "inflates":
            notice(f"This model's scores may be inflated. {finding.seen}", "error")
    tabs = ["One patient", "A file of patients", "Validate on a new cohort", "Equation", "About this model"]
    one, many, cohort, equation, about = st.tabs(tabs, key="predict:tabs")
    with one, explained():
        score_one(model, key)
    with many, explained():
        score_file(model, key)
    with cohort, explained():
        validate_tab(chosen)
    with equation:
        show_equation(model, key)
    with about:
        scores, methods = st.columns([2, 3], gap="large")
        with scores:
            text_table(model.printed_scores())
            st.caption("These come from patients who were held out, so they say what to expect of new ones like them.")
        with methods:
            text_table(model.printed_inputs())
            for paragraph in (*model.methods().split("\n\n"), *(finding.text for finding in trained.findings)):
                st.caption(plain(paragraph))
