"""Showing a map: flat, where a region can be selected, or in three dimensions."""

from typing import Any

import streamlit as st

from workbench.api.maps import PatientMap, Range
from workbench.ui.display import chart, is_dark


def show_map(made: PatientMap, key: str, selectable: bool = False, **options: Any) -> tuple[Range, Range] | None:
    """Draw it with the options of `PatientMap.chart`. Gives the selected rectangle, if there is one."""
    figure = made.chart(dark=is_dark(), **options)
    if made.projection.dimensions == 3:
        st.plotly_chart(
            figure.update_layout(paper_bgcolor="rgba(0,0,0,0)"), theme=None, config=dict(made.controls()), key=key
        )
        st.caption("Drag to rotate, scroll to zoom, and point at a patient to see their values.")
        return None
    figure = figure.properties(autosize={"type": "fit-x", "contains": "padding"})
    # A rectangle means nothing on another map, so the key changes with the map.
    event = chart(figure, key=f"{key}:{id(made)}", on_select="rerun" if selectable else "ignore", width="stretch")
    dragging = " Drag over a region to list its patients." if selectable else ""
    st.caption(f"Point at a patient to see their values.{dragging}")
    return made.selected(event["selection"]) if selectable else None
