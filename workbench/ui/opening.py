"""Choosing a file or an example, and opening it."""

from pathlib import Path
from typing import Any

import streamlit as st

from workbench import Dataset, Reading, examples
from workbench.api.codebooks import reworded
from workbench.api.tables import Upload
from workbench.errors import WorkbenchError
from workbench.ui.display import notice, plain
from workbench.ui.inputs import given
from workbench.ui.settings.learners import carry_learners
from workbench.ui.workspace import Workspace, start_afresh, workspace


def choose_file() -> None:
    own, ours = st.columns([2, 3], gap="large")
    # The key changes with the workspace, so the box is empty and ready again once a file has been taken.
    key = f"upload:{workspace().token}"
    own.file_uploader(
        "Drop a file: ARFF, CSV, Excel, SPSS, Stata, SAS, Parquet or a zip of images. It stays on this computer.",
        accept_multiple_files=True,
        key=key,
        help="Images: a zip with a subfolder a class, an .npz file, both files of an IDX pair, or a table together "
        "with the images that it names.",
        on_change=_take_upload,
        args=(key,),
    )
    if problem := workspace().choices.pop("upload-problem", None):
        with own:
            notice(problem, "error")
    ours.markdown("Or try an example")
    with ours.container(horizontal=True):
        for example in examples():
            st.button(
                plain(example.title),
                help=plain(f"{example.description} {example.credit}"),
                on_click=_take_example,
                args=(example.path,),
            )


def _take_upload(key: str) -> None:
    if files := [(file.name, file.getvalue()) for file in given(key) or ()]:
        try:
            upload = Upload.together(files)
        except WorkbenchError as error:
            workspace().choices["upload-problem"] = str(error)
        else:
            _open((upload.name, upload.content))


def _take_example(path: Path) -> None:
    _open((path.name, path.read_bytes()))


def _open(file: tuple[str, bytes]) -> None:
    old = workspace()
    carry_learners(old, start_afresh(file))


def asked_reading(space: Workspace) -> Reading:
    asked = space.choices.get("reading", {})
    return Reading.checked({key: value for key, value in asked.items() if value != ""}, "the reader")


def opened(space: Workspace, reading: Reading, others: dict[str, bytes]) -> Dataset:
    """The workspace's file, read and prepared in this way. Another preparation does not read it again."""
    assert space.file
    return Upload(*space.file, others).prepared(as_filed(space, reading), reading)


def as_filed(space: Workspace, reading: Reading | None = None) -> Dataset:
    """The workspace's table before any preparation."""
    assert space.file
    upload, plain_reading = Upload(*space.file), (reading or asked_reading(space)).unprepared()
    return space.memo("unprepared", plain_reading, lambda: upload.open(plain_reading))


def open_dataset(space: Workspace) -> Dataset:
    """The workspace's table, made again only when the way to make it changes."""
    space.dataset = None
    how = asked_reading(space), dict(space.other_files)
    space.dataset = dataset = space.memo("dataset", how, lambda: opened(space, *how))
    space.asked.update(space.setup.outdated())
    return dataset


def read_again(space: Workspace, **changes: Any) -> None:
    """Read or prepare the open table in another way. If that fails, it stays as it was."""
    assert space.dataset
    reading = space.dataset.source.reading.changed(**changes)
    if reading != space.dataset.source.reading:
        how = reading, dict(space.other_files)
        dataset = opened(space, *how)
        space.asked.update(reworded(space.asked, space.setup.target(), space.dataset, dataset))
        space.dataset = space.memo("dataset", how, lambda: dataset)
        space.choices["reading"] = dict(reading)
        space.asked.update(space.setup.outdated())
