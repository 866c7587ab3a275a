"""A learner fitted on all rows twice: as they stand for the analyst's screen, and as a saved study may hold them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from workbench.steps.missing import Blanking
from workbench.study.refitting import Refit, candidate_in, refit
from workbench.study.withholding import withheld
from workbench.views.result_view import Subject

Seen = TypeVar("Seen")
DIFFERS = "So any figure of this model can differ from that of the table as it stands, which is what Weka fits."


@dataclass(frozen=True)
class TwoFits(Generic[Seen]):
    """`changes` are the sentences that say how the `safe` one differs."""

    whole: Seen
    safe: Seen
    changes: tuple[str, ...] = ()


def two_fits(on: Subject, learner: str, look: Callable[[Refit], Seen]) -> TwoFits[Seen]:
    """What `look` sees of each. Where nothing need be withheld, one fit serves for both."""
    cohort, candidate = on.plan.cohort, candidate_in(on.result, learner)
    whole = look(refit(cohort, candidate))
    safe = withheld(cohort, Blanking.fitted(candidate.steps, cohort.sample, cohort.study.seed))
    if not safe.findings:
        return TwoFits(whole, whole)
    fit = refit(safe.cohort, safe.to_fit(candidate))
    return TwoFits(whole, look(fit), (*(finding.text for finding in safe.findings), DIFFERS))
