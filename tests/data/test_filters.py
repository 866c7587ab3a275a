from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.data.dataset import Dataset, Source
from workbench.data.filters import Filter, filter_line, parse_filter
from workbench.errors import WorkbenchError

TABLE = pd.DataFrame(
    {
        "age": [17, 18, 70, np.nan],
        "sex": pd.Categorical(["F", "M", None, "F"]),
        "days in bed": [1, 2, 3, 4],
        "band": pd.Categorical(["<50", "a, b", ">50", "<50"]),
        "grade": pd.Categorical(["1", "2", "10", "2"]),
        "seen": pd.to_datetime(["2024-01-30 00:00", "2024-01-31 15:00", "2024-02-01 00:00", None]),
    }
)
WARD = Dataset(TABLE, Source(name="ward.csv", sha256=""))


def kept(line):
    condition = parse_filter(line, TABLE.columns)
    return np.flatnonzero(condition.holds(WARD)).tolist()


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("age >= 18", [1, 2]),
        ("age<18", [0]),
        ("age != 18", [0, 2]),
        ("age in 17, 70.0", [0, 2]),
        ("age is missing", [3]),
        ("sex IS NOT MISSING", [0, 1, 3]),
        ("sex = f", [0, 3]),
        ("sex != F", [1]),
        ("days in bed > 2", [2, 3]),
        ("days in bed not in 1,2", [2, 3]),
        ("band = <50", [0, 3]),
        ('band in >50, "a, b"', [1, 2]),
        ("grade > 1", [1, 2, 3]),
        ("seen <= 2024-01-31", [0, 1]),
    ],
)
def test_a_filter_keeps_the_rows_that_meet_it(line, rows):
    assert kept(line) == rows


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("age", "Write a column, an operator and a value"),
        ("age >", "needs a value"),
        ("age > 18 and sex = F", "filter of its own"),
        ("age > len('abc')", "needs a number"),
        ("sex = FF", "Did you mean 'F'"),
        ("seen > 01/02/2024", "such as 2024-01-31"),
        ("sex > 1", "must be a number"),
    ],
)
def test_a_bad_filter_is_explained(line, message):
    with pytest.raises(WorkbenchError, match=message):
        kept(line)


TEXT = st.text("ab é,\"'=<in\n", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(TEXT, st.sampled_from(["=", "!=", "in", "not in"]), st.lists(TEXT, min_size=1, max_size=3))
def test_a_built_line_parses_back(column, operator, values):
    values = values if operator.endswith("in") else values[:1]
    assert parse_filter(filter_line(column, operator, values), [column]) == Filter(column, operator, tuple(values))


@given(st.text('age sx,"=<>!in1.-\n\r\0', max_size=14))
def test_any_text_gives_a_filter_or_a_clear_error(line):
    try:
        assert replace(parse_filter(line), column="age").holds(WARD).shape == (4,)
    except WorkbenchError as error:
        assert "filter" in str(error) or "list" in str(error)
