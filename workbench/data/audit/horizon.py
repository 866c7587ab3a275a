"""Whether a table's follow-up reaches a horizon, and which horizon it does reach."""

import numpy as np

from workbench.data.audit.values import missing_codes_in
from workbench.data.filters import filter_line
from workbench.data.follow_up import CENSORED, EVENT, FREE, FollowUp
from workbench.data.survival import LifeTable
from workbench.data.timing import Timing, length, moment
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, listing
from workbench.options import spell

FEWEST_FOLLOWED, FEWEST_EVENTS = 10, 2
WELL_FOLLOWED, THINLY_FOLLOWED = 0.5, 0.2  # the chance of not being censored by the horizon
SHARE_LEFT = 0.1
USUAL = {
    "hours": (6, 12, 24, 48, 72),
    "days": (7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "weeks": (4, 8, 12, 26, 52, 104, 260),
    "months": (1, 3, 6, 12, 24, 36, 60, 120, 180, 240),
    "years": (0.5, 1, 2, 3, 5, 10, 15, 20),
}
ROUND = tuple(float(f"{digits}e{power}") for power in range(-3, 10) for digits in (1, 1.5, 2, 3, 5))


def supported_horizon(time: np.ndarray, event: np.ndarray, unit: str) -> float | None:
    """The longest round one within the median follow-up, at which enough patients are still followed."""
    followed, last = LifeTable.of(FollowUp(time, event, np.inf)).followed, time.max()
    closing = [float(last)] if (time == last).sum() >= FEWEST_FOLLOWED else []  # where the study ended for all
    for horizons in (USUAL.get(unit, ()), ROUND):
        for horizon in sorted({each for each in (*horizons, *closing) if 0 < each <= last}, reverse=True):
            if followed.before(horizon) >= WELL_FOLLOWED:
                states = np.bincount(FollowUp(time, event, horizon).state, minlength=FREE + 1)
                if states[FREE] >= max(FEWEST_FOLLOWED, SHARE_LEFT * len(time)) and states[EVENT] >= FEWEST_EVENTS:
                    return float(horizon)
    return None


def why_unreached(follow_up: FollowUp, unit: str) -> str:
    """Why the risk by the horizon cannot be estimated from these rows, if it cannot."""
    states, when = np.bincount(follow_up.state, minlength=FREE + 1), moment(follow_up.horizon, unit)
    if states[EVENT] < FEWEST_EVENTS:
        return f"{'only one patient' if states[EVENT] else 'no patient'} has had the event by {when}"
    if not states[FREE]:
        return f"no patient is still followed at {when}"
    if states[FREE] < FEWEST_FOLLOWED and states[CENSORED]:
        return f"too few patients are still followed at {when}: {states[FREE]}, where {FEWEST_FOLLOWED} are needed"
    return ""


def check_horizon(follow_up: FollowUp, unit: str, file: str) -> None:
    """Refuses a horizon that is missing, or that the follow-up does not reach, and offers one that it does."""
    if (events := int((follow_up.event == EVENT).sum())) < FEWEST_EVENTS:
        found = "is only one event" if events else "are no events"
        raise WorkbenchError(f"In {file}, there {found}, so no risk can be learned. Check the outcome and the filters.")
    if np.isinf(follow_up.horizon):
        seen = "By when is the risk to be predicted? Follow-up needs a horizon (--horizon), in the unit of its times."
    elif why := why_unreached(follow_up, unit):
        seen = f"In {file}, {why}. Choose another horizon (--horizon), in the unit of the follow-up times."
    else:
        return
    if not (shorter := _supported(follow_up, unit)) or shorter.horizon is None:
        raise WorkbenchError(seen)
    supports = f"The follow-up supports one of {length(shorter.horizon, unit)}."
    raise Question(f"{seen} {supports} To take that, use --horizon {spell(shorter.horizon)}.", [shorter])


def about_follow_up(follow_up: FollowUp, timing: Timing, unit: str) -> list[Finding]:
    when, early = moment(follow_up.horizon, unit), int((~follow_up.known).sum())
    findings = []
    if early:
        seen = f"In {early:,} of {counted(len(follow_up), 'row')}, follow-up ended before {when} with no event."
        done = "They count for as long as they were followed, which assumes that leaving is unrelated to risk."
        findings.append(Finding("censoring", "acted", seen, done))
    if (chance := LifeTable.of(follow_up).followed.before(follow_up.horizon)) < THINLY_FOLLOWED:
        left = int((follow_up.state == FREE).sum())
        seen = f"Only {counted(left, 'patient')} are still followed at {when}, and each stands for {1 / chance:.0f}."
        done = "The scores rest heavily on them, so a shorter horizon is safer."
        findings.append(Finding("long-horizon", "warning", seen, done, remedy=_supported(follow_up, unit)))
    if timing.start is None and (codes := list(map(spell, missing_codes_in(timing.column, follow_up.time)))):
        seen = f"In {timing.column}, {listing(codes)} may stand for missing."
        remedy = Remedy("Leave those rows out", filters=(filter_line(timing.column, "not in", codes),))
        findings.append(Finding("time-codes", "warning", seen, "They count as real times.", timing.columns, remedy))
    return findings


def _supported(follow_up: FollowUp, unit: str) -> Remedy | None:
    horizon = supported_horizon(follow_up.time, follow_up.event, unit)
    return None if horizon is None else Remedy(f"Predict the risk by {moment(horizon, unit)}", horizon=horizon)
