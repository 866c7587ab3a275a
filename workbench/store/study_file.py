"""The .wbstudy file: a Study with its Result, which opens without refitting."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from workbench.atomic import replacing
from workbench.data.follow_up import COMPETING
from workbench.disk.archive import Format, Saved, reading, require, write_archive
from workbench.store.model_file import check_development
from workbench.store.plain import checked, flattened, revived
from workbench.store.study_format_1 import from_format_1
from workbench.study.result import Result, Run
from workbench.views.catalogue import report_views

STUDY = Format("study", 2)
# Row numbers size the arrays in which scores are counted, so a damaged one must not be astronomical.
MOST_ROWS = 10**8
LONGEST_SETTING = 300


@dataclass(frozen=True)
class Outline:
    """What a list of studies shows. It is read without the predictions. `settings` are those that are set, in words."""

    created: str
    table: str
    outcome: str
    rows: int
    learners: tuple[str, ...]
    settings: Mapping[str, str] = field(default_factory=dict)


def study_bytes(result: Result) -> bytes:
    out = io.BytesIO()
    _write(result, out)
    return out.getvalue()


def save_study(result: Result, path: str | Path) -> None:
    tables = [path for source in (result.study.source, result.study.test) if source for path in source.paths]
    with replacing(path, tables) as file:
        _write(result, file)


def open_study(saved: Saved) -> Result:
    """The Result in a file, given as its path or its bytes."""
    with reading(saved, STUDY) as (archive, _):
        content = revived(archive)
        result = checked(Result, content) if "report" in content else from_format_1(content)
        _check_study(result)
        _check_held_out(result)
        if result.development:
            check_development(result.development)
        for run in result.runs:
            _check_run(result, run)
        report_views(result)  # refuses a line that is no view
        return result


def read_outline(saved: Saved) -> Outline:
    with reading(saved, STUDY) as (_, about):
        outline = checked(Outline, about)
        datetime.fromisoformat(outline.created)
        return outline


def _write(result: Result, file: BinaryIO) -> None:
    study, learners = result.study, tuple(run.called for run in result.runs)
    words = study.in_words() | {"File": study.source.mark, "Test file": study.test.name if study.test else ""}
    settings = {title: text[:LONGEST_SETTING] for title, text in words.items() if text}
    outline = Outline(result.created, study.source.name, study.target or "", result.included_rows, learners, settings)
    write_archive(file, STUDY, flattened(outline)[0], *flattened(result))


def _check_study(result: Result) -> None:
    labels, names = result.labels, [run.name for run in result.runs]
    seconds = [result.seconds, *(run.seconds for run in result.runs)]
    datetime.fromisoformat(result.created)
    require(len(set(labels)) == len(labels) != 1, "its classes are not distinct")
    require(result.study.positive in (None, *labels), "its positive class is not one of its classes")
    require(len(set(names)) == len(names) > 0, "its learners have no distinct names")
    require(all(0 <= each < np.inf for each in seconds), "its timings are impossible")
    require(0 < result.included_rows <= result.file_rows <= MOST_ROWS, "its numbers of rows are impossible")


def _check_held_out(result: Result) -> None:
    held_out, classes, folds = result.held_out, len(result.labels), result.held_out.folds
    require(folds and folds[0].repeat == 1, "it has no first repeat")
    require(all(0 <= b.repeat - a.repeat <= 1 for a, b in pairwise(folds)), "its folds are out of order")
    for fold in folds:
        sizes = (fold.number, fold.train_rows, fold.test_rows, *fold.train_counts, *fold.train_states)
        require(min(sizes) >= 0 and max(sizes) <= MOST_ROWS, "a fold has an impossible size")
        require(fold.train_rows and fold.test_rows, "a fold is empty")
        require(len(fold.train_counts) == classes, "a fold's counts do not match its classes")
        totals = fold.train_weights
        require(
            len(totals) in (0, classes) and all(0 <= each < np.inf for each in totals), "a fold's weights are wrong"
        )
    rows = (sum(fold.test_rows for fold in folds),)
    require(_within(held_out.row, rows, "i", 1, MOST_ROWS), "its row numbers are impossible")
    patients = held_out.patient
    require(patients is None or _within(patients, rows, "i", 0, MOST_ROWS), "its patient numbers are impossible")
    require(held_out.weight is None or _within(held_out.weight, rows, "f", 0, 1e308), "its weights are impossible")
    known = _within(held_out.y, rows, "i", 0, classes - 1) if classes else _within(held_out.y, rows, "f", -1e308, 1e308)
    require(known, "its outcomes are impossible")
    follow_up, study = held_out.follow_up, result.study
    require((follow_up is None) == (study.timing is None), "its follow-up does not match its outcome")
    if follow_up is not None:
        sound = _within(follow_up.time, rows, "f", 0, 1e308) and _within(follow_up.event, rows, "i", 0, COMPETING)
        require(sound and follow_up.horizon == study.horizon and classes == 2, "its follow-up is impossible")
        require(np.array_equal(follow_up.case, held_out.y), "its follow-up does not match its outcome")


def _check_run(result: Result, run: Run) -> None:
    folds, shape = len(result.held_out.folds), (len(result.held_out.y), max(len(result.labels), 1))
    # Rounding can carry a probability just past 1.
    low, high = (-1e-6, 1 + 1e-6) if result.labels else (-1e308, 1e308)
    require(_within(run.values, shape, "f", low, high), "a learner's predictions are impossible")
    require(all(each.is_sound for each in run.selections), "a learner's selected predictors are impossible")
    if run.thresholds is not None:
        require(_within(run.thresholds, (folds,), "f", -np.inf, np.inf), "a learner's thresholds are impossible")
    elif result.labels:
        require(result.study.rule.kind in ("fixed", "prevalence"), "a learner lacks its thresholds")


def _within(array: np.ndarray, shape: tuple[int, ...], kind: str, low: float, high: float) -> bool:
    fits = array.shape == shape and array.dtype.kind == kind and array.dtype != np.float16
    return fits and low <= float(array.min()) and float(array.max()) <= high
