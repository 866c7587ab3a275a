import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import workbench as wb
from tests.data.files.reading import codes, opened
from workbench.data.units import same_unit

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"crp": RNG.gamma(3, 4, 90).round(1), "smoke": RNG.integers(1, 3, 90), "ill": [0, 1] * 45})


def spss(path, label):
    pyreadstat.write_sav(
        TABLE, path, column_labels={"crp": label}, variable_value_labels={"smoke": {1: "Yes", 2: "No"}}
    )
    return path


def sheet(*formats, value=123):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["crp", "smoke"])
        for row, code in enumerate(formats, 1):
            page.write(row, 0, value, book.add_format({"num_format": code}))
            page.write(row, 1, "Yes")
    return opened(out.getvalue(), "new.xlsx")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    wb.train(spss(folder / "a.sav", "CRP (mg/L)"), "logistic", target="ill", repeats=1).save(folder / "a.wbmodel")
    return wb.open_model(folder / "a.wbmodel")


@pytest.mark.parametrize("label", ["CRP (mg/dL)", "CRP [mg%] on admission", "CRP, mg/dl", "CRP in g/L"])
def test_another_unit_in_a_label_is_refused(model, tmp_path, label):
    with pytest.raises(wb.WorkbenchError, match="was in mg/L in training"):
        model.predict(spss(tmp_path / "b.sav", label))


@pytest.mark.parametrize("code", ['0.0" mg/dL"', r"0\ \g\/\L", 'General "mg%";[Red]-0'])
def test_another_unit_in_a_number_format_is_refused(model, code):
    with pytest.raises(wb.WorkbenchError, match="was in mg/L in training"):
        model.predict(sheet(code, code))


def test_the_same_unit_in_a_format_is_scored_and_two_are_pointed_out(model):
    assert model.predict(sheet('0" mg/l"'))["p_1"].equals(model.predict(sheet("General"))["p_1"])
    assert codes(sheet('0" mg/l"', '0" mg/dl"')) == ["mixed-units"]


def test_milligrams_per_cent_are_per_decilitre():
    assert [same_unit("mg%", unit) for unit in ("mg/dL", "mg/100 ml", "mg/L", "%")] == [True, True, False, False]


@pytest.mark.parametrize(
    ("code", "shown"),
    [("000000", "000123"), ('"H"00000', "H00123"), (r"000\-000", "000-123"), ("00", "123"), ("0.00", "123")],
)
def test_a_number_is_written_with_the_zeros_that_its_format_shows(code, shown):
    assert sheet(code, "General").written("crp").tolist() == [shown, "123"]


def test_codes_are_read_through_the_value_labels_of_training(model):
    def scored(smoke):
        return model.predict(pd.DataFrame({"crp": 12.0, "smoke": smoke}))

    pd.testing.assert_frame_equal(scored([1, 2]), scored(["Yes", "No"]))
    assert (scored([1, 0])["flags"] != "").tolist() == [False, True]
