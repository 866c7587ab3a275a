"""What the selections inside a learner chose, summed over the training sets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from workbench.learners.learner import Model
from workbench.steps.select import Ranking, Selected
from workbench.steps.step import Transform


@dataclass(frozen=True, eq=False)
class Selection:
    """One way of selecting, which ran `runs` times. The arrays follow `names`.

    `ranks` and `scores` have a row of means and a row of standard deviations, over the runs that had the predictor.
    """

    method: str
    measure: str
    runs: int
    names: tuple[str, ...]
    chosen: np.ndarray
    ranks: np.ndarray
    scores: np.ndarray

    @property
    def is_sound(self) -> bool:
        count = len(self.names)
        shaped = self.chosen.shape == (count,) and self.ranks.shape == self.scores.shape == (2, count)
        typed = self.chosen.dtype.kind == "i" and self.ranks.dtype == self.scores.dtype == float
        return shaped and typed and self.runs > 0 and bool(np.all((self.chosen >= 0) & (self.chosen <= self.runs)))


def rankings_in(part: object) -> Iterator[Ranking]:
    """Those of a model's steps, and of the schemes inside it."""
    if isinstance(part, Selected) and part.ranking:
        yield part.ranking
    elif isinstance(part, Model | Transform):
        for each in fields(part):  # type: ignore[arg-type]
            yield from rankings_in(getattr(part, each.name))
    elif isinstance(part, tuple) and part and isinstance(part[0], Model | Transform):
        for item in part:
            yield from rankings_in(item)


def tallied(rankings: Iterable[Ranking]) -> tuple[Selection, ...]:
    by_method = defaultdict(list)
    for ranking in rankings:
        by_method[ranking.method].append(ranking)
    return tuple(map(_selection, by_method.values()))


def _selection(rankings: Sequence[Ranking]) -> Selection:
    place = {name: at for at, name in enumerate(dict.fromkeys(name for each in rankings for name in each.names))}
    places = np.array([place[name] for each in rankings for name in each.names], dtype=np.intp)
    chosen = np.bincount(places[np.concatenate([each.kept for each in rankings])], minlength=len(place))
    ranks = np.concatenate([np.arange(1.0, len(each.names) + 1) for each in rankings])
    scores = np.concatenate([each.scores for each in rankings])
    figures = (_moments(places, values, len(place)) for values in (ranks, scores))
    return Selection(rankings[0].method, rankings[0].measure, len(rankings), tuple(place), chosen, *figures)


def _moments(places: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    places, values = places[np.isfinite(values)], values[np.isfinite(values)]  # an empty column has no score
    sizes = np.bincount(places, minlength=count)
    sizes = np.where(sizes > 0, sizes, np.nan)
    means = np.bincount(places, values, count) / sizes
    return np.array([means, np.sqrt(np.bincount(places, (values - means[places]) ** 2, count) / sizes)])
