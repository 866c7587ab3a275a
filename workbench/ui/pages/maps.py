"""A map of the patients, on which those who are alike lie close together."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from workbench.api.codebooks import column_titles
from workbench.api.declarations import MAPS
from workbench.api.images import suits_network
from workbench.api.maps import PatientMap, divergence_chart
from workbench.api.outputs import as_csv
from workbench.api.tables import Upload
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, figures, notice, table
from workbench.ui.findings import show_findings
from workbench.ui.forms import line_form
from workbench.ui.inputs import kept, kept_files, number_box, was_pressed
from workbench.ui.map_jobs import make_map
from workbench.ui.map_settings import map_title, show_account, show_stage, vector_choices
from workbench.ui.map_view import show_map
from workbench.ui.navigation import need_table
from workbench.ui.workspace import workspace

METHOD_HELP = (
    "t-SNE and UMAP keep alike patients together; the sizes of groups and the gaps between them mean little. "
    "PCA is a flat shadow of the table: it keeps large distances, and its axes can be read."
)


def show() -> None:
    st.title("Map the patients", anchor=False)
    dataset = need_table()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        method = kept(
            st.radio,
            "Method",
            MAPS,
            key="map:method",
            default="tsne",
            format_func=map_title,
            horizontal=True,
            help=METHOD_HELP,
        )
        dimensions = kept(
            st.radio, "Dimensions", [2, 3], key="map:dimensions", default=2, format_func="{}-D".format, horizontal=True
        )
        pressed = was_pressed("Draw the map", type="primary")
    with st.expander("Options", key="map:options"):
        line = f"{line_form(MAPS.look_up(method), 'map', skip=['dimensions'])} dimensions={dimensions}"
        choices = vector_choices("map", suits_network(dataset))
        with st.columns(3)[0]:
            choices["image_width"] = number_box(
                "Image width",
                key="map:image-width",
                least=1,
                whole=True,
                placeholder="automatic",
                help="Only where the predictors are the pixels of small images: how many make one line.",
            )
    settings = (dataset.source, line, choices)
    with st.container(), explained():
        if pressed:
            start_job("map", "Drawing the map", settings, make_map, dataset, line, choices)
    if (made := show_job("map", settings, show_stage)) is not None:
        _show(made)
    elif "map" not in workspace().jobs:
        st.caption("Each patient becomes a point, and those with alike values lie close together.")


def _show(made: PatientMap) -> None:
    left, right = st.columns([5, 2], gap="medium")
    with right:
        notice(made.summary(), "warning" if made.supervised or made.vectors.flattering else "note")
        looks = _looks(made)
        row = number_box(
            "Find the neighbours of row",
            key="map:row",
            least=1,
            whole=True,
            help="Rings this patient and the ten most like them. Rows count from 1, as the file has them.",
        )
        neighbours = None
        with explained():
            neighbours = None if row is None else made.neighbours(row)
    below = st.container()
    about, new, export = st.tabs(["How it was made", "Place new patients", "Export"], key="map:tabs")
    with new:
        looks["placed"] = _place(made)
    with left:
        region = show_map(made, "map:chart", True, ringed=() if neighbours is None else neighbours["row"], **looks)
    with below:
        if region:
            inside = made.within(*region, looks["training"])
            right.caption(f"{len(inside):,} selected. They are listed under the map.")
            st.subheader(f"{len(inside):,} in the selected region", anchor=False)
            _list(made, inside, "selected patients")
        if neighbours is not None:
            st.subheader(f"Row {row} and its nearest neighbours", anchor=False)
            st.caption("The distance is over all that was mapped, so a neighbour may lie some way off on the map.")
            _list(made, neighbours, "neighbours")
    with about:
        _explain(made)
    with export:
        _export(made.only(*region) if region else made, looks)


def _list(made: PatientMap, patients: pd.DataFrame, name: str) -> None:
    if (images := made.gallery(patients["row"])) is not None:
        chart(images, alt=f"The images of the first {name}")
    table(patients, name, headings=column_titles(made.vectors.dataset))


def _looks(made: PatientMap) -> dict[str, Any]:
    colours = _colours(made)
    name = kept(
        st.selectbox,
        "Colour by",
        colours,
        key="map:colour",
        default=next(iter(colours)),
        format_func=lambda pair: pair[1] if pair[0] == "found" else made.vectors.titles.with_name(pair[1]),
    )
    training = made.supervised and kept(st.checkbox, "Show the training rows too", key="map:training", default=False)
    pictured = made.vectors.pixels is not None
    thumbnails = pictured and kept(st.checkbox, "Show thumbnails", key="map:thumbnails", default=True)
    return {"colour": colours[name](), "training": training, "thumbnails": thumbnails}


def _colours(made: PatientMap) -> dict[tuple[str, str], Callable[[], str | pd.Series | None]]:
    """Each colouring by its kind and label: the outcome, what other pages have found, and then the columns."""
    space, dataset, outcome = workspace(), made.vectors.dataset, made.vectors.outcome
    first = "nothing" if outcome is None else str(outcome.name)
    colours: dict[tuple[str, str], Callable[[], Any]] = {("outcome", first): lambda: None}
    if (job := space.jobs.get("clusters")) and job.result and job.result[0].vectors.dataset.source == dataset.source:
        colours["found", "Clusters"] = job.result[0].labels
    if space.comparison and made.is_scored_by(space.comparison):
        result = space.comparison.result
        what = "Predicted risk" if result.positive is not None else "Prediction"
        for run in result.runs:
            colours["found", f"{what}: {run.called}"] = partial(made.predictions, space.comparison, run.name)
            colours["found", f"Error: {run.called}"] = partial(made.errors, space.comparison, run.name)
    left_out = {*(() if outcome is None else [first]), *(made.vectors.pixels.columns if made.vectors.pixels else ())}
    return colours | {("column", name): partial(str, name) for name in dataset.frame if name not in left_out}


def _place(made: PatientMap) -> pd.DataFrame | None:
    label = "A table with the same predictors. Its patients are drawn as crosses, and the map stays as it is."
    for file in kept_files(label, key="map:new"):
        with explained():
            placed = workspace().memo("map:placed", (made, file), partial(made.placing, Upload(*file)))
            show_findings(placed.findings, None)
            table(placed.table, "new patients")
            return placed.table
    return None


def _explain(made: PatientMap) -> None:
    show_account(made)
    if made.projection.name == "pca":
        variance, loadings = made.component_charts()
        left, right = st.columns([2, 3])
        with left:
            st.subheader("Explained variance", anchor=False, help="How much of the patients' spread each one captures.")
            chart(variance)
            figures(made.explained_variance(), "explained variance")
        with right:
            st.subheader("Loadings", anchor=False, help="How much each predictor counts in a component, and which way.")
            chart(loadings)
            figures(made.vectors.titles.worded(made.loadings(), "predictor"), "loadings")
    elif made.projection.name == "tsne":
        st.subheader("KL divergence", anchor=False)
        st.caption(
            "How far the map's neighbourhoods are from the table's. It drops over the first half, as a pull that "
            "tightens groups eases off. If it is still falling fast at the end, add iterations."
        )
        chart(divergence_chart(made.divergence()))


def _export(made: PatientMap, looks: dict[str, Any]) -> None:
    training = looks["training"]
    if made.region:
        if not (count := len(made.shown(training))):
            notice("The selected region is empty. Click beside it on the map to export everyone.")
            return
        notice(f"These hold only the {count:,} selected. Click beside the region on the map to export everyone.")
    st.caption("Each of these has an entry for every patient, so treat it as you treat the table itself.")
    with st.container(horizontal=True):
        download("Coordinates (CSV)", lambda: as_csv(made.coordinates(training)), "map.csv")
        for ending, picture in made.pictures(**looks).items():
            download(f"Picture ({ending[1:].upper()})", picture, f"map{ending}")
        download("TensorBoard projector (ZIP)", partial(made.projector_zip, training), "projector.zip")
