"""A model's file, which leaves the app with patients' values only when the analyst says that it may."""

import streamlit as st

from workbench.api.models import HOLDS_PATIENTS, TrainedModel
from workbench.ui.display import download
from workbench.ui.inputs import kept

CONSENT = "It holds patients' own values. Download it all the same"
INSTEAD = "To share a model, train one that holds none, such as a regression or the multilayer perceptron."


def model_download(label: str, model: TrainedModel, file_name: str, key: str) -> None:
    """`key` is the model's own, so that what was allowed for one is not allowed for the next."""
    allowed = not model.holds_patients or kept(
        st.checkbox, CONSENT, key=f"with-patients:{key}", default=False, help=f"{HOLDS_PATIENTS} {INSTEAD}"
    )
    download(label, model.to_bytes, file_name, disabled=not allowed)
