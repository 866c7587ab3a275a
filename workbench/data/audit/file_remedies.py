"""Remedies for the readers' warnings, which depend on the part that each column plays."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from math import isfinite

from workbench.data.audit.concern import briefly, leave_out
from workbench.data.dataset import Dataset
from workbench.data.files.draft_mends import BEYOND_LIMITS, MIXED, PAIRS
from workbench.data.files.numbers import parse_number
from workbench.data.prepare.formula import in_formula
from workbench.errors import Finding, Remedy

ABOUT_ROWS = ("hidden-rows", "notes-beside")  # leaving out the columns that these name would mend nothing
VALUES_JUDGED = 200
FOR_HIDDEN_ROWS = (
    Remedy("Leave the hidden rows out", reading=(("hidden_rows", "leave-out"),)),
    Remedy("Use the hidden rows too", reading=(("hidden_rows", "use"),)),
)


def with_remedies(dataset: Dataset, predictors: Collection[str], unused: Collection[str]) -> list[Finding]:
    """The table's own findings. A warning has another way to read it, or else its columns can be left out."""
    findings = (
        each.offering(*each.remedies or _other_readings(dataset, each)) if each.level == "warning" else each
        for each in dataset.findings
        if each.code != PAIRS.code or not (dataset.source.in_formulas - set(predictors)).issuperset(each.columns)
    )
    return or_left_out(findings, predictors, unused)


def or_left_out(
    findings: Iterable[Finding], predictors: Collection[str], unused: Collection[str] = ()
) -> list[Finding]:
    """A warning with no remedy offers to leave its columns out. Once they are all `unused`, it is only a note."""
    judged, predictors, unused = [], set(predictors), set(unused)
    for finding in findings:
        if finding.level == "warning" and finding.columns and finding.code not in ABOUT_ROWS:
            if unused.issuperset(finding.columns):
                finding = replace(finding.offering(), level="note", done="The analyst left this out.")
            elif not finding.remedy and (used := tuple(name for name in finding.columns if name in predictors)):
                finding = finding.offering(leave_out(used))
        judged.append(finding)
    return judged


def _other_readings(dataset: Dataset, finding: Finding) -> list[Remedy]:
    names = tuple(name for name in finding.columns if name in dataset.frame.columns)
    if finding.code == "no-header":
        return [Remedy("Read the first row as names", reading=(("header_row", "1"),))]
    if finding.code == "hidden-rows":
        return list(FOR_HIDDEN_ROWS)
    if finding.code == "ambiguous-dates":
        return [
            Remedy(f"Read them with the {part} first", reading=(("dates", f"{part}-first"),))
            for part in ("day", "month")
        ]
    if finding.done == BEYOND_LIMITS["limit"].done:
        return [
            Remedy("Read those below as half the limit", reading=(("beyond_limits", "half"),)),
            Remedy("Read them as missing", reading=(("beyond_limits", "missing"),)),
        ]
    if finding.code == PAIRS.code and names:
        return _splittings(dataset, names)
    if finding.code == "decimal-marks" and names:
        return [Remedy(f"Read {briefly(names)} as categories", kinds=tuple((name, "category") for name in names))]
    if finding.done == MIXED.done and names:
        kinds = tuple((name, "number" if _has_numbers(dataset, name) else "date") for name in names)
        return [Remedy("Read the other values as missing", kinds=kinds)]
    return []


def _splittings(dataset: Dataset, names: tuple[str, ...]) -> list[Remedy]:
    used = dataset.source.in_formulas
    parts = [(f"{name}_{at}", name, at) for name in names if name not in used for at in (1, 2)]
    if not parts or any(new in dataset.frame.columns for new, _, _ in parts):
        return []
    lines = (f"{in_formula(new)} = part({in_formula(name)}, '/', {at})" for new, name, at in parts)
    split = Remedy(f"Split {briefly(names)} in two", ignore=names, reading=tuple(("derive", line) for line in lines))
    return [split, leave_out(names)]


def _has_numbers(dataset: Dataset, name: str) -> bool:
    """Whether more of its values are numbers than are other things with digits, as dates are."""
    texts = [
        text for text in map(str, dataset.frame[name].dropna().unique()[:VALUES_JUDGED]) if any(map(str.isdigit, text))
    ]
    return 2 * sum(isfinite(each.point) or isfinite(each.comma) for each in map(parse_number, texts)) > len(texts)
