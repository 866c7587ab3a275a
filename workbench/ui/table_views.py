"""Looking at the open table: its rows, its columns by outcome and its gaps, and saving it in another format."""

from pathlib import PurePath

import streamlit as st

from workbench import Dataset, Plan
from workbench.api.inspection import Inspection
from workbench.api.tables import Conversion
from workbench.ui.display import chart, download, explained, figures, notice, plain, table
from workbench.ui.inputs import kept
from workbench.ui.workspace import Workspace

FORMAT_NAMES = {".arff": "ARFF, for Weka", ".csv": "CSV", ".xlsx": "Excel"}
COLUMNS_SUMMARISED = 60


def show_table(space: Workspace, dataset: Dataset, plan: Plan | None) -> None:
    views = ["Rows", *(["Columns", "By outcome", "Missing values"] if plan else []), "Convert"]
    view = kept(st.segmented_control, "Look at", views, key="look", default="Rows", label_visibility="collapsed")
    if view == "Convert":
        _convert(space, dataset)
    elif plan is None or view in ("Rows", None):
        table(dataset.frame.set_axis(dataset.frame.index + 1), index=True)
    else:
        inspection = space.memo("inspection", plan.study, lambda: Inspection(plan.cohort))
        {"Columns": _columns, "By outcome": _by_outcome, "Missing values": _missing}[view](space, inspection)


def _columns(space: Workspace, inspection: Inspection) -> None:
    st.caption("To change a role, see Options, Rows and columns. To change a type, see Options, Reading the file.")
    table(space.memo("columns", inspection.study, inspection.columns), "columns")


def _by_outcome(space: Workspace, inspection: Inspection) -> None:
    names = inspection.shown_columns()
    left, right = st.columns(2, gap="medium")
    with left:
        if name := kept(st.selectbox, "Column", names, key="distribution", default=next(iter(names), None), width=320):
            chart(inspection.distribution_chart(name), alt="The column's distribution by outcome")
    with right:
        table(
            space.memo("by-outcome", inspection.study, lambda: inspection.by_outcome(COLUMNS_SUMMARISED)), "by outcome"
        )


def _missing(space: Workspace, inspection: Inspection) -> None:
    missing = space.memo("missing", inspection.study, inspection.missing)
    if missing.empty:
        notice("No value is missing.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.caption("The share that is missing, by outcome")
        chart(space.memo("missing-chart", inspection.study, inspection.missing_chart))
    with right:
        figures(missing, "missing values")
    st.caption("The commonest patterns. A dark cell is a column that those rows lack.")
    chart(space.memo("patterns-chart", inspection.study, inspection.missing_patterns_chart))


def _convert(space: Workspace, dataset: Dataset) -> None:
    st.caption("The whole table as it was read, with no filter or step applied.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ending = kept(
            st.selectbox,
            "Format",
            list(FORMAT_NAMES),
            key="convert",
            default=".arff",
            format_func=FORMAT_NAMES.get,
            width=240,
        )
        name = f"{PurePath(dataset.source.name).stem} converted{ending}"
        download("Save the table", Conversion(dataset, ending).to_bytes, name)
    with explained():
        for finding in space.memo("losses", (dataset.source, ending), Conversion(dataset, ending).losses):
            st.caption(plain(finding.text))
