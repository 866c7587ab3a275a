"""What the Maps and Clusters pages share: which vectors to use, progress, and the account of what was done."""

from typing import Any

import pandas as pd
import streamlit as st

from workbench.api.clusters import PatientClusters
from workbench.api.declarations import MAPS
from workbench.api.images import has_images
from workbench.api.keywords import OUTCOME_CHOICES, VECTOR_OPTIONS
from workbench.api.maps import PatientMap, divergence_chart, names_a_model
from workbench.errors import listing
from workbench.ui.display import chart, plain, say
from workbench.ui.findings import list_findings
from workbench.ui.inputs import kept, kept_files, mistyped, number_box
from workbench.ui.workspace import workspace

PREDICTORS, EVERY_COLUMN, HIDDEN_LAYER = "the predictors", "every column, with no outcome", "a network's hidden layer"
SAVED_LAYER = "a saved model's hidden layer"


def map_title(name: str) -> str:
    return MAPS.look_up(name).title


def vector_choices(page: str, by_network: bool = False) -> dict[str, Any]:
    """The Data page's rows, columns and steps, with this page's own choices, as keywords for the library."""
    choices = workspace().table_choices()
    first, second, third = st.columns(3)
    with first:
        source = kept(
            st.selectbox,
            "Describe each patient by",
            [PREDICTORS, EVERY_COLUMN, HIDDEN_LAYER, SAVED_LAYER],
            key=f"{page}:source",
            default=HIDDEN_LAYER if by_network else PREDICTORS,
            help="Rows, columns and the outcome are chosen on the Data page. A hidden layer shows the patients as a "
            "trained network sees them.",
        )
    with second:
        choices["hold_out"] = number_box(
            "Held out (%)",
            key=f"{page}:hold-out",
            default=int(VECTOR_OPTIONS["hold_out"].default),
            least=5,
            most=95,
            whole=True,
            help="Where the outcome is used, by supervision, a network or a step such as select, it is hidden for this "
            "share of the patients, and they are the ones shown.",
        )
    if source == SAVED_LAYER:
        choices.pop("steps", None)  # the model has its own
    if steps := choices.get("steps"):
        with third:
            label = plain(f"Apply the Data page's steps: {listing(steps)}")
            if not kept(st.checkbox, label, key=f"{page}:steps", default=True):
                del choices["steps"]
    if source == EVERY_COLUMN:
        others = {key: each for key, each in choices.items() if key not in ("target", *OUTCOME_CHOICES)}
        return others | {"outcome": False}
    if source in (HIDDEN_LAYER, SAVED_LAYER):
        first, second, _ = st.columns(3)
        with first:
            choices["network"] = _line(page) if source == HIDDEN_LAYER else _saved(page)
        with second:
            choices["layer"] = number_box(
                "Hidden layer", key=f"{page}:layer", least=1, whole=True, placeholder="the last"
            )
    return choices


def _line(page: str) -> str:
    usual = "cnn" if has_images(workspace().dataset) else "mlp"
    tip = "Such as: mlp hidden=16,8. For images: cnn dense=32"
    line = kept(st.text_input, "Network", key=f"{page}:network", default=usual, help=tip)
    if names_a_model(line):  # a page reads no file but those that it is handed
        mistyped("Network", f"For a model's file, choose {SAVED_LAYER} above.")
    return line


def _saved(page: str) -> bytes | None:
    for _, content in kept_files("A .wbmodel file of an mlp or a cnn", key=f"{page}:model"):
        return content
    workspace().note_mistake("Choose the saved model's file, under Options.")
    return None


def show_stage(preview: tuple[str, pd.DataFrame]) -> None:
    stage, divergence = preview
    if divergence.empty:
        st.caption(f"{stage}.")
    else:
        st.caption(f"{stage}. The KL divergence is how far the map is from the truth; it should fall.")
        chart(divergence_chart(divergence))


def show_account(made: PatientMap | PatientClusters) -> None:
    say(made.methods())
    list_findings(made.findings)
