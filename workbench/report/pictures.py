"""The figures of a report as pictures on its pages. Each is made once, however many formats ask for it."""

import json
import re
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary
from xml.etree import ElementTree

from workbench.charts import glyphs
from workbench.charts.picture import Picture
from workbench.report.document import Document, Section, printable
from workbench.report.layout import picture_size
from workbench.views.kit.blocks import Figure, Paragraph

LETTERS_NAMED = 5
SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)


class PagePicture(Picture):
    @cached_property
    def pixels(self) -> tuple[float, float]:
        width, height = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', self.svg)[0]
        return float(width), float(height)

    @property
    def size(self) -> tuple[float, float]:
        """Its width and height on the page, in points."""
        return picture_size(*self.pixels)

    def inline(self, name: str) -> str:
        """The SVG for a page that holds several: its ids are its own, and it is one image to a screen reader."""
        root = ElementTree.fromstring(self.svg)
        for element in root.iter():
            for key, value in list(element.attrib.items()):
                if key.startswith("aria-") or key in ("role", "class", "pointer-events"):
                    del element.attrib[key]
                elif key == "id":
                    element.set(key, f"{name}-{value}")
                elif value.startswith("url(#"):
                    element.set(key, value.replace("#", f"#{name}-"))
        root.attrib |= {"role": "img", "aria-labelledby": f"{name}-caption"}
        return ElementTree.tostring(root, encoding="unicode")


_pictures: WeakKeyDictionary[Any, PagePicture] = WeakKeyDictionary()


def picture(figure: Figure) -> PagePicture:
    if figure.draw not in _pictures:
        drawn = figure.draw()
        if isinstance(drawn, str):
            source = printable(drawn)
        else:
            # Checking against Vega-Lite's schema takes longer than drawing does; the charts' own tests check.
            source = json.dumps(_printable_values(drawn.to_dict(validate=False)), ensure_ascii=False)
        _pictures[figure.draw] = PagePicture(source)
    return _pictures[figure.draw]


def with_font_notice(document: Document, missing: frozenset[str] = frozenset()) -> Document:
    """The document, opening with a warning if it or its pictures have letters that cannot be drawn."""
    missing = missing.union(*(picture(figure).missing for figure in document.figures()))
    if not missing:
        return document
    return replace(document, sections=(Section("fonts", "", (_notice(missing),)), *document.sections))


def _notice(missing: frozenset[str]) -> Paragraph:
    codes = [glyphs.code(letter) for letter in sorted(missing)]
    return Paragraph(
        f"This computer's fonts could not draw {len(codes):,} of the characters here, so each stands as its "
        f"Unicode number, such as {', '.join(codes[:LETTERS_NAMED])}. Install a font for that script and write the "
        "report again. The HTML and Excel reports keep the characters themselves.",
        lead="Missing font.",
        tone="warning",
    )


def _printable_values(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict):
        return {key: _printable_values(each) for key, each in value.items()}
    return [_printable_values(each) for each in value] if isinstance(value, list | tuple) else value
