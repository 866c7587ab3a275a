"""Runs pyreadstat as a program of its own, because a damaged SPSS file can crash the process that reads it.

The file comes on standard input. Out go one line of JSON and then the columns of numbers, as raw floats.
Nothing of the workbench or of pandas is imported, so that it starts quickly.
"""

import io
import json
import sys
from typing import Any

import numpy as np
import pyreadstat


def answer(
    content: bytes, form: str, encoding: str | None, catalogue: str | None, rows: bool, most_rows: int, most_cells: int
) -> tuple[dict[str, Any], list[np.ndarray]]:
    read = getattr(pyreadstat, f"read_{form}")
    options: dict[str, Any] = {"output_format": "dict"} | ({"encoding": encoding} if encoding and form != "por" else {})
    if form == "sas7bcat":
        formats = read(io.BytesIO(content), **options)[1].value_labels
        return {"titles": {}, "labels": {name: list(pairs.items()) for name, pairs in formats.items()}}, []
    declared = {"user_missing": True} if form == "sav" else {}
    about = read(io.BytesIO(content), metadataonly=True, **declared, **options)[1]
    if not rows:
        spans = about.missing_ranges.items()
        return {
            "titles": about.column_names_to_labels,
            "labels": {name: list(pairs.items()) for name, pairs in about.variable_value_labels.items()},
            "missing_codes": {name: [each["lo"] for each in own if each["lo"] == each["hi"]] for name, own in spans},
        }, []
    most_rows = min(most_rows, most_cells // max(about.number_columns, 1))
    if (about.number_rows or 0) > most_rows:
        return {"shape": [about.number_rows, about.number_columns]}, []
    # Not every format states its rows beforehand.
    options["row_limit"] = 0 if about.number_rows else most_rows + 1
    # The library knows only the commonest formats of dates, and wraps a duration at 24 hours.
    columns, details = read(io.BytesIO(content), disable_datetime_conversion=True, **options)
    meanings = details.variable_value_labels
    if catalogue:
        formats = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
        meanings = {name: formats[used] for name, used in details.variable_to_label.items() if used in formats}
    numeric = {name: set(map(type, cells)) <= {float, int, type(None)} for name, cells in columns.items()}
    said = {
        "shape": [len(next(iter(columns.values()), ())), len(columns)],
        "text": [(name, None if numeric[name] else cells) for name, cells in columns.items()],
        "labels": {
            name: [pair for pair in pairs.items() if not _within(pair[0], about.missing_ranges.get(name, ()))]
            for name, pairs in meanings.items()
        },
        "titles": details.column_names_to_labels,
        "formats": details.original_variable_types,
        "sas_formats": details.variable_to_label,
        "widths": details.variable_storage_width,
        "declared_missing": list(about.missing_ranges),
    }
    return said, [np.array(cells, dtype=float) for name, cells in columns.items() if numeric[name]]


def _within(code: Any, ranges: Any) -> bool:
    return any(
        isinstance(code, str) == isinstance(span["lo"], str) and span["lo"] <= code <= span["hi"] for span in ranges
    )


def main() -> None:
    try:
        said, numbers = answer(sys.stdin.buffer.read(), **json.loads(sys.argv[1]))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        said, numbers = {"error": str(error)}, []
    sys.stdout.buffer.writelines([json.dumps(said, default=str).encode(), b"\n", *(column.data for column in numbers)])


if __name__ == "__main__":
    main()
