import numpy as np
import pandas as pd
import pytest

import workbench as wb

NO = None
TABLE = pd.DataFrame(
    {
        "w": [70, 80, NO, 0],
        "serum na": [1, 2, 3, 4],
        "bp": ["120/80", "130 / 85", "n.r.", NO],
        "crp": ["<5", "5", "12", "<5"],
        "upper": [5, 5, 5, 6],
        "icd": ["I21.4", "e11", "I10", NO],
        "sex": ["male", "female", "male", NO],
        "smoker": ["yes", "no", "yes", "no"],
        "came": pd.to_datetime(["2024-01-31", "2024-03-01", "2020-01-01 12:00", NO], format="ISO8601"),
        "left": pd.to_datetime(["2024-03-01", "2024-03-02", "2020-01-01 18:00", "2020-01-01"], format="ISO8601"),
    }
)


def column(formula, **reading):
    found = wb.load(TABLE, derive=f"x = {formula}", **reading).frame["x"]
    return [None if pd.isna(each) else each for each in found]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("w / [serum na] ^ 2", [70, 20, NO, 0]),
        ("-2 ^ 2 + 2 ^ 3 ^ 2 × W", [35836, 40956, NO, -4]),
        ("1 ^ w", [1, 1, NO, 1]),
        ("part(bp, '/', 2)", [80, 85, NO, NO]),
        ('part(bp, "/", 1) - part(bp, "/", 2)', [40, 45, NO, NO]),
        ("left(icd, 3)", ["I21", "e11", "I10", NO]),
        ('starts(icd, "I2", "E1")', ["yes", "yes", "no", NO]),
        ('if(w > 75, "high", w > 0, "low", missing)', ["low", "high", NO, NO]),
        ("smoker + (w > 75)", [1, 1, NO, 0]),
        ("smoker or w > 75", ["yes", "yes", "yes", "no"]),
        ("smoker and w > 75", ["no", "no", NO, "no"]),
        ('sex != "Male"', ["no", "yes", "no", NO]),
        ("1 < `serum na` <= 3", ["no", "yes", "yes", "no"]),
        ("w not in (70, 0)", ["no", "yes", NO, "no"]),
        ("w is missing", ["no", "no", "yes", "no"]),
        ("w * 0 + 1.4 - 1.1 >= 0.3", ["yes", "yes", NO, "yes"]),
        ("hours(came, left)", [720, 24, 6, NO]),
        ("left - came", [30, 1, 0.25, NO]),
        ("floor(months(came, left))", [1, 0, 0, NO]),
        ("year(came + 335) * 100 + month(left)", [202403, 202503, 202001, NO]),
        ('came <= "2020-01-01"', ["no", "no", "yes", NO]),
        ("crp < 5", ["yes", "no", "no", "yes"]),
        ("5 <= crp", ["no", "yes", "yes", "no"]),
        ("crp < upper", ["yes", "no", "no", "yes"]),
    ],
)
def test_a_formula_gives(formula, expected):
    assert column(formula) == expected


def test_a_cell_that_may_lie_on_either_side_is_asked_about_as_for_a_filter():
    for formula in ("crp < 3", "upper - 1 > crp"):
        with pytest.raises(wb.WorkbenchError, match="--beyond-limits"):
            column(formula)
    assert column("crp < 3", beyond_limits="half") == ["yes", "no", "no", "yes"]


def test_what_has_no_answer_is_missing_and_counted():
    dataset = wb.load(TABLE, derive=["x = log(w)", "y = if(w > 0, 1 / w, 0)"])
    counts = list(dataset.source.changes[0].counts.values())
    [finding] = [each for each in dataset.findings if each.code == "derived-missing"]
    assert counts == [2, 1, 1] and finding.columns == ("x",) and "in 1 row" in finding.seen
    assert np.isnan(dataset.frame.x[3]) and dataset.frame.y[3] == 0


def test_dates_in_the_wrong_order_are_noticed():
    assert "negative-time" in [each.code for each in wb.load(TABLE, derive="x = days(left, came)").findings]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("x = w / smokr", "character 9 ('smokr'): there is no column called 'smokr'. Did you mean 'smoker'?"),
        ("x = serum na + 1", "needs brackets"),
        ('x = "serum na" > 2', "For the column, write [serum na]"),
        ("x = w * 0,5", "character 10 (',5'): write a decimal with a point"),
        ("x = if(w > 0,5, 1, 0)", "a decimal has a point"),
        ("x = (w", "at its end: a bracket is not closed"),
        ("w + 1", "must start with the new column's name"),
        ("w = w * 2", "already has a column called w"),
        ('x = sex = "mael"', "Did you mean 'male'?"),
        ("x = sex + 1", "character 5 ('sex'): this is text, where a number is needed"),
        ("x = years(w, came)", "this is a number, where a date is needed"),
        ("x = w = missing", "is missing"),
        ("x = w.__class__", "no column called"),
        ("x = __import__('os')", "no function called"),
        ("x = " + "abs(" * 60 + "w" + ")" * 60, "nested more than 50 deep"),
        ("x = " + "w + " * 1000 + "w", "the most allowed is 4,000"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_told_with_its_place(line, said):
    with pytest.raises(wb.WorkbenchError) as caught:
        wb.load(TABLE, derive=line)
    assert said in str(caught.value)


def test_a_long_sum_is_not_deep():
    assert column(" + ".join(["w"] * 900))[0] == 63_000


def test_a_formula_takes_a_label_or_its_code(tmp_path):
    (tmp_path / "book.csv").write_text("name,values\nstage,1=mild|2=moderate|3=severe\n")
    lines = ["a = stage = 3", 'b = stage = "severe"', "c = stage > 2", "d = stage * 2"]
    frame = wb.load(pd.DataFrame({"stage": [1, 3, 2]}), codebook=tmp_path / "book.csv", derive=lines).frame
    assert frame.a.tolist() == frame.b.tolist() == frame.c.tolist() == ["no", "yes", "no"]
    assert frame.d.tolist() == [2, 6, 4]
