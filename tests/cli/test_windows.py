"""What Windows does differently. These run everywhere, and `.ci/windows` runs them on the real thing's rules."""

import codecs
import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

import workbench as wb
from tests.locks import held_open

QUICK = ("--learner", "logistic", "--repeats", 1, "--folds", 3)
AS_ON_WINDOWS = (
    "import sys; from workbench.cli import console, main; console.HAS_CODE_PAGES = True;"
    "sys.stdout.reconfigure(encoding='cp1252'); sys.stderr.reconfigure(encoding='cp1252'); main()"
)


@pytest.fixture
def report(tmp_path):
    (tmp_path / "report.html").touch()
    return tmp_path / "report.html"


def test_a_report_that_is_open_is_refused_before_anything_is_fitted(cli, ward_csv, report):
    with held_open(report):
        status, _, err = cli("compare", ward_csv, *QUICK, "--report", report, "--overwrite")
    assert status == 2 and "open in another program, such as Word" in err and "report.html" in err
    assert wb.History().entries() == []


@pytest.mark.parametrize("command", ["compare", "experiment", "train"])
def test_a_report_that_is_opened_in_mid_run_costs_no_scores_and_no_other_file(
    command, cli, ward_csv, report, monkeypatch
):
    other, load = report.with_name("other.xlsx"), wb.load
    more = {"experiment": [ward_csv], "train": ["--out", report.with_name("a.wbmodel")]}.get(command, [])
    with ExitStack() as word:
        monkeypatch.setattr(
            wb, "load", lambda *given, **how: word.enter_context(held_open(report)) and load(*given, **how)
        )
        status, out, err = cli(command, ward_csv, *more, *QUICK, "--report", report, "--report", other)
    assert status == 2 and "open in another program" in err
    assert "auc" in out.lower() and other.stat().st_size and not report.stat().st_size
    assert not list(report.parent.glob("*.part"))


def test_a_pattern_stands_for_its_files_in_order(cli, ward, tmp_path):
    (folder := tmp_path / "sites [2026]").mkdir()
    for name, rows in (("b.csv", ward[:120]), ("a.csv", ward), ("~$a.csv", ward[:1]), ("c.txt", ward)):
        rows.to_csv(folder / name, index=False)
    named = cli("experiment", folder / "a.csv", folder / "b.csv", *QUICK, "--json")
    assert named[0] == 0 and cli("experiment", folder / "*.csv", *QUICK, "--json") == named
    status, _, err = cli("experiment", folder / "?.arff")
    assert status == 2 and "No file matches" in err


def test_a_file_that_a_pattern_matches_is_never_replaced(cli, ward, tmp_path):
    for name in ("a.xlsx", "b.xlsx"):
        ward.to_excel(tmp_path / name, index=False)
    status, _, err = cli("experiment", tmp_path / "*.xlsx", "--report", tmp_path / "b.xlsx", "--overwrite")
    assert status == 2 and "it is the input file" in err


def redirected(*arguments):
    start = ["-m", "workbench"] if os.name == "nt" else ["-c", AS_ON_WINDOWS]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    return subprocess.run([sys.executable, *start, *arguments], capture_output=True, env=environment, timeout=300)


def test_greek_survives_redirection_and_json_has_no_mark(ward, tmp_path):
    ward.rename(columns={"pulse": "Σφυγμός"}).to_csv(table := tmp_path / "θάλαμος.csv", index=False)
    printed = redirected("inspect", table).stdout
    assert printed.startswith(codecs.BOM_UTF8) and "Σφυγμός" in printed.decode()
    assert "Did you mean 'Σφυγμός'" in redirected("inspect", table, "--target", "Σφυγμ").stderr.decode()
    assert (
        json.loads(redirected("inspect", table, "--json").stdout.decode("ascii"))["columns"][0]["column"] == "Σφυγμός"
    )
