"""Compare learners on a table of patients.

>>> import workbench as wb
>>> wb.compare(wb.load("ward.arff")).scores()
"""

from importlib import import_module
from pathlib import Path

# `__init__.pyi` lists the public names, for type checkers and for us: `from MODULE import NAME as NAME`, one a line.
# Each module is imported on first use, so that `workbench --help` does not wait for pandas.
_LINES = Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8").splitlines()
_MODULES = {words[-1]: words[1] for words in (line.split() for line in _LINES)}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'workbench' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
