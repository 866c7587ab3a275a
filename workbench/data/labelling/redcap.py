"""A REDCap data dictionary, as it is downloaded or as the API gives it."""

import html
import re
from collections.abc import Iterable, Mapping

from workbench.data.files.unit_names import bare, is_unit
from workbench.data.labelling.description import Described, Description, Type, parse_values
from workbench.data.units import PART

TAG = re.compile(r"</?([a-z][a-z\d]*)(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>|<!--[^<>]*-->", re.IGNORECASE)
BREAKING_TAGS = ("br", "p", "div", "li", "tr", "td", "th", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
# [first_name], [event_1_arm_1][age:value] or [meds(2)] gives a patient's own answer; {other_drug} embeds a field.
PIPED = re.compile(r"(?:\[([a-z][\w-]*)(?:\(\w+\))?(?::[^\[\]]*)?\])+")
EMBEDDED = re.compile(r"\{[a-z]\w*(?::icons)?\}")
INSTRUCTION = re.compile(r"\(?\b(?:please )?(?:check|select|tick|choose|mark) all that apply\b\.?\)?", re.IGNORECASE)
NO_YES = {"0": "no", "1": "yes"}
FIXED_VALUES = {"yesno": {"0": "No", "1": "Yes"}, "truefalse": {"0": "False", "1": "True"}}
DATE_ORDERS: dict[str, Type] = {"dmy": "day-first", "mdy": "month-first"}
OWN_ENDINGS = ("_complete", "_timestamp")  # of the columns that REDCap adds for each form
NOT_EXPORTED = ("descriptive",)


def from_redcap(fields: Iterable[Mapping[str, str]]) -> Described:
    """Each field has its cells under the keys of `tables.HEADINGS`."""
    fields = [each for each in fields if each["type"].casefold() not in NOT_EXPORTED]
    names = {each["name"] for each in fields}
    columns, barred = {}, []
    for field in fields:
        name, kind = field["name"], field["type"].casefold()
        label = _plain(field.get("label", ""), names).rstrip(": ") or None
        said = Description(label=label, role="" if name.endswith(OWN_ENDINGS) else None)
        if field.get("identifier", "").casefold() == "y":
            said = said.changed(role="identifier")
        has_choices = kind in ("radio", "dropdown", "checkbox")
        listed = parse_values(field.get("values", ""), name, by_comma=True) if has_choices else {}
        choices = {code: _plain(text, names) or code for code, text in listed.items()}
        if any("|" in text for text in choices.values()):
            barred.append(name)
        if kind == "checkbox":
            for code, text in choices.items():
                box = Description(label=f"{(label or name).rstrip('?')}: {text}", values=NO_YES, type="category")
                columns[f"{name}___{re.sub(r'[^a-z0-9_]', '_', code.lower())}"] = said.then(box)
        else:
            columns[name] = said.then(_choices(choices or FIXED_VALUES.get(kind, {})) or _typed(field))
    forms = dict.fromkeys(filter(None, (each.get("form") for each in fields)))
    own = {form + ending: Description(role="bookkeeping") for form in forms for ending in OWN_ENDINGS}
    return Described(own | columns, frozenset(own.keys() - columns.keys()), barred=tuple(barred))


def _choices(choices: dict[str, str]) -> Description | None:
    """A scale whose labels mostly repeat their codes, as in `0, None | 1, 1 | 2, 2`, is a number."""
    if not choices:
        return None
    worded = {code: label for code, label in choices.items() if label != code or not code.isdecimal()}
    if 2 * len(worded) < len(choices):
        return Description(values=worded or None, type="number")
    return Description(values=choices, type="category")


def _typed(field: Mapping[str, str]) -> Description:
    validation = field.get("validation", "").casefold()
    if validation.startswith(("date", "time")):
        return Description(type=DATE_ORDERS.get(validation[-3:]))
    note = bare(_plain(field.get("note", ""), ()).rstrip("."))
    unit = re.sub(r"^(?:units?\s*:|(?:measured |recorded |enter )?in )\s*", "", note, flags=re.IGNORECASE)
    return Description(unit=unit if is_unit(unit) or PART.fullmatch(unit.casefold()) else None)


def _plain(text: str, fields: Iterable[str]) -> str:
    """Without HTML, and with an ellipsis for whatever the form would have filled in."""

    def filled(piped: re.Match[str]) -> str:
        return "…" if piped[1] in fields or "-" in piped[1] or "_" in piped[1] else piped[0]

    text = html.unescape(TAG.sub(lambda tag: " " if (tag[1] or "").lower() in BREAKING_TAGS else "", text))
    return " ".join(INSTRUCTION.sub("", EMBEDDED.sub("", PIPED.sub(filled, text))).split())
