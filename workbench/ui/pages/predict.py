"""Train a model from the result on show, or open a saved one, and score new patients with it."""

from functools import partial
from hashlib import sha256
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench import Result
from workbench.api.models import RESEARCH_ONLY, open_model
from workbench.api.training import first_to_save, saveable_learners, train_from
from workbench.api.unpenalised import train_unpenalised, unpenalised_twins
from workbench.errors import listing
from workbench.ui.background import show_job, start_job
from workbench.ui.display import explained, footnote, notice, text_table
from workbench.ui.equation import show_equation
from workbench.ui.inputs import kept, kept_files, was_pressed
from workbench.ui.model_download import model_download
from workbench.ui.navigation import go_to
from workbench.ui.result.export import report_download
from workbench.ui.result_table import run_key, table_behind
from workbench.ui.scoring import score_file, score_one
from workbench.ui.validating import Chosen, validate_tab, validated_model
from workbench.ui.workspace import Workspace, run_again, workspace

FROM_RESULT, FROM_FILE = "Train one from the result", "Open a saved model"
LEARNER, TRAIN = "predict:learner", "predict:train"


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
    twins, by_line = unpenalised_twins(result), {result.run(name).line: name for name in names}
    added = {twin.name: name for name, twin in twins.items() if twin.line not in by_line}
    titles |= {twins[name].name: twins[name].title for name in added.values()}
    with controls:
        tip = "Its threshold and its scores are those of the result. One that was not compared is scored on its folds."
        shared: dict[str, Any] = {"format_func": titles.get, "width": 300, "help": tip}
        name = kept(st.selectbox, "Learner", list(titles), key=LEARNER, default=first_to_save(result), **shared)
        job_key, settings = f"train:{name}", (run_key(result), result.moved_threshold)
        job = space.jobs.get(job_key)
        ready = space.has_finished(job_key, settings)
        if was_pressed("Train the model", TRAIN, type="secondary" if ready else "primary") and not ready:
            title = f"Training {titles[name]} on all rows"
            if name in added:
                start_job(job_key, title, settings, train_unpenalised, space.comparison, added[name])
            else:
                start_job(job_key, title, settings, train_from, result, dataset, name)
            run_again()
    if job is None or job.settings[0] != run_key(result):
        return None
    if job.settings != settings:
        notice("The result's threshold has been moved since this model was trained. Press Train the model again.")
        return None
    model = show_job(job_key)
    twin = by_line.get(twins[name].line, twins[name].name) if name in twins else ""
    return model and Chosen(model, f"{run_key(result)}:{name}", None if name in added else space.comparison, twin)


def _train(space: Workspace, name: str) -> None:
    space.choices[LEARNER] = name
    space.presses.add(TRAIN)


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
        model_download("Download the model", model, f"{trained.study.target}.wbmodel", key)
        report_download(model.report_bytes, f"{trained.study.target} model")
    for finding in trained.findings:
        if finding.level == "inflates":
            notice(f"This model's scores may be inflated. {finding.seen}", "error")
    tabs = [] if model.takes_images else ["One patient"]
    tabs += ["A file of patients", "Validate on a new cohort", "Equation", "About this model"]
    *typed, many, cohort, equation, about = st.tabs(tabs, key="predict:tabs")
    for one in typed:
        with one, explained():
            score_one(model, key)
    with many, explained():
        score_file(model, key)
    with cohort, explained():
        validate_tab(chosen)
    with equation:
        if chosen.unpenalised:
            tip = "A penalty rules intervals out. This trains another model, whose predictions may be a little worse."
            pressed = partial(_train, workspace(), chosen.unpenalised)
            st.button("Fit it with no penalty, for 95% intervals", key=f"unpenalised:{key}", help=tip, on_click=pressed)
        show_equation(model, key)
    with about:
        scores, methods = st.columns([2, 3], gap="large")
        with scores:
            text_table(model.printed_scores())
            st.caption("These come from patients who were held out, so they say what to expect of new ones like them.")
        with methods:
            text_table(model.printed_inputs())
            for paragraph in (*model.methods().split("\n\n"), *(finding.text for finding in trained.findings)):
                footnote(paragraph)
