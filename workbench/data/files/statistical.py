"""Reading the files of SPSS, Stata and SAS, with their value labels and declared missing values."""

import io
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from workbench.data.dataset import Reading
from workbench.data.files import labels, limits
from workbench.data.files.frames import open_frame
from workbench.data.files.kinds import asked_kinds
from workbench.data.files.opened import Mend, Mends, Opened
from workbench.errors import WorkbenchError
from workbench.options import spell

READERS: dict[str, tuple[str, Any]] = {
    "sav": ("SPSS", pyreadstat.read_sav),
    "por": ("SPSS", pyreadstat.read_por),
    "dta": ("Stata", pyreadstat.read_dta),
    "sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    "xpt": ("SAS", pyreadstat.read_xport),
}
DECLARED_MISSING = Mend(
    "declared-missing", "acted", "The file declares some codes of {columns} to mean missing", "They were read so."
)
PARTLY_LABELLED = Mend(
    "partly-labelled", "warning", "Only some values of {columns} have a label",
    "All were read as numbers. If a labelled code such as 999 means missing, treat it as missing.",
)  # fmt: skip


def read_statistical(content: bytes, form: str, reading: Reading, mends: Mends, path: str | None) -> Opened:
    program, read = READERS[form]
    options: dict[str, Any] = {"encoding": reading.encoding} if reading.encoding and form != "por" else {}
    try:
        declared = {"user_missing": True} if form == "sav" else {}
        _, about = read(io.BytesIO(content), metadataonly=True, **declared, **options)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        if not about.number_rows:  # not every format states it
            options["row_limit"] = min(limits.MAX_ROWS, limits.MAX_CELLS // max(about.number_columns, 1)) + 1
        frame, details = read(io.BytesIO(content), **options)
        value_labels = details.variable_value_labels
        if form == "sas7bdat" and path and (catalogue := _catalogue(Path(path))):
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            value_labels = {name: formats[used] for name, used in details.variable_to_label.items() if used in formats}
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
        LookupError,
        TypeError,
    ) as error:
        raise WorkbenchError(
            f"it cannot be read as a file of {program} ({error}). Save it again, or set its encoding."
        ) from None
    if about.missing_ranges:
        mends.add(DECLARED_MISSING, *about.missing_ranges)
    asked = asked_kinds(reading, frame.columns)
    for name, meanings in value_labels.items():
        if name in frame and asked.get(name) != "number":
            kept = {
                code: label for code, label in meanings.items() if not _within(code, about.missing_ranges.get(name, ()))
            }
            frame[name] = _labelled(frame[name], kept, name in asked, mends)
    return open_frame(frame, mends)


def _catalogue(path: Path) -> Path | None:
    """SAS keeps its value labels in a second file."""
    return next(
        (file for file in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if file.is_file()), None
    )


def _within(code: Any, ranges: Any) -> bool:
    return any(
        isinstance(code, str) == isinstance(span["lo"], str) and span["lo"] <= code <= span["hi"] for span in ranges
    )


def _labelled(column: pd.Series, meanings: Mapping[Any, str], forced: bool, mends: Mends) -> Any:
    """Categories, where the labels cover the values. A pain scale that labels only its ends stays a number."""
    numeric = pd.api.types.is_numeric_dtype(pd.Series(column.dropna().tolist()))
    # Stata labels its kinds of missing, .a and .b, among the numbers.
    meanings = {code: label for code, label in meanings.items() if isinstance(code, str) != numeric}
    found = [value for value in column.dropna().unique().tolist() if value != ""]
    unlabelled = [value for value in found if value not in meanings]
    if len(unlabelled) == len(found):
        return column
    if unlabelled and numeric and not forced:
        mends.add(PARTLY_LABELLED, str(column.name))
        return column
    codes = sorted([*meanings, *unlabelled])
    given = [meanings.get(code, "").strip() or spell(code) for code in codes]
    uses = Counter(given)
    names = [
        label if uses[label] == 1 else f"{label} ({spell(code)})" for code, label in zip(codes, given, strict=True)
    ]
    return labels.categories(np.asarray(pd.Index(codes).get_indexer(column)), tuple(names))
