"""Every view's chart, with names and sizes that could break Vega."""

import json
import re
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert

import workbench as wb
from tests.results import invented
from workbench.api.comparison import Comparison
from workbench.charts.confusion import confusion_chart
from workbench.charts.theme import share_axis, shortened, themed, tip
from workbench.registry import VIEWS

MARK = "zq"
NAMES = [f'{MARK}"+(6*7)+"', f"{MARK}\\", f'{MARK}\\"+(6*7)//', "constructor"]
CHARTED = [name for name, view in VIEWS.classes().items() if view.is_drawn()]
FOR_NUMBERS = ("observed", "residuals")


def expressions(part):
    """All that Vega would evaluate in a compiled chart."""
    for key, each in part.items() if isinstance(part, dict) else enumerate(part):
        if isinstance(each, dict | list):
            yield from expressions(each)
        elif key in ("signal", "expr", "test", "update", "init"):
            yield str(each)


def drawn(chart):
    """The text that a reader sees, and the expressions behind it."""
    vega = vl_convert.vegalite_to_vega(chart.to_dict(validate=False))
    return " | ".join(ElementTree.fromstring(vl_convert.vega_to_svg(vega)).itertext()), " ".join(expressions(vega))


@pytest.fixture(scope="module", params=NAMES)
def named(request):
    """A name, and comparisons in which it is a column, a category, a class and the numeric outcome."""
    name, rng = request.param, np.random.default_rng(0)
    pulse = rng.normal(size=120)
    outcome = np.where(pulse + rng.normal(size=120) > 0, name, "well")
    table = pd.DataFrame({name: pulse, "unit": rng.choice([name, "icu"], 120), "outcome": outcome})
    quick = {"folds": 3, "repeats": 1}
    choices = {"learners": ["logistic", "rbf", "tree", "majority"], "steps": "select k=2"}
    classes = wb.compare(table, target="outcome", positive=name, **choices, **quick)
    one = {"target": "outcome", "positive": name, "learners": "logistic"}
    followed = table.assign(days=rng.uniform(1, 100, 120))
    return (
        name,
        classes,
        {
            **dict.fromkeys(FOR_NUMBERS, wb.compare(table, target=name, learners="linear", **quick)),
            "sites": wb.compare(table, design="site column=unit", **one),
            "survival": wb.compare(followed, follow_up="days", horizon=50, **one, **quick),
        },
    )


@pytest.mark.parametrize("view", CHARTED)
def test_a_name_is_drawn_and_never_evaluated(named, view):
    name, classes, others = named
    options = {"confusion": {"learner": "logistic"}, "subgroups": {"column": "unit"}, "dependence": {"predictor": name}}
    shown, evaluated = drawn(others.get(view, classes).chart(view, **options.get(view, {})))
    assert re.search("ogistic|Linear|RBF", shown) or view in ("importance", "selected", "tree", "survival")
    assert MARK not in evaluated
    if view in ("classes", "confusion", "risks", "subgroups", "importance", "dependence", "sites"):
        assert name in shown


@pytest.mark.parametrize("name", NAMES)
def test_a_tooltip_shows_a_name_as_its_title(name):
    points = alt.Chart(pd.DataFrame({"x": [1], "text": ["a"]})).mark_point()
    _, evaluated = drawn(
        themed(points.encode(alt.X("x:Q", title=shortened([name])[name]), tooltip=[tip("text", name)]))
    )
    assert name[:2] in evaluated and '"+(6*7)' not in evaluated and f"{MARK}\\" not in evaluated


@pytest.mark.parametrize("view", ["roc", "decision", "risks", "precision-recall"])
def test_fifty_learners_are_all_drawn(view):
    result = invented(skills={f"svm {number}": 1 for number in range(50)})
    assert "svm 49" in json.dumps(Comparison(result).chart(view).to_dict(validate=False))


def test_a_full_matrix_of_a_hundred_classes_is_drawn():
    counts = pd.DataFrame(np.ones((100, 100)), *[[f"type {number}" for number in range(100)]] * 2)
    assert "type 99" in drawn(confusion_chart(counts))[0]


@pytest.mark.parametrize("top", [0.05, 0.15, 0.25, 0.75, 1])
def test_the_ticks_of_a_risk_say_where_they_stand(top):
    points = alt.Chart(pd.DataFrame({"x": [0]})).mark_point().encode(alt.X("x:Q", title=None, **share_axis(top)))
    assert [float(tick) for tick in drawn(points)[0].split(" | ")] == pytest.approx(np.linspace(0, top, 6))
