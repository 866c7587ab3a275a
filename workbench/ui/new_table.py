"""How a table that is new to a model is read and prepared, whether to score it or to validate on it."""

from typing import Any

import streamlit as st

from workbench import Reading
from workbench.api.models import TrainedModel
from workbench.api.tables import Upload
from workbench.ui.display import plain
from workbench.ui.inputs import File, kept, kept_files


def with_other_files(model: TrainedModel, file: File, reading: Reading, key: str) -> tuple[Upload, Reading]:
    """For a model of joined or folded rows, ask for what the new table needs to be prepared in the same way."""
    recipe = model.trained.conventions.recipe
    if not (recipe.joins or recipe.one_row):
        return Upload(*file), reading
    from workbench.api.joining import EVERY_ROW, joined_as_trained, joins_own_sheet

    if recipe.one_row and not kept(
        st.toggle, "Fold each patient's rows, as in training", key=f"{key}:fold", default=True
    ):
        reading = reading.changed(one_row=EVERY_ROW)
    names: list[str | None] = []
    others: dict[str, bytes] = {}
    for at, (line, called) in enumerate(zip(recipe.joins, recipe.joined, strict=True)):
        tip = plain(f"It is joined as in training: {line}")
        if joins_own_sheet(line):
            wanted = kept(st.toggle, plain(f"Join {called}"), key=f"{key}:sheet:{at}", default=True, help=tip)
            names.append("" if wanted else None)
            continue
        label = plain(f"These patients' file like {called}, unless the table has its columns already")
        given = dict(kept_files(label, key=f"{key}:join:{at}", help=tip))
        name = next(iter(given), None)
        if name is not None:
            content = given[name]
            name = name if others.get(name, content) == content else f"{at + 1} {name}"
            others[name] = content
        names.append(name)
    return Upload(*file, others), reading.changed(join=joined_as_trained(recipe, names))


def reading_form(model: TrainedModel, key: str) -> Reading:
    """What a small file cannot tell about itself. A damaged image stays a row, which says why it has no score."""
    shared: dict[str, Any] = {"placeholder": "automatic"}
    marks = {".": "point (0.4)", ",": "comma (0,4)"}
    return Reading(
        damaged_images="leave-out" if model.trained.conventions.images else None,
        decimal=kept(st.selectbox, "Decimal mark", marks, key=f"{key}:decimal", format_func=marks.get, **shared),
        dates=kept(st.selectbox, "Dates", ["day-first", "month-first"], key=f"{key}:dates", **shared),
        sheet=kept(st.text_input, "Sheet", key=f"{key}:sheet", default="", **shared) or None,
        hidden_rows=kept(st.selectbox, "Hidden rows", ["use", "leave-out"], key=f"{key}:hidden", **shared),
    )
