import json

import pytest

import workbench as wb


@pytest.fixture
def saved(ward, tmp_path):
    def save(line):
        wb.train(ward, line, folds=2, repeats=1).save(tmp_path / "model.wbmodel")
        return tmp_path / "model.wbmodel"

    return save


def test_show_prints_the_equation_and_writes_its_files(cli, saved, tmp_path):
    model = saved("logistic penalty=0")
    status, out, _ = cli("show", model, "--workbook", tmp_path / "risk.xlsx", "--nomogram", tmp_path / "risk.svg")
    assert status == 0 and "unit = icu" in out and "Odds ratio (95% interval)" in out
    assert "Total points" in (tmp_path / "risk.svg").read_text(encoding="utf-8") and (tmp_path / "risk.xlsx").exists()
    terms = [each["term"] for each in json.loads(cli("show", model, "--json")[1])["coefficients"]]
    assert terms == ["(intercept)", "pulse", "temperature", "temperature is missing", "unit = icu", "unit = ward"]


@pytest.mark.parametrize(
    ("line", "picture", "words"), [("tree", "a.svg", "not a regression"), ("logistic", "a.gif", "gif")]
)
def test_nothing_is_written_if_a_part_cannot_be(line, picture, words, cli, saved, tmp_path):
    status, _, err = cli("show", saved(line), "--workbook", tmp_path / "risk.xlsx", "--nomogram", tmp_path / picture)
    assert status == 2 and words in err and not (tmp_path / "risk.xlsx").exists()
