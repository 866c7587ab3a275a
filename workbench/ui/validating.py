"""Validating the model on show in a new cohort, and recalibrating it there."""

from dataclasses import replace
from functools import reduce
from pathlib import PurePath
from typing import Any, NamedTuple

import streamlit as st

from workbench import Dataset, Question, Reading, Result
from workbench.api.comparison import Comparison
from workbench.api.declarations import BesideDevelopment
from workbench.api.models import TrainedModel
from workbench.api.setup import without_flags
from workbench.api.tables import Upload
from workbench.api.validation import (
    UNCHECKED,
    NewTableChoices,
    choices_in,
    endings,
    filtered_columns,
    recalibrate,
    validate,
)
from workbench.errors import WorkbenchError
from workbench.ui.background import show_job, start_job
from workbench.ui.comparing import keep_in_history
from workbench.ui.display import explained, footnote, notice, plain, say, text_table
from workbench.ui.findings import show_findings
from workbench.ui.inputs import kept, kept_files, was_pressed
from workbench.ui.model_download import model_download
from workbench.ui.navigation import go_to
from workbench.ui.new_table import reading_form, with_other_files
from workbench.ui.result.export import report_download
from workbench.ui.result_table import run_key
from workbench.ui.workspace import Finished, run_again, workspace

WHERE = " Answer under 'How it differs'."
HOW_TO_CONVERT = " That can be done under 'How it differs', Predictors and codes."
UPDATES = {None: "As the size of the cohort allows", False: "The intercept alone", True: "The intercept and the slope"}


class Chosen(NamedTuple):
    """A model, the name under which whatever is typed for it is kept, and the comparison that it came from.

    For a penalised regression of that comparison, `unpenalised` names the learner that is the same with no penalty.
    """

    model: TrainedModel
    key: str
    comparison: Comparison | None = None
    unpenalised: str = ""


def validated_model(result: Result) -> Chosen | None:
    """The model of a validation that was made in this tab."""
    return workspace().choices.get(f"validated:{run_key(result)}")


def validate_tab(chosen: Chosen) -> None:
    model, key, space = chosen.model, f"validate:{chosen.key}", workspace()
    tip = "Other patients, with the model's predictors and their outcome. Nothing is fitted to them."
    uploader, options, reader = st.columns([4, 1, 1], vertical_alignment="bottom")
    with uploader:
        files = kept_files("A new cohort, with its outcome", key=f"{key}:file", help=tip)
    with reader.popover("How to read it", width="stretch", key="validate:reading"):
        reading = reading_form(model, f"{key}:reading")
    if not files:
        return
    file, reading = with_other_files(model, files[0], reading, key)
    answers = space.choices.setdefault(f"{key}:{file.name}:{reading}:answers", [])
    reading = reduce(Reading.remedied, answers, reading)
    with options.popover("How it differs", width="stretch", key="validate:options"):
        choices, preparing = st.tabs(["Outcome and patients", "Predictors and codes"], key="validate:parts")
        with preparing:
            file, reading = _prepared(file, reading, f"{key}:{file.name}")
            table = _choices(model, file, reading)
            use = _stand_ins(model, list(table.labels), f"{key}:{file.name}")
        with choices:
            asked = _differences(model, table, f"{key}:{file.name}") | {"use": use}
    own = _own_table(chosen)
    settings, job = (file, reading, asked, own is None), space.jobs.get(key)
    if job is None or job.settings != settings or (job.state == "cancelled" and was_pressed("Validate")):
        start_job(key, "Validating", settings, _validated, model, file, reading, asked, own, then=_kept)
    found = show_job(key)
    if isinstance(found, Finished):
        _outcome(chosen, found, PurePath(file.name).stem)
    elif found:
        message, accept, readings = found
        notice(message, "warning")
        for answer in readings:
            if was_pressed(plain(answer.label), key=f"{key}:answer:{answer.reading}"):
                answers.append(answer)
                run_again()
        if accept and was_pressed("The units and codes are the same", key=f"{key}:same:{accept}"):
            space.choices[f"{key}:{file.name}:accept"] = [*asked["accept"], *accept]
            run_again()


def _own_table(chosen: Chosen) -> Dataset | None:
    """The table that the model was developed on, if that is open."""
    table = workspace().dataset
    return table if table and table.source.digests == chosen.model.trained.study.source.digests else None


def _validated(model: TrainedModel, file: Upload, reading: Reading, asked: dict[str, Any], own: Dataset | None) -> Any:
    try:
        return validate(model, file, reading=reading, developed_on=own, **asked)
    except Question as question:
        if readings := [answer for answer in question.answers if answer.reading]:
            return without_flags(str(question)), [], readings
        doubted = [name for answer in question.answers for name in answer.accept if name != "patients"]
        return without_flags(str(question)) + (HOW_TO_CONVERT if doubted else WHERE), doubted, []
    except WorkbenchError as error:
        if (message := without_flags(str(error))) == str(error):
            raise
        raise WorkbenchError(message + WHERE) from None


def _kept(found: Any) -> Any:
    return keep_in_history(found.result, found.plan) if isinstance(found, Comparison) and found.plan else found


def _prepared(file: Upload, reading: Reading, key: str) -> tuple[Upload, Reading]:
    tip = "Labels, units and the meanings of its codes: a table of them, or a REDCap data dictionary."
    for name, content in kept_files("This cohort's codebook", key=f"{key}:codebook", help=tip):
        name = f"codebook {name}" if name in file.others else name
        file, reading = replace(file, others={**file.others, name: content}), reading.changed(codebook=name)
    tip = "To convert a unit or make bands, give the result a new name, and then choose it for its predictor below."
    shared: dict[str, Any] = {"default": "", "placeholder": "pounds = weight / 0.4536", "height": 68, "help": tip}
    lines = kept(st.text_area, "New columns, a formula a line", key=f"{key}:derive", **shared)
    return file, reading.changed(derive=tuple(filter(str.strip, lines.splitlines())))


def _choices(model: TrainedModel, file: Upload, reading: Reading) -> NewTableChoices:
    try:
        return workspace().memo("cohort", (file, reading, model), lambda: choices_in(model, file, reading))
    except WorkbenchError:  # validating says why
        return NewTableChoices({})


def _stand_ins(model: TrainedModel, columns: list[str], key: str) -> dict[str, str]:
    names = [column.name for column in model.trained.columns]
    others = kept(st.multiselect, "Predictors to take from another column", names, key=f"{key}:use", default=[])
    use = {name: kept(st.selectbox, plain(f"Take {name} from"), columns, key=f"{key}:use:{name}") for name in others}
    return {name: own for name, own in use.items() if own}


def _differences(model: TrainedModel, table: NewTableChoices, key: str) -> dict[str, Any]:
    space, labels = workspace(), endings(model)
    columns, same = list(table.labels), dict[str, Any](placeholder="as in development")
    target = kept(st.selectbox, "Outcome", columns, key=f"{key}:target", **same)
    timing = {}
    if model.trained.study.timing:
        for name, title in (("follow_up", "Follow-up time"), ("follow_up_from", "Start of follow-up")):
            timing[name] = kept(st.selectbox, title, columns, key=f"{key}:{name}", **same)
    merge = {}
    for label in table.strange(model, target):
        text = plain(f"'{label}' counts as")
        merge[label] = kept(st.selectbox, text, labels, key=f"{key}:merge:{target}:{label}", **same)
    lines = kept(st.text_area, "Filters, one a line", key=f"{key}:filters", default="", placeholder="year >= 2020")
    lift = []
    if filtered := filtered_columns(model):
        lift = kept(st.multiselect, "Do not apply the model's filters on", filtered, key=f"{key}:lift", default=[])
    group = kept(st.selectbox, "Patient column", columns, key=f"{key}:group", placeholder="automatic")
    apart = not group and kept(st.checkbox, "Every row is another patient", key=f"{key}:apart", default=False)
    return {
        "target": target,
        **timing,
        "merge": {label: name for label, name in merge.items() if name},
        "filters": [line for line in lines.splitlines() if line.strip()],
        "lift": list(lift),
        "group": group,
        "accept": list(dict.fromkeys([*space.choices.get(f"{key}:accept", ()), *(["patients"] if apart else [])])),
    }


def _outcome(chosen: Chosen, finished: Finished, stem: str) -> None:
    space, model, validation = workspace(), chosen.model, finished.comparison
    if space.comparison and run_key(space.comparison.result) == run_key(validation.result):
        validation = space.comparison  # with whatever was done to its report on the Result page
    text, scores = st.columns(2, gap="large")
    with scores:
        beside = validation.show(BesideDevelopment()).printed
        assert beside
        text_table(beside)
    with text:
        notice(validation.answer(), "answer")
        with st.container(horizontal=True):
            if was_pressed("See the whole result", key=f"see:{run_key(validation.result)}", type="primary"):
                space.choices[f"validated:{run_key(validation.result)}"] = chosen
                if space.comparison is not validation:
                    space.show(*finished)
                go_to("result")
        show_findings([each for each in validation.findings if each.level in ("warning", "inflates")], None)
        for each in validation.findings:
            if each.code == UNCHECKED.code:
                footnote(each.text + (" Open it on the Data page, and validate again." if each == UNCHECKED else ""))
        st.caption("One report of the model's development and this validation")
        studies = [*filter(None, [chosen.comparison]), validation]
        with st.container(horizontal=True):
            report_download(lambda ending: model.report_bytes(ending, studies), f"{stem} joint", "joint")
        with st.expander("Recalibrate the model to this cohort"), explained():
            key = f"recalibrate:{chosen.key}"
            how = kept(st.radio, "Change", list(UPDATES.values()), key=key, default=UPDATES[None])
            slope = next(value for value, words in UPDATES.items() if words == how)
            updated = space.memo(
                "recalibrated", (validation, slope), lambda: recalibrate(model, validation, slope=slope)
            )
            say(updated.recalibration())
            name = f"{model.trained.study.target} recalibrated to {stem}.wbmodel"
            model_download("Download the recalibrated model", updated, name, key)
