"""A file that cannot be written, perhaps since Word has just opened it, costs neither the scores nor the others."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from workbench.errors import WorkbenchError

Attempt = Callable[[], AbstractContextManager[None]]


@contextmanager
def writing() -> Iterator[Attempt]:
    """Gives `attempt`. What fails in a `with attempt():` is raised only when this whole block has ended."""
    failures: list[str] = []

    @contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except WorkbenchError as error:
            failures.append(str(error))

    yield attempt
    if failures:
        raise WorkbenchError("\n".join(dict.fromkeys(failures)))
