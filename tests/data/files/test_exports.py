"""Habits of laboratory systems, databases and survey tools."""

import pytest

from tests.data.files.reading import codes, opened, values

ORDINARY = list(range(20, 40))


def column_with(*cells):
    return opened("id,x\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate([*ORDINARY, *cells])))


def test_a_flagged_result_keeps_its_number():
    dataset = column_with("145 H", "3.1L", "52*", "61 (H)")
    assert (values(dataset)["x"], codes(dataset)) == ([*ORDINARY, 145, 3.1, 52, 61], ["lab-flags"])


def test_litres_are_not_taken_for_a_low_flag():
    dataset = column_with("1.5 L")
    assert (values(dataset)["x"][-1], codes(dataset)) == (None, ["unreadable-values"])


def test_an_age_of_ninety_or_more_is_a_limit_but_a_dipstick_grade_is_a_label():
    dataset = column_with("90+", "90+")
    assert (values(dataset)["x"][-1], codes(dataset)) == (90, ["beyond-limits"])
    assert values(opened("id,x\n1,0\n2,1+\n3,2+\n4,0\n"))["x"] == ["0", "1+", "2+", "0"]


def test_initials_and_their_words_are_one_label():
    table = values(opened("a,b\nYes,M\nY,B\nYes,Male\nN,M\nNo,B\nNo,M\n"))
    assert table == {"a": ["Yes"] * 3 + ["No"] * 3, "b": ["M", "B", "Male", "M", "B", "M"]}


@pytest.mark.parametrize("last", ["(3 rows)", "(3 rows affected)", "3 rows selected."])
def test_a_databases_count_of_rows_is_no_patient(last):
    assert values(opened(f"dx|age\nflu|61\ngout|47\nflu|55\n{last}\n"))["age"] == [61, 47, 55]


def test_two_rows_of_descriptions_under_the_names_are_no_patients():
    rows = "".join(f"{age},{age / 2}\n" for age in ORDINARY)
    assert values(opened(f"age,bmi\nYour age,Your BMI\nQID-a,QID-b\n{rows}"))["age"] == ORDINARY


def test_a_separator_after_the_only_name_loses_no_row():
    assert values(opened("dx;\nflu\ngout\n\nflu\n"))["dx"] == ["flu", "gout", "flu"]
