"""A codebook as a table, with a row for each column or for each code."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import get_args

import pandas as pd

from workbench.data.codebook import Role
from workbench.data.dataset import Dataset, Reading, kind_of
from workbench.data.files import limits
from workbench.data.files.cells import as_cells, tidied
from workbench.data.files.decoding import as_utf8
from workbench.data.files.delimited import SEPARATORS, Text
from workbench.data.files.formats import WORKBOOK, open_file, statistical_form
from workbench.data.files.head import HEAD_ROWS, Row
from workbench.data.files.opened import Mends, PlacedError
from workbench.data.files.packing import unpacked
from workbench.data.labelling.description import Described, Description, Type, parse_values, with_pairs
from workbench.data.labelling.redcap import from_redcap
from workbench.data.pixels import beside_pixels
from workbench.data.spelling import ANSWERS, without_accents
from workbench.errors import WorkbenchError

# Each is matched against a heading's letters alone. Of two headings that fit, the one by the earlier pattern counts.
HEADINGS = {
    "name": (
        "(?:variable|var|column|col|field|attribute|feature|variablefield|item)(?:name|id)s?|variablenname|nomvariable",
        "names?|nom|nombre|nome",
        "(?:variable|var|column|col|field|attribute|feature)s?|spalte|colonne|variabile|item",
    ),
    "label": (
        "(?:variable|var|column|field)?(?:label|title)s?|variablenlabel|libelle|etiqueta|bezeichnung",
        "(?:variable|column|field)?(?:description|definition)|question|beschreibung|descripcion|meaning|longname",
    ),
    "unit": ("(?:measurement)?units?(?:ofmeasure(?:ment)?)?|uom|einheit|unite|unidad(?:es)?|unita",),
    "values": (
        "choicescalculationsorsliderlabels|selectchoicesorcalculations|(?:value|code)labels?|wertelabels?",
        "(?:allowed|possible|coded|valid)?values|cod(?:es|ing)|choices|categories|levels|options|werte|valeurs|valores",
        "meaning|valuedescription|category|value",
    ),
    "code": ("codes?|values?|level|wert|valeur|valor",),
    "type": ("(?:field|data|variable)?type",),
    "role": ("role",),
    "identifier": ("identifier",),
    "form": ("formname",),
    "note": ("fieldnote",),
    "validation": ("textvalidationtype(?:orshowslidernumber)?",),
}
REDCAP_TYPES = {"text", "notes", "radio", "dropdown", "checkbox", "yesno", "truefalse", "calc", "slider", "file", "sql"}
TYPES: dict[str, Type] = {each: each for each in get_args(Type)}
TYPES |= dict.fromkeys(("categorical", "nominal", "factor"), "category")
NOTHING = ("-", "–", "—")
UNSAID = ("na", "n/a", "none", "nan", "null")
WRITTEN = ("name", "label", "unit", "values")


def read_codebook(name: str, content: bytes) -> Described:
    try:
        return _read(*unpacked(name, content))
    except WorkbenchError as error:
        raise WorkbenchError(f"The codebook {name}{',' if isinstance(error, PlacedError) else ':'} {error}") from None


def descriptions(dataset: Dataset, names: Iterable[str] | None = None) -> dict[str, Description]:
    """What would give the bare table these labels, units and types again. By default, for all but pixels."""
    book, found = dataset.codebook, {}
    for name in beside_pixels(dataset) if names is None else names:
        entry, values = book.entry(name), book.value_labels.get(name)
        known = Description(
            label=entry.label or None,
            unit=entry.unit or None,
            values=dict(values) if values else None,
            type=TYPES.get(kind_of(dataset.frame[name].dtype)) if values else None,
            role=entry.role,
        )
        found[name] = book.described.get(name, Description()).then(known)
    return found


def codebook_frame(columns: Mapping[str, Description]) -> pd.DataFrame:
    """The table that reads back as these descriptions. It has `type` and `role` only if some column needs them."""
    rows = [
        {"name": name} | {key: text or NOTHING[0] for key, text in said.texts().items()}
        for name, said in columns.items()
    ]
    needed = [key for key in ("type", "role") if any(key in row for row in rows)]
    return pd.DataFrame(rows, columns=[*WRITTEN, *needed], dtype="str").fillna("")


def _read(name: str, content: bytes) -> Described:
    if form := statistical_form(content):
        from workbench.data.labelling.statistical import from_statistical

        return from_statistical(content, form)
    for unit, rows in _ways_to_split(name, content):
        if header := _header(rows):
            return _described(_fields(rows, header, unit), unit)
    raise WorkbenchError(
        "no row has the headings of a codebook. It needs a column called name, and one or more of label, unit and "
        "values. A REDCap data dictionary, or a file of SPSS, Stata or SAS, will also do."
    )


def _ways_to_split(name: str, content: bytes) -> Iterator[tuple[str, Iterator[Row]]]:
    """The rows of each sheet, or by each separator. A table's own reader would look for patients among them."""
    if content.startswith(WORKBOOK):
        from workbench.data.files.excel import sheets_as_text

        yield from (("row", rows) for rows in sheets_as_text(content))
        return
    if not content.startswith(b"PAR1") and not name.lower().endswith((".arff", ".xrff")):
        text = as_utf8(content, None, Mends())[0]
        yield from (("line", Text(text, separator).rows()) for separator in reversed(SEPARATORS))
        return
    columns = open_file(name, content, Reading(), None).columns
    cells = [as_cells(each).text.fill_null("") for each in columns.values()]
    rows = zip(*(each.to_pylist() for each in cells), strict=True)
    yield "row", (Row(place, row) for place, row in enumerate([list(columns), *rows]))


def _header(rows: Iterator[Row]) -> Row | None:
    with suppress(PlacedError):  # quotation marks that do not suit this separator
        return next((row for row in islice(rows, HEAD_ROWS) if _headings(row.cells)), None)
    return None


def _headings(cells: Sequence[str]) -> dict[str, int]:
    """Where each part stands, if this is a codebook's header."""
    keys = [re.sub(r"\(.*\)|[^a-z]", "", without_accents(cell[:100]).casefold()) for cell in cells]
    places: dict[str, int] = {}
    for part, patterns in HEADINGS.items():
        fitting = (at for pattern in patterns for at, key in enumerate(keys) if re.fullmatch(pattern, key))
        if (at := next((at for at in fitting if at not in places.values()), None)) is not None:
            places[part] = at
    if "values" not in places and "code" in places:
        places["values"] = places.pop("code")
    if "label" in places and "code" not in places and "values" in places and keys[places["values"]] == "value":
        places["code"], places["values"] = places["values"], places.pop("label")
    return places if "name" in places and places.keys() & WRITTEN[1:] else {}


def _fields(rows: Iterable[Row], header: Row, unit: str) -> list[tuple[int, dict[str, str]]]:
    """A row with no name goes on from the one above."""
    fields, name, places, width = [], "", _headings(header.cells), len(header.cells)
    for row in rows:
        if any(map(str.strip, row.cells[width:])):
            cause = f"it has {len(row.cells)} cells, but the header has {width}. Quote any label that holds a comma."
            raise PlacedError(row.place, cause, unit)
        cells = {part: tidied(row.cells[at]) if at < len(row.cells) else "" for part, at in places.items()}
        if row.cells == header.cells:
            continue
        if not cells["name"]:
            cells = {part: cell if part in ("values", "code") else "" for part, cell in cells.items()}
        if name := cells["name"] or name:
            fields.append((row.place, cells | {"name": name}))
        limits.check_shape(len(fields), 1)
    if not fields:
        raise WorkbenchError("it has its headings, but describes no column. Add a row for each.")
    return fields


def _described(fields: list[tuple[int, dict[str, str]]], unit: str) -> Described:
    types = {cells.get("type", "").casefold() for _, cells in fields}
    if types & REDCAP_TYPES and ("form" in fields[0][1] or types & {"radio", "dropdown", "yesno", "checkbox"}):
        return from_redcap(cells for _, cells in fields)
    columns: dict[str, Description] = {}
    unread, barred = [], []
    for place, cells in fields:
        name, text = cells["name"], cells.get("values", "")
        earlier, said = columns.get(name, Description()), _description(cells)
        try:
            for part in ("label", "unit"):
                if len({getattr(earlier, part), getattr(said, part)} - {None}) > 1:
                    raise WorkbenchError(f"{name} was given another {part} above. Keep one.")
            pairs = [(cells["code"], text)] if cells.get("code") else list(parse_values(text, name).items())
            values = with_pairs(earlier.values or {}, pairs, name)
        except WorkbenchError as error:
            raise PlacedError(place, str(error), unit) from None
        if text and not pairs and text.casefold() not in (*NOTHING, *UNSAID):
            unread.append(name)
        if any("|" in label for _, label in pairs) and "\\|" not in text and not cells.get("code"):
            barred.append(name)
        columns[name] = earlier.then(said).then(Description(values=values if values or text in NOTHING else None))
    return Described(columns, unread=tuple(dict.fromkeys(unread)), barred=tuple(dict.fromkeys(barred)))


def _description(cells: Mapping[str, str]) -> Description:
    said = {part: "" if cells.get(part) in NOTHING else cells.get(part) or None for part in ("label", "unit", "role")}
    role = "identifier" if ANSWERS.get(cells.get("identifier", "").casefold()) else said["role"]
    role = role and role.casefold()
    return Description.checked(
        {
            "label": said["label"],
            "unit": None if (said["unit"] or "").casefold() in UNSAID else said["unit"],
            "type": TYPES.get(cells.get("type", "").casefold()),
            "role": role if role in ("", *get_args(Role)) else None,
        },
        cells["name"],
    )
