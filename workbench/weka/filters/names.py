"""Telling a Weka filter line from a step of our own, and finding its filter. Every step passes here, so it is light."""

from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, listing
from workbench.registry import FILTERS
from workbench.weka.schemes import is_called, split_head

if TYPE_CHECKING:
    from workbench.weka.filters.filter import WekaFilter

MULTI_FILTER = "weka.filters.MultiFilter"


def is_filter(line: str) -> bool:
    """Whether the line is meant for Weka, supported or not."""
    name = split_head(line)[0]
    return name.startswith(("weka.", "supervised.", "unsupervised.", "MultiFilter")) or bool(filters_called(name))


def parse_filter(line: str) -> "WekaFilter":
    name, options = split_head(line)
    found = filters_called(name)
    if len(found) == 1:
        return FILTERS.look_up(found[0]).parse(found[0] + options)
    if found:
        either = " or ".join(full.removeprefix("weka.filters.") for full in found)
        raise WorkbenchError(f"Weka has two filters called {name}. Write {either}.")
    if is_called(MULTI_FILTER, name):
        raise WorkbenchError("MultiFilter is only for FilteredClassifier. Give each of its filters as a step, in turn.")
    offered = listing(full.removeprefix("weka.filters.") for full in FILTERS)
    raise WorkbenchError(f"Weka's filter '{name[:200]}' is not available here. The ones that are: {offered}.")


def filters_called(name: str) -> list[str]:
    """Letter case does not count, since no step of ours has the name of one."""
    return [full for full in FILTERS if is_called(full.casefold(), name.casefold())]
