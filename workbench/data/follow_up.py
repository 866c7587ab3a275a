"""How long each patient was followed, and how that ended."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

CENSORED, EVENT, COMPETING = 0, 1, 2  # how follow-up ends
ENDINGS = ("censored", "event", "competing")
FREE = 3  # at the horizon, a patient may also be still followed, and free of any event


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each row's `time`, at which its follow-up ended with its `event`: CENSORED, EVENT or COMPETING.

    Times run on past the `horizon`. An event at the horizon itself counts, and so does being followed just to it.
    """

    time: np.ndarray
    event: np.ndarray
    horizon: float

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, time=self.time[rows], event=self.event[rows])

    @property
    def state(self) -> np.ndarray:
        """At the horizon: EVENT, COMPETING, FREE, or CENSORED for a row that left before it."""
        ended = np.where(self.event == CENSORED, self.time < self.horizon, self.time <= self.horizon)
        return np.where(ended, self.event, FREE).astype(np.intp)

    @property
    def case(self) -> np.ndarray:
        """Whether the event was seen by the horizon."""
        return self.state == EVENT

    @property
    def known(self) -> np.ndarray:
        """Whether it is known how the row stood at the horizon. The others are neither cases nor controls."""
        return self.state != CENSORED

    @property
    def competes(self) -> bool:
        return bool((self.event == COMPETING).any())
