"""How many rows a simple rule gets wrong, and whether that is too few for honest markers or for chance."""

import math

import numpy as np

# Goodman and Kruskal's lambda: the share of the commonest class's mistakes that a rule removes.
# For a normal marker and equal classes, 0.93 is an AUC of 0.995.
GIVES_AWAY = 0.93
FALSE_ALARM = 1e-3


def mistakes(values: np.ndarray, y: np.ndarray, levels: np.ndarray | None = None) -> int:
    """The rows that are wrong when each level, or each of as many intervals as classes, gets its commonest class."""
    present = ~np.isnan(values)
    if levels is None:
        known, counts = values[present], np.bincount(y[present])
        used = np.flatnonzero(counts)
        order = used[np.argsort([np.median(known[y[present] == label]) for label in used])]
        levels = np.sort(known)[np.cumsum(counts[order]) - 1]
    classes = int(y.max()) + 1
    cells = np.searchsorted(levels, values) * classes + y  # missing values sort last, into a level of their own
    table = np.bincount(cells, minlength=(len(levels) + 1) * classes).reshape(-1, classes)
    return len(y) - int(table.max(axis=1).sum())


def guessing(y: np.ndarray) -> int:
    """The rows that are wrong when all get the commonest class."""
    return len(y) - int(np.bincount(y).max())


def too_few(wrong: int, y: np.ndarray, patients: np.ndarray, log_rules: float) -> bool:
    """`patients` counts those in each class, and `log_rules` is the logarithm of how many rules there are."""
    # The root allows for luck, by which an honest marker can look perfect in a small table.
    if wrong + math.sqrt(wrong) > (1 - GIVES_AWAY) * guessing(y):
        return False
    # A bound on the chance that shuffled classes fit so well: the labellings within reach, over all labellings.
    count, classes = int(patients.sum()), int(np.count_nonzero(patients))
    slips = round(wrong * count / len(y))
    reach = log_rules + log_choices(count, slips) + slips * math.log(max(classes - 1, 1))
    labellings = math.lgamma(count + 1) - sum(math.lgamma(each + 1) for each in patients.tolist())
    return reach - labellings < math.log(FALSE_ALARM)


def log_choices(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
