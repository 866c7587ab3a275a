"""How far a long fit has come. A learner tells it, and whoever started the fit on that thread may listen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from workbench.threads import Answer, Item, as_ready

Listener = Callable[[float], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tell(share: float) -> None:
    """From 0 to 1. A search, or a threshold that is chosen on inner folds, fits several times and starts again."""
    if listener := _listener.get():
        listener(share)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def as_heard(
    function: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None, heard: Callable[[int, float], None]
) -> Iterator[Answer]:
    """As `as_ready`. Meanwhile `heard` gets the count of answers given, and the sum of what the others have told."""
    shares, done = [0.0] * len(items), 0

    def note(at: int, share: float) -> None:
        shares[at] = max(shares[at], share)

    def run(at: int) -> Answer:
        with listening(partial(note, at)):
            return function(items[at])

    def waiting() -> None:
        if under_way := sum(shares[done:]):
            heard(done, under_way)

    for answer in as_ready(run, range(len(items)), jobs, waiting):
        done += 1
        yield answer
