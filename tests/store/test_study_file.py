import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.store.made_up import assert_same, edited, made_up_result, members, npy_bytes, zipped
from workbench.disk import archive
from workbench.errors import WorkbenchError
from workbench.store.study_file import open_study, save_study, study_bytes
from workbench.study.report import ViewTable

RESULT = made_up_result()
SAVED = study_bytes(RESULT)
MIXED = pd.DataFrame(
    {
        "float": [0.1, np.nan, np.inf],
        "small": np.array([1, 2, 3], np.int8),
        "flag": [True, False, True],
        "text": ["πίεση", None, "=1+1"],
        "grade": pd.Categorical(["b", None, "a"], ["c", "b", "a"], ordered=True),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "count": pd.array([1, None, 2**60], "Int64"),
        "day": pd.to_datetime(["2024-01-31", None, "2020-02-29"]),
        "anything": pd.Series([1, "<5", None], dtype=object),
        "words": pd.Series(["a", "b", "c"], dtype=object),
    }
)


def test_a_result_comes_back_whole(tmp_path):
    save_study(RESULT.at_threshold(0.2), tmp_path / "a study.wbstudy")
    assert_same(open_study(tmp_path / "a study.wbstudy"), RESULT.at_threshold(0.2))


@pytest.mark.parametrize(
    "view",
    [
        MIXED,
        MIXED.iloc[:0],
        MIXED.iloc[[2, 0]],
        MIXED[[]],
        MIXED.set_index("text"),
        MIXED.set_index(["small", "words"]).rename_axis(columns="measure"),
        MIXED[["float", "float"]],
        pd.DataFrame(np.eye(2)),
        pd.DataFrame(),
    ],
)
def test_a_view_keeps_its_index_and_dtypes(view):
    saved = study_bytes(replace(RESULT, kept={"$table": ViewTable(view)}))
    pd.testing.assert_frame_equal(open_study(saved).kept["$table"].frame, view)


def test_numpy_alone_reads_the_arrays():
    with np.load(io.BytesIO(SAVED)) as arrays:
        np.testing.assert_array_equal(arrays["arrays/0"], np.arange(1, 41))


def test_a_study_is_never_saved_over_its_table(tmp_path):
    table = tmp_path / "ward.csv"
    table.write_bytes(b"a,b")
    study = RESULT.study.changed(source=RESULT.study.source.changed(path=str(table)))
    with pytest.raises(WorkbenchError, match="input file"):
        save_study(replace(RESULT, study=study), table)
    assert table.read_bytes() == b"a,b"


def with_array(name, content):
    return zipped(members(SAVED) | {f"arrays/{name}.npy": content})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a saved study"),
        (b"age,state\n1,ill\n", "not a saved study"),
        (zipped({"word/document.xml": ""}), "not a saved study"),
        (edited(SAVED, lambda header: header.update(format="workbench-model"), "header.json"), "not a saved study"),
        (edited(SAVED, lambda header: header.update(version=99), "header.json"), "newer release, in format 99"),
        (SAVED[:-200], "cut short"),
        (SAVED.replace(b"A machine", b"A mochine"), "bytes have changed"),
        (zipped(members(SAVED), zipfile.ZIP_DEFLATED), "compressed again"),
        (zipped(members(SAVED) | {"content.json": "[" * 200_000}), "damaged"),
        (edited(SAVED, lambda result: result.pop("labels")), "'labels' is missing"),
        (edited(SAVED, lambda result: result.update(labels=["a", "b"])), "positive class"),
        (edited(SAVED, lambda result: result.update(methods={"$kind": "os.system"})), "unknown kind"),
        (edited(SAVED, lambda result: result.update(runs=result["runs"] * 1000)), "impossible size"),
        (edited(SAVED, lambda result: result["runs"][0].update(thresholds=None)), "damaged"),
        (edited(SAVED, lambda result: result.update(methods=["\ud800"])), "damaged"),
        (edited(SAVED, lambda result: result["runs"][0].update(seconds={"$number": "inf"})), "timings"),
        (with_array(1, npy_bytes(np.full(40, 2))), "outcomes are impossible"),
        (with_array(3, npy_bytes(np.full((40, 2), np.nan))), "predictions are impossible"),
        (with_array(3, npy_bytes(np.zeros((39, 2)))), "predictions are impossible"),
        (with_array(0, npy_bytes(np.array([print]))), "other than numbers"),
        (with_array(0, npy_bytes(np.arange(40)).replace(b"(40,), }" + b" " * 9, b"(40000000000,), }")), "shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(WorkbenchError, match=message):
        open_study(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match=r"Cannot open .*gone"):
        open_study(tmp_path / "gone.wbstudy")


def test_what_is_too_large_to_open_is_not_saved_either(monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(WorkbenchError, match="too large"):
        open_study(SAVED)
    with pytest.raises(WorkbenchError, match="too large"):
        study_bytes(RESULT)
