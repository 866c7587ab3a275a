"""Reading the files of SPSS, Stata and SAS, with their value labels and declared missing values."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from workbench.data.dataset import Reading
from workbench.data.files import labels, limits
from workbench.data.files.cells import Cells, as_text
from workbench.data.files.frames import open_frame
from workbench.data.files.header import NO_ROWS
from workbench.data.files.kinds import asked_kinds
from workbench.data.files.opened import Mend, Mends, Opened
from workbench.data.files.stored_times import read_times
from workbench.data.spelling import no_answer_codes, says_no_answer
from workbench.errors import WorkbenchError
from workbench.memory import free_bytes, most_cells
from workbench.options import spell

PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "sas7bcat": "SAS", "xport": "SAS"}
ZERO_PADDED = re.compile(r"[NZ](\d\d?)(?:\.0?)?")  # the formats that show 7 as 007
DECLARED_MISSING = Mend(
    "declared-missing", "acted", "The file declares some codes of {columns} to mean missing", "They were read so."
)
LABELLED_MISSING = Mend(
    "labelled-missing", "acted", "Some numbers in {columns} are codes with a label such as 'unknown'",
    "They were read as missing.",
)  # fmt: skip
PARTLY_LABELLED = Mend(
    "partly-labelled", "warning", "Only some values of {columns} have a label",
    "All were read as numbers. If a labelled code such as 999 means missing, treat it as missing.",
)  # fmt: skip


def read_statistical(content: bytes, form: str, reading: Reading, mends: Mends, path: str | None) -> Opened:
    if form == "sas7bcat":
        raise WorkbenchError("it is a SAS catalogue, which holds no patients. Give it as a table's codebook.")
    catalogue = _catalogue(Path(path)) if path and form == "sas7bdat" else None
    said, floats = ask_readstat(content, form, reading.encoding, catalogue)
    if not all(said["shape"]):
        raise WorkbenchError(NO_ROWS)
    numbers = iter(np.frombuffer(floats).reshape(-1, said["shape"][0]))
    columns = {
        name or "": next(numbers) if text is None else pd.array(text, dtype="str") for name, text in said["text"]
    }
    if said["declared_missing"]:
        mends.add(DECLARED_MISSING, *said["declared_missing"])
    asked = asked_kinds(reading, columns)
    for name, meanings in said["labels"].items():
        if name in columns and asked.get(name) != "number":
            columns[name] = _labelled(pd.Series(columns[name], name=name), dict(meanings), name in asked, mends)
    opened = open_frame(pd.DataFrame(columns), mends)
    for given, name in zip(columns, list(opened.columns), strict=True):
        if title := (said["titles"].get(given) or "").strip():
            opened.note(name, label=title)
        if PROGRAMS[form] == "SAS" and (used := said["sas_formats"].get(given)):
            opened.note(name, sas_format=used)
        if meanings := said["labels"].get(given):
            opened.value_labels[name] = {spell(code): label for code, label in meanings}
        if isinstance(opened.columns[name], np.ndarray):
            if codes := no_answer_codes(opened.value_labels.get(name, {})):
                _blank(opened, name, codes)
            display = said["formats"].get(given) or ""
            if PROGRAMS[form] == "SAS" and 2 < said["widths"].get(given, 8) < 8:
                opened.note(name, stored_bytes=said["widths"][given])
            if PROGRAMS[form] != "Stata" and (padded := ZERO_PADDED.fullmatch(display)):
                opened.spelled[name] = Cells(pc.utf8_lpad(as_text(opened.columns[name]), int(padded[1]), "0"))
            read_times(opened, name, PROGRAMS[form], display, as_number=asked.get(given) == "number")
    return opened


def ask_readstat(
    content: bytes, form: str, encoding: str | None = None, catalogue: str | None = None, rows: bool = True
) -> tuple[Any, bytes]:
    asked = {"form": form, "encoding": encoding, "catalogue": catalogue, "rows": rows}
    free = free_bytes()
    most = {"most_rows": limits.MAX_ROWS, "most_cells": min(limits.MAX_CELLS, most_cells(free))}
    # -P keeps the program's folder off the import path, where numbers.py would hide Python's own.
    command = [sys.executable, "-P", str(Path(__file__).with_name("readstat_process.py")), json.dumps(asked | most)]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    line, _, floats = done.stdout.partition(b"\n")
    said: Any = {"error": "it is damaged, or too large for the memory"} if done.returncode else json.loads(line)
    if "error" in said:
        raise WorkbenchError(
            f"it cannot be read as a file of {PROGRAMS[form]} ({said['error']}). Save it again, or set its encoding."
        )
    if rows:
        height, width = said["shape"]
        limits.check_room(height, width, free)
    return said, floats


def _blank(opened: Opened, name: str, codes: tuple[float, ...]) -> None:
    numbers, opened.missing_codes[name] = opened.columns[name], codes
    if (gaps := np.isin(numbers, codes)).any():
        opened.earlier[name], opened.columns[name] = numbers, np.where(gaps, np.nan, numbers)
        opened.mends.add(LABELLED_MISSING, name)


def _catalogue(path: Path) -> str | None:
    """SAS keeps its value labels in a second file."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((str(file) for file in beside if file.is_file()), None)


def _labelled(column: pd.Series, meanings: Mapping[Any, str], forced: bool, mends: Mends) -> Any:
    """Categories, where the labels cover the values. A pain scale that labels only its ends stays a number."""
    numeric = column.dtype == float
    # Stata labels its kinds of missing, .a and .b, among the numbers.
    meanings = {code: label for code, label in meanings.items() if isinstance(code, str) != numeric}
    found = [value for value in column.dropna().unique().tolist() if value != ""]
    unlabelled = [value for value in found if value not in meanings]
    if len(unlabelled) == len(found):
        return column
    if unlabelled and numeric and not forced:
        if not all(says_no_answer(meanings[value]) for value in found if value in meanings):
            mends.add(PARTLY_LABELLED, str(column.name))
        return column
    codes = sorted([*meanings, *unlabelled])
    given = [meanings.get(code, "").strip() or spell(code) for code in codes]
    uses = Counter(given)
    names = [
        label if uses[label] == 1 else f"{label} ({spell(code)})" for code, label in zip(codes, given, strict=True)
    ]
    return labels.categories(np.asarray(pd.Index(codes).get_indexer(column)), tuple(names))
