"""Turning a figure into SVG, PDF and PNG. Each is made once, however many formats ask for it."""

import json
import re
import struct
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from workbench.report import glyphs
from workbench.report.document import Document, Section, printable
from workbench.report.layout import POINTS_A_PIXEL, picture_size
from workbench.views.kit.blocks import Figure

DOTS_PER_INCH = 300
_PNG_HEADER = 33  # bytes: the signature and the first chunk
_ONE_PICTURE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(json(bytes(sys.inputs.pdf))), format: "pdf")"""
SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)


@dataclass(frozen=True, eq=False)
class Picture:
    """`source` is a Vega-Lite specification as JSON, or SVG."""

    source: str

    @cached_property
    def svg(self) -> str:
        if self.source.startswith("<"):
            return self.source
        import vl_convert

        return vl_convert.vegalite_to_svg(self.source, allowed_base_urls=[])

    @cached_property
    def pixels(self) -> tuple[float, float]:
        width, height = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', self.svg)[0]
        return float(width), float(height)

    @property
    def size(self) -> tuple[float, float]:
        """Its width and height on the page, in points."""
        return picture_size(*self.pixels)

    @cached_property
    def missing(self) -> frozenset[str]:
        """The letters in it that no font can draw."""
        return glyphs.missing_from_picture(self.svg)

    @cached_property
    def legible_svg(self) -> str:
        """The SVG laid out again with room for the missing letters' numbers."""
        if not self.missing:
            return self.svg
        if self.source.startswith("<"):
            return re.sub(r"[^\x00-\x7f]", lambda at: escape(glyphs.spelled_out(at[0], self.missing)), self.source)
        return Picture(glyphs.spelled_out(self.source, self.missing)).svg

    @cached_property
    def pdf(self) -> bytes:
        import vl_convert

        return vl_convert.svg_to_pdf(self.legible_svg)

    @cached_property
    def png(self) -> bytes:
        """Typst's picture of the PDF: several times as fast as vl-convert's own, and half the size."""
        import typst

        inputs = {"pdf": json.dumps(list(self.pdf))}
        # The PDF has a point for each pixel of the chart; on the page, a pixel is smaller.
        ppi = DOTS_PER_INCH * POINTS_A_PIXEL
        png = typst.compile(_ONE_PICTURE, format="png", ppi=ppi, ignore_system_fonts=True, sys_inputs=inputs)
        return _with_resolution(png)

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


_pictures: WeakKeyDictionary[Any, Picture] = WeakKeyDictionary()


def picture(figure: Figure) -> Picture:
    if figure.draw not in _pictures:
        drawn = figure.draw()
        if isinstance(drawn, str):
            source = printable(drawn)
        else:
            # Checking against Vega-Lite's schema takes longer than drawing does; the charts' own tests check.
            source = json.dumps(_printable_values(drawn.to_dict(validate=False)), ensure_ascii=False)
        _pictures[figure.draw] = Picture(source)
    return _pictures[figure.draw]


def with_font_notice(document: Document, missing: frozenset[str] = frozenset()) -> Document:
    """The document, opening with a warning if it or its pictures have letters that cannot be drawn."""
    missing = missing.union(*(picture(figure).missing for figure in document.figures()))
    if not missing:
        return document
    return replace(document, sections=(Section("fonts", "", (glyphs.notice(missing),)), *document.sections))


def _printable_values(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict):
        return {key: _printable_values(each) for key, each in value.items()}
    return [_printable_values(each) for each in value] if isinstance(value, list | tuple) else value


def _with_resolution(png: bytes) -> bytes:
    """Adds the pHYs chunk, from which a journal's software reads the dots per inch, without compressing again."""
    chunk = b"pHYs" + struct.pack(">IIB", *[round(DOTS_PER_INCH / 0.0254)] * 2, 1)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_PNG_HEADER] + framed + png[_PNG_HEADER:]
