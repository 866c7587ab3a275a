import altair as alt
import pandas as pd

from workbench.charts.screen import panels_of, spec_of
from workbench.charts.theme import themed


def two_panels():
    return alt.concat(*(alt.Chart(pd.DataFrame({"x": [at]})).mark_point().encode(x="x:Q") for at in (1, 2)))


def test_a_chart_on_screen_is_the_themed_chart_in_either_theme():
    for chart in (two_panels(), themed(two_panels())):
        for dark in (False, True, False):
            assert spec_of(chart, dark) == themed(chart, dark).to_dict()


def test_a_panel_carries_only_its_own_data():
    panels = panels_of(spec_of(two_panels(), False))
    assert [list(each["datasets"].values()) for each in panels] == [[[{"x": 1}]], [[{"x": 2}]]]
