import numpy as np
import pytest

from tests.data.audit.invented import finding, gathered, markers
from workbench.data.read import from_frame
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
