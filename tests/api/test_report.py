"""The report is built on purpose, and is saved with the study."""

import shlex

import pytest

import workbench as wb
from workbench.report.contents import result_document
from workbench.views.subgroups import Subgroups
from workbench.views.threshold import AtThreshold

QUICK = {"learners": ["logistic", "rbf"], "folds": 4, "repeats": 1}


def said(comparison):
    texts = []
    result_document(comparison.completed()).reworded(lambda text: texts.append(text) or text)
    return " ".join(texts)


@pytest.fixture
def built(ward_csv):
    comparison = wb.compare(ward_csv, **QUICK).at_threshold(0.3)
    comparison.edit_report(title="Our ward", notes="Second quarter.")
    comparison.add_to_report("prevalence", prevalence=0.05)
    comparison.add_to_report("subgroups column=unit")
    comparison.remove_from_report("roc")
    return comparison


def test_ppv_at_another_prevalence_is_reported(built):
    rows = built.predictions().query("learner == 'logistic'")
    found, false = ((rows.predicted[rows.actual == label] == "ill").mean() for label in ("ill", "well"))
    assert f"{0.05 * found / (0.05 * found + 0.95 * false):.3f}" in said(built)
    assert "at a prevalence of 5%" in said(built)


def test_a_study_reopened_without_its_table_gives_the_same_report(built, tmp_path):
    built.save(tmp_path / "a.wbstudy")
    text = said(wb.open_study(tmp_path / "a.wbstudy"))
    assert text == said(built)
    assert all(words in text for words in ("Our ward", "Second quarter.", "by 'unit'", "Characteristics", "Riley"))
    assert "ROC curves" not in text


def test_a_run_in_the_history_has_its_characteristics_and_sample_size(ward_csv, cli):
    cli("compare", ward_csv, "--learner", "logistic", "--repeats", 1)
    [entry] = wb.History().entries()
    assert set(wb.History().open(entry.id).kept) == {"characteristics", "sample-size"}


def test_looking_and_a_files_own_settings_change_no_report(ward, tmp_path):
    comparison = wb.compare(ward, **QUICK)
    before = comparison.study_bytes()
    for cut in (70, 80):
        comparison.show(Subgroups(column="pulse", cuts=(cut,)))
    comparison.view("threshold", threshold=0.2)
    comparison.report(tmp_path / "a.xlsx", title="Just this once")
    assert comparison.study_bytes() == before


def test_reported_subgroups_follow_a_moved_threshold(built):
    table = built.at_threshold(0).completed().kept["subgroups column=unit"].frame
    assert set(table.query("measure == 'sensitivity'")["value"]) == {1}


def test_without_the_table_subgroups_stay_and_say_which_threshold_they_have(built, tmp_path):
    built.save(tmp_path / "a.wbstudy")
    moved = wb.open_study(tmp_path / "a.wbstudy").at_threshold(0.6)
    [table] = [
        each for each in result_document(moved.completed()).exhibits() if each.caption == "Performance by 'unit'."
    ]
    assert "moved to 0.3" in table.note and "before the threshold was changed" in table.note
    with pytest.raises(wb.WorkbenchError, match="needs the table"):
        moved.view("subgroups", column="unit")


def test_the_command_the_script_and_a_new_run_repeat_the_report(built, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(built.command_line())[1:], "--save", "a.wbstudy")[0] == 0
    exec(built.python_script(), names := {})
    for again in (wb.open_study("a.wbstudy"), names["result"], wb.run("a.wbstudy")):
        assert again.result.report == built.result.report
        assert again.scores().equals(built.scores())
        assert again.result.kept.keys() == built.completed().kept.keys()


def test_under_a_rule_the_threshold_view_agrees_with_the_table_of_scores(ward):
    comparison = wb.compare(ward, threshold="sensitivity=0.9", **QUICK)
    view, scores = (
        each.set_index(["learner", "measure"]) for each in (comparison.view("threshold"), comparison.scores())
    )
    shared = view.index.intersection(scores.index)
    assert len(shared) == 20 and view.loc[shared].equals(scores.loc[shared])


def test_the_positive_class_is_named_beside_every_sensitivity(ward):
    comparison = wb.compare(ward.assign(outcome=(ward.outcome == "ill") + 1), **QUICK)
    named = f"The positive class is outcome = {comparison.result.study.positive}"
    assert named in repr(comparison)
    for view in (AtThreshold(), Subgroups(column="unit")):
        assert named in comparison.show(view).reading


def test_removing_a_view_that_is_not_there_is_refused(built):
    with pytest.raises(wb.WorkbenchError, match="no view 'subgroups column=pulse'"):
        built.remove_from_report("subgroups", column="pulse")
