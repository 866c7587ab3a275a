import numpy as np
import pytest

from tests.data.audit.invented import finding, gathered, markers
from workbench.data.read import from_frame
from workbench.errors import WorkbenchError
from workbench.steps.missing import Missing
from workbench.study.gather import gather_test

TEST = markers(100, seed=1)


def shifted(training, test):
    return finding(gather_test(gathered(training), from_frame(test)), "test-values")


@pytest.mark.parametrize("values", [TEST["m0"] * 88.4, np.nan, TEST["m0"].mask(TEST.index < 10, 999)])
def test_another_unit_an_empty_column_and_new_codes_are_found(values):
    assert shifted(markers(), TEST.assign(m0=values)).columns == ("m0",)


@pytest.mark.parametrize(("rows", "columns"), [(20, 4), (60, 1000), (300, 200)])
def test_like_patients_are_quiet(rows, columns):
    assert shifted(markers(rows, columns), markers(100, columns, seed=1)) is None


def test_a_few_values_near_zero_do_not_speak_against_a_column_of_amounts():
    amounts = np.linspace(50, 150, 100)
    test = TEST.assign(m0=np.where(TEST.index < 10, -1, amounts))
    assert shifted(markers().assign(m0=np.resize(amounts, len(markers()))), test) is None


def test_codes_1_and_2_in_place_of_0_and_1_are_found_in_a_few_rows():
    training = markers().assign(m0=np.random.default_rng(2).integers(0, 2, len(markers())))
    assert "3 of 6 with another code" in shifted(training, TEST[:6].assign(m0=[1, 2] * 3)).seen


def test_a_test_file_in_another_unit_is_refused():
    training, test = (table.assign(m0=table["m0"].round(2).astype(str)) for table in (markers(), TEST))
    with pytest.raises(WorkbenchError, match="m0 is in mg/dL here, but was in mg/L"):
        shifted(training.assign(m0=training["m0"] + " mg/L"), test.assign(m0=test["m0"] + " mg/dL"))


def test_a_code_that_a_step_treats_as_missing_is_no_shift():
    test = from_frame(TEST.assign(m0=TEST["m0"].mask(TEST.index < 10, 999)))
    assert finding(gather_test(gathered(markers()), test, [Missing(values=("999",))]), "test-values") is None
