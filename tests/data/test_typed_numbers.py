import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.data.typed_numbers import typed_number


@pytest.mark.parametrize(
    ("text", "number"),
    [("0,4", 0.4), (" 37,5 ", 37.5), ("0,005", 0.005), ("0.627", 0.627), ("-1,5", -1.5), ("1.234,5", 1234.5),
     ("1,234.5", 1234.5), ("251 000", 251000), ("2.2880", 2.288), ("1e-3", 0.001), (",5", 0.5)],
)  # fmt: skip
def test_a_point_or_a_comma_marks_the_decimals(text, number):
    assert typed_number(text) == number


@pytest.mark.parametrize(("text", "advice"), [("251,000", "251000 or 251"), ("2.288", "2288 or 2.2880")])
def test_what_reads_two_ways_is_refused_with_both_spellings(text, advice):
    with pytest.raises(WorkbenchError, match=f"two ways. Type either {advice}.$"):
        typed_number(text)


@pytest.mark.parametrize("text", ["", "abc", "<5", "5 mg", "inf", "nan", "1,2,3"])
def test_other_text_is_no_number(text):
    with pytest.raises(WorkbenchError, match="not a number"):
        typed_number(text)


def test_a_count_is_whole_and_within_its_limits():
    assert typed_number("1,500", whole=True) == 1500
    for text, why in (("2,5", "whole"), ("1", "at least 2"), ("11", "at most 10")):
        with pytest.raises(WorkbenchError, match=why):
            typed_number(text, whole=True, least=2, most=10)


@given(st.integers(-99999, 99999), st.sampled_from([1, 2, 4, 5]), st.sampled_from(".,"))
def test_decimals_that_cannot_be_thousands_always_read_back(digits, places, mark):
    text = f"{digits / 10**places:.{places}f}"
    assert typed_number(text.replace(".", mark)) == float(text)
