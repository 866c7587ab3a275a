"""The first page: open a table, check it, and start the comparison."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import get_args

import streamlit as st

from workbench import Dataset, Plan
from workbench.api.inspection import inspect
from workbench.api.keywords import OUTCOME_CHOICES, Tab
from workbench.api.setup import outline
from workbench.errors import WorkbenchError, listing
from workbench.ui.comparing import start_comparison
from workbench.ui.display import notice, plain, say
from workbench.ui.findings import ask, show_findings
from workbench.ui.inputs import kept, number_box
from workbench.ui.navigation import go_to
from workbench.ui.opening import choose_file, open_dataset
from workbench.ui.settings.cohort import columns_form, outcome_form
from workbench.ui.settings.declared import declared_form
from workbench.ui.settings.design import design_form
from workbench.ui.settings.learners import learners_form
from workbench.ui.settings.reading import reading_form
from workbench.ui.settings.steps import steps_form
from workbench.ui.setup import current_plan
from workbench.ui.table_views import show_table
from workbench.ui.workspace import Workspace, workspace

NOTES_IN_VIEW = ("guessed-outcome", "strongest")
NAMES_LISTED = 16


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
            dataset = open_dataset(space.file)
    except WorkbenchError as error:
        notice(str(error), "error")
        with st.expander("Say how to read it", expanded=PurePath(space.file[0]).suffix.lower() != ".arff"):
            reading_form(space, None)
        return
    _set_up(space, dataset)


def _set_up(space: Workspace, dataset: Dataset) -> None:
    rows, columns = dataset.frame.shape
    st.caption(plain(f"{rows:,} rows and {columns:,} columns: {listing(dataset.frame.columns, NAMES_LISTED)}"))
    # The main choices stand above the options, but depend on them.
    main, below = st.columns([3, 3, 3, 2], vertical_alignment="bottom"), st.container()
    with main[0]:
        target = _outcome(space, dataset)
    _options(space, dataset, target)
    plan = None
    with below:
        try:
            with st.spinner("Checking the table"):
                plan = current_plan(space)
        except WorkbenchError as error:
            _explain(space, dataset, str(error))
        else:
            st.caption(plain(outline(plan)))
            show_findings(
                list(dict.fromkeys(plan.cohort.findings + plan.scored.findings)), st.rerun, notes=NOTES_IN_VIEW
            )
    with main[1]:
        _positive(space, dataset, target, plan)
    with main[2]:
        tip = "Use Weka's folds, classes and learners, to get the figures that Weka's Explorer prints."
        space.choices["weka"] = bool(space.asked.get("preset"))
        kept(st.toggle, "Give Weka's numbers", key="weka", help=tip, changed=lambda on: _set_preset(space, on))
    if main[3].button("Compare", type="primary", disabled=plan is None, width="stretch") and plan:
        start_comparison(space, plan)
        go_to("result")
    show_table(space, dataset, plan)


def _explain(space: Workspace, dataset: Dataset, problem: str) -> None:
    """Why there is no plan: a question with its answers, or a mistake."""
    choices = space.table_choices()
    with suppress(WorkbenchError):
        seen = space.memo("question", (dataset.source, choices), lambda: inspect(dataset, **choices))
        if seen.question == problem and seen.answers:
            ask(problem, seen.answers)
            return
    notice(problem, "error")


def _outcome(space: Workspace, dataset: Dataset) -> str | None:
    return kept(
        st.selectbox,
        "Outcome",
        list(dataset.frame.columns),
        key="target",
        default=space.setup.likely_target(),
        store=space.asked,
        help="The column to predict.",
        changed=lambda _: space.asked.update(dict.fromkeys(OUTCOME_CHOICES), accept=[]),
    )


def _positive(space: Workspace, dataset: Dataset, target: str | None, plan: Plan | None) -> None:
    settled = plan.study.positive if plan else None
    if target is None or _task(space, dataset, target) == "number":
        return
    if space.asked.get("cut") is not None:
        labels = list(plan.cohort.labels) if plan else []
    else:
        labels = space.setup.classes(target)
    kept(
        st.selectbox,
        "Positive class",
        labels,
        key="positive",
        default=settled if settled in labels else None,
        store=space.asked,
        placeholder="each class against the rest",
        help="The class that has the condition. Sensitivity is the share of these patients who are found.",
        clearable=len(labels) > 2,
    )


def _set_preset(space: Workspace, weka: bool) -> None:
    space.asked["preset"] = "weka" if weka else None


def _task(space: Workspace, dataset: Dataset, target: str | None) -> str:
    if target is None or space.asked.get("cut") is not None:
        return "classes"
    return space.asked.get("task") or space.memo(
        "task", (dataset.source, target), lambda: space.setup.likely_task(target)
    )


def _options(space: Workspace, dataset: Dataset, target: str | None) -> None:
    task = _task(space, dataset, target)
    with st.expander("Options"):
        *shaping, reading, computing = st.tabs([*get_args(Tab), "Reading the file", "Computing"])
        tabs = dict(zip(get_args(Tab), shaping, strict=True))
        for name, tab in tabs.items():
            with tab:
                declared_form(space, dataset, name)
        with tabs["Preprocessing"]:
            steps_form(space, dataset)
        with tabs["Learners"], _noting_problems(space):
            learners_form(space, task)
        with tabs["Validation"], _noting_problems(space):
            design_form(space, dataset, task == "classes")
        with tabs["Rows and columns"]:
            columns_form(space, dataset)
        with tabs["Outcome"]:
            if target:
                outcome_form(space, target, task)
        with reading:
            reading_form(space, dataset)
        with computing:
            _computing()


@contextmanager
def _noting_problems(space: Workspace) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        space.note_mistake(str(error))


def _computing() -> None:
    cores, cluster = st.columns([1, 2])
    with cores:
        tip = "The result is the same with any number."
        number_box("Cores", key="jobs", whole=True, least=1, placeholder="all", help=tip)
    with cluster:
        tip = "The address of a Dask scheduler. The predictors and the outcome are sent to its workers."
        kept(st.text_input, "Cluster", key="scheduler", default="", placeholder="none: only this computer", help=tip)
