"""A few images of each class, where a table would have a card for each pixel."""

import html

import streamlit as st

from workbench.api.overview import Overview
from workbench.errors import counted
from workbench.ui.display import footnote
from workbench.ui.workspace import Workspace

SIDE, ACROSS, MOST_CLASSES = 64, 14, 12


def class_images(space: Workspace, overview: Overview) -> None:
    if overview.pixels is None:
        return
    strips = space.memo("class-images", overview, lambda: overview.thumbnails(ACROSS, MOST_CLASSES, SIDE))
    rows = []
    for strip in strips:
        label = html.escape(strip.label)
        tiles = (
            f'<img src="{address}" alt="Row {row}: {label}" title="Row {row}" height="{SIDE}">'
            for row, address in zip(strip.rows, strip.addresses, strict=True)
        )
        rows.append(
            f"<div><p><b>{label}</b><br><small>{counted(strip.count, 'image')}</small></p>"
            f"<div>{''.join(tiles)}</div></div>"
        )
    st.html(f'<div class="class-images">{"".join(rows)}</div>')
    more = f"Only the first {MOST_CLASSES} classes are shown." if len(overview.classes) > MOST_CLASSES else ""
    footnote(f"Some of the {overview.pixels.words}, as the learners see them.", more)
