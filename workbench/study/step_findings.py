"""What the steps of a comparison have to say about its rows, before any fold is fitted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import Finding, WorkbenchError
from workbench.steps.missing import Blanking
from workbench.steps.step import Resampler, Step, fit_steps, transformed
from workbench.study.plan import Candidate

MOST_ROWS_FITTED = 2000  # the app plans afresh after every choice


def step_findings(candidates: Iterable[Candidate], sample: Sample, seed: int) -> list[Finding]:
    chains = [(each, each.taken_apart().steps) for each in candidates]
    starts = {(each.columns, chain[: at + 1]): each for each, chain in chains for at in range(len(chain))}
    findings: list[Finding] = []
    for (_, (*before, step)), candidate in starts.items():
        if type(step).findings is not Step.findings:
            with suppress(WorkbenchError):  # the folds will say so, and fail only the learners that it concerns
                findings += _left_after(before, step, candidate.given(sample)[1], seed)
    return list(dict.fromkeys(findings))


def _left_after(before: Sequence[Step], step: Step, sample: Sample, seed: int) -> list[Finding]:
    """Its findings about the values as recorded, as far as the steps before it do not mend them."""
    before = [each for each in before if not isinstance(each, Resampler)]
    some = sample.take(np.sort(np.random.default_rng(seed).permutation(len(sample))[:MOST_ROWS_FITTED]))
    found = step.findings(transformed(sample, Blanking.fitted(before, some, seed)))
    return step.findings(transformed(sample, fit_steps(before, some, seed)[0])) if found and before else found
