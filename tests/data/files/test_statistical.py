import subprocess
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from tests.data.files.reading import codes, refusal, values
from workbench import load

CODED = pd.DataFrame({"sex": [2, 1, 2], "pain": [0.0, 4.0, 10.0], "site": ["hip", "", "knee"]})
MEANINGS = {"sex": {1: "male", 2: "female", 3: "other"}, "pain": {0: "none", 10: "worst"}}


@pytest.mark.parametrize("form", ["sav", "dta"])
def test_value_labels_become_categories_where_they_cover_the_values(form, tmp_path):
    path = tmp_path / f"ward.{form}"
    seen = [date(2024, 3, 9), None, date(1950, 1, 2)]
    getattr(pyreadstat, f"write_{form}")(CODED.assign(seen=seen), path, variable_value_labels=MEANINGS)
    dataset = load(path)
    assert values(dataset) == {
        "sex": ["female", "male", "female"],
        "pain": [0, 4, 10],
        "site": ["hip", None, "knee"],
        "seen": [pd.Timestamp("2024-03-09"), None, pd.Timestamp("1950-01-02")],
    }
    assert list(dataset.frame["sex"].cat.categories) == ["male", "female", "other"]
    assert codes(dataset) == ["partly-labelled"]
    changed = values(load(path, kinds={"sex": "number", "pain": "category"}))
    assert (changed["sex"], changed["pain"]) == ([2, 1, 2], ["none", "4", "worst"])


def test_values_that_spss_declares_missing_are_missing_and_are_no_labels(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1, 9, 2], "age": [61, 998, 47], "site": ["hip", "X", "hip"]}),
        tmp_path / "ward.sav",
        variable_value_labels={"sex": {1: "male", 2: "female", 9: "not asked"}, "age": {998: "refused"}},
        missing_ranges={"sex": [9], "age": [{"lo": 990, "hi": 999}], "site": ["X"]},
    )
    dataset = load(tmp_path / "ward.sav")
    assert values(dataset) == {"sex": ["male", None, "female"], "age": [61, None, 47], "site": ["hip", None, "hip"]}
    assert (list(dataset.frame["sex"].cat.categories), codes(dataset)) == (["male", "female"], ["declared-missing"])


def test_statas_lettered_missing_values_are_missing(tmp_path):
    frame = pd.DataFrame({"sex": [1, "a", 2]})
    meanings = {"sex": {1: "male", 2: "female", "a": "refused"}}
    pyreadstat.write_dta(frame, tmp_path / "w.dta", variable_value_labels=meanings, missing_user_values={"sex": ["a"]})
    assert values(load(tmp_path / "w.dta")) == {"sex": ["male", None, "female"]}


def test_two_codes_with_one_label_stay_apart(tmp_path):
    pyreadstat.write_sav(CODED, tmp_path / "ward.sav", variable_value_labels={"sex": {1: "other", 2: "other"}})
    assert values(load(tmp_path / "ward.sav"))["sex"] == ["other (2)", "other (1)", "other (2)"]


@pytest.mark.parametrize(
    "write",
    [
        pyreadstat.write_xport,
        pyreadstat.write_por,
        lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
        lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
        lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    ],
)
def test_each_format_is_known_by_its_content(write, tmp_path):
    write(CODED.rename(columns=str.upper), tmp_path / "export")
    assert values(load(tmp_path / "export")) == {"SEX": [2, 1, 2], "PAIN": [0, 4, 10], "SITE": ["hip", None, "knee"]}


def test_a_crash_of_the_library_is_an_error_and_not_the_end_of_the_program(monkeypatch):
    def crash(command, **options):
        return subprocess.CompletedProcess(command, -11, b"", b"")

    monkeypatch.setattr(subprocess, "run", crash)
    assert "SPSS (it is damaged" in refusal(b"$FL2", "ward.sav")


def test_a_file_cut_short_is_refused(tmp_path):
    pyreadstat.write_sav(CODED, tmp_path / "ward.sav")
    assert "SPSS" in refusal((tmp_path / "ward.sav").read_bytes()[:-30], "ward.sav")
