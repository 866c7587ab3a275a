"""A Result made by hand, and ways to tamper with a saved file."""

import io
import json
import zipfile
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from workbench.data.dataset import Reading, Source
from workbench.errors import Finding, Remedy
from workbench.measures.held_out import FoldFacts, HeldOut
from workbench.study.cohort import Exclusion
from workbench.study.result import Failure, Result, Run
from workbench.study.study import Study


def made_up_result(rows=40, seed=0, created="2026-03-01T09:30:00+00:00"):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    risk = np.clip(0.3 + 0.4 * y + rng.normal(0, 0.2, rows), 0.01, 0.99)
    half = rows // 2
    folds = tuple(FoldFacts(1, number, "", half, half, (half // 2, half // 2)) for number in (1, 2))
    source = Source(name="θάλαμος.csv", sha256="ab" * 32, reading=Reading(kinds={"$kind": "category"}))
    chosen = ({"C": 0.5, "kernel": "rbf"}, {"C": float("inf")})
    run = Run("svm", "svm", "svm", False, "A machine.", np.c_[1 - risk, risk], 0.25, chosen, np.array([0.4, 0.6]))
    remedy = Remedy("Leave it out", ignore=("$array",), merge=(("a", "b"),))
    return Result(
        study=Study(source=source, target="state", positive="ill", task="classes", threshold="youden"),
        labels=("well", "ill"),
        roles={"$array": "predictor", "age": "predictor", "state": "outcome"},
        file_rows=rows + 2,
        included_rows=rows,
        exclusions=(Exclusion("No outcome", 2),),
        findings=(Finding("give-away", "inflates", "Seen.", "Done.", ("$array",), remedy),),
        scheme="folds",
        methods=("Two folds.",),
        held_out=HeldOut(folds, np.arange(1, rows + 1), y, np.arange(rows) // 2),
        runs=(run,),
        failures=(Failure("mlp", "It diverged."),),
        created=created,
        seconds=1.5,
        versions={"numpy": "2"},
    )


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    elif is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert_same(tuple(found.items()), tuple(expected.items()))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == expected


def members(saved):
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, compression=zipfile.ZIP_STORED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def edited(saved, change, name="content.json"):
    parts = members(saved)
    document = json.loads(parts[name])
    change(document)
    return zipped(parts | {name: json.dumps(document)})


def npy_bytes(array):
    out = io.BytesIO()
    np.save(out, array)
    return out.getvalue()
