"""Work on a Result that several tables need is done once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """Keep a function's answers for as long as its first, immutable, argument lives.

    `functools.cache` would keep every Result for ever. An answer must not refer to that first argument.
    """
    answers: WeakKeyDictionary[Any, dict[tuple, Any]] = WeakKeyDictionary()

    @wraps(function)
    def recall(owner: Any, *arguments: Any) -> Any:
        known = answers.setdefault(owner, {})
        if arguments not in known:
            known[arguments] = function(owner, *arguments)
        return known[arguments]

    return cast(F, recall)
