import pickle

import pandas as pd
import pyreadstat
import pytest

from tests.data.files.reading import opened
from workbench import WorkbenchError, load
from workbench.data.read import load_bytes

IDS = ["12.10", "007", "1E5", "Ab3X", "aB3x", "NA"]


def cells(dataset, name):
    return [None if pd.isna(cell) else cell for cell in dataset.written(name)]


@pytest.mark.parametrize(
    "given",
    [IDS, ["12.1", "12.10", "1E5", "+3", "NA"], ["9 Mar 2024", "28/11/2023"], ["<5", "7.0 mg/L"], ["pos", "+", "neg"]],
)
def test_a_text_file_gives_its_cells_back(given):
    dataset = opened("age,x\n" + "".join(f"61,{cell}\n" for cell in [*given, ""]), header_row=1)
    assert cells(pickle.loads(pickle.dumps(dataset)), "x") == [*given, None]


def test_a_guard_against_formulas_is_no_part_of_a_cell():
    assert cells(opened('age,x\n1,"=""007"""\n2,\'=A1\n', header_row=1), "x") == ["007", "=A1"]


@pytest.mark.parametrize(
    ("ending", "write"),
    [
        ("xlsx", lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter")),
        ("parquet", pd.DataFrame.to_parquet),
        ("sav", pyreadstat.write_sav),
        ("dta", pyreadstat.write_dta),
        ("csv.gz", lambda frame, path: frame.to_csv(path, index=False)),
    ],
)
def test_every_format_gives_its_cells_back(ending, write, tmp_path):
    frame = pd.DataFrame({"code": IDS, "mrn": range(12345678901, 12345678907), "dotted": ["12.1", "12.10"] * 3})
    write(frame, tmp_path / f"ward.{ending}")
    for dataset in (load(tmp_path / f"ward.{ending}"), load(frame)):
        assert {name: cells(dataset, name) for name in frame} == frame.astype(str).to_dict("list")


def test_arff_gives_back_its_numbers_and_dates_as_spelled():
    head = "@relation r\n@attribute n numeric\n@attribute d date dd/MM/yyyy\n@attribute c {a,NA}\n@data\n"
    dataset = opened(head + "12.10,09/03/2024,NA\n?,?,?\n", "ward.arff")
    assert [cells(dataset, name) for name in "ndc"] == [["12.10", None], ["09/03/2024", None], ["NA", None]]


def test_a_dataframes_singles_and_zones_are_as_it_prints_them():
    frame = pd.DataFrame({"x": pd.Series([5.7], dtype="float32"), "at": [pd.Timestamp("2024-03-09 08:00+02:00")]})
    assert [cells(load(frame), name) for name in frame] == [["5.7"], ["2024-03-09 08:00:00+02:00"]]


def test_a_large_file_is_read_again_and_must_not_have_changed(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.data.files.limits.MOST_BYTES_KEPT", 1)
    (path := tmp_path / "ward.csv").write_text("x,y\n1.50,2\n")
    first, second = load(path), load(path)
    assert cells(first, "x") == ["1.50"]
    path.write_text("x,y\n9,2\n")
    with pytest.raises(WorkbenchError, match="Open it again"):
        second.written("x")


def test_only_the_column_that_is_asked_for_is_split_again(monkeypatch):
    dataset = load_bytes("a.csv", b"title\na,b,c\n1.50,007,x\n\t,,\n2.50,008,y\n")
    monkeypatch.setattr("workbench.data.written.open_file", None)
    assert dataset.written("a").tolist() == ["1.50", "2.50"]
    assert list(dataset.codebook.spelled.known) == ["a"]
