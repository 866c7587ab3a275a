"""The arguments that several commands share, each declared once.

A command that annotates a parameter with one of the groups here gets all of that group's options.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_origin

from typer import Argument, Option

import workbench as wb
from workbench.api import keywords
from workbench.api.keywords import READING_OPTIONS, STUDY_OPTIONS

File = Annotated[
    Path,
    Argument(metavar="FILE", help="A table of patients: ARFF, CSV, Excel, SPSS and others. Or a folder of images."),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A .wbmodel from `workbench train` or the app.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Jobs = Annotated[int | None, Option(metavar="N", help="How many cores to use. By default, all.")]
TestFile = Annotated[Path | None, Option(metavar="FILE", help="Score on this file, not by cross-validation.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file even if the workbench did not write it, or it has been changed.")
]
Texts = list[str] | None


class Flags:
    """A group of options that the library declares. A subclass says which."""

    options: ClassVar[list[keywords.Option]]
    __signature__: ClassVar[inspect.Signature]

    def __init_subclass__(cls, options: Iterable[keywords.Option]) -> None:
        cls.options = list(options)
        cls.__signature__ = inspect.Signature(list(map(_parameter, cls.options)))

    def __init__(self, **typed: object) -> None:
        self._typed = typed

    def fields(self) -> dict[str, Any]:
        """Those that were given, as keywords for the library."""
        given = [(option, self._typed[option.name]) for option in self.options]
        return {option.name: option.parsed(typed) for option, typed in given if typed not in (None, [])}


def _parameter(option: keywords.Option) -> inspect.Parameter:
    # Words stay words here, so that a wrong one is refused by the library, with the same message everywhere.
    plain: Any = option.type if option.type in (int, float, bool) else str
    typed = list[str] if get_origin(option.type) in (tuple, dict) else plain
    flag = f"{option.flag}/--no-{option.flag[2:]}" if plain is bool else option.flag
    annotation = Annotated[typed | None, Option(flag, metavar=option.metavar or None, help=option.help)]  # type: ignore[valid-type]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_SCORING = [each for each in STUDY_OPTIONS.values() if each.scoring and each.name != "learners"]


class ReadingOptions(Flags, options=READING_OPTIONS.values()):
    def load(self, path: Path) -> "wb.Dataset":
        return wb.load(path, **self.fields())

    def checked(self) -> "wb.Reading":
        return wb.Reading.checked(self.fields(), "the reader")


class TableOptions(Flags, options=map(STUDY_OPTIONS.__getitem__, keywords.TABLE_CHOICES)): ...


class DesignOptions(Flags, options=[*_SCORING, *keywords.COUNT_OPTIONS.values()]): ...


class LearnerOptions(Flags, options=[STUDY_OPTIONS["learners"]]): ...


class PresetOption(Flags, options=[STUDY_OPTIONS["preset"]]): ...


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer must see it: with each group's options in place of the group."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if _is_group(each.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [each for name, each in own.items() if name not in groups]
    flat += [each for parameters in members.values() for each in parameters.values()]

    @wraps(command)
    def expanded(**values: Any) -> None:
        built = {name: group(**{key: values.pop(key) for key in members[name]}) for name, group in groups.items()}
        command(**values, **built)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded


def _is_group(annotation: object) -> bool:
    return is_dataclass(annotation) or Flags in getattr(annotation, "__mro__", ())
