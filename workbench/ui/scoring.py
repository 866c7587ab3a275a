"""The two ways to give a model new patients: one typed into a form, or a file of them."""

from datetime import date
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from workbench import Reading
from workbench.api.models import TrainedModel, flag_summary
from workbench.api.outputs import as_csv
from workbench.api.reasons import NOT_CAUSES, Scored, no_reasons
from workbench.api.tables import Upload
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, footnote, notice, plain, table, wide_chart
from workbench.ui.findings import show_findings
from workbench.ui.forms import in_rows
from workbench.ui.inputs import kept, kept_files, number_box
from workbench.ui.new_table import reading_form, with_other_files
from workbench.ui.workspace import workspace

MOST_FIELDS = 200
FIELDS_IN_A_ROW = 4
COLUMNS_FIRST = 3
REASONS = "reasons"  # the job


def score_one(model: TrainedModel, key: str) -> None:
    """`key` names the model, and so what is typed for it."""
    trained = model.trained
    places = {column.name: at for at, column in enumerate(trained.columns)}
    names = trained.conventions.recipe.raw(places)
    if len(names) > MOST_FIELDS:
        notice(f"{len(names):,} predictors are too many to type. Score a file instead.")
        return
    fields, answer = st.columns([5, 3], gap="medium")
    patient = {}
    # Every field stands outside a form, so that the answer can never be for other values than those on show.
    with fields:
        for cell, (at, name) in in_rows(list(enumerate(names)), FIELDS_IN_A_ROW):
            with cell:
                patient[name] = _field(model, name, places.get(name), f"patient:{key}:{at}")
    with answer, explained():
        workspace().check()
        blank = sum(value is None for value in patient.values())
        if blank == len(patient):
            notice("Type the patient's values. The prediction appears here.")
            return
        scored = model.predict(patient)
        notice(model.in_words(scored), "answer")
        if pd.isna(scored["predicted"].iloc[0]):
            return
        if blank:
            filled = "It is" if blank == 1 else "They are"
            notice(f"{blank} of {len(patient)} values left empty. {filled} treated as missing.", "warning")
        if flags := scored["flags"].iloc[0]:
            notice(f"Take care: {flags}.", "warning")
        if why_not := no_reasons(trained):
            footnote(why_not)
            return
        reasons = model.reasons(patient)
        wide_chart(reasons.chart(), "How far each predictor moves this patient's prediction")
        footnote(reasons.caption())


def _field(model: TrainedModel, name: str, at: int | None, key: str) -> Any:
    """`at` is its place among the predictors. A column that only a formula uses has none."""
    trained, usual = model.trained, ""
    unit, title = trained.conventions.unit(name), trained.titles.label(name)
    label = plain(f"{title} ({unit})" if unit not in title else title)
    if at is None:
        raw = trained.conventions.recipe.columns[name]
        kind, offered = raw.kind, list(raw.labels)
        if kind == "category":
            return kept(st.selectbox, label, offered, key=key, placeholder="unknown", accept_new_options=raw.has_others)
    elif (column := trained.columns[at]).labels is not None:
        named = set(column.named_labels)
        offered = [column.labels[code] for code in trained.ranges.seen[at] if column.labels[code] in named]
        return kept(st.selectbox, label, offered, key=key, placeholder="unknown")
    else:
        kind, usual = "date" if column.date else "number", trained.reference.usual(at)
    if kind == "text":
        return kept(st.text_input, label, key=key, default="", autocomplete="off").strip() or None
    if kind == "date":
        day = kept(
            st.date_input, label, key=key, min_value=date(1850, 1, 1), max_value=date(2200, 1, 1), format="YYYY-MM-DD"
        )
        return day and pd.Timestamp(day)
    return number_box(label, key=key, placeholder=usual and f"usually {usual}")


def score_file(model: TrainedModel, key: str) -> None:
    space = workspace()
    tip = "Columns are matched by name. Their order does not matter, and any others are copied to the predictions."
    uploader, options = st.columns([3, 1], vertical_alignment="bottom")
    with uploader:
        label = "A zip of new images, or one image" if model.trained.conventions.images else "A table of new patients"
        files = kept_files(label, key=f"patients:{key}", help=tip)
    with options.popover("How to read it", width="stretch", key="predict:reading"):
        reading = reading_form(model, f"reading:{key}")
    if not files:
        return
    file, reading = with_other_files(model, files[0], reading, f"patients:{key}")
    with st.spinner("Scoring"):
        found = space.memo("scored", (file, reading, model), lambda: model.score(file, reading=reading))
    scored = (_with_reasons(model, key, file, reading) or found).table
    flagged = scored["flags"] != ""
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(flag_summary(scored), "warning" if flagged.any() else "answer")
        name = f"{PurePath(file.name).stem}-scored.csv"
        download("Download the predictions", lambda: as_csv(scored), name, type="primary")
    show_findings(model.trained.titles.on_screen(found.findings), None)
    only_flagged = flagged.any() and kept(st.toggle, "Show only the flagged rows", key=f"flagged:{key}", default=False)
    # However many columns are carried, the answers stay in view.
    answers = list(scored.columns[scored.columns.get_loc("predicted") :])
    shown = scored[list(dict.fromkeys([*scored.columns[:COLUMNS_FIRST], *answers, *scored.columns]))]
    table(shown[flagged] if only_flagged else shown)
    if model.takes_images:
        _highlights(model, key, file, reading)


def _highlights(model: TrainedModel, key: str, file: Upload, reading: Reading) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        if not kept(st.toggle, "Show what drove each score", key=f"highlights:{key}", default=False):
            return
        tip = "By default, the first 12 images."
        row = number_box("Of row", key=f"highlights:{key}:row", least=1, whole=True, width=160, help=tip)
    rows = [] if row is None else [int(row)]
    draw = partial(model.highlights, file, rows, reading=reading)
    shown = workspace().memo("highlights", (file, reading, model, row), draw)
    chart(shown.chart, alt=shown.title)
    footnote(*shown.notes)


def _with_reasons(model: TrainedModel, key: str, file: Upload, reading: Reading) -> Scored | None:
    """The file scored with its reasons, once they have been asked for and worked out."""
    why_not, outcome = no_reasons(model.trained), model.trained.outcome
    tip = why_not or f"Adds 'base' and a 'why_' for each predictor, which add up to the prediction. {NOT_CAUSES}"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        options: dict[str, Any] = {"default": False, "help": plain(tip), "disabled": bool(why_not)}
        if not kept(st.toggle, "Give each patient's reasons", key=f"reasons:{key}", **options):
            if (job := workspace().jobs.get(REASONS)) and job.state != "done":
                workspace().jobs.pop(REASONS).cancel()
            return None
        label = None
        if outcome.leading is None:
            options = {"placeholder": "each patient's likeliest", "width": 260}
            label = kept(st.selectbox, "For the risk of", outcome.labels, key=f"reasons:{key}:class", **options)
    settings, job = (key, model.trained.created, file, reading, label), workspace().jobs.get(REASONS)
    if job is None or job.settings != settings:
        title = "Working out the reasons"
        start_job(REASONS, title, settings, model.score, file, reading=reading, explain=label or True)
    return show_job(REASONS)
