"""Yes-or-no columns that mark another ending of follow-up than the event, as death does beside a relapse.

Patients who are merely censored run on until the study closes. Those with such a mark stop sooner, from the start.
"""

import numpy as np

from workbench.data.association import ranked
from workbench.data.follow_up import CENSORED, EVENT, FollowUp
from workbench.data.sample import Predictors

FEWEST_MARKED, FEWEST_EXPECTED = 10, 5
CLEAR_Z, SOONER = 3, 0.75  # the last is the chance that a marked row's time is the shorter of two
EARLIEST, COMMONER = 0.05, 3  # a share of the censored, and an odds ratio


def other_endings(two_valued: Predictors, follow_up: FollowUp) -> dict[str, int]:
    """Each such column, with a row that has the mark."""
    names, values = two_valued.names, two_valued.values.T
    censored, had = (np.flatnonzero(follow_up.event == ending) for ending in (CENSORED, EVENT))
    if not names or len(censored) < 2 * FEWEST_MARKED:
        return {}
    censored = censored[np.argsort(follow_up.time[censored], kind="stable")]
    places, found = ranked(follow_up.time[None, censored])[0] - 0.5, {}
    earliest = max(FEWEST_MARKED, int(EARLIEST * len(censored)))
    for level in (np.nanmin(values, axis=1), np.nanmax(values, axis=1)):
        marks = values == level[:, None]
        marked = marks[:, censored]
        count, of_events, of_all = marked.sum(axis=1), marks[:, had].mean(axis=1), marks.mean(axis=1)
        others, share = len(censored) - count, count / len(censored)
        lead = -(marked @ places) * len(censored) / np.maximum(count * others, 1)
        is_sooner = lead * np.sqrt(12 * share * others) >= max(CLEAR_Z, np.sqrt(2 * np.log(20 * len(names))))
        rules_out = (of_events == 0) & (share * len(had) >= FEWEST_EXPECTED)
        # Death often follows the event too. So does a risk factor go with both, but it ends no follow-up by itself.
        follows = (lead + 0.5 >= SOONER) & (of_events * (1 - share) >= COMMONER * share * (1 - of_events))
        excess = marked[:, :earliest].mean(axis=1) - of_all
        follows &= excess >= CLEAR_Z * np.sqrt(of_all * (1 - of_all) / earliest)
        for at in np.flatnonzero((np.minimum(count, others) >= FEWEST_MARKED) & is_sooner & (rules_out | follows)):
            found[names[at]] = int(censored[marked[at].argmax()])
    return found
