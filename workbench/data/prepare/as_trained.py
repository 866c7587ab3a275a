"""Folding and joining new patients' files as a model's training table was."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from workbench.data.dataset import Dataset, Reading
from workbench.data.prepare.join_options import Join
from workbench.data.prepare.one_row import OneRow
from workbench.data.prepare.other_files import file_and_options, with_file
from workbench.data.prepare.preparation import AS_TRAINED
from workbench.data.prepare.recipe import Recipe
from workbench.data.prepare.redcap_layout import EVERY_ROW, Layout
from workbench.data.prepare.redcap_rows import form_names
from workbench.data.prepare.taking import NONE, OF_ROWS, TAKES, Folding
from workbench.errors import Finding, quoted
from workbench.options import spell


def reading_as_trained(recipe: Recipe, reading: Reading) -> Reading:
    """A join that only names its file gets the model's options. Rows are folded, unless the analyst has said how."""
    if len(reading.join) == len(recipe.joins):
        reading = reading.changed(join=list(map(join_as_trained, recipe.joins, reading.join)))
    if recipe.one_row and reading.one_row in (None, recipe.one_row):
        reading = reading.changed(one_row=AS_TRAINED + recipe.one_row)
    if reading.codebook or not (reading.join or reading.one_row):
        return reading
    # A 999 must be gone before a mean is taken.
    gaps = {name: "|".join(f"{spell(code)}=missing" for code in codes) for name, codes in recipe.missing_codes.items()}
    lines = (f"{shlex.quote(name)} values='{codes}' type=number" for name, codes in gaps.items())
    return reading.changed(describe=[*lines, *reading.describe])


def join_as_trained(trained: str, line: str) -> str:
    """The new columns get the names that the model knows, whatever the file is called."""
    file, options = file_and_options(line)
    options = options or file_and_options(trained)[1]
    join, stem = Join.parse(with_file(file, options)), Join.parse(trained).stem
    return with_file(file, options if join.called or join.stem == stem else f"{options} called={stem}")


def folding_as_trained(dataset: Dataset, line: str) -> str | None:
    """The line for this table, which may lack the outcome. None where it seems to be folded already."""
    columns = dataset.frame.columns.tolist()
    options = OneRow.parse(line).spelled_as(columns, "on", "until", "outcome", *OF_ROWS)
    absent = set(options.outcome).difference(columns)
    lists = {key: tuple(name for name in getattr(options, key) if name not in absent) for key in ("outcome", *TAKES)}
    options = options.changed(**lists)
    if layout := Layout.of(dataset):
        forms = form_names(dataset, layout)
        return options.changed(later=tuple(form for form in options.later if form in forms)).written()
    if not options.on or not {*options.on, options.order, options.tests, options.value} <= {*columns, None, NONE}:
        return None
    repeats = pd.DataFrame({name: dataset.written(name) for name in options.on}).dropna().duplicated().any()
    # One visit each must still become crp_min and crp_max.
    renames = len(options.take) > 1 or any(each[1:] for each in options.by_column.values()) or "count" in options.takes
    is_raw = renames and not any(name.rpartition("_")[2] in options.takes for name in columns)
    return options.written() if repeats or is_raw else None


def checked_against(recipe: Recipe, dataset: Dataset) -> Dataset:
    """With a warning where rows were reduced otherwise than in training."""
    reading = dataset.source.reading
    findings = [each for each in dataset.findings if each.code != "described-unused" or not recipe.missing_codes]
    for trained, now, line in _pairs(recipe, reading):
        if _meaning(trained) != _meaning(now):
            seen = f"The model was trained with {now.name} {quoted(line)}, but these rows were taken in another way."
            done = "Its predictors may then mean something else. Use the same take, until and within."
            findings.append(Finding("taken-otherwise", "warning", seen, done))
    return replace(dataset, findings=tuple(findings))


def _pairs(recipe: Recipe, reading: Reading) -> Iterator[tuple[Folding, Folding, str]]:
    if recipe.one_row and reading.one_row and reading.one_row != EVERY_ROW:
        yield OneRow.parse(recipe.one_row), OneRow.parse(reading.one_row), recipe.one_row
    if len(reading.join) == len(recipe.joins):
        for trained, line in zip(recipe.joins, reading.join, strict=True):
            yield Join.parse(trained), Join.parse(line), trained


def _meaning(taking: Folding) -> object:
    own = {name.casefold(): takes for name, takes in taking.by_column.items() if name not in taking.outcome}
    return set(taking.take), own, bool(taking.limit), taking.within, taking.gaps, taking.baseline
