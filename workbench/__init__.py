"""Compare learners on a table of patients.

>>> import workbench as wb
>>> wb.compare(wb.load("ward.arff")).scores()
"""

from importlib import import_module
from typing import Any

# Each name's module is imported on first use, so that `workbench --help` does not wait for pandas.
_EXPORTS = {
    "WorkbenchError": "errors",
    "Dataset": "data.dataset",
    "Study": "study.study",
    "load": "api.tables",
    "convert": "api.tables",
    "inspect": "api.inspection",
    "preview": "api.preview",
    "compare": "api.compare",
    "Comparison": "api.comparison",
    "estimator": "api.estimators",
    "open_study": "api.studies",
    "run": "api.studies",
    "experiment": "api.experiment",
    "train": "api.models",
    "train_from": "api.models",
    "open_model": "api.models",
    "inside": "api.inside",
    "inside_from": "api.inside",
    "History": "store.history",
    "map": "api.maps",
    "cluster": "api.clusters",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'workbench' has no attribute '{name}'")
    return getattr(import_module(f"workbench.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
