"""Whatever is in the registry reaches Python, the commands, the app and the reports."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import workbench as wb
from workbench.registry import ROUTINE_FROM_TABLE, VIEWS
from workbench.report.contents import result_document
from workbench.views.catalogue import parse_view, view_called
from workbench.views.kit.blocks import Paragraph, Supplement
from workbench.views.result_view import ResultView

OPTIONS = {
    "confusion": {"learner": "logistic"},
    "cell": {"learner": "logistic", "actual": "ill", "called": "well"},
    "prevalence": {"prevalence": 0.05},
    "subgroups": {"column": "unit"},
    "dependence": {"predictor": "pulse"},
}
STUDIES = {
    "selected": {"steps": "select k=2"},
    "weka-model": {"learners": "Logistic"},
    "tree": {"learners": "tree"},
    "survival": {"learners": ["cox", "rbf"], "follow_up": "weeks", "horizon": 20},
    "published": {"steps": "select k=1"},
    "sites": {"design": "site column=unit", "folds": None, "repeats": None},
}
FOR_NUMBERS = ("observed", "residuals")


@pytest.fixture
def ward(ward, request):
    """With a follow-up time, for the view that needs one."""
    study = STUDIES.get(getattr(request.node, "callspec", None) and request.node.callspec.params.get("name"), {})
    return ward.assign(weeks=np.random.default_rng(0).exponential(30, len(ward))) if "follow_up" in study else ward


def compared(table, name):
    if "comparison" not in VIEWS.look_up(name).suits:
        first = table if isinstance(table, wb.Dataset) else wb.load(table)
        first = replace(first, frame=first.frame[:100], source=first.source.changed(sha256="0" * 64))
        return wb.validate(wb.train(first, "logistic", folds=2, repeats=1), table), view_called(name, {})
    choices = {"target": "pulse", "learners": "linear"} if name in FOR_NUMBERS else {"learners": ["logistic", "rbf"]}
    return wb.compare(table, **{"folds": 3, "repeats": 1} | choices | STUDIES.get(name, {})), view_called(
        name, OPTIONS.get(name, {})
    )


def exhibits(comparison):
    blocks = (block for section in result_document(comparison.result).sections for block in section.blocks)
    return [each for each in blocks if not isinstance(each, Supplement | Paragraph)]


def test_the_registry_lists_every_routine_view_that_needs_the_table():
    usual = ResultView.routine.__func__
    kept = {name: kind for name, kind in VIEWS.classes().items() if kind.needs != "predictions"}
    routine = [name for name, kind in kept.items() if kind.is_routine or kind.routine.__func__ is not usual]
    assert routine == list(ROUTINE_FROM_TABLE)


@pytest.mark.parametrize("name", VIEWS)
def test_every_view_gives_a_table_and_a_chart_that_is_valid(ward, name):
    comparison, view = compared(ward, name)
    assert len(comparison.view(name, **OPTIONS.get(name, {})))
    assert parse_view(view.line()) == view
    if view.is_drawn():
        assert "vega-lite" in comparison.chart(name, **OPTIONS.get(name, {})).to_dict()["$schema"]


@pytest.mark.parametrize("name", VIEWS)
def test_every_view_goes_from_a_command_to_the_saved_report_unless_it_shows_patients(ward_csv, tmp_path, cli, name):
    comparison, view = compared(ward_csv, name)
    comparison.save(study := tmp_path / "a.wbstudy")
    status, out, _ = cli(
        "show", study, "--data", ward_csv, "--view", view.line(), "--json", "--save", tmp_path / "b.wbstudy"
    )
    assert status == 0 and json.loads(out)["views"][view.line()]
    assert view.title in cli("show", study, "--data", ward_csv, "--view", view.line())[1]
    saved = wb.open_study(tmp_path / "b.wbstudy")
    if view.shows_patients:
        assert not saved.reports(view) and view.name.encode() not in (tmp_path / "b.wbstudy").read_bytes()
        with pytest.raises(wb.WorkbenchError, match="single patients"):
            saved.add_to_report(view)
        return
    printed = exhibits(saved)
    saved.remove_from_report(view)
    assert len(exhibits(saved)) < len(printed)


@pytest.mark.parametrize("name", [name for name, kind in VIEWS.classes().items() if not kind.shows_patients])
def test_every_view_names_columns_and_learners_as_a_reader_knows_them(ward, tmp_path, name):
    labels = ["pulse,Heart rate,/min", "temperature,Core heat,°C", "unit,Setting,", "died_30d,Death,"]
    (tmp_path / "codebook.csv").write_text("\n".join(["name,label,unit", *labels]), encoding="utf-8")
    ward["died_30d"] = (ward.pop("outcome") == "ill").astype(int)
    ward.to_csv(tmp_path / "a.csv", index=False)
    comparison, view = compared(wb.load(tmp_path / "a.csv", codebook=tmp_path / "codebook.csv"), name)
    comparison.add_to_report(view)
    comparison.edit_report(sections=[view.section])
    shown = comparison.show(view)
    texts = [
        view.caption(comparison.result.titled),
        *shown.notes,
        shown.printed.cells.to_csv() if shown.printed else "",
    ]
    texts += ElementTree.fromstring(shown.to_bytes("svg")).itertext() if shown.draw else []
    texts += [] if shown.text else result_document(comparison.result).texts()
    assert not re.findall(r".{0,40}(?:pulse|temperature|died_30d|'unit'|unit [=:]|\brbf\b).{0,20}", "\n".join(texts))
    if name in ("importance", "dependence", "characteristics", "tree", "selected", "observed"):
        assert "Heart rate (/min)" in " ".join(texts)


def result_page():
    from workbench.ui.pages.result import show

    show()


@pytest.mark.parametrize("name", [name for name, kind in VIEWS.classes().items() if kind.tab])
def test_every_view_is_in_the_app_with_its_place_in_the_report(ward, name):
    from workbench.ui.result.options import option_key
    from workbench.ui.workspace import Workspace

    comparison, view = compared(ward, name)
    comparison.figures(view)
    space = Workspace(comparison=comparison, choices={"view": view.tab})
    space.looking = {option_key(name, key): str(value) for key, value in OPTIONS.get(name, {}).items()}
    page = AppTest.from_function(result_page, default_timeout=60)
    page.session_state["workspace"] = space
    page.run()
    assert not page.exception and view.title in [each.value for each in page.subheader]
    buttons = [
        each for each in page.button if f"{each.key} ".startswith(("add:", "remove:")) and f":{name} " in f"{each.key} "
    ]
    assert not view.shows_patients or any("row" in each.value for each in page.dataframe)
    assert len(buttons) == (not view.shows_patients)
    for button in buttons:
        before = comparison.reports(view)
        assert not button.click().run().exception
        assert comparison.reports(view) != before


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
    assert parse_view("subgroups cuts=50,70 column=age") == view_called(
        "subgroups", {"column": "age", "cuts": [50.0, 70.0]}
    )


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
    assert len({parse_view(line).line() for line in views}) == 6


def test_subgroups_follow_a_moved_threshold(ward):
    comparison = wb.compare(ward, learners="logistic", repeats=1)
    comparison.view("subgroups", column="unit")
    moved = comparison.at_threshold(0).view("subgroups", column="unit")
    assert set(moved.query("measure == 'sensitivity'")["value"]) == {1}
