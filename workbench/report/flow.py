"""The diagram of the rows that were included and left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap
from xml.sax.saxutils import escape

from workbench.report.layout import ems

FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
TYPE_SIZE, LINE, INSET, GAP = 12, 16, 9, 20  # pixels
BOX, ASIDE, ASIDE_LEFT = 300, 340, 250
SANS_EM = 1.1  # a sans font beside the Times-like one that `ems` measures
INK = "#333333"


@dataclass(frozen=True)
class Box:
    """A stage that rows pass through or, if `aside`, the rows that leave between two stages.

    No arrow leads to a stage that `starts` a flow of its own.
    """

    title: str
    lines: Sequence[str] = ()
    aside: bool = False
    starts: bool = False


def flow_svg(boxes: Sequence[Box]) -> str:
    shapes, stem, top, last_bottom = [], BOX / 2 + 1, 1.0, None
    for box in boxes:
        left, width = (ASIDE_LEFT, ASIDE) if box.aside else (1, BOX)
        lines = [(piece, text is box.title) for text in (box.title, *box.lines) for piece in _wrapped(text, width)]
        height = len(lines) * LINE + 2 * INSET
        fill = "#ffffff" if box.aside else "#f1f4f8"
        shapes.append(f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{fill}" stroke="{INK}"/>')
        x, anchor = (left + INSET, "start") if box.aside else (stem, "middle")
        for index, (text, bold) in enumerate(lines):
            place = f'x="{x}" y="{top + INSET + index * LINE + TYPE_SIZE}" text-anchor="{anchor}"'
            shapes.append(f'<text {place} font-weight="{"bold" if bold else "normal"}">{escape(text)}</text>')
        if box.aside:
            shapes.append(_arrow(stem, top + height / 2, left - stem, 90))
        else:
            shapes += [] if last_bottom is None or box.starts else [_arrow(stem, last_bottom, top - last_bottom, 0)]
            last_bottom = top + height
        top += height + GAP
    width, whole = ASIDE_LEFT + ASIDE + 1 if any(box.aside for box in boxes) else BOX + 2, top - GAP + 1
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{whole:g}" viewBox="0 0 {width} {whole:g}">'
        f'<rect width="{width}" height="{whole:g}" fill="#ffffff"/>'
        f'<g font-family="{FONT}" font-size="{TYPE_SIZE}" fill="#1a1a1a">{"".join(shapes)}</g></svg>'
    )


def _wrapped(text: str, width: int) -> list[str]:
    letter = SANS_EM * TYPE_SIZE * max(0.5, ems(text) / max(1, len(text)))
    return wrap(text, int((width - 2 * INSET) / letter))


def _arrow(x: float, y: float, length: float, turn: int) -> str:
    """It points down, before it is turned anticlockwise."""
    return (
        f'<path transform="translate({x} {y}) rotate({-turn})" stroke="{INK}" fill="{INK}" '
        f'd="M0 0V{length - 7}h-3l3 6l3 -6h-3"/>'
    )
