from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from tests.store.made_up import made_up_result
from workbench.store.history import History
from workbench.store.side_by_side import side_by_side

FIRST = made_up_result()
SECOND = replace(made_up_result(seed=1), roles={"age": "predictor", "state": "outcome"}, findings=()).at_threshold(0.3)


def test_only_the_settings_that_differ_are_listed():
    settings = side_by_side([("same", FIRST), ("same", SECOND)]).settings
    assert list(settings) == ["Setting", "1. same", "2. same"]
    assert settings.to_numpy().tolist() == [
        ["Extra predictors", "$array", "none"],
        ["Threshold", "youden", "0.3, moved afterwards"],
    ]


def test_each_run_keeps_its_own_scores():
    found = side_by_side([("a", FIRST), ("b", SECOND)]).scores.query("measure == 'auc'")["value"]
    for value, result in zip(found, (FIRST, SECOND), strict=True):
        y, risk = result.held_out.y, result.runs[0].values[:, 1]
        assert value == pytest.approx((roc_auc_score(y[:20], risk[:20]) + roc_auc_score(y[20:], risk[20:])) / 2)


def test_a_give_away_and_other_patients_are_pointed_out():
    alike = " ".join(side_by_side([("a", SECOND), ("b", FIRST)]).cautions)
    assert "'b' may be inflated" in alike and "differ in their patients" not in alike
    assert "differ in their patients" in " ".join(side_by_side([("a", SECOND), ("b", made_up_result(80))]).cautions)


def test_the_command_lists_renames_shows_saves_and_deletes(cli, tmp_path):
    history = History()
    first, second = history.add(FIRST), history.add(SECOND)
    assert cli("history", "rename", second, "Fewer columns")[0] == 0
    assert all(text in cli("history")[1] for text in (first, second, "Fewer columns"))
    assert "moved afterwards" in cli("history", "show", first, second)[1]
    cli("history", "save", first, "--out", tmp_path / "first.wbstudy")
    assert (tmp_path / "first.wbstudy").read_bytes() == history.path(first).read_bytes()
    assert cli("history", "delete", first, "00000000")[0] == 2 and len(history.entries()) == 2
    assert cli("history", "delete", first, second)[0] == 0 and history.entries() == []
