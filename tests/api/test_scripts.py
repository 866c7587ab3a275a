import json
import shlex

import pytest

import workbench as wb
from workbench import shells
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


def test_windows_gets_one_command_for_both_shells_unless_they_need_their_own(comparison, ward_csv, monkeypatch):
    monkeypatch.setattr(shells, "OWN", ("cmd", "powershell"))
    lines = comparison.command_lines()
    assert list(lines) == ["Command Prompt", "PowerShell"] and comparison.command_line() == lines["Command Prompt"]
    assert '''--ignore "it's $(x) ""π""" ''' in lines["Command Prompt"]
    plain = wb.compare(ward_csv, learners="logistic", filters="pulse > 55", repeats=1)
    assert '--filter "pulse > 55"' in plain.command_lines()["Command Prompt or PowerShell"]
    with pytest.raises(wb.WorkbenchError, match="no shell 'bash'"):
        plain.command_line("bash")
