"""What REDCap adds to an export of its own accord: the state of each form, timestamps, and a column for each box."""

import re
from collections.abc import Sequence

import pandas as pd

from workbench.data.dataset import kind_of
from workbench.data.files.opened import Opened

OWN = re.compile(r"redcap_(?:event_name|repeat_instrument|repeat_instance|data_access_group|survey_identifier)")
OWN_LABELS = re.compile(r"Event Name|Repeat Instrument|Repeat Instance|Data Access Group|Survey Identifier")
# A label export calls every form's alike, so the reader has numbered them.
STATUS = re.compile(r"\w+_complete|Complete\?(?:[_.]\d+)?")
TIMESTAMP = re.compile(r"(\w+)_timestamp|Survey Timestamp(?:[_.]\d+)?")
BOX = re.compile(r"([a-z]\w*?)___(\w+)")
LABELLED_BOX = re.compile(r"(.+?)[\s:?]*\(choice='?(.*?)'?\)")
HINT = re.compile(r"redcap_|_complete$|^Complete\?|___|\(choice=")
STATES = {"Incomplete", "Unverified", "Complete"}


def note_redcap(frame: pd.DataFrame, opened: Opened) -> None:
    """Mark REDCap's own columns, and label the boxes. A name counts only where the values bear it out."""
    names = frame.columns.tolist()
    hinted = list(filter(HINT.search, names))
    if not hinted:
        return
    boxes = {name: label for name in hinted if (label := _box(frame[name]))}
    own = list(filter(OWN.fullmatch, names))
    states = {name: set(frame[name].dropna().unique()) for name in filter(STATUS.fullmatch, hinted)}
    is_redcap = bool(own or boxes) or names[0] in ("record_id", "Record ID")
    forms = [name for name, values in states.items() if _is_status(name, values, is_redcap)]
    if any(name.startswith("Complete?") for name in forms) or any("(choice=" in name for name in boxes):
        own += filter(OWN_LABELS.fullmatch, names)
    for name in (*own, *forms, *_timestamps(frame, names, set(states) if forms or is_redcap else set())):
        opened.note(name, role="bookkeeping")
    for name, label in boxes.items():
        if name not in opened.entries or not opened.entries[name].label:
            opened.note(name, label=label)


def _is_status(name: str, values: set[object], is_redcap: bool) -> bool:
    """A chemo_complete of 0 and 1, or of 1 and 2 in any other table, is a question about the patient."""
    if values and values <= STATES:
        return is_redcap or "Unverified" in values or name.startswith("Complete?")
    return values <= {0, 1, 2} and (values >= {0, 2} or (is_redcap and values != {0, 1} and values != {1}))


def _timestamps(frame: pd.DataFrame, names: Sequence[str], states: set[str]) -> list[str]:
    """Those of forms that have a state. They hold times, or `[not completed]`."""
    found = filter(None, map(TIMESTAMP.fullmatch, names if states else ()))
    stamps = (each[0] for each in found if each[1] is None or f"{each[1]}_complete" in states)
    return [name for name in stamps if kind_of(frame[name].dtype) != "number" or not frame[name].count()]


def _box(column: pd.Series) -> str:
    """The label of a checkbox's column, or nothing for any other."""
    name = str(column.name)
    if labelled := LABELLED_BOX.fullmatch(name):
        return f"{labelled[1]}: {labelled[2]}" if column.nunique() <= 2 else ""
    raw = BOX.fullmatch(name)
    if raw and set(column.dropna().unique()) <= {0, 1, "Checked", "Unchecked"}:
        return f"{raw[1]}: choice {re.sub('^_', '-', raw[2])}"
    return ""
