"""Names for the runs that were given none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from workbench.choices import PREPARING, READING_OPTIONS, STUDY_OPTIONS
from workbench.errors import WorkbenchError, counted, listing
from workbench.options import spell
from workbench.store.study_file import Outline
from workbench.study.lines import parse_design
from workbench.study.study import VALIDATION
from workbench.views.kit.wording import filters_in_words, step_in_words

LONGEST_DIFFERENCE = 140
MOST_NAMED = 4
FIELDS = {option.title: name for name, option in (STUDY_OPTIONS | READING_OPTIONS).items()}
# The words for a setting that a run has, and for its lack. There are none where another setting says it all.
SINGLE = {
    "preset": ("Weka's numbers", "not Weka's numbers"),
    "positive": ("'{}' as positive", ""),
    "task": ("outcome as {}", ""),
    "merge": ("counting {}", "classes not merged"),
    "cut": ("cut at {}", "not cut"),
    "group": ("rows grouped by {}", "no patient column"),
    "threshold": ("threshold {}", ""),
    "kinds": ("reading {}", "types as guessed"),
    "Test file": ("tested on {}", ""),
}
# The words for the columns that a run adds to a list, and for those that it takes out.
LISTS = {
    "ignore": ("without {}", "with {}"),
    "keep": ("with {}", "without {}"),
    "categories": ("{} as categories", "{} as numbers"),
    "accept": ("warning on {} accepted", "warning on {} not accepted"),
}


def default_names(outlines: Sequence[Outline]) -> list[str]:
    """For runs from the oldest on. Each says how it differs from the first on its table and outcome.

    So a new run changes no other's name. Equal runs are numbered.
    """
    firsts: dict[str, Outline] = {}
    versions: dict[str, dict[str, int]] = {}
    names, seen = [], Counter[str]()
    for outline in outlines:
        name = f"{outline.outcome} in {outline.table}"
        if outline.settings.get(STUDY_OPTIONS["design"].title) == VALIDATION:
            name = f"Validation: {name}"
        files = versions.setdefault(name, {})
        version = files.setdefault(outline.settings["File"], len(files) + 1) if "File" in outline.settings else 1
        said = [f"version {version} of the file"] if version > 1 else []
        said += filter(None, _differences(outline, firsts.setdefault(name, outline)))
        if said:
            name += f" ({shorten('; '.join(said), LONGEST_DIFFERENCE, placeholder=' …')})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}, run {seen[name]}")
    return names


def _differences(run: Outline, first: Outline) -> Iterator[str]:
    if not first.settings or not run.settings:  # a file of format 1 lists none
        if run.rows != first.rows:
            yield f"{run.rows:,} rows"
    else:
        for title in {**run.settings, **first.settings}:
            if (now := run.settings.get(title, "")) != (before := first.settings.get(title, "")):
                yield from _setting(title, now, before)
    if run.learners != first.learners:
        added, gone = _changes(run.learners, first.learners)
        if bool(added) == bool(gone) or len(gone) >= len(run.learners):
            yield listing(run.learners, MOST_NAMED)
        else:
            yield f"with {listing(added, MOST_NAMED)}" if added else f"without {listing(gone, MOST_NAMED)}"


def _setting(title: str, now: str, before: str) -> Iterator[str]:
    field = FIELDS.get(title, title)
    if field in LISTS:
        changes = _changes(*(re.split(", | and ", text) for text in (now, before)))
        yield from (
            words.format(listing(names, MOST_NAMED))
            for words, names in zip(LISTS[field], changes, strict=True)
            if names
        )
    elif field == "steps":
        yield from _steps(now.split("; "), before.split("; ")) if now else ["no preprocessing"]
    elif field == "filters":
        yield from _filters(now.split("; "), before.split("; ")) if now else ["all rows"]
    elif field in PREPARING:
        added, gone = (_prepared(field, lines) for lines in _changes(now.split("; "), before.split("; ")))
        yield from (
            f"{word} {listing(names, MOST_NAMED)}" for word, names in (("with", added), ("without", gone)) if names
        )
    elif field == "design":
        yield _design(now, before)
    elif field not in ("learners", "File"):
        given, lacking = SINGLE.get(field, (f"{title.lower()} {{}}", f"automatic {title.lower()}"))
        yield given.format(now) if now else lacking


def _changes(now: Sequence[str], before: Sequence[str]) -> tuple[list[str], list[str]]:
    """What was added, and what has gone."""
    return [each for each in now if each and each not in before], [each for each in before if each and each not in now]


def _prepared(field: str, lines: list[str]) -> list[str]:
    words = {"join": "{} joined", "one_row": "one row a patient, {}", "codebook": "the codebook {}"}
    return [words.get(field, "{}").format(line) for line in lines]


def _steps(now: list[str], before: list[str]) -> Iterator[str]:
    added, gone = (list(map(step_in_words, lines)) for lines in _changes(now, before))
    yield from (f"with the step {title} {options}".strip() for title, options in added)
    yield from (f"without the step {title} {options}".strip() for title, options in gone if title not in dict(added))
    if not added and not gone:
        yield "steps in another order"


def _filters(now: list[str], before: list[str]) -> Iterator[str]:
    (conditions, dropped), (lifted, restored) = (filters_in_words(lines) for lines in _changes(now, before))
    phrases = {
        "only where": conditions,
        "without": dropped,
        "not only where": lifted,
        "with": [] if dropped else restored,
    }
    yield from (f"{words} {listing(lines, MOST_NAMED)}" for words, lines in phrases.items() if lines)


def _design(now: str, before: str) -> str:
    try:
        design, earlier = parse_design(now), parse_design(before)
    except WorkbenchError:  # an outline keeps only the start of a long line
        return now
    same = dict(earlier) if design.name == earlier.name else {}
    said = [] if same else [design.title.lower()]
    for key, value in design:
        if value is not None and value != same.get(key):
            words = {"column": "by {}", "train": "{}% to train", "start": "tested from {}"}.get(key, f"{key} {{}}")
            said.append(counted(value, key[:-1]) if key in ("folds", "repeats") else words.format(spell(value)))
    return ", ".join(said)
