"""The first page: open a table, check it, and start the comparison."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import get_args

import streamlit as st

from workbench import Dataset, Plan
from workbench.api.codebooks import Titles
from workbench.api.keywords import Tab
from workbench.api.overview import Overview
from workbench.api.setup import FOLLOW_UP, GIVEN_UP, outline, without_flags
from workbench.errors import Question, WorkbenchError
from workbench.ui.comparing import start_comparison
from workbench.ui.display import footnote, notice, plain, say
from workbench.ui.findings import ask, show_findings
from workbench.ui.inputs import kept, number_box, removable, was_pressed
from workbench.ui.navigation import go_to
from workbench.ui.opening import asked_reading, choose_file, open_dataset
from workbench.ui.prepare.place import listed_changes, prepare_place
from workbench.ui.settings.declared import declared_form
from workbench.ui.settings.design import design_form
from workbench.ui.settings.filters import filters_form
from workbench.ui.settings.follow_up import follow_up_row
from workbench.ui.settings.learners import learners_form
from workbench.ui.settings.outcome import outcome_form
from workbench.ui.settings.reading import reading_form
from workbench.ui.settings.steps import steps_form
from workbench.ui.setup import change_outcome, current_plan
from workbench.ui.table_views import show_table
from workbench.ui.workspace import Workspace, run_again, workspace

NOTES_IN_VIEW = ("guessed-outcome", "strongest", "derivable")


def show() -> None:
    space = workspace()
    if space.file is None:
        st.title("Compare learners on a table of patients", anchor=False)
        say("See how well an SVM, a multilayer perceptron and an RBF network predict an outcome, and how sure that is.")
        choose_file()
        return
    heading, another = st.columns([4, 1], vertical_alignment="center")
    heading.title(plain(space.file[0]), anchor=False)
    with another.popover("Open another table", width="stretch", key=f"another:{space.token}"):
        choose_file()
    try:
        with st.spinner("Reading the file"):
            dataset = open_dataset(space)
    except WorkbenchError as error:
        notice(without_flags(str(error)), "error")
        for answer in error.answers if isinstance(error, Question) else ():
            if answer.reading and was_pressed(plain(answer.label), key=f"reread:{answer.label}", type="primary"):
                space.choices["reading"] = dict(asked_reading(space).remedied(answer))
                run_again()
        with st.container(), suppress(WorkbenchError):
            listed_changes(space, None)
        is_arff = PurePath(space.file[0]).suffix.lower() == ".arff"
        with st.expander("Say how to read it", expanded=not is_arff, key="how-to-read"):
            reading_form(space, None)
        return
    _set_up(space, dataset)


def _set_up(space: Workspace, dataset: Dataset) -> None:
    # The main choices stand above the options, but depend on them.
    main, timing = st.columns([3, 3, 3, 2], vertical_alignment="bottom"), st.container()
    below = st.container(gap="xsmall")
    with main[0]:
        target = _outcome(space)
    if target and space.asked.get("follow_up"):
        with timing:
            follow_up_row(space, target)
    in_view = space.mistakes.get("data")  # its box already says what is wrong
    unfinished = prepare_place(space, dataset) + _options(space, dataset, target)
    refusal, plan, is_asking = below.container(), None, False
    with below:
        try:
            with st.spinner("Checking the table"):
                plan = current_plan(space)
        except Question as question:
            ask(str(question), question.answers)
            is_asking = True
        except WorkbenchError as error:
            if not in_view:
                notice(without_flags(str(error)), "error")
        else:
            footnote(outline(plan))
            findings = Titles.of(dataset).on_screen(plan.cohort.findings + plan.scored.findings)
            show_findings(findings, run_again, notes=NOTES_IN_VIEW)
    overview = _overview(space, dataset, target, plan)
    with main[1]:
        _positive(space, overview)
    with main[2]:
        tip = "Use Weka's folds, classes and learners, to get the figures that Weka's Explorer prints."
        space.choices["weka"] = bool(space.asked.get("preset"))
        kept(st.toggle, "Give Weka's numbers", key="weka", help=tip, changed=lambda on: _set_preset(space, on))
    # It stays enabled beside a mistyped box, or the press that follows the mending of that box would be lost.
    with main[3]:
        pressed = was_pressed("Compare", key="compare", type="primary", disabled=is_asking, width="stretch")
    if pressed:
        if plan and not unfinished:
            start_comparison(space, plan)
            go_to("result")
        with refusal:
            first = "First mend the box above." if in_view else "First mend this:"
            notice(f"Nothing was run. {unfinished[0] if plan else first}", "error")
    show_table(space, overview)


def _overview(space: Workspace, dataset: Dataset, target: str | None, plan: Plan | None) -> Overview:
    study = space.setup.as_given()

    def made() -> Overview:
        return Overview(dataset, study, plan.cohort if plan else space.setup.cohort(), target)

    return space.memo("overview", (study, target), made)


def _outcome(space: Workspace) -> str | None:
    return kept(
        st.selectbox,
        "Outcome",
        space.columns,
        key="target",
        format_func=space.columns.get,
        default=space.setup.target(),
        store={},
        help="The column to predict.",
        changed=lambda name: change_outcome(space, space.setup.with_outcome(name or GIVEN_UP)),
    )


def _positive(space: Workspace, overview: Overview) -> None:
    target, cohort = overview.target, overview.cohort
    settled = cohort.study.positive if cohort else None
    if target is None or _task(space, overview.dataset, target) == "number":
        return
    if space.asked.get("cut") is not None:
        labels = list(cohort.labels if cohort and settled else filter(None, [space.asked.get("positive")]))
    else:
        labels = space.setup.classes(target)
    box = partial(kept, st.selectbox, key="positive", default=settled if settled in labels else None, store=space.asked)
    if space.asked.get("follow_up"):
        tip = "The value of the outcome whose risk by the horizon is predicted."
        box("Event", labels, help=tip, changed=lambda _: space.asked.update(competing=None, censored=None))
    else:
        tip = "The class that has the condition. Sensitivity is the share of these patients who are found."
        box("Positive class", labels, help=tip, placeholder="each class against the rest", clearable=len(labels) > 2)


def _set_preset(space: Workspace, weka: bool) -> None:
    space.asked["preset"] = "weka" if weka else None


def _task(space: Workspace, dataset: Dataset, target: str | None) -> str:
    if space.asked.get("follow_up"):
        return FOLLOW_UP
    if target is None or space.asked.get("cut") is not None:
        return "classes"
    return space.asked.get("task") or space.memo(
        "task", (dataset.source, target), lambda: space.setup.likely_task(target)
    )


def _options(space: Workspace, dataset: Dataset, target: str | None) -> list[str]:
    """Gives what to say about each step, filter or merging that is begun and not finished."""
    task = _task(space, dataset, target)
    forms: dict[str, Callable[[], str | None]] = {
        "Learners": partial(learners_form, space, dataset, task),
        "Validation": partial(design_form, space, dataset, task != "number"),
        "Preprocessing": partial(steps_form, space, dataset),
        "Rows and columns": partial(_rows_form, space),
        "Outcome": lambda: outcome_form(space, target, task) if target else say("Choose the outcome first."),
        "Reading the file": partial(reading_form, space, dataset),
        "Computing": _computing,
    }
    unfinished = []
    with st.expander("Options", key="options"):
        for (name, form), tab in zip(forms.items(), st.tabs(list(forms), key="option-tabs"), strict=True):
            # The options may be folded away, so a message above them says where its box is.
            where, was_sound = f"Under Options, {name}: ", "data" not in space.mistakes
            with tab:
                with st.container():
                    try:
                        if begun := form():
                            unfinished.append(where + begun)
                    except WorkbenchError as error:
                        space.note_mistake(str(error))
                if name in get_args(Tab):
                    declared_form(space, name)
            if was_sound and "data" in space.mistakes:
                space.mistakes["data"] = where + space.mistakes["data"]
    return unfinished


def _rows_form(space: Workspace) -> str | None:
    with st.container():
        removable(space.asked.setdefault("accept", []), "accept", " is accepted")
    return filters_form(space)


def _computing() -> None:
    cores, cluster = st.columns([1, 2])
    with cores:
        tip = "The result is the same with any number."
        number_box("Cores", key="jobs", whole=True, least=1, placeholder="all", help=tip)
    with cluster:
        tip = "The address of a Dask scheduler. The predictors and the outcome are sent to its workers."
        kept(st.text_input, "Cluster", key="scheduler", default="", placeholder="none: only this computer", help=tip)
