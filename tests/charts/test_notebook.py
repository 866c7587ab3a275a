import pickle
import sys
from types import SimpleNamespace

import altair as alt
import pandas as pd
import pytest

import workbench as wb
from workbench.charts.theme import themed

LONG = alt.Chart(pd.DataFrame({"x": range(6000)})).mark_point().encode(x="x:Q")


def test_our_charts_have_no_limit_of_rows_and_the_users_own_keep_theirs():
    (rows,) = themed(LONG).to_dict()["datasets"].values()
    assert len(rows) == 6000
    with pytest.raises(alt.MaxRowsError):
        LONG.to_dict()


def test_a_transformer_for_other_charts_writes_no_file_of_our_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with alt.data_transformers.enable("json"):
        themed(LONG).to_dict()
        assert alt.data_transformers.active == "json"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("chart", [LONG, LONG + LONG, LONG | LONG, LONG & LONG, alt.concat(LONG), LONG.facet("x:N")])
def test_every_kind_of_chart_stays_offline_when_changed_or_pickled(chart):
    changed = pickle.loads(pickle.dumps(themed(themed(chart)).properties(title="Mine")))
    assert changed._repr_mimebundle_()["text/html"].startswith("<iframe")


def test_every_chart_of_a_table_is_offline(ward):
    seen, made = wb.inspect(ward), wb.map(ward, "pca")
    charts = [seen.missing_chart(), seen.missing_patterns_chart(), made.chart(), wb.inside(ward, "tree").tree().chart]
    charts += [wb.compare(ward, learners="logistic", repeats=1).chart("roc")]
    assert all(chart._repr_mimebundle_()["text/html"].startswith("<iframe") for chart in charts)


def test_a_renderer_that_the_user_chose_is_used():
    with alt.renderers.enable("json"):
        assert "application/json" in themed(LONG)._repr_mimebundle_()[0]


def test_show_hands_a_solid_map_to_the_notebook(ward, monkeypatch):
    figure, shown = wb.map(ward, "pca", dimensions=3).chart(), []
    shell, display = SimpleNamespace(kernel=None), SimpleNamespace(display=shown.append)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell, display=display))
    figure.show()
    assert shown[0] is figure
