import json

import numpy as np
import pandas as pd
import pytest
import vl_convert

import workbench as wb

NAME = "a.b['c'] πίεση"


@pytest.fixture(scope="module")
def seen():
    rng = np.random.default_rng(0)
    table = {
        NAME: np.where(rng.random(20_000) < 0.1, np.nan, rng.normal(size=20_000)),
        "ward": rng.choice([f"ward {n}" for n in range(30)], 20_000),
        "admitted": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 900, 20_000), "D"),
        "outcome": rng.choice(["ill", "well"], 20_000),
    }
    return wb.inspect(pd.DataFrame(table))


@pytest.mark.parametrize(
    ("draw", "text"),
    [
        (lambda seen: seen.distribution_chart(NAME), NAME),
        (lambda seen: seen.distribution_chart("ward"), "(other)"),
        (lambda seen: seen.distribution_chart("admitted"), "2021-"),
        (lambda seen: seen.missing_chart(), NAME),
        (lambda seen: seen.missing_patterns_chart(), NAME),
    ],
)
def test_a_chart_holds_a_summary_and_prints_the_users_text(seen, draw, text):
    spec = draw(seen).to_dict()
    assert len(json.dumps(spec)) < 20_000
    assert text in vl_convert.vegalite_to_svg(spec)


def test_a_table_with_no_gaps_draws_empty_charts(ward):
    whole = wb.inspect(ward.dropna())
    for chart in (whole.missing_chart(), whole.missing_patterns_chart()):
        assert vl_convert.vegalite_to_svg(chart.to_dict()).startswith("<svg")
