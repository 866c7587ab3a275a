import struct
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.data.files.reading import opened
from workbench import WorkbenchError, load
from workbench.data.codebook import Codebook, Entry
from workbench.data.filters import parse_filter
from workbench.data.write import losses


def lab(*cells, **reading):
    return opened("x;n\n" + "".join(f"{cell};1\n" for cell in (*cells, "61.5")), header_row=1, **reading)


def meets(dataset, condition):
    return bool(parse_filter(f"x {condition}").holds(dataset)[0])


@pytest.mark.parametrize(
    ("cell", "met", "unmet", "unknown"),
    [
        ("<50", ["< 50", "<= 50", "!= 50", "< 60", ">= 0", "not in 50,60"], [">= 50", "> 50", "= 50"], ["< 40", "= 9"]),
        (">200", ["> 200", ">= 200", "!= 200"], ["<= 200", "< 200", "in 1,200"], ["> 300", "in 1,300"]),
        ("≤5", ["<= 5", "< 6"], ["> 5"], ["< 5", ">= 5", "= 5"]),
        ("90+", [">= 90", "> 89"], ["< 90"], ["> 90", "<= 90", "!= 90"]),
        (">=7,5", [">= 7.5"], ["< 7.5"], ["> 7.5"]),
    ],
)
def test_a_value_beyond_a_limit_is_on_its_side_or_is_asked_about(cell, met, unmet, unknown):
    dataset = lab(cell)
    assert [meets(dataset, each) for each in met + unmet] == [True] * len(met) + [False] * len(unmet)
    for each in unknown:
        with pytest.raises(WorkbenchError, match=r"in 1 row.*--beyond-limits"):
            meets(dataset, each)


@pytest.mark.parametrize(
    ("rule", "answers"), [("limit", [False, True, True]), ("half", [True, False, True]), ("missing", [False] * 3)]
)
def test_the_option_settles_it(rule, answers):
    assert [meets(lab("<50", beyond_limits=rule), each) for each in ("< 40", ">= 40", "< 50")] == answers


def test_grades_with_a_limit_are_compared_too():
    dataset = opened("x,n\n" + ">2,1\n0,1\n1,1\n2,1\n" * 6)
    assert (dataset.guessed.kinds["x"], meets(dataset, "> 2"), meets(dataset, "= >2")) == ("category", True, True)


@pytest.mark.parametrize("cell", ["5.699999809265137", "5.69999980926514", "5.69999981", "5.6999998"])
def test_a_widened_single_is_the_number_that_was_meant(cell):
    assert [meets(lab(cell), each) for each in (">= 5.7", "= 5.7", "< 5.7")] == [True, True, False]


def test_singles_fall_on_their_side_of_every_cut():
    tenths = np.arange(1, 200)
    dataset = load(pd.DataFrame({"x": (tenths / 10).astype(np.float32)}))
    assert all(((dataset.compared("x", [cut / 10]) >= cut / 10) == (tenths >= cut)).all() for cut in tenths.tolist())


def test_doubles_and_record_numbers_near_the_limit_stay_apart():
    assert not meets(lab("5.6999999"), ">= 5.7")
    assert not meets(lab("100000008"), "= 100000010")


@pytest.mark.parametrize("width", [3, 4, 6])
def test_a_short_numeric_of_sas_is_the_number_that_was_meant(width):
    short = [struct.unpack(">d", struct.pack(">d", each)[:width].ljust(8, b"\0"))[0] for each in (5.7, 5.69)]
    dataset = replace(load(pd.DataFrame({"x": short})), codebook=Codebook({"x": Entry(stored_bytes=width)}))
    assert (dataset.compared("x", [5.7]) >= 5.7).tolist() == [True, False]


def test_converting_says_that_the_limits_are_lost():
    assert [finding.code for finding in losses(lab("<50"), ".csv")] == ["limits-lost"]
