"""The steps that name values of the table, and so must see its cells as they were written."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.data.dataset import Dataset
from workbench.data.matching import as_numbers, find_columns
from workbench.data.sample import Predictors
from workbench.steps.columns import chosen
from workbench.steps.discretise import Discretise
from workbench.steps.missing import Missing
from workbench.study.lines import split_line
from workbench.study.study import Study


def naming_steps(study: Study) -> Iterator[tuple[str, Missing | Discretise]]:
    """Each with its line, whether it is the Study's or one learner's own."""
    for line in (*study.steps, *(part for each in study.learners for part in split_line(each)[:-1])):
        for kind in (Missing, Discretise):
            if line.casefold().split()[:1] == [kind.name]:
                yield line, kind.parse(line)


def sided(predictors: Predictors, dataset: Dataset, rows: np.ndarray | slice, study: Study) -> Predictors:
    """The predictors with `<50` just under 50, wherever a step has a cut or a bound."""
    limits: dict[int, list[float]] = {}
    cut: set[int] = set()
    for _, step in naming_steps(study):
        own = step.cuts if isinstance(step, Discretise) else [x for x in (step.below, step.above) if x is not None]
        for at in chosen(predictors, step.columns).tolist() if own else ():
            limits.setdefault(at, []).extend(own)
            cut |= {at} if isinstance(step, Discretise) else set()
    if not limits:
        return predictors
    values, names = predictors.values.copy(order="K"), find_columns(dataset, predictors.names)
    # A bound only clears away slips, so it need not know which side `>200` is of 900.
    rule = dataset.source.reading.beyond_limits or study.source.reading.beyond_limits
    asking, lenient = (
        replace(dataset, source=dataset.source.changed(reading=dataset.source.reading.changed(beyond_limits=each)))
        for each in (rule, rule or "limit")
    )
    for at, own in limits.items():
        column, gaps = predictors.columns[at], np.abs(values[:, at, None] - own)
        nearly = ((gaps > 0) & (gaps < 1e-3 * np.abs(own))).any()
        if column.labels is None and not column.date and (nearly or names[at] in dataset.codebook.beyond):
            compared = (asking if at in cut else lenient).compared(names[at], own)
            values[:, at] = as_numbers(compared, dataset.source.name)[rows]
    return Predictors(values, predictors.columns)
