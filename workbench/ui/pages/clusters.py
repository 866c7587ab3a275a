"""Groups of alike patients, and what sets each apart."""

import streamlit as st

from workbench.api.clusters import PatientClusters
from workbench.api.declarations import CLUSTERERS, MAPS
from workbench.api.maps import PatientMap
from workbench.api.outputs import as_csv
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, figures, notice, table
from workbench.ui.forms import line_form
from workbench.ui.inputs import kept, number_box, was_pressed
from workbench.ui.map_jobs import find_clusters
from workbench.ui.map_settings import map_title, show_account, show_stage, vector_choices
from workbench.ui.map_view import show_map
from workbench.ui.navigation import need_table
from workbench.ui.workspace import workspace

METHOD_HELP = (
    "k-means finds round groups of like size. A Gaussian mixture lets groups overlap and differ in spread. "
    "Hierarchical clustering joins the closest groups one after another, which gives a tree."
)


def show() -> None:
    st.title("Find clusters of patients", anchor=False)
    dataset = need_table()
    kinds = CLUSTERERS.classes()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        method = kept(
            st.radio,
            "Method",
            kinds,
            key="clusters:method",
            default="kmeans",
            format_func=lambda name: kinds[name].title,
            horizontal=True,
            help=METHOD_HELP,
        )
        k = number_box(
            "Number of clusters",
            key="clusters:k",
            least=2,
            whole=True,
            placeholder="automatic",
            width=190,
            help=kinds[method].model_fields["k"].description,
        )
        pressed = was_pressed("Find clusters", type="primary")
    with st.expander("Options", key="clusters:options"):
        line = line_form(kinds[method], "clusters", skip=["k"]) + (f" k={k}" if k else "")
        choices = vector_choices("clusters")
        with st.columns(3)[0]:
            on_map = kept(st.selectbox, "Draw them on", MAPS, key="clusters:map", default="pca", format_func=map_title)
    settings = (dataset.source, line, on_map, choices)
    with st.container(), explained():
        if pressed:
            start_job("clusters", "Finding clusters", settings, find_clusters, dataset, line, on_map, choices)
    if (made := show_job("clusters", settings, show_stage)) is not None:
        _show(*made)
    elif "clusters" not in workspace().jobs:
        st.caption("A cluster is a group of patients with alike values. The outcome is compared with them afterwards.")


def _show(found: PatientClusters, drawn: PatientMap) -> None:
    notice(found.summary(), "answer")
    names = ["On the map", "Profiles", "Against the outcome", "How many clusters", "How they were found"]
    on_map, profiles, against, how_many, account = st.tabs(names, key="clusters:tabs")
    with on_map:
        left, right = st.columns([5, 2], gap="medium")
        with left:
            show_map(drawn, "clusters:chart", colour=found.labels())
        with right:
            figures(found.sizes())
            download("Each row's cluster (CSV)", lambda: as_csv(found.assignments()), "clusters.csv")
            st.caption("The Maps page can now colour any map by these clusters.")
    with profiles, explained():
        st.caption("What sets the clusters apart most comes first. Orange is above everyone's mean, and blue below it.")
        chart(found.chart("profiles"))
        st.caption("The median, with the quartiles in brackets, or the share of the cluster.")
        table(found.profile_table(), "cluster profiles")
    with against:
        _against(found)
    with how_many:
        st.caption(
            "The silhouette says how much nearer patients are to their own cluster than to the next: near 1 for "
            "distant groups. It picks the number of clusters, which is ringed. With many columns it is low even for "
            "real groups, so whether they are real is judged by their stability."
        )
        with st.container(horizontal=True, gap="large"):
            chart(found.chart("silhouettes"))
            if found.clusterer.name == "hierarchical":
                chart(found.chart("dendrogram"))
        figures(found.silhouettes(), "silhouettes", width="content")
    with account:
        show_account(found)


def _against(found: PatientClusters) -> None:
    if found.vectors.outcome is None:
        notice("There is no outcome to set the clusters against. One can be chosen on the Data page.")
        return
    st.caption(
        f"The adjusted Rand index is {found.agreement():.3f}. It is 1 where the clusters are the classes, and about 0 "
        "where they agree only by chance."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        chart(found.chart("against_classes"))
    with right:
        table(found.against_classes(), "clusters against classes")
