"""Looking at the open table: its rows, its columns by outcome and its gaps, and saving it in another format."""

from pathlib import PurePath

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import TableCodebook
from workbench.api.inspection import Inspection
from workbench.api.overview import Overview
from workbench.api.tables import Conversion
from workbench.ui.class_images import class_images
from workbench.ui.codebook_editor import codebook_editor
from workbench.ui.column_grid import column_grid, find_columns
from workbench.ui.display import chart, download, explained, figures, notice, plain, table
from workbench.ui.inputs import kept
from workbench.ui.workspace import Workspace

FORMAT_NAMES = {".arff": "ARFF, for Weka", ".csv": "CSV", ".xlsx": "Excel"}
COLUMNS_SUMMARISED = 60


def show_table(space: Workspace, overview: Overview) -> None:
    dataset, cohort = overview.dataset, overview.cohort
    views = ["Columns", "Rows", *(["Summary", "Missing values"] if cohort else []), "Codebook", "Convert"]
    with st.container(horizontal=True, vertical_alignment="center"):
        view = kept(st.segmented_control, "Look at", views, key="look", default="Columns", label_visibility="collapsed")
        names = find_columns(space, overview) if view in ("Columns", "Codebook") else []
    if view == "Columns":
        class_images(space, overview)
        column_grid(space, overview, names)
    elif view == "Codebook":
        codebook_editor(space, TableCodebook(dataset), names)
    elif view == "Convert":
        _convert(space, dataset)
    elif cohort is None or view == "Rows":
        rows = dataset.frame[list(overview.roles)] if overview.pixels else dataset.frame
        table(rows.set_axis(rows.index + 1), index=True, headings=space.columns)
    else:
        inspection = space.memo("inspection", cohort, lambda: Inspection(cohort))
        (_summary if view == "Summary" else _missing)(space, inspection)


def _summary(space: Workspace, inspection: Inspection) -> None:
    table(space.memo("columns", inspection, inspection.columns), "columns")
    names = inspection.shown_columns()
    left, right = st.columns(2, gap="medium")
    with left:
        first, worded = next(iter(names), None), space.columns.get
        if name := kept(
            st.selectbox, "Column", names, key="distribution", default=first, format_func=worded, width=320
        ):
            chart(inspection.distribution_chart(name), alt="The column's distribution by outcome")
    with right:
        summaries = space.memo("by-outcome", inspection, lambda: inspection.by_outcome(COLUMNS_SUMMARISED))
        table(inspection.titles.worded(summaries, "column"), "by outcome")


def _missing(space: Workspace, inspection: Inspection) -> None:
    missing = space.memo("missing", inspection, inspection.missing)
    if missing.empty:
        notice("No value is missing.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.caption("The share that is missing, by outcome")
        chart(space.memo("missing-chart", inspection, inspection.missing_chart))
    with right:
        figures(inspection.titles.worded(missing, "column"), "missing values")
    st.caption("The commonest patterns. A dark cell is a column that those rows lack.")
    chart(space.memo("patterns-chart", inspection, inspection.missing_patterns_chart))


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
