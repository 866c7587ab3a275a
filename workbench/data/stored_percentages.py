"""A sheet's percentages as it stores them, 0.1 for 10%, which is how files of format 1 know them."""

from dataclasses import replace

import pandas as pd

from workbench.data.dataset import Dataset, Source, kind_of
from workbench.data.files.cells import Cells
from workbench.options import spell


def as_first_read(dataset: Dataset, saved: Source) -> Dataset:
    """`Dataset.as_read_for`, cell by cell: percentages may be categories, or stand among plain numbers."""
    if saved.edition >= dataset.source.edition:
        return dataset
    names = [name for finding in dataset.findings if finding.code == "percent-format" for name in finding.columns]
    earlier = {**dataset.codebook.earlier, **{name: _as_stored(dataset, name) for name in names}}
    return replace(dataset, codebook=replace(dataset.codebook, earlier=earlier)).as_read_for(saved)


def _as_stored(dataset: Dataset, name: str) -> pd.Series:
    column, words, spelled = dataset.frame[name], dataset.written(name), dataset.codebook.spelled.get(name)
    stored = words.isin(spelled.exact) if isinstance(spelled, Cells) else words.notna()
    numbers = words[stored].map(_number).astype(float).reindex(words.index)
    if kind_of(column.dtype) != "number":
        return column.astype("str").mask(stored, numbers.map(spell)).astype("category")
    # A few cells that were typed as text with a percent sign were not numbers like the rest.
    typed = words.str.endswith("%") & ~stored
    return column.mask(typed & (typed.sum() <= stored.sum())).mask(stored, numbers)


def _number(word: str) -> float:
    # Through text, since 7 / 100 need not be the very number that the sheet stored.
    return float(f"{float(word[:-1]) / 100:.15g}") if word.endswith("%") else float(word)
