"""The `columns` option that several steps share."""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError, listing
from workbench.options import split_list

MADE_BY_A_STEP = re.compile(r"(?:PC|UMAP)\d+")
Columns = Annotated[tuple[str, ...], Field(description="The columns to work on. By default, all that it suits.")]


def chosen(predictors: Predictors, names: tuple[str, ...]) -> np.ndarray:
    """The positions of the named predictors, or of all. One that was left out or selected away is passed over."""
    wanted = set(names)
    return np.flatnonzero([not wanted or column.name in wanted for column in predictors.columns])


def chosen_numbers(predictors: Predictors, names: tuple[str, ...], step: str) -> np.ndarray:
    """The same for a step that needs numbers. Naming a category is a mistake."""
    indices = chosen(predictors, names)
    is_category = predictors.is_category[indices]
    if names and is_category.any():
        wrong = listing(predictors.columns[index].name for index in indices[is_category])
        raise WorkbenchError(
            f"The step {step} needs numbers, but these hold categories: {wrong}. Take them off its list."
        )
    return indices[~is_category]


def described(names: tuple[str, ...], otherwise: str = "the numeric predictors") -> str:
    return listing(names, most=30) if names else otherwise


def named_columns(line: str) -> Iterator[str]:
    """The columns that a line's steps name, so that a misspelt one is caught before any fitting."""
    if "columns=" not in line.casefold():
        return
    words = shlex.shlex(line, posix=True, punctuation_chars="|")
    words.whitespace_split, words.commenters = True, ""
    try:
        settings = [word.partition("=") for word in words]
    except ValueError:
        return  # whoever parses the line explains what is wrong with it
    for key, _, value in settings:
        if key.casefold() == "columns":
            yield from split_list(value)
