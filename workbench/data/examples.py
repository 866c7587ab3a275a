"""The example tables that come with the workbench."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them inside the package, a checkout beside it.
FOLDER = _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"
FILES = ("pima.arff", "breast-tumours.arff", "liver.arff", "liver-survival.arff", "progression.arff", "digits.arff")


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    path: Path


def examples() -> list[Example]:
    """Each example, described by the `% Title:`, `% About:` and `% Credit:` lines at the top of its file."""
    return [_example(FOLDER / name) for name in FILES]


def _example(path: Path) -> Example:
    comments = path.read_text(encoding="utf-8").partition("@relation")[0].replace("\n%   ", " ")
    said = dict(line.removeprefix("% ").partition(": ")[::2] for line in comments.splitlines())
    return Example(said["Title"], said["About"], said["Credit"], path)
