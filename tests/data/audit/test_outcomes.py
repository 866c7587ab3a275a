import numpy as np
import pytest

from tests.data.audit.invented import finding, gathered, markers, remedied

TABLE = markers(120).drop(columns="outcome").assign(died=[0, 0, 1] * 40)


@pytest.mark.parametrize("name", ["smoker", "diagnosis"])
def test_a_default_outcome_is_doubted_beside_a_likelier_one(name):
    table = TABLE.assign(**{name: ["a", "b"] * 60})
    doubt = finding(gathered(table), "guessed-outcome")
    assert (doubt.level, doubt.columns) == ("warning", (name,))
    assert "died" in doubt.done
    assert finding(gathered(table, target=name), "guessed-outcome") is None


def test_a_last_column_that_is_named_like_an_event_is_not_doubted():
    assert finding(gathered(TABLE.assign(readmitted=[0, 1] * 60)), "guessed-outcome") is None


@pytest.mark.parametrize(
    ("values", "choices"),
    [
        (["Dead", "Alive"] * 55 + ["Unknown"] * 10, {}),
        (["Dead", "Alive"] * 55 + ["Unknown"] * 10, {"positive": "Dead"}),
        ([0, 1] * 55 + [9] * 10, {}),
        ([*np.linspace(4, 12, 110), *[999] * 10], {}),
        ([*np.linspace(4, 12, 110), *[999] * 10], {"cut": 7}),
    ],
)
def test_an_outcome_that_means_unknown_is_found_and_its_rows_can_be_left_out(values, choices):
    cohort = remedied(gathered(markers(120).assign(outcome=values), **choices), "unknown-outcome")
    assert cohort.rows.tolist() == list(range(110))
    assert finding(cohort, "unknown-outcome") is None


def test_a_class_nine_among_digits_is_a_real_class():
    assert finding(gathered(markers(120).assign(outcome=list(range(10)) * 12)), "unknown-outcome") is None
