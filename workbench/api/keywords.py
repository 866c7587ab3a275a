"""The keywords of the verbs, as a type checker and `help` see them. What each means is declared in `choices.py`."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict, TypeVar, get_args

from workbench.choices import COLUMN as COLUMN
from workbench.choices import COUNT_OPTIONS, READING_OPTIONS, STUDY_OPTIONS, VECTOR_OPTIONS, Kind
from workbench.choices import OUTCOME_CHOICES as OUTCOME_CHOICES
from workbench.choices import PREPARING as PREPARING
from workbench.choices import TABLE_CHOICES as TABLE_CHOICES
from workbench.choices import Option as Option
from workbench.choices import Tab as Tab

Verb = TypeVar("Verb", bound=Callable[..., object])
Texts: TypeAlias = str | Iterable[str] | None
Labels: TypeAlias = str | int | Iterable[str | int] | None


class ReadingChoices(TypedDict, total=False):
    separator: str | None
    header_row: int | None
    sheet: str | None
    decimal: Literal[".", ","] | None
    dates: Literal["day-first", "month-first"] | None
    encoding: str | None
    beyond_limits: Literal["limit", "half", "missing"] | None
    hidden_rows: Literal["use", "leave-out"] | None
    image_size: str | int | None
    image_colour: Literal["grey", "colour"] | None
    image_window: str | None
    image_column: str | None
    damaged_images: Literal["refuse", "leave-out"] | None
    kinds: Mapping[str, Kind]
    codebook: str | Path | None
    describe: Texts
    one_row: str | None
    join: Texts
    derive: Texts


class CohortChoices(TypedDict, total=False):
    target: str | None
    positive: str | int | None
    task: Literal["classes", "number"] | None
    merge: Mapping[str, str] | None
    cut: float | None
    follow_up: str | None
    follow_up_from: str | None
    horizon: float | None
    competing: Labels
    censored: Labels
    filters: Texts
    group: str | None
    ignore: Texts
    keep: Texts
    categories: Texts
    accept: Texts
    seed: int | None


class ScoringChoices(CohortChoices, total=False):
    preset: Literal["weka"] | None
    reference: str | None
    design: str | None
    folds: int | None
    repeats: int | None
    threshold: str | float | None


class StudyChoices(ScoringChoices, total=False):
    steps: Texts


class TableChoices(CohortChoices, total=False):
    steps: Texts


def spelled_out(verb: Verb) -> Verb:
    """Name each of a verb's `**choices` in its signature, and add what the declared ones mean to its docstring."""
    signature = inspect.signature(verb)
    *named, rest = signature.parameters.values()
    [keywords] = get_args(rest.annotation)
    options = READING_OPTIONS | STUDY_OPTIONS | COUNT_OPTIONS | VECTOR_OPTIONS
    doc = inspect.cleandoc(verb.__doc__ or "")
    for name, annotation in keywords.__annotations__.items():
        default = None if type(None) in get_args(annotation) else options[name].default
        named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
    lines = [
        f"{each.name}: {options[each.name].help}"
        for each in named
        if f"\n{each.name}: " not in doc and each.name in options
    ]
    verb.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    verb.__doc__ = "\n".join([doc, *lines])
    return verb
