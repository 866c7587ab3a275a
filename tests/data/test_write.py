import csv
import io
import subprocess
from xml.etree import ElementTree

import arff
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.files.generated import dataset_of, datasets
from tests.data.files.reading import opened, values
from workbench import WorkbenchError, convert, load
from workbench.data.write import table_bytes, write_table

LABELS = [
    "Paget's",
    "hip, left",
    "over 5%",
    "?",
    "",
    'a "b"',
    "{x}",
    "tab\there",
    "two\nlines",
    "c:\\d",
    "πυρετός",
    "@x",
]
AWKWARD = pd.DataFrame(
    {
        "HbA1c (%)": [0.1 + 0.2, -1e-300, 94347659190.0, np.nan] * 3,
        "it's": pd.Categorical(LABELS, LABELS[::-1]),
        "note": pd.Series([None, *LABELS[1:]], dtype="str"),
        "seen": pd.to_datetime(["2024-03-09 08:15:00.25", "1931-06-05", None] * 4, format="ISO8601"),
    }
)
LIAC_TEXT = st.from_regex(r"[a-zé][a-z ,%']{0,4}[a-z]", fullmatch=True)


def weka(jar, *arguments):
    command = ["java", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-cp", jar, *arguments]
    subprocess.run(command, check=True, capture_output=True)


def test_weka_opens_our_arff_with_the_same_values(weka_jar, tmp_path):
    write_table(dataset_of(AWKWARD, np.arange(12) / 4), tmp_path / "ours.arff")
    # Weka's XML has none of ARFF's quoting, so our own reader takes no part in the check.
    weka(weka_jar, "weka.core.converters.XRFFSaver", "-i", tmp_path / "ours.arff", "-o", tmp_path / "seen.xrff")
    seen = ElementTree.parse(tmp_path / "seen.xrff")
    rows = [
        [None if cell.get("missing") == "yes" else cell.text or "" for cell in row] for row in seen.iter("instance")
    ]
    assert [column.get("name") for column in seen.iter("attribute")] == list(AWKWARD)
    assert [label.text or "" for label in seen.iter("label")] == LABELS[::-1]
    assert [row[1] for row in rows] == LABELS
    assert [row[2] for row in rows] == [None, *LABELS[1:]]
    assert [row[3] for row in rows[:3]] == ["2024-03-09T08:15:00.250", "1931-06-05T00:00:00.000", None]
    assert [float(row[0] or "nan") for row in rows] == pytest.approx(list(AWKWARD["HbA1c (%)"]), abs=1e-6, nan_ok=True)
    assert [float(row.get("weight", 1)) for row in seen.iter("instance")] == list(np.arange(12) / 4)


@pytest.mark.parametrize("saver", ["weka.filters.AllFilter", "weka.filters.unsupervised.instance.NonSparseToSparse"])
def test_we_open_what_weka_saves(saver, weka_jar, tmp_path):
    dataset = dataset_of(AWKWARD.drop(columns="note").assign(**{"HbA1c (%)": [0, 5.25, np.nan] * 4}))
    write_table(dataset, tmp_path / "ours.arff")
    weka(weka_jar, saver, "-i", tmp_path / "ours.arff", "-o", tmp_path / "wekas.arff")
    assert values(load(tmp_path / "wekas.arff")) == values(dataset)


@settings(max_examples=50)
@given(datasets(LIAC_TEXT, weighted=False))
def test_liac_arff_and_we_read_each_others_files(dataset):
    frame = dataset.frame.select_dtypes(exclude="datetime").assign(visit=1.0)
    dataset = dataset_of(frame.set_axis([f"column {index}" for index in range(frame.shape[1])], axis=1))
    rows = [list(row) for row in zip(*values(dataset).values(), strict=True)]
    theirs = arff.loads(table_bytes(dataset, ".arff").decode())
    assert (theirs["data"], [name for name, _ in theirs["attributes"]]) == (rows, list(dataset.frame))
    assert values(opened(arff.dumps(theirs), "theirs.arff")) == values(dataset)


def test_text_is_never_a_formula_in_excel():
    frame = pd.DataFrame({"=name": ["=1+1", "http://example.org"]})
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(dataset_of(frame), ".xlsx"))).active
    cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]]
    assert cells == [("=name", "s", None), ("=1+1", "s", None), ("http://example.org", "s", None)]


@pytest.mark.parametrize("ending", [".csv", ".arff"])
def test_a_record_number_is_written_in_full(ending):
    content = table_bytes(dataset_of(pd.DataFrame({"nhs": [94347659190.0, np.nan]})), ending).decode()
    assert ["94347659190"] in csv.reader(content.splitlines())


def test_a_table_too_wide_for_excel_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "out.xlsx").write_bytes(b"old")
    with pytest.raises(WorkbenchError, match="Write CSV or ARFF"):
        convert(pd.DataFrame(np.zeros((1, 17_000))), tmp_path / "out.xlsx", overwrite=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_the_input_is_never_replaced(ward_csv):
    before = ward_csv.read_bytes()
    with pytest.raises(WorkbenchError, match="it is the input file"):
        write_table(load(ward_csv), ward_csv.parent / "." / ward_csv.name)
    assert ward_csv.read_bytes() == before


def test_weights_that_a_format_cannot_hold_are_told(tmp_path):
    dataset = dataset_of(pd.DataFrame({"age": [61.0]}), np.array([2.0]))
    assert [finding.code for finding in convert(dataset, tmp_path / "out.csv")] == ["weights-lost"]
    assert convert(dataset, tmp_path / "out.ARFF") == ()
