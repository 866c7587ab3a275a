"""A chart as SVG, PDF and PNG. Each is made once, however many ask for it."""

import json
import re
import struct
import zlib
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

from workbench.charts import glyphs

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

DOTS_PER_INCH = 300
POINTS_A_PIXEL = 2 / 3  # gives the lettering of a chart the 7 to 8 points that journals ask for
_PNG_HEADER = 33  # bytes: the signature and the first chunk
_ONE_PICTURE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(json(bytes(sys.inputs.pdf))), format: "pdf")"""


@dataclass(frozen=True, eq=False)
class Picture:
    """`source` is a Vega-Lite specification as JSON, or SVG."""

    source: str

    @classmethod
    def of(cls, chart: "Chart") -> "Picture":
        return cls(chart.to_json(validate=False, indent=None, ensure_ascii=False))

    @cached_property
    def svg(self) -> str:
        if self.source.startswith("<"):
            return self.source
        import vl_convert

        return vl_convert.vegalite_to_svg(self.source, allowed_base_urls=[])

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

    def to_bytes(self, ending: str) -> bytes:
        """As png, svg or pdf. An SVG keeps its text as text, for the viewer's own fonts."""
        return self.svg.encode("utf-8") if ending == "svg" else getattr(self, ending)


def _with_resolution(png: bytes) -> bytes:
    """Adds the pHYs chunk, from which a journal's software reads the dots per inch, without compressing again."""
    per_metre = round(DOTS_PER_INCH / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_PNG_HEADER] + framed + png[_PNG_HEADER:]
