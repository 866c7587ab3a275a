"""Finding the letters that no font on this computer can draw, so that none is printed as an empty box."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any
from unicodedata import category

from workbench.report.document import Paragraph

# Latin, Greek, Cyrillic and common signs: the fonts inside typst and vl-convert have them all.
_BUNDLED = re.compile("[\n -~\xa0-\u017f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u045f–—‘’“”…−≤≥]+")
_IN_NO_FONT = "\u0378"  # unassigned in Unicode
_A_PAGE_EACH = b"""#set page(width: 30pt, height: 30pt, margin: 5pt)
#for letter in json(bytes(sys.inputs.letters)) { page(text(16pt, letter)) }"""
LETTERS_NAMED = 5


@cache
def typst_fonts() -> Any:
    """Typst's own fonts and the computer's, looked up once."""
    import typst

    return typst.Fonts()


def missing_from_pdf(text: str) -> frozenset[str]:
    return _drawn_as_boxes(_unusual(text), _drawn_by_typst)


def missing_from_pictures(text: str) -> frozenset[str]:
    return _drawn_as_boxes(_unusual(text), _drawn_by_vl_convert)


def spelled_out(text: str, missing: frozenset[str]) -> str:
    """The text with its Unicode number in place of each missing letter, as R prints them."""
    return text.translate({ord(letter): _code(letter) for letter in missing}) if missing else text


def notice(missing: Iterable[str]) -> Paragraph:
    codes = [_code(letter) for letter in sorted(missing)]
    return Paragraph(
        f"This computer has no font for {len(codes):,} of the characters in this report, so each stands as its "
        f"Unicode number, such as {', '.join(codes[:LETTERS_NAMED])}. Install a font for that script and write the "
        "report again. The HTML and Excel reports keep the characters themselves.",
        lead="Missing font.",
        tone="warning",
    )


def _code(letter: str) -> str:
    return f"<U+{ord(letter):04X}>"


def _unusual(text: str) -> tuple[str, ...]:
    return tuple(sorted(letter for letter in set(_BUNDLED.sub("", text)) if category(letter) not in ("Cf", "Zs")))


@lru_cache(maxsize=32)
def _drawn_as_boxes(letters: tuple[str, ...], draw: Callable[[list[str]], list[bytes]]) -> frozenset[str]:
    """Asks the renderer itself: a letter is missing if its picture is that of a letter which no font has."""
    if not letters:
        return frozenset()
    box, *pictures = draw([_IN_NO_FONT, *letters])
    return frozenset(letter for letter, picture in zip(letters, pictures, strict=True) if picture == box)


def _drawn_by_typst(letters: list[str]) -> list[bytes]:
    import typst

    inputs = {"letters": json.dumps(letters)}
    return typst.compile(_A_PAGE_EACH, format="png", ppi=72, font_paths=typst_fonts(), sys_inputs=inputs)


def _drawn_by_vl_convert(letters: list[str]) -> list[bytes]:
    import vl_convert

    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30">'
        '<text x="5" y="22" font-size="16" font-family="sans-serif">{}</text></svg>'
    )
    return [vl_convert.svg_to_png(svg.format(letter)) for letter in letters]
