from typing import ClassVar, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from workbench.errors import WorkbenchError, listing, unknown
from workbench.options import Options


class Dose(Options):
    name: ClassVar[str] = "dose"

    route: Literal["oral", "iv"] = "oral"
    C: float | None = Field(None, gt=0)
    times_a_day: int = Field(1, ge=1, le=6)
    fasting: bool = False
    columns: tuple[str, ...] = ()


def test_a_line_leaves_out_defaults():
    assert Dose(route="iv", C=2.0, fasting=True).line() == "dose route=iv C=2 fasting=yes"


def test_option_names_take_any_case_and_hyphens():
    assert Dose.parse("dose c=0.5 Times-A-Day=3") == Dose(C=0.5, times_a_day=3)


@given(st.lists(st.text(st.characters(exclude_characters="\0"))), st.floats(1e-300, 1e300))
def test_any_options_parse_back_from_their_line(columns, cost):
    options = Dose(columns=tuple(columns), C=cost)
    assert Dose.parse(options.line()) == options


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dose rout=iv", "Did you mean 'route'"),
        ("dose route=orl", "'oral' or 'iv'"),
        ("dose C=-1", "greater than 0"),
        ("dose C=nan", "must be a number"),
        ("dose C = 1", "option=value"),
        ("dose C=1 C=2", "twice"),
        ("dose C=1 c=2", "twice"),
        ("dose columns='a", "quotation"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(line, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Dose.parse(line)


def test_an_unknown_name_gets_the_nearest_choice_and_a_short_list():
    message = str(unknown("column called", "CLAS", ["class", *(f"gene_{n}" for n in range(7000))]))
    assert "Did you mean 'class'?" in message
    assert message.endswith("gene_9 and 6,990 more.")


def test_a_listing_reads_as_a_sentence():
    assert [listing("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
