"""A journal's words for those that the rest of the workbench uses. Whatever the analyst named stays as it is."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from workbench.report.document import Document, reworded
from workbench.views.kit.blocks import Block, Table

WORDS = {
    "patient": "participant",
    "row": "record",
    "called positive": "classified as positive",
    "called negative": "classified as negative",
    "95% interval": "95% confidence interval",
    "and others,": "et al.,",
    "test file": "test set",
    "whole table": "whole data set",
    "data shows": "data show",
    "data was": "data were",
}
OURS = "|".join(f"[{word[0]}{word[0].upper()}]{word[1:]}" for word in WORDS)
# Quoted text is the analyst's, an option is typed as it stands, and a matrix has rows.
KEPT = (r"(?<!\w)'[^'\n]{1,300}'(?!\w)", r"--[\w-]+(?: \w+)?", "a row for each", "and others,(?! \\d{4})")
PROSE_TABLES = ("findings", "tripod", "sample-size")  # in any other, a cell may be a category or a class


def journal_words(names: Iterable[str]) -> Callable[[str], str]:
    """What rewords a text of ours. `names` are those of the columns, classes, files and learners that it may hold."""
    theirs = sorted({name for name in names if re.search(OURS, name)}, key=len, reverse=True)
    kept = "|".join([*KEPT, *(rf"(?<!\w){re.escape(name)}(?!\w)" for name in theirs)])
    pattern = re.compile(rf"{kept}|(?<![\w=-])(?P<word>{OURS})(?=s?(?![\w=]))(?P<figure>(?= -?\d))?")

    def swapped(found: re.Match[str]) -> str:
        if not (word := found["word"]):
            return found[0]
        new = "95% CI" if word == "95% interval" and found["figure"] is not None else WORDS[word.lower()]
        return new.capitalize() if word[0].isupper() else new

    return lambda text: pattern.sub(swapped, text)


def in_journal_words(document: Document, names: Iterable[str]) -> Document:
    """With our own text reworded: not the title, the analyst's notes, Weka's text or the cells of a table."""
    change = journal_words(names)

    def block(each: Block) -> Block:
        new = reworded(each, change)
        if isinstance(each, Table) and isinstance(new, Table) and each.key not in PROSE_TABLES:
            return replace(new, rows=each.rows)
        return new

    sections = (
        each if each.key in ("notes", "weka") else replace(each, blocks=tuple(map(block, each.blocks)))
        for each in document.sections
    )
    return replace(document, sections=tuple(sections))
