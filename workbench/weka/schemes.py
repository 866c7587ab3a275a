"""Telling a Weka scheme line from our own, and finding its learner. Every learner line passes here, so it is light."""

import re
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, listing
from workbench.registry import SCHEMES

if TYPE_CHECKING:
    from workbench.weka.learner import WekaLearner

_HEAD = re.compile(r"\s*(?P<heading>Scheme:\s*)?(?P<name>\S*)")


def is_scheme(line: str) -> bool:
    """Whether the line is meant for Weka, supported or not. Letter case counts: `logistic` is ours."""
    name = split_head(line)[0]
    return line.lstrip().startswith(("Scheme:", "weka.")) or any(is_called(full, name) for full in SCHEMES)


def parse_scheme(line: str) -> "WekaLearner":
    name = split_head(line)[0]
    for full in SCHEMES:
        if is_called(full, name):
            return SCHEMES.look_up(full).parse(line)
    names = sorted((full.rpartition(".")[2] for full in SCHEMES), key=str.casefold)
    offered = listing(names, most=len(names))
    raise WorkbenchError(f"Weka's scheme '{name[:200]}' is not available here. The ones that are: {offered}.")


def split_head(line: str) -> tuple[str, str]:
    """The class that a line names, and the text of its options."""
    head = _HEAD.match(line)
    assert head is not None  # every part of the pattern may be empty
    return head["name"], line[head.end() :]


def is_called(full: str, name: str) -> bool:
    """Whether a name is a Java class's in full, or with its first packages left off."""
    return f".{full}".endswith(f".{name}")
