"""Unpenalised regressions whose likelihood had no maximum in some training sets."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.errors import Finding, listing
from workbench.fitted import parts
from workbench.learners.learner import Model
from workbench.learners.linear import Inference
from workbench.steps.encode import Encoding

SEPARATION = "separation"
NOISE = 0.01  # of the largest drift


def separating(model: Model) -> tuple[str, ...] | None:
    """The predictors whose own terms have no finite estimate. It is None where every term has one."""
    every = list(parts(model))
    drift = next((each.drift for each in every if isinstance(each, Inference) and each.drift.any()), None)
    if drift is None:
        return None
    sizes, encoding = np.abs(drift[:, 1:]).max(axis=0), [each for each in every if isinstance(each, Encoding)][-1]
    sources = encoding.source[sizes[: len(encoding.source)] > NOISE * sizes.max()]
    return tuple(encoding.inputs[at].name for at in np.unique(sources))


def separation_findings(title: str, folds: Sequence[tuple[str, ...] | None]) -> list[Finding]:
    """`folds` has what `separating` gave in each."""
    if not (found := [each for each in folds if each is not None]):
        return []
    names = dict.fromkeys(name for each in found for name in each)
    where = f"{len(found):,} of the {len(folds):,} training sets" if folds[1:] else "the training set"
    seen = f"{_opening(title)} for {listing(names) if names else 'some terms'} in {where} (separation)."
    done = (
        "It then gives some patients risks of nearly 0 or 1, which harms its scores. "
        "Merge rare labels, leave such a predictor out, or use a penalty."
    )
    return [Finding(SEPARATION, "warning", seen, done)]


def separation_of(title: str, findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.code == SEPARATION and each.seen.startswith(_opening(title))]


def _opening(title: str) -> str:
    return f"{title} had no finite estimate"
