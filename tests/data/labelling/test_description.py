import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.data.labelling.description import Description, parse_values


@pytest.mark.parametrize(
    "text",
    [
        "1=male|2=female",
        " 1 = male | 2 = female |",
        "1, male | 2, female",
        "1=male; 2=female",
        "1=male, 2=female",
        "1=male 2=female",
        "1: male\n2: female",
        "1 - male; 2 - female",
        '1="male", 2="female"',
    ],
)
def test_pairs_are_read_as_people_write_them(text):
    assert parse_values(text, "sex") == {"1": "male", "2": "female"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1=mild, or none|2=severe; 3=died", {"1": "mild, or none", "2": "severe; 3=died"}),
        ("1=A|B|2=C", {"1": "A|B", "2": "C"}),
        ("0=young, age <= 65; 1=age >= 66", {"0": "young, age <= 65", "1": "age >= 66"}),
        ("1, BMI=30 | -9, not known", {"1": "BMI=30", "-9": "not known"}),
        ("0,5=half|not done=none", {"0,5": "half", "not done": "none"}),
        ("AA=wild type|Aa=carrier|aa=affected", {"AA": "wild type", "Aa": "carrier", "aa": "affected"}),
        ("99=unknown", {"99": "unknown"}),
    ],
)
def test_a_label_may_hold_the_marks_that_part_others(text, values):
    assert parse_values(text, "x") == values


@pytest.mark.parametrize(
    "text", ["0-120", "18 - 90", "male|female", "Years, at entry", "continuous", "1, 2, 3", "M, F"]
)
def test_a_range_or_a_remark_lists_no_codes(text):
    assert parse_values(text, "x") == {}


def test_a_code_with_two_labels_is_refused():
    with pytest.raises(WorkbenchError, match="'01' of sex has two labels, 'male' and 'female'"):
        parse_values("1=male|01=female", "sex")


@pytest.mark.parametrize(
    ("line", "message"), [("sex", "describes nothing"), ("sex values=male", "1=male"), ("sex lable=x", "'label'")]
)
def test_a_mistaken_line_is_refused(line, message):
    with pytest.raises(WorkbenchError, match=message):
        Description.parse(line)


WORDS = st.text("ab1 ,;:|=\\<é-", min_size=1, max_size=8).map(lambda text: " ".join(text.split())).filter(bool)


@given(WORDS, WORDS, st.dictionaries(st.sampled_from(["1", "-2", "a=b", "x|y", "3,5", "n, a"]), WORDS))
def test_a_line_parses_back(name, label, values):
    said = Description(label=label, unit="", values=values)
    assert Description.parse(said.line(name)) == (name, said)
