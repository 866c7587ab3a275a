"""What analysts come for: the answer, whom it is about, the comparative table and the confusion matrices."""

from collections.abc import Callable

import streamlit as st

from workbench.api.comparison import Comparison
from workbench.api.declarations import FIRST_SCREEN, ResultView
from workbench.errors import counted
from workbench.ui.display import chart, explained, footnote, matrices, notice, say, table, text_table
from workbench.ui.findings import show_findings
from workbench.ui.inputs import given
from workbench.ui.result.panels import switched
from workbench.ui.workspace import workspace


def first_screen(comparison: Comparison, remedied: Callable[[], None] | None) -> None:
    """`remedied` is called after a warning's remedy. Without it, none is offered."""
    findings = comparison.result.titles.on_screen(comparison.findings)
    notice(comparison.headline(), "answer")
    with st.container():
        show_findings([each for each in findings if each.level == "inflates"], remedied)
        for failure in comparison.result.failures:
            notice(f"{failure.name} failed. {failure.reason}", "error")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            say(comparison.about())
            footnote(*(each.text for each in findings if each.code == "strongest"))
        if others := [each for each in findings if each.level != "inflates"]:
            warnings = sum(each.level == "warning" for each in others)
            label, icon = (counted(warnings, "warning"), "warning") if warnings else ("Notes on the data", "info")
            with st.popover(label, icon=f":material/{icon}:", key="findings"):
                show_findings(others, remedied, most=len(others))
    printed = comparison.comparative_table()
    text_table(printed)
    for kind in comparison.views():
        if kind.switch:
            with st.container(), explained():
                switched(comparison, kind())
        elif kind.tab == FIRST_SCREEN and comparison.result.rivals:
            _matrices(comparison, kind())
    st.subheader("In full", anchor=False)
    say(comparison.answer())
    footnote(*printed.notes)


def _matrices(comparison: Comparison, view: ResultView) -> None:
    space, result = workspace(), comparison.result
    picked, turns = space.looking.get("cell"), space.looking.setdefault("turns", {})
    # A matrix that is not the one last clicked is drawn anew, without its outline.
    keys = [f"matrix:{result.created}:{run.name}:{turns.get(at, 0)}" for at, run in enumerate(result.rivals)]

    def pick(at: int | None) -> None:
        if picked and picked[0] != at:
            turns[picked[0]] = turns.get(picked[0], 0) + 1
        cells = [] if at is None else given(keys[at])["selection"]["cell"]
        space.looking["cell"] = (at, int(cells[0]["down"]), int(cells[0]["across"])) if cells else None

    shown = space.memo("matrices", (comparison, result.moved_threshold), lambda: comparison.show(view))
    matrices(shown.chart, keys, pick)
    footnote("Percentages are of the actual class.", *shown.notes, "Click a cell to list its patients.")
    with st.container(key="opened"):
        if picked:
            at, down, across = picked
            inside = comparison.in_cell(result.rivals[at].name, result.labels[down], result.labels[across])
            with st.container(horizontal=True, vertical_alignment="center"):
                say(inside.reading, width="stretch")
                st.button("Close the list", type="tertiary", on_click=pick, args=(None,))
            if inside.draw:
                chart(inside.chart, alt="The images in this cell")
            risk = st.column_config.NumberColumn(format="percent", step=0.001)
            table(inside.table, "patients", column_config={"risk": risk})
