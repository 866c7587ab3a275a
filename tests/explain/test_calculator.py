"""The workbook is filled in as a user would, and recalculated by LibreOffice, which runs once."""

import io
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import workbench as wb
from tests.store.write_samples import SAMPLES

LINES = {
    "terms": ("logistic splines=age,crp interactions=age:site,crp:change,site:smoker", "ill"),
    "plain": ("logistic penalty=0 splines=age knots=7", "ill"),
    "steps": (
        "missing values=0 columns=change | standardise columns=age | log | impute columns=crp | logistic",
        "grade",
    ),
    "bands": ("discretise columns=crp | unsupervised.attribute.Discretize -R 1 -B 59 | linear", "level"),
    "weka": ("Logistic", "grade"),
    "chained": ("impute method=chained | logistic", "ill"),
}
HOSTILE = {"east": "=1+1", "north": 'a"b*', "south": "<r>?</r>"}
HEADER = 4


@pytest.fixture(scope="module", autouse=True)
def _short_lists():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workbench.report.model.calculator.MOST_PATIENTS", 62)
        yield


@pytest.fixture(scope="module")
def cases(gappy, awkward, trained, followed, cox, recalibrated_cox):
    """Each model, with the patients that are typed into its workbook."""
    cases = {name: (trained(gappy, *line), awkward) for name, line in LINES.items()}
    cases["cox"] = cox(followed, "cox splines=age"), awkward
    cases["competing"] = cox(followed, "cox interactions=age:site", competing=True), awkward
    cases["recalibrated"] = recalibrated_cox, awkward
    old = pd.DataFrame({"age": [61, 5, 140, None], "dose": [None, 900, 0, 7], "unit": ["a", "b", None, "c"]})
    cases["released"] = wb.open_model(SAMPLES / "model-1" / "logistic-state.wbmodel"), old

    def hostile(table):
        seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["crp"].round() * 20 + table["age"], "D")
        return table.assign(site=table["site"].replace(HOSTILE), seen=seen).rename(columns={"age": "=SUM(A1)"})

    cases["hostile"] = trained(hostile(gappy), "logistic", keep=["seen"]), hostile(awkward)
    return cases


@pytest.fixture(scope="module")
def recalculated(soffice, cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    for name, (model, patients) in cases.items():
        # One is the report, which holds the same sheets.
        content = model.report_bytes(".xlsx") if name == "plain" else model.equation().workbook_bytes()
        book = openpyxl.load_workbook(io.BytesIO(content))
        for column, heading in enumerate((cell.value for cell in book["Patients"][HEADER]), 1):
            for row, value in enumerate(patients.get(heading, ()), HEADER + 1):
                cells = [book["Patients"].cell(row, column), book["Calculator"].cell(HEADER + column, 2)]
                for cell in cells[: 1 + (row == HEADER + len(patients))]:
                    cell.value = None if pd.isna(value) else value
                    cell.data_type = "s" if isinstance(value, str) else cell.data_type
        book["Patients"].cell(HEADER + len(patients) + 1, 1, "about 50")
        book.save(folder / f"{name}.xlsx")
    command = [soffice, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", folder / "out", *folder.glob("*.xlsx")], check=True, capture_output=True)
    sheets = {"sheet_name": ["Patients", "Calculator"], "header": HEADER - 1}
    return {name: pd.read_excel(folder / "out" / f"{name}.xlsx", engine="openpyxl", **sheets) for name in cases}


@pytest.mark.parametrize("name", [*LINES, "cox", "competing", "recalibrated", "released", "hostile"])
def test_the_formulas_give_our_predictions(name, cases, recalculated):
    (model, patients), sheets = cases[name], recalculated[name]
    ours, positive = model.predict(patients), model.trained.study.positive
    expected = (
        ours[[f"p_{positive}"]]
        if positive
        else ours.filter(regex="^p_")
        if model.trained.labels
        else ours[["predicted"]]
    )
    expected = expected.to_numpy(float, copy=True)
    if name == "chained":
        expected[patients.replace("unheard of", None).isna().any(axis=1)] = np.nan
    found = sheets["Patients"].filter(regex="^(Risk|Probability|Predicted) ")[: len(patients)]
    np.testing.assert_allclose(found.to_numpy(float), expected, rtol=0, atol=1e-9)
    alone = sheets["Calculator"].set_index("Predictor").loc[found.columns, "Value"]
    np.testing.assert_allclose(alone.to_numpy(float), expected[-1], rtol=0, atol=1e-9)


def test_what_cannot_be_read_is_remarked_on(recalculated, awkward):
    rows = recalculated["terms"]["Patients"]
    assert rows["Remark"].dropna().index.tolist() == [9, 10, len(awkward)]
    assert "not in the list" in rows["Remark"][9] and "not a number" in rows["Remark"][len(awkward)]
    assert rows.iloc[len(awkward) :, -2].isna().all()


def test_no_name_or_label_stands_in_a_formula(cases):
    book = openpyxl.load_workbook(io.BytesIO(cases["hostile"][0].equation().workbook_bytes()))
    cells = [cell for sheet in book for row in sheet for cell in row if isinstance(cell.value, str)]
    for text in ("=1+1", "=SUM(A1)", 'a"b*'):
        assert {cell.data_type for cell in cells if text in cell.value} == {"s"}


def test_the_bundle_holds_the_workbook_and_the_nomogram(cases):
    names = zipfile.ZipFile(io.BytesIO(cases["released"][0].report_bytes(".zip"))).namelist()
    assert any(name.endswith("calculator.xlsx") for name in names) and any("nomogram.svg" in name for name in names)
