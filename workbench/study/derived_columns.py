"""What a Study must be told of its table's derived columns."""

from collections.abc import Collection

import numpy as np

from workbench.data.audit.concern import Concern
from workbench.data.audit.lineage import sources_of
from workbench.data.dataset import Dataset
from workbench.data.sample import Sample
from workbench.errors import Finding, listing
from workbench.steps.missing import Missing
from workbench.study.study import Study
from workbench.study.written_steps import naming_steps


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
    details = {}
    for name in (name for name in derived if name in used):
        known = dataset.frame[name].notna().to_numpy()[rows] & ~gone.get(name, np.False_)
        if sources := [
            each for each in sorted(sources_of(derived, [name]) & gone.keys()) if (gone[each] & known).any()
        ]:
            details[name] = f"from {listing(sources)}"
    seen = "These were derived from values that a step treats as missing"
    done = "Formulas come before steps, so say it in the formula too, as in if(height = 999, missing, height)."
    return Concern("derived-first", "warning", seen, details, done).findings()
