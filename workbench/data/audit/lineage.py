"""Columns that a formula ties to the outcome. They hold it, or a part of it, so they are no predictors."""

from collections.abc import Collection, Iterable, Mapping

from workbench.data.audit.concern import Concern, keep, leave_out
from workbench.data.dataset import Dataset, kind_of
from workbench.data.timing import Timing
from workbench.errors import Finding, WorkbenchError

MOST_SETS = 50
Sources = Mapping[str, tuple[str, ...]]


def tied_to_outcome(
    dataset: Dataset, target: str | None, timing: Timing | None = None, endings: Iterable[str] = ()
) -> dict[str, str]:
    """Each such column, and how it is tied. When follow-up ended, and its other `endings`, are the outcome too."""
    if timing is None:
        return _tied_to(dataset, target)
    tied = {name: how for part in (*endings, timing.column, target) for name, how in _tied_to(dataset, part).items()}
    return {name: how for name, how in tied.items() if name not in (target, *timing.columns)}


def _tied_to(dataset: Dataset, target: str | None) -> dict[str, str]:
    derived = dataset.source.derived
    if target is None or not derived:
        return {}
    sources = sources_of(derived, [target])
    tied = {name: f"{target} is derived from it" for name in dataset.frame.columns.tolist() if name in sources}
    # A stay runs from admission, and that day tells nothing of how long it lasts. So the age on that day is fair.
    dates = [name for name in tied if kind_of(dataset.frame[name].dtype) == "date" and dataset.frame[name].count()]
    start = min(dates, key=lambda name: dataset.frame[name].dt.tz_localize(None).median()) if dates[1:] else None
    for name in derived:
        own = sources_of(derived, [name])
        if target in own:
            tied[name] = f"derived from {target}"
        elif name != target and name not in tied and (shared := sorted(own & sources - {start})):
            tied[name] = f"derived from {shared[0]}, as {target} is"
    return tied


def lineage_findings(
    tied: Mapping[str, str], kept: Collection[str], aside: Collection[str | None], accept: Collection[str]
) -> list[Finding]:
    """Those that the analyst has `kept` are give-aways, until they are accepted too."""
    seen = "A formula ties these to the outcome"
    gone = {name: how for name, how in tied.items() if name not in kept and name not in aside}
    staying = {name: how for name, how in tied.items() if name in kept and name not in aside}
    done = "Kept among the predictors. Accept one only if it is known when the prediction is made."
    return [
        *Concern("give-away", "acted", seen, gone, "Left out, since they give it away.", keep).findings(),
        *Concern("give-away", "inflates", seen, staying, done, leave_out).findings(accept),
    ]


def sources_of(derived: Sources, names: Iterable[str]) -> set[str]:
    """The columns that these are derived from, however indirectly."""
    wanted, found = set(names), set[str]()
    for name in reversed(list(derived)):
        if name in wanted or name in found:
            found.update(derived[name])
    return found


def check_no_patient_named(dataset: Dataset, identifiers: Collection[str]) -> None:
    """A formula is saved and published as it is typed, so it must not spell a patient's number."""
    few = min(MOST_SETS, len(dataset.frame) / 2)  # a site may group the rows, and is no patient
    identifiers = {
        name for name in dataset.source.in_formulas.intersection(identifiers) if dataset.frame[name].nunique() > few
    }
    for line, sources in zip(dataset.source.reading.derive, dataset.source.derived.values(), strict=False):
        if set(sources).isdisjoint(identifiers):
            continue
        from workbench.data.prepare.derive import columns_of
        from workbench.data.prepare.formula import parse_formula

        formula = parse_formula(line)
        spelled = columns_of(formula, dataset)
        for node in formula.root.walk():
            forms = {part.form for part in node.parts}
            is_equality = node.form == "in" or (node.form == "comparison" and {"=", "!="} & set(node.signs))
            named = [part.word for part in node.parts if part.form == "column" and spelled[part.word] in identifiers]
            if is_equality and named and forms & {"number", "text"}:
                raise WorkbenchError(
                    f"The formula of {formula.name} names a patient by {named[0]}, and formulas are saved and "
                    "published. Correct the value in the file, or leave the patient out with a filter."
                )
