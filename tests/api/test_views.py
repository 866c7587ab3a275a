import numpy as np
import pytest

import workbench as wb
from workbench.api.views import VIEWS, parse_view, view_key

OPTIONS = {
    "confusion": {"learner": "logistic"},
    "cell": {"learner": "logistic", "actual": "ill", "called": "well"},
    "prevalence": {"prevalence": 0.05},
    "subgroups": {"column": "unit"},
    "dependence": {"predictor": "pulse"},
}
FOR_NUMBERS = ("observed", "residuals")


@pytest.mark.parametrize("name", VIEWS)
def test_every_view_gives_a_table_that_prints_and_a_chart_that_is_valid(ward, name):
    choices = {"target": "pulse", "learners": "linear"} if name in FOR_NUMBERS else {"learners": ["logistic", "rbf"]}
    comparison, options = wb.compare(ward, folds=3, repeats=1, **choices), OPTIONS.get(name, {})
    assert len(VIEWS[name].printed(comparison.view(name, **options)).cells)
    if VIEWS[name].chart:
        assert "vega-lite" in comparison.chart(name, **options).to_dict()["$schema"]


def test_a_view_that_needed_the_table_is_saved_and_opens_without_it(ward_csv, tmp_path):
    comparison = wb.compare(ward_csv, learners="logistic", repeats=1)
    importance = comparison.view("importance")
    comparison.save(tmp_path / "ward.wbstudy")
    opened = wb.open_study(tmp_path / "ward.wbstudy")
    np.testing.assert_array_equal(opened.view("importance").value, importance.value)
    with pytest.raises(wb.WorkbenchError, match=r"needs the table ward\.csv"):
        opened.view("subgroups", column="unit")
    with_table = wb.open_study(tmp_path / "ward.wbstudy", ward_csv)
    assert set(with_table.view("subgroups", column="unit").subgroup) == {"clinic", "icu", "ward"}


def test_a_views_line_gives_typed_options():
    assert parse_view("subgroups cuts=50,70 column=age") == ("subgroups", {"column": "age", "cuts": [50.0, 70.0]})


@pytest.mark.parametrize(
    ("line", "cause"),
    [("rok", "Did you mean 'roc'"), ("subgroups", "needs the option column"), ("prevalence prevalence=x", "number")],
)
def test_a_bad_view_is_explained(line, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        parse_view(line)


def test_different_options_never_share_a_key():
    lines = ["", "label=0.2", "explained=0.2"], ["column=a:1", "column=a label=1", "column=a cuts=1"]
    views = [f"{name} {line}" for name, some in zip(("sample-size", "subgroups"), lines, strict=True) for line in some]
    assert len({view_key(*parse_view(line)) for line in views}) == 6


def test_subgroups_follow_a_moved_threshold(ward):
    comparison = wb.compare(ward, learners="logistic", repeats=1)
    comparison.view("subgroups", column="unit")
    moved = comparison.at_threshold(0).view("subgroups", column="unit")
    assert set(moved.query("measure == 'sensitivity'")["value"]) == {1}
