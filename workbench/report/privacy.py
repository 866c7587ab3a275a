"""What a report must not repeat, though a Result holds it: folders, small counts, and filters that name a patient."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from workbench.data.dataset import Change, Source
from workbench.data.filters import parse_filter
from workbench.errors import Finding
from workbench.measures.patients import FEWEST_SHOWN
from workbench.remembered import remembered
from workbench.study.cohort import Exclusion
from workbench.study.inclusion import DroppedRows, in_words
from workbench.study.result import Result
from workbench.views.catalogue import parse_view

COUNTING = {"join": "join", "one_row": "one-row"}  # each stage, and the finding that has its counts


def publishable(result: Result) -> Result:
    """The Result without those, in every text that a report prints."""
    return _changed(result) or result


@remembered
def _changed(result: Result) -> Result | None:
    """None where there is nothing to take out, so that the scores already worked out are found again."""
    swaps = _folders(result) | _singling_out(result)
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))) or "(?!)")

    def cleaned(text: str) -> str:
        return pattern.sub(lambda found: swaps[found[0]], text)

    clean = replace(
        result,
        study=result.study.model_copy(update={"filters": tuple(dict.fromkeys(map(cleaned, result.study.filters)))}),
        exclusions=tuple(replace(each, reason=cleaned(each.reason)) for each in result.exclusions),
        test_exclusions=tuple(replace(each, reason=cleaned(each.reason)) for each in result.test_exclusions),
        findings=tuple(replace(each, seen=cleaned(each.seen), done=cleaned(each.done)) for each in _uncounted(result)),
        failures=tuple(replace(each, reason=cleaned(each.reason)) for each in result.failures),
    )
    texts = ("study", "exclusions", "test_exclusions", "findings", "failures")
    return None if all(getattr(clean, name) == getattr(result, name) for name in texts) else clean


@dataclass(frozen=True)
class Flow:
    """One table's rows on their way to the analysis, counted as others may be told."""

    source: Source
    kept: int
    exclusions: Sequence[Exclusion]
    in_full: bool

    @classmethod
    def of(cls, result: Result) -> list["Flow"]:
        """The table's, and any test file's. They have small counts where the table of characteristics has."""
        views, study = map(parse_view, result.report.views), result.study
        in_full = any(view.section == "data" and getattr(view, "small_counts", False) for view in views)
        flows = [cls(study.source, result.included_rows, result.exclusions, in_full)]
        if study.test:
            kept = result.test_file_rows - sum(each.rows for each in result.test_exclusions)
            flows.append(cls(study.test, kept, result.test_exclusions, in_full))
        return flows

    @property
    def left_out(self) -> list[int]:
        return [each.rows for each in self.exclusions]

    @property
    def whole(self) -> list[int]:
        return [self.kept, *self.left_out]

    def hides(self, *counts: int) -> bool:
        return not self.in_full and any(0 < count < FEWEST_SHOWN for count in counts)

    def hides_counts(self, change: Change) -> bool:
        """A stage's counts add up to the table's rows, and so would give away a small exclusion too."""
        return change.option in COUNTING and self.hides(*change.counts.values(), *self.left_out)

    def told(self, *counts: int) -> str:
        """Their sum, as a range if any is hidden. Then no subtraction tells more than `1 to 4`."""
        few = sum(map(self.hides, counts))
        known = sum(count for count in counts if not self.hides(count))
        return f"{known + few:,} to {known + few * (FEWEST_SHOWN - 1):,}" if few else f"{known:,}"


def _uncounted(result: Result) -> list[Finding]:
    """Without the findings that would only repeat a hidden count of the flow of rows."""
    hidden = (each for flow in Flow.of(result) for each in flow.source.changes if flow.hides_counts(each))
    codes = {COUNTING[change.option] for change in hidden}
    seen = "The flow of rows has the counts of the preparation, with small ones hidden."
    told = (replace(each, seen=seen, done="") if each.code in codes else each for each in result.findings)
    return list(dict.fromkeys(told)) if codes else list(result.findings)


def _folders(result: Result) -> dict[str, str]:
    paths = [path for source in (result.study.source, result.study.test) if source for path in source.paths]
    folders = [(PureWindowsPath if "\\" in path else PurePosixPath)(path).parent for path in paths]
    return {
        f"{folder}{end}": "" for folder in (*folders, Path.home()) if folder.anchor and folder.name for end in "/\\"
    }


def _singling_out(result: Result) -> dict[str, str]:
    """Filters that pick rows by an identifier, or by the rare values of a column that is not analysed.

    A Study has most of these as row numbers, but one in format 1 has them as they were typed.
    """
    swaps = {}
    for line in map(str.strip, result.study.filters):
        if DroppedRows.parse(line):
            swaps[line] = in_words(line)
            continue
        condition = parse_filter(line, list(result.roles))
        left_out = sum(each.rows for each in result.exclusions if each.reason.endswith(line))
        picked = {"=": result.included_rows, "in": result.included_rows, "!=": left_out, "not in": left_out}
        rare = picked.get(condition.operator, float("inf")) < FEWEST_SHOWN * len(condition.values)
        unused = result.roles.get(condition.column) == "ignored"
        if condition.values and (condition.column in result.identifiers or (rare and unused)):
            swaps[line] = f"{condition.column} {condition.operator} [withheld]"
    return swaps
