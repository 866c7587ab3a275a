"""The columns by which a REDCap export tells a patient's rows apart, in raw exports and in those with labels."""

import re
import shlex
from dataclasses import dataclass
from typing import Self

from workbench.data.dataset import Dataset
from workbench.options import spell

EVERY_ROW = "no"  # as the line for one row a patient
RAW = ("redcap_event_name", "redcap_repeat_instrument", "redcap_repeat_instance")
LABELLED = ("Event Name", "Repeat Instrument", "Repeat Instance")
LEADING = 6  # they follow the record's number, with perhaps a data access group or a survey identifier among them
ARM = re.compile(r"_arm_(\d+)[a-z]?$| \(Arm (\d+): .*\)$")


@dataclass(frozen=True)
class Layout:
    record: str
    event: str | None
    form: str | None
    instance: str | None

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        columns = dataset.frame.columns
        leading = columns[:LEADING].tolist()
        found = [name if name in columns else None for name in RAW]
        if not any(found):
            found = [name if name in leading else None for name in LABELLED]
            # A table of adverse events may have an Event Name too.
            if found[0] and not found[2] and "Complete?" not in columns:
                found[0] = found[0] if ARM.search(str(dataset.frame[found[0]].iloc[0])) else None
        event, form, instance = found
        if not (event or instance) or leading[0] in found:
            return None
        return cls(leading[0], event, form, instance)

    @property
    def columns(self) -> list[str]:
        return list(filter(None, (self.record, self.event, self.form, self.instance)))


def folding_line(dataset: Dataset) -> str | None:
    """For such an export, the plainest line, if a patient's values stand in several rows."""
    if layout := Layout.of(dataset):
        frame = dataset.frame
        if (layout.instance and frame[layout.instance].count()) or frame[layout.record].dropna().duplicated().any():
            return f"on={shlex.quote(spell((layout.record,)))}"
    return None
