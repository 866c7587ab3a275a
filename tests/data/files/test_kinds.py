import pandas as pd
import pytest

from tests.data.files.reading import codes, opened, refusal, values

MEASURED = [str(40 + 1.5 * step) for step in range(30)]


def table(cells, separator=";"):
    return f"x{separator}dx\n" + "".join(f'"{cell}"{separator}flu\n' for cell in cells)


def read(*cells, separator=";", **reading):
    """A column's values, its type, and the codes of the findings."""
    dataset = opened(table(cells, separator), header_row=1, **reading)
    return values(dataset)["x"], dataset.guessed.kinds["x"], codes(dataset)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0", "1", "1"], [0, 1, 1]),
        ([" 7 ", "+.5", "1e3", "-2."], [7, 0.5, 1000, -2]),
        (["0,5", "1,250"], [0.5, 1.25]),
        (["1.250", "36.6"], [1.25, 36.6]),
        (["1.250", "62.0"], [1.25, 62]),
        (["198,000", "1,250,500"], [198_000, 1_250_500]),
        (["1.250,5", "7.000"], [1250.5, 7000]),
        (["1\u00a0250,5", "1'000"], [1250.5, 1000]),
        (["−3.5", "７２"], [-3.5, 72]),
        (["3", "", "?", "NA", "N/A", "NaN", "NULL", "."], [3, *[None] * 7]),
    ],
)
def test_numbers_in_any_spelling_are_numbers(cells, numbers):
    assert read(*cells) == (numbers, "number", [])


@pytest.mark.parametrize("cell", ["1.250", "1,250"])
def test_a_mark_that_could_be_either_is_refused_until_it_is_chosen(cell):
    assert f"line 3: '{cell}' in the column 'x' has either a decimal mark" in refusal(table(["7", cell]))
    assert read("7", cell, decimal=cell[1])[0] == [7, 1.25]
    assert read("7", cell, decimal=",."[cell[1] == ","])[0] == [7, 1250]


def test_other_columns_settle_the_mark_and_thousands_are_told():
    dataset = opened("bmi;sg;platelets\n24,5;1,010;198.000\n31;1,025;251.000\n")
    assert values(dataset) == {"bmi": [24.5, 31], "sg": [1.01, 1.025], "platelets": [198_000, 251_000]}
    assert [(finding.code, finding.columns) for finding in dataset.findings] == [("thousands-marks", ("platelets",))]


def test_between_commas_the_decimal_mark_is_a_point():
    assert read("1.010", "1.025", separator=",") == ([1.01, 1.025], "number", [])
    assert read("198,000", "251,000", separator=",") == ([198_000, 251_000], "number", ["thousands-marks"])


def test_a_column_typed_with_both_marks_is_read_and_told():
    assert read("36.6", "37,2") == ([36.6, 37.2], "number", ["decimal-marks"])


@pytest.mark.parametrize(
    ("rule", "numbers"), [(None, [5, 48, 200]), ("half", [2.5, 48, 200]), ("missing", [None, 48, None])]
)
def test_lab_values_beyond_a_limit_stay_numbers_and_are_told(rule, numbers):
    assert read("<5", "48", "≥ 200", beyond_limits=rule) == (numbers, "number", ["beyond-limits"])


def test_a_finding_gives_counts_and_lines_but_no_value():
    dataset = opened(table([*MEASURED, "<7.25", "clotted"]))
    text = " ".join(finding.text for finding in dataset.findings)
    assert ("line 32" in text, "line 33" in text, "7.25" in text, "clotted" in text) == (True, True, False, False)


def test_a_few_words_among_numbers_are_missing_and_are_told():
    numbers, kind, told = read("clotted", "-", *MEASURED)
    assert (numbers[:3], kind, told) == ([None, None, 40], "number", ["missing-words", "unreadable-values"])


def test_many_words_among_numbers_leave_text_until_the_type_is_chosen():
    cells = ["clotted"] * 10 + MEASURED
    assert read(*cells) == (cells, "text", ["mixed-column"])
    assert read(*cells, kinds={"x": "number"})[0][9:11] == [None, 40]


def test_one_unit_is_left_off_but_two_are_never_mixed():
    assert read("72.5 kg", "80kg", "64") == ([72.5, 80, 64], "number", ["units"])
    assert read("72.5 kg", "160 lb")[1:] == ("category", ["mixed-column"])


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120", "031"],
        ["1234567890123456789", "1234567890123456788"],
        ["None", "Mild", "none at all"],
        ["None", "1", "2"],
        ["+", "-", "Na"],
        ["<50", ">50"],
        ["0", "1", ">1"] * 5,
        ["1", "2a", "2b", "3"],
        ["1+", "2+", "0"],
        ["10 mg", "20 mg"] * 5,
        ["250.1", "428", "401.9", "V45.1"],
        ["1,2", "3", "2", "1,2,4"],
        ["AA", "Aa", "aa"],
        ["120/80", "135/90"],
        ["1.2.10", "3.4.11"],
        ["TRUE", "FALSE"],
    ],
)
def test_codes_grades_and_labels_keep_their_spelling(cells):
    assert read(*cells)[:2] == (cells, "category")


def test_labels_that_differ_in_case_or_spaces_are_one_label():
    found = read("Male", " male", "Male", "MALE.", "not  known", "not known", "not known")
    assert found == (["Male"] * 4 + ["not known"] * 3, "category", ["merged-labels"])
    assert read("fe\u0301e", "fée") == (["fée", "fée"], "category", [])


def test_labels_are_sorted_with_numbers_in_order():
    assert list(opened(table(["T10", "T2", "t1"])).frame["x"].cat.categories) == ["t1", "T2", "T10"]


def test_words_that_seldom_repeat_are_text():
    assert read(*(f"note {number}" for number in range(30)))[1] == "text"


@pytest.mark.parametrize("kind", ["category", "text"])
def test_a_chosen_type_keeps_the_spelling(kind):
    assert read("1.0", "1", "Male", "male", "NA", kinds={"X ": kind}) == (["1.0", "1", "Male", "male", None], kind, [])


def test_a_type_that_no_value_fits_is_refused():
    assert "line 2: 'flu' in the column 'dx' is not a number" in refusal(
        "x;dx\n1;flu\n2;gout\n", kinds={"dx": "number"}
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-09", "2023-11-28"],
        ["2024/3/9", "2023/11/28"],
        ["09/03/2024", "28/11/2023"],
        ["3/9/2024", "11/28/2023"],
        ["9.3.2024", "28.11.2023"],
        ["9 Mar 2024", "28th November 2023"],
        ["09MAR2024", "28-Nov-2023"],
        ["Mar 9, 2024", "Tuesday, November 28, 2023"],
        ["2024-03-09T02:00:00+02:00", "2023-11-27T18:30-0530"],
        ["3/9/2024 12:00 AM", "11/28/2023 0:00:00"],
    ],
)
def test_dates_in_any_spelling_are_dates(cells):
    assert read(*cells, "") == ([pd.Timestamp("2024-03-09"), pd.Timestamp("2023-11-28"), None], "date", [])


def test_many_timestamps_are_read_to_the_microsecond():
    moments = list(pd.date_range("2024-03-09 08:15:00.000250", periods=300, freq="61min"))
    assert read(*moments)[0] == moments


def test_dates_that_could_go_either_way_stay_text_until_the_order_is_chosen():
    cells = ["01/02/2024", "03/04/2024"]
    assert read(*cells) == (cells, "text", ["ambiguous-dates"])
    assert read(*cells, dates="day-first")[0][0] == pd.Timestamp("2024-02-01")
    assert read(*cells, dates="month-first")[0][0] == pd.Timestamp("2024-01-02")
    assert "line 2: '01/02/2024' in the column 'x' could have" in refusal(table(cells), kinds={"x": "date"})


def test_another_column_settles_the_order_of_dates():
    assert values(opened("born,seen\n28/11/1960,01/02/2024\n"))["seen"] == [pd.Timestamp("2024-02-01")]


def test_dates_written_both_ways_are_not_guessed():
    cells = ["13/01/2024", "01/14/2024", "02/03/2024"]
    assert read(*cells)[1:] == ("text", ["ambiguous-dates"])
    assert "line 3: '01/14/2024'" in refusal(table(cells), dates="day-first")


def test_a_year_of_two_digits_is_in_the_past_and_is_told():
    assert read("28/11/68") == ([pd.Timestamp("1968-11-28")], "date", ["short-years"])
    assert read("24-03-09", "23-11-28")[1:] == ("text", ["ambiguous-dates"])


def test_a_spreadsheets_count_of_days_is_pointed_out_and_read_on_request():
    content = "seen,visit_date,cost\n45360,20240309,45360\n45258,20231128,12000\n"
    assert [finding.columns for finding in opened(content).findings] == [("seen",), ("visit_date",)]
    dates = values(opened(content, kinds={"seen": "date", "visit_date": "date"}))
    assert dates["seen"] == dates["visit_date"] == [pd.Timestamp("2024-03-09"), pd.Timestamp("2023-11-28")]
