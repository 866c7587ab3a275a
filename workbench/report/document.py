"""The document that every format is written from. All of its text is plain: nothing in it is markup."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from workbench.views.kit.blocks import Block, Exhibit, Figure, Paragraph, Supplement, Table

CAPTIONS_REPEATED = 3
# What XML cannot hold, and the marks that would turn the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_END_OF_RIGHT_TO_LEFT = re.compile("(?<=[\u0590-\u08ff])(?=[',;:]| [\\d(])")


def printable(text: str) -> str:
    """The text with a space for each control character. Line breaks stay."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def in_reading_order(text: str) -> str:
    """Ends each Arabic or Hebrew name with a left-to-right mark, or the count after it would be set before it."""
    return _END_OF_RIGHT_TO_LEFT.sub("\u200e", text)


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: tuple[Block, ...]
    appendix: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    """Built a section at a time, which numbers its tables and figures. The appendix stays last, and counts from A1."""

    title: str
    subtitle: str
    created: str
    sections: tuple[Section, ...] = ()

    def with_section(self, key: str, title: str, blocks: Iterable[Block], appendix: bool = False) -> "Document":
        """A section of the text, or of the `appendix`. An exhibit that is marked for the appendix leaves a pointer."""
        counts = Counter((type(exhibit), exhibit.appendix) for exhibit in self.exhibits())
        text: list[Block] = []
        moved: list[Block] = []
        for block in blocks:
            if isinstance(block, Exhibit):
                kind = type(block), (appendix or block.appendix) and not isinstance(block, Supplement)
                counts[kind] += 1
                block = replace(block, number=counts[kind], appendix=kind[1])
            (moved if appendix or getattr(block, "appendix", False) else text).append(block)
        if moved and not appendix:
            text.append(_pointer([each for each in moved if isinstance(each, Exhibit)]))
        heading = "Appendix: " + title.replace(": ", " – ")
        added = (
            Section(key, title, tuple(text)),
            Section(key if appendix else f"{key}-appendix", heading, tuple(moved), appendix=True),
        )
        sections = sorted((*self.sections, *(each for each in added if each.blocks)), key=lambda each: each.appendix)
        return replace(self, sections=tuple(sections))

    def texts(self, apart_from: str = "") -> list[str]:
        """Every piece of its printed text, but for one section's."""
        found: list[str] = []

        def keep(text: str) -> str:
            found.append(text)
            return text

        replace(self, sections=tuple(each for each in self.sections if each.key != apart_from)).reworded(keep)
        return found

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)

    def exhibits(self) -> list[Exhibit]:
        return [block for block in self.blocks() if isinstance(block, Exhibit)]

    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]

    def reworded(self, change: Callable[[str], str]) -> "Document":
        """The document with every piece of its printed text changed."""
        sections = tuple(
            replace(section, blocks=tuple(reworded(block, change) for block in section.blocks))
            for section in self.sections
        )
        return replace(self, title=change(self.title), subtitle=change(self.subtitle), sections=sections)


def _pointer(moved: list[Exhibit]) -> Paragraph:
    if len(moved) <= CAPTIONS_REPEATED:
        return Paragraph(" ".join(f"{each.label}: {each.caption}" for each in moved), "In the appendix.", "small")
    kinds = ([each for each in moved if isinstance(each, kind)] for kind in (Table, Figure))
    spans = (" to ".join(dict.fromkeys([some[0].label, some[-1].label])) for some in kinds if some)
    return Paragraph(f"{', and '.join(spans)}.", "In the appendix.", "small")


def reworded(block: Block, change: Callable[[str], str]) -> Block:
    names = ("text", "lead", "caption", "note", "spanner")
    changed: dict[str, Any] = {name: change(getattr(block, name)) for name in names if hasattr(block, name)}
    if isinstance(block, Table):
        changed["header"] = [change(cell) for cell in block.header]
        changed["rows"] = [[type(cell)(change(cell)) for cell in row] for row in block.rows]
    return replace(block, **changed)
