"""Earlier runs: open one, name it, save it, delete it, or set several side by side."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from workbench import History, open_study
from workbench.api.comparison import Comparison
from workbench.api.declarations import LONGEST_NAME, HistoryEntry
from workbench.errors import WorkbenchError, listing
from workbench.ui.display import ROW_PIXELS, download, explained, notice, plain, say, table, text_table
from workbench.ui.inputs import kept, kept_files, was_pressed
from workbench.ui.navigation import go_to
from workbench.ui.workspace import Workspace, run_again, workspace

ROWS_IN_VIEW = 6


def show() -> None:
    heading, opener = st.columns([4, 1], vertical_alignment="center")
    heading.title("History", anchor=False)
    with opener.popover("Open a saved study", width="stretch", key="history:opener"), explained():
        _open_file()
    history = History()
    if not (entries := history.entries()):
        notice("Every comparison that finishes is kept here. There is none yet.")
        if was_pressed("Set up a comparison", type="primary"):
            go_to("data")
        return
    chosen = _choose(entries)
    with explained():
        if len(chosen) == 1:
            _one(history, chosen[0])
        elif chosen:
            _several(history, chosen)
    megabytes = sum(entry.size for entry in entries) / 1e6
    st.caption(plain(f"The history takes {megabytes:,.1f} MB in {history.folder}. It holds no identifiers."))


def _open_file() -> None:
    tip = "A .wbstudy file holds a comparison's settings and results. It opens without fitting anything again."
    space = workspace()
    for _, content in kept_files("A .wbstudy file", key="history:file", help=tip):
        space.show(open_study(content))
        del space.choices["history:file"]  # or it would open again at each visit
        go_to("result")


def _choose(entries: list[HistoryEntry]) -> list[HistoryEntry]:
    """The ticked runs. Ticks go by row, so when the list changes they are set afresh, from the ids that were ticked."""
    st.caption("Tick one run to open it, or several to set them side by side.")
    choices, ids = workspace().choices, [entry.id for entry in entries]
    if set(ids) - choices.get("history:listed", set(ids)):  # new runs may push a ticked one out of sight
        choices["history:ticked"] = []
    choices["history:listed"] = set(ids)
    ticked = [at for at, run in enumerate(ids) if run in choices.get("history:ticked", ())]
    event = table(
        History().table(entries)[["Name", "Finished", "Rows", "Learners", "Table", "Outcome", "Id"]],
        key=f"history:{hash(tuple(ids))}",
        on_select="rerun",
        selection_mode="multi-row",
        selection_default={"selection": {"rows": ticked}},
        height=(min(len(entries), ROWS_IN_VIEW) + 1) * ROW_PIXELS + 3,
    )
    chosen = [entries[at] for at in sorted(event.selection.rows)]
    choices["history:ticked"] = [entry.id for entry in chosen]
    return chosen


def _one(history: History, entry: HistoryEntry) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if was_pressed("Open this run", key=f"open:{entry.id}", type="primary", disabled=entry.outline is None):
            workspace().show(Comparison(history.open(entry.id)), entry.id)
            go_to("result")
        if entry.outline:
            file_name = f"{PurePath(entry.outline.table).stem}-{entry.id}.wbstudy"
            download("Download the study", history.path(entry.id).read_bytes, file_name)
        key, rename = f"history:name:{entry.id}", partial(_rename, workspace(), history, entry)
        kept(st.text_input, "Name", key=key, store={key: entry.name}, changed=rename, max_chars=LONGEST_NAME, width=480)
        st.button("Rename", key=f"rename:{entry.id}")  # leaving the box is what keeps the name
        _delete(history, [entry])
    if problem := workspace().choices.pop("history:problem", None):
        notice(problem, "error")
    if entry.problem:
        notice(entry.problem, "error")
    else:
        _scores(history, [entry])


def _rename(space: Workspace, history: History, entry: HistoryEntry, name: str) -> None:
    try:
        history.rename(entry.id, name)
    except WorkbenchError as error:
        space.choices["history:problem"] = str(error)


def _several(history: History, entries: list[HistoryEntry]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Side by side", anchor=False)
        _delete(history, entries)
    _scores(history, entries)


def _scores(history: History, entries: list[HistoryEntry]) -> None:
    stamps = [(entry, history.path(entry.id).stat().st_mtime_ns) for entry in entries]
    together = workspace().memo("side by side", stamps, lambda: history.side_by_side([entry.id for entry in entries]))
    cells = together.printed.cells
    if len(entries) == 1:
        text_table(cells.iloc[:, 1:])
    else:
        text_table(cells, "runs side by side")
    st.caption(plain(" ".join(["95% intervals are in brackets.", *together.printed.notes])))
    for caution in together.cautions:
        notice(caution, "warning")
    if len(together.settings):
        st.subheader("Settings that differ", anchor=False)
        text_table(together.settings)


def _delete(history: History, entries: list[HistoryEntry]) -> None:
    # Without the ids in its key, a late click would count for the runs that are ticked by then.
    ids = ",".join(entry.id for entry in entries)
    with st.popover("Delete", key=f"delete:{ids}"):
        say(f"Delete {listing((entry.name for entry in entries), 4)}? This cannot be undone.")
        if was_pressed("Delete for good", key=f"delete for good:{ids}", type="primary"):
            space = workspace()
            for entry in entries:
                history.delete(entry.id)
                if space.run == entry.id:
                    space.run = None
            run_again()
