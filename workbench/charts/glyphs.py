"""Finding the letters that no font on this computer can draw, so that none is printed as an empty box."""

import json
import re
from functools import cache, lru_cache
from html import escape, unescape
from typing import Any
from unicodedata import category

# Latin, Greek, Cyrillic and common signs: the fonts inside typst and vl-convert have them all.
_BUNDLED = re.compile("[\n -~\xa0-\u017f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u045f–—‘’“”…−≤≥]+")
_IN_NO_FONT = "\u0378"  # unassigned in Unicode
_A_PAGE_EACH = b"""#set page(width: 30pt, height: 30pt, margin: 5pt)
#for letter in json(bytes(sys.inputs.letters)) { page(text(16pt, letter)) }"""


@cache
def typst_fonts() -> Any:
    """Typst's own fonts and the computer's, looked up once."""
    import typst

    return typst.Fonts()


def missing_from_pdf(text: str) -> frozenset[str]:
    """Asks Typst itself: a letter is missing if its picture is that of a letter which no font has."""
    letters = sorted(_unusual(text))
    if not letters:
        return frozenset()
    import typst

    inputs = {"letters": json.dumps([_IN_NO_FONT, *letters])}
    box, *pictures = typst.compile(_A_PAGE_EACH, format="png", ppi=72, font_paths=typst_fonts(), sys_inputs=inputs)
    return frozenset(letter for letter, picture in zip(letters, pictures, strict=True) if picture == box)


def missing_from_picture(svg: str) -> frozenset[str]:
    """Asks vl-convert, letter by letter and then label by label: it cannot join every pair of fonts in one label."""
    labels = {unescape(label) for label in re.findall(r">([^<]+)</(?:text|tspan)>", svg) if _unusual(label)}
    if not labels:
        return frozenset()
    family = next(iter(re.findall('font-family="([^"]*)"', svg)), "sans-serif")
    missing = frozenset(letter for letter in _unusual("".join(labels)) if _drawn_with_a_box(letter, family))
    return missing.union(*(_unusual(each) for each in labels if _drawn_with_a_box(spelled_out(each, missing), family)))


def spelled_out(text: str, missing: frozenset[str]) -> str:
    """The text with its Unicode number in place of each missing letter, as R prints them."""
    return text.translate({ord(letter): code(letter) for letter in missing}) if missing else text


def code(letter: str) -> str:
    return f"<U+{ord(letter):04X}>"


def _unusual(text: str) -> set[str]:
    return {letter for letter in set(_BUNDLED.sub("", text)) if category(letter) not in ("Cf", "Zs")}


@lru_cache(maxsize=4096)
def _drawn_with_a_box(text: str, family: str) -> bool:
    import vl_convert

    pdf = vl_convert.svg_to_pdf(
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="30">'
        f'<text y="20" font-family="{family}">{escape(text)}</text></svg>'
    )
    # The box is glyph 0 of a font, and a PDF lists the glyphs that it uses.
    return b"beginbfchar\n<0000>" in pdf
