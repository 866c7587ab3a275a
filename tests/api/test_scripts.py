import json
import shlex

import pytest

import workbench as wb
from workbench.api.scripts import command_line

ODD = 'it\'s $(x) "π"'


@pytest.fixture
def comparison(ward, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ward.rename(columns={"temperature": ODD}).to_csv("-a ward.tsv", sep="\t", index=False)
    return wb.compare(
        wb.load("-a ward.tsv", separator="\t", kinds={"unit": "category"}),
        learners=["rbf", "select k=1 | logistic"],
        ignore=ODD,
        filters="pulse > 55",
        merge={"ill": "-sick"},
        positive="-sick",
        threshold="youden",
        folds=3,
        repeats=1,
        seed=5,
    )


def test_the_command_line_gives_the_same_result(comparison, cli):
    status, out, _ = cli(
        *shlex.split(command_line(comparison.result.study, comparison.result.report, "posix"))[1:], "--json"
    )
    assert status == 0
    assert [each["scores"] for each in json.loads(out)["learners"]] == [
        each["scores"] for each in comparison.summary()["learners"]
    ]


def test_the_script_gives_the_same_result(comparison, tmp_path):
    names = {}
    exec(comparison.python_script(), names)
    assert names["result"].predictions().equals(comparison.predictions())
    assert (tmp_path / "report.html").exists()


def test_powershell_gets_text_in_single_quotes(comparison):
    assert """--ignore 'it''s $(x) "π"' """ in command_line(
        comparison.result.study, comparison.result.report, "powershell"
    )
