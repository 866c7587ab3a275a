"""Names for the runs that were given none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from workbench.choices import STUDY_OPTIONS
from workbench.errors import listing
from workbench.store.study_file import Outline

LONGEST_DIFFERENCE = 140


def default_names(outlines: Sequence[Outline]) -> list[str]:
    """For runs from the oldest on. Each says how it differs from the first on its table and outcome.

    So a new run changes no other's name. Equal runs are numbered.
    """
    firsts: dict[str, Outline] = {}
    names, seen = [], Counter[str]()
    for outline in outlines:
        name = f"{outline.outcome} in {outline.table}"
        if differences := "; ".join(_differences(outline, firsts.setdefault(name, outline))):
            name += f" ({shorten(differences, LONGEST_DIFFERENCE, placeholder=' …')})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}, run {seen[name]}")
    return names


def _differences(run: Outline, first: Outline) -> Iterator[str]:
    learners = STUDY_OPTIONS["learners"].title
    if not first.settings or not run.settings:  # a file of format 1 lists none
        if run.rows != first.rows:
            yield f"{run.rows:,} rows"
    else:
        for title in {**run.settings, **first.settings}:
            if title != learners and run.settings.get(title) != first.settings.get(title):
                yield f"{title}: {run.settings.get(title, 'none')}"
    if run.learners != first.learners:
        added = [each for each in run.learners if each not in first.learners]
        yield f"with {listing(added, 4)}" if set(first.learners) < set(run.learners) else listing(run.learners, 4)
