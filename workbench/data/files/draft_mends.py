"""What the analyst is told about a column's cells."""

from workbench.data.files.opened import Mend

MARKS = Mend(
    "missing-words", "acted", "In {columns}, a dash or a word such as 'unknown' stands in for a value",
    "These were read as missing.",
)  # fmt: skip
STRAYS = Mend(
    "unreadable-values", "warning", "Some values of {columns} are not numbers or dates like the rest",
    "They were read as missing. Correct them in the file, or set the column's type to category to keep them.",
)  # fmt: skip
MIXED = Mend(
    "mixed-column", "warning", "In {columns}, numbers or dates are mixed with other values",
    "All were kept as they are spelled. Set the column's type to number or date to read the others as missing.",
)  # fmt: skip
FLAGS = Mend("lab-flags", "acted", "Some numbers in {columns} carry a flag such as H, L or *", "It was left off.")
UNITS = Mend("units", "acted", "The numbers in {columns} are written with a unit", "The unit was left off.")
MERGED = Mend(
    "merged-labels", "acted", "In {columns}, some labels differ only in case, spaces or punctuation, or as Y and Yes",
    "They were read as one label, with its commonest spelling.",
)  # fmt: skip
BEYOND_LIMITS = {
    rule: Mend("beyond-limits", "warning", "Some values of {columns} are given as below or above a limit", done)
    for rule, done in {
        "limit": "Each was read as the limit itself. Reading them as half the limit or as missing can be chosen.",
        "half": "Those below were read as half the limit, and those above as the limit.",
        "missing": "They were read as missing.",
    }.items()
}
SYNONYMS = Mend(
    "merged-answers", "acted", "In {columns}, yes and no are each written in several ways, such as pos, + or 1",
    "Each answer became one label. If the spellings mean different things, set the column's type to category.",
)  # fmt: skip
KEPT_APART = Mend(
    "kept-apart", "warning", "In {columns}, some codes differ only in case, spaces or zeros",
    "They were kept apart, as identifiers must be. If they are one code, spell them alike in the file.",
)  # fmt: skip
SOME_UNITS = Mend(
    "some-units", "warning", "Only some numbers in {columns} are written with a unit",
    "All were taken to be in that unit. If the others are in another, convert them in the file.",
)  # fmt: skip
MIXED_UNITS = Mend(
    "mixed-column", "warning", "The numbers in {columns} do not all seem to be in one unit",
    "All were kept as they are spelled. Give every number in one unit in the file.",
)  # fmt: skip
FRACTIONS = Mend(
    "mixed-percentages", "warning", "In {columns}, percentages are mixed with what look like fractions",
    "The fractions were multiplied by 100, so 0.4 is 40%. If that is wrong, write % after each in the file.",
)  # fmt: skip
SMALL_BESIDE_PERCENT = Mend(
    "mixed-percentages", "warning", "In {columns}, percentages are mixed with bare numbers that could be fractions",
    "They were read as percentages, so 0.4 is 0.4%. If 40% was meant, write it so in the file.",
)  # fmt: skip
BRACKETS = Mend(
    "bracketed-numbers", "warning", "Some numbers in {columns} stand in brackets or before a dash",
    "They were read as negative, as in accounts. If they are not, take the brackets or dashes off in the file.",
)  # fmt: skip
NONE_AS_MISSING, NONE_AS_LABEL = (
    Mend(
        "none-among-counts", "warning", "The counts in {columns} have no 0, but a word such as 'none'",
        f"It was {done}. If it means 0, write 0 in its place in the file.",
    )
    for done in ("read as missing", "kept as a label, and so were the counts")
)  # fmt: skip
PAIRS = Mend(
    "paired-numbers", "warning", "The cells of {columns} hold two numbers each, as a blood pressure does",
    "They cannot be read as one number. To use them, derive a column of its own for each of the two.",
)  # fmt: skip
