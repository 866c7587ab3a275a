"""What a report says of an outcome's follow-up."""

from workbench.data.follow_up import COMPETING, EVENT, FollowUp
from workbench.data.survival import LifeTable, observed_risk
from workbench.data.timing import length, moment
from workbench.data.titles import Titles
from workbench.errors import counted, listing
from workbench.measures.patients import FEWEST_SHOWN
from workbench.numerals import plain
from workbench.outcomes.horizon_coding import endings_elsewhere
from workbench.study.result import Result
from workbench.study.study import Study
from workbench.views.kit.wording import quoted, scored_rows, sentences


def definition(study: Study, titles: Titles) -> str:
    """Where the times came from, and how each way of ending counted. It is empty without follow-up."""
    if (timing := study.timing) is None:
        return ""
    columns = quoted(map(titles.label, timing.columns))
    taken = f"was taken from {columns[0]}" if timing.start is None else "ran from {} to {}".format(*columns)
    elsewhere = endings_elsewhere(timing, [str(study.positive), *study.merge])
    ways = [
        f"{listing(quoted(own))} as {way}"
        for way, labels in (("censoring", timing.censored), ("a competing event", timing.competing))
        if (own := [label for label in labels if not (elsewhere and "=" in label)])
    ]
    marks = [
        f"{titles.label(name)} was '{label}'"
        for name, ends in elsewhere.items()
        for label, end in ends.items()
        if end == COMPETING
    ]
    return sentences(
        f"Follow-up {taken}",
        f"We counted {', and '.join(ways)}" if ways else "",
        f"Where {' or '.join(marks)}, a competing event took the place of censoring" if marks else "",
    )


def amount(result: Result) -> str:
    """How long the scored patients were followed, and their risk by the horizon."""
    if (follow_up := _scored(result)) is None:
        return ""
    unit, followed = result.study.time_unit(result.titles), LifeTable.of(follow_up).followed
    # Under so few, the median is one patient's own time.
    halved = followed.times[(followed.values[1:] <= 0.5) & (len(follow_up) >= 2 * FEWEST_SHOWN)]
    median = (
        f"median follow-up was {length(float(plain(halved[0])), unit)} (reverse Kaplan–Meier)" if len(halved) else ""
    )
    events = f"{counted(int((follow_up.event == EVENT).sum()), 'event')} were seen over all follow-up"
    whom = "Among those evaluated, " if result.scheme == "test-set" and not result.development else ""
    said = whom + listing(filter(None, [median, events]))
    estimate = "Aalen–Johansen" if follow_up.competes else "Kaplan–Meier"
    whose, when = "Their" if whom else "The", moment(follow_up.horizon, unit)
    return sentences(
        said[0].upper() + said[1:],
        f"{whose} {estimate} risk by {when} was {observed_risk(follow_up):.1%}",
    )


def selection(result: Result) -> str:
    if result.study.timing and any(run.selections for run in result.runs):
        return "Predictors were tested against the state at the horizon, with the training set's weights for censoring"
    return ""


def in_summary(result: Result) -> str:
    """What follows the number of events, in place of their share of the rows."""
    follow_up = _scored(result)
    assert follow_up is not None
    early = int((~follow_up.known).sum())
    censored = f", allowing for {early:,} who were censored before then" if early else ""
    return f"The observed risk was {observed_risk(follow_up):.1%}{censored}"


def _scored(result: Result) -> FollowUp | None:
    follow_up = result.held_out.follow_up
    return None if follow_up is None else follow_up.take(scored_rows(result))
