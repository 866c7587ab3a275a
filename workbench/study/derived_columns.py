"""What a Study must be told of its table's derived columns."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from workbench.data.audit.concern import Concern
from workbench.data.audit.lineage import sources_of
from workbench.data.dataset import Dataset
from workbench.data.prepare.formula import in_formula, parse_formula
from workbench.data.sample import Sample
from workbench.data.spelling import code_key
from workbench.errors import Finding, Remedy, listing
from workbench.options import spell
from workbench.steps.missing import Missing
from workbench.study.study import Study
from workbench.study.written_steps import naming_steps

OFFERED = 3


def derived_too_early(
    dataset: Dataset, study: Study, whole: Sample, rows: np.ndarray, used: Collection[str]
) -> list[Finding]:
    """A step that treats 999 as missing comes too late for a formula. `whole` has every column but the outcome."""
    derived, names = dataset.source.derived, whole.predictors.names
    steps = [step for _, step in naming_steps(study) if isinstance(step, Missing)] if derived else []
    blanked = np.zeros(whole.predictors.values.shape if steps else (len(rows), 0), dtype=bool)
    for step in steps:
        blanked |= np.isnan(step.fit(whole, study.seed).apply(whole.predictors).values)
    gone = {
        names[at]: blanked[:, at] & ~np.isnan(whole.predictors.values[:, at])
        for at in np.flatnonzero(blanked.any(axis=0))
    }
    details, remedies = {}, []
    lines = dict(zip(derived, dataset.source.reading.derive, strict=False))
    for name in (name for name in derived if name in used):
        known = dataset.frame[name].notna().to_numpy()[rows] & ~gone.get(name, np.False_)
        if sources := [
            each for each in sorted(sources_of(derived, [name]) & gone.keys()) if (gone[each] & known).any()
        ]:
            details[name] = f"from {listing(sources)}"
            tests = [test for each in sources for test in _blanking_tests(each, whole, steps)]
            remedies += [_guarded(lines[name], tests)] if tests else []
    seen = "These were derived from values that a step treats as missing"
    done = "Formulas come before steps, so say it in the formula too, as in if(x = 999, missing, x)."
    findings = Concern("derived-first", "warning", seen, details, done).findings()
    return [each.offering(*remedies[:OFFERED]) for each in findings]


def _blanking_tests(name: str, whole: Sample, steps: Sequence[Missing]) -> Iterator[str]:
    """What the steps say of a number, as a formula's conditions."""
    column, kind = in_formula(name), whole.predictors.columns[whole.predictors.names.index(name)]
    if kind.labels is not None or kind.date:
        return
    for step in (step for step in steps if not step.columns or name in step.columns):
        yield from (f"{column} = {key}" for key in map(code_key, step.values) if not isinstance(key, str))
        bounds = (("<", step.below), (">", step.above))
        yield from (f"{column} {sign} {spell(end)}" for sign, end in bounds if end is not None)


def _guarded(line: str, tests: Sequence[str]) -> Remedy:
    formula = parse_formula(line)
    # A gap in the column leaves the tests open, and the formula may have its own answer to that.
    guarded = f"{in_formula(formula.name)} = if(coalesce({' or '.join(tests)}, 1 = 0), missing, {formula.expression})"
    return Remedy(f"Leave {formula.name} missing there", reading=(("derive", guarded),), instead_of=line)
