"""What the paths of images say: each one's class, its part of a given split, and which files are only masks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Self

from workbench.data.images.patients import FEWEST_PATIENTS, patients_in

SPLITS = {"train": "train(?:ing)?", "validation": "val|valid|validation|dev", "test": "test(?:ing)?|t10k|hold_?out"}
SPLIT = re.compile(
    rf"(?:.*[\W_])?(?:{'|'.join(f'(?P<{name}>{words})' for name, words in SPLITS.items())})"
    r"(?:[\W_]?(?:set|data|images?|imgs?))?",
    re.IGNORECASE,
)
MASK_FOLDER = re.compile(r"masks?|segmentations?|ground[ _-]?truth", re.IGNORECASE)
MASK_ENDING = re.compile(r"[ _.-](?:mask|seg|segmentation)(?:[ _-]?\d+)?$", re.IGNORECASE)
# pT1 is a stage, and 00012 may be one of many classes.
PERSON = re.compile(
    r"(?:(?:patient|subject|person|participant|case|mrn)[\W_]*\d|(?:p|pt|sub|id)[\W_]*\d\d|0*[1-9]\d{4}).*",
    re.IGNORECASE,
)
MOST_NUMBERED_CLASSES = 10

Column = list[str | None]


@dataclass(frozen=True)
class Layout:
    """An entry an image, or None where no image's path says."""

    classes: Column | None
    splits: Column | None
    patients: Column | None

    @classmethod
    def of(cls, paths: Sequence[str]) -> Self:
        """Folders that all images share say nothing, unless there are no others: a test set may have one class."""
        folders = [path.split("/")[:-1] for path in paths]
        last = [each[-1] if each and not split_of(each[-1]) else None for each in folders]
        splits = None
        while True:
            folders = _below_shared(folders)
            if splits or (level := _split_level(folders)) is None:
                break
            splits = [split_of(each[level]) if each[level:] else None for each in folders]
            folders = [each[:level] + each[level + 1 :] for each in folders]
        if any(folders):
            level = _class_level(folders)
            classes = [each.pop(level) if level is not None and each[level:] else None for each in folders]
        else:
            classes = last if len(set(last)) == 1 else [None] * len(paths)
        patients = patients_in(folders, [stem_of(path) for path in paths], classes)
        return cls(classes if any(classes) else None, splits, patients)


def split_of(name: str) -> str | None:
    found = SPLIT.fullmatch(name)
    return found.lastgroup if found else None


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def shared_top(paths: Sequence[str]) -> str:
    """The folders that hold every path, with a / after each."""
    start = commonprefix(list(paths))  # noqa: RUF071 - it is cut back to a whole folder
    return start[: start.rfind("/") + 1]


def without_masks(paths: Sequence[str]) -> list[str]:
    """A mask is named like one, and has its image's name too."""

    def is_named_mask(path: str) -> bool:
        return any(map(MASK_FOLDER.fullmatch, path.split("/")[1:-1])) or bool(MASK_ENDING.search(stem_of(path)))

    named = set(filter(is_named_mask, paths))
    stems = {stem_of(path) for path in paths if path not in named} if named else set()
    return [path for path in paths if path not in named or MASK_ENDING.sub("", stem_of(path)) not in stems]


def _names_at(folders: list[list[str]], level: int) -> set[str]:
    return {each[level] for each in folders if each[level:]}


def _below_shared(folders: list[list[str]]) -> list[list[str]]:
    while len(_names_at(folders, 0)) == 1:
        folders = [each[1:] for each in folders]
    return folders


def _split_level(folders: list[list[str]]) -> int | None:
    """Above the classes, or within each."""
    for level in (0, 1):
        parts = set(map(split_of, _names_at(folders, level)))
        if len(parts) > 1 and None not in parts:
            return level
    return None


def _class_level(folders: list[list[str]]) -> int | None:
    """The first, unless that has a folder a patient."""
    first, second = _names_at(folders, 0), _names_at(folders, 1)
    named = len(first) >= FEWEST_PATIENTS and all(map(PERSON.fullmatch, first))
    numbered = len(first) > MOST_NUMBERED_CLASSES and all(re.search(r"\d", name) for name in first)
    if (named or numbered) and len(second) > 1 and len(first) >= max(FEWEST_PATIENTS, 2 * len(second)):
        return 1
    return None if named else 0
