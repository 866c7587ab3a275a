"""The background work of the Maps and Clusters pages."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from workbench import Dataset
from workbench.api.clusters import PatientClusters, cluster
from workbench.api.maps import MapProgress, PatientMap, Watcher
from workbench.api.maps import map as map_table

Report = Callable[..., None]


def make_map(dataset: Dataset, line: str, choices: dict[str, Any], progress: Report) -> PatientMap:
    return map_table(dataset, line, watch=_relaying(progress), **choices)


def find_clusters(
    dataset: Dataset, line: str, map_line: str, choices: dict[str, Any], progress: Report
) -> tuple[PatientClusters, PatientMap]:
    watch = _relaying(progress)
    found = cluster(dataset, line, watch=watch, **choices)
    if found.vectors.outcome is not None:
        found.agreement()  # it is kept, and the page would have to import scikit-learn for it
    return found, found.map(map_line, watch=watch)


def _relaying(progress: Report) -> Watcher:
    """The preview is the stage, and t-SNE's divergence so far."""
    history = []

    def watch(now: MapProgress) -> None:
        if now.divergence is not None:
            history.append((now.done, now.divergence))
        progress(now.done, now.total, (now.stage, pd.DataFrame(history, columns=["iteration", "divergence"])))

    return watch
