"""No output takes the place of a file that is not our own, or has an ending that belies its contents."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import workbench as wb
from workbench.disk import outputs

THEIRS = b"mrn,pulse\n7700005,80\n"
COMPARE = "compare ward.csv --learner logistic --repeats 1"
# Each command, and the file that it writes.
COMMANDS = [
    (f"{COMPARE} --predictions", "out.csv"),
    (f"{COMPARE} --section scores --report", "out.xlsx"),
    (f"{COMPARE} --save", "out.wbstudy"),
    (f"{COMPARE} --script", "out.py"),
    (f"{COMPARE} --weka-text", "out.txt"),
    ("show kept.wbstudy --predictions", "out.csv"),
    ("run kept.wbstudy --predictions", "out.csv"),
    ("experiment ward.csv ward.csv --learner logistic --repeats 1 --report", "out.xlsx"),
    ("train ward.csv --learner logistic --repeats 1 --out", "out.wbmodel"),
    ("predict kept.wbmodel ward.csv --out", "out.csv"),
    ("history save RUN --out", "out.wbstudy"),
    ("convert ward.csv", "out.arff"),
    ("map ward.csv --method pca --out", "out.csv"),
    ("map ward.csv --method pca --loadings", "out.csv"),
    ("map ward.csv --method pca --chart", "out.svg"),
    ("map ward.csv --method pca --projector", "out.zip"),
    ("map ward.csv --method pca --projector", "out/metadata.tsv"),
    ("cluster ward.csv --k 2 --out", "out.csv"),
    ("cluster ward.csv --k 2 --profiles", "out.csv"),
    ("cluster ward.csv --k 2 --chart", "out.svg"),
    ("cluster ward.csv --k 2 --method hierarchical --dendrogram", "out.svg"),
    ("inside ward.csv --learner tree --out", "out/tree.csv"),
]


@pytest.fixture
def result(ward_csv, monkeypatch):
    monkeypatch.chdir(ward_csv.parent)
    result = wb.compare(ward_csv, learners="logistic", repeats=1)
    result.save("kept.wbstudy")
    wb.train(ward_csv, "logistic", repeats=1).save("kept.wbmodel")
    return result


@pytest.fixture
def command(cli, result):
    run = wb.History().add(result.result)
    return lambda line: cli(*line.replace("RUN", run).split())


def forbid_reading(patch):
    """Nothing can be fitted before its table is read."""
    patch.setattr(
        "workbench.data.dataset.Dataset.__init__", lambda *_, **__: pytest.fail("the table was read before the refusal")
    )


@pytest.mark.parametrize(("line", "name"), COMMANDS)
def test_a_command_replaces_only_its_own_output_unless_told_to(command, monkeypatch, line, name):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(THEIRS)
    line = f"{line} {path.parts[0]}"
    with monkeypatch.context() as patch:
        forbid_reading(patch)
        status, _, error = command(line)
    assert (status, path.read_bytes()) == (2, THEIRS)
    assert "--overwrite" in error
    assert command(f"{line} --overwrite")[0] == 0
    assert path.read_bytes() != THEIRS
    assert command(line)[0] == 0


@pytest.mark.parametrize(("line", "name"), COMMANDS)
def test_an_ending_that_is_not_written_is_refused_first(command, monkeypatch, line, name):
    wrong = "out.xlsx" if name.endswith(".csv") else "out.tsv"
    forbid_reading(monkeypatch)
    status, _, error = command(f"{line} {wrong} --overwrite")
    assert status == 2
    assert wrong in error
    assert not Path(wrong).exists()


def test_python_replaces_only_its_own_output_unless_told_to(result, ward):
    made = wb.map(ward, "pca")
    writers = {
        "a.xlsx": result.report,
        "a.wbstudy": result.save,
        "a.csv": result.save_predictions,
        "b.xlsx": wb.experiment([ward, ward], learners="logistic", repeats=1).report,
        "a.wbmodel": wb.open_model("kept.wbmodel").save,
        "a.svg": made.save_chart,
        "a.zip": made.save_projector,
        "b.csv": wb.inside(ward, "tree").view("tree").save,
        "a.arff": lambda path, **how: wb.convert(ward, path, **how),
    }
    for name, write in writers.items():
        Path(name).write_bytes(THEIRS)
        with pytest.raises(wb.WorkbenchError, match="overwrite=True"):
            write(name)
        assert Path(name).read_bytes() == THEIRS
        write(name, overwrite=True)
        write(name)
        assert Path(name).read_bytes() != THEIRS


def test_scored_patients_with_one_digit_changed_are_no_longer_ours(command):
    line = "predict kept.wbmodel ward.csv --out scored.csv"
    command(line)
    edited = Path("scored.csv").read_bytes().replace(b"7", b"8", 1)
    Path("scored.csv").write_bytes(edited)
    assert command(line)[0] == 2
    assert Path("scored.csv").read_bytes() == edited


def test_a_report_with_a_sheet_added_is_no_longer_ours(result):
    result.report("report.xlsx")
    book = openpyxl.load_workbook("report.xlsx")
    book.create_sheet("Follow-up").append([7700005, "alive"])
    book.save("report.xlsx")
    with pytest.raises(wb.WorkbenchError, match="changed since"):
        result.report("report.xlsx")
    assert "Follow-up" in openpyxl.load_workbook("report.xlsx").sheetnames


def test_results_do_not_replace_a_converted_table(command, ward):
    command("convert ward.csv data.csv")
    status, _, error = command("predict kept.wbmodel ward.csv --out data.csv")
    assert status == 2
    assert "converted table" in error
    assert list(pd.read_csv("data.csv")) == list(ward)


def test_overwrite_never_replaces_an_input(command):
    before = Path("ward.csv").read_bytes()
    for line in (f"{COMPARE} --predictions", "run kept.wbstudy --predictions", "convert ward.csv"):
        assert "input" in command(f"{line} ward.csv --overwrite")[2]
    assert Path("ward.csv").read_bytes() == before


def test_a_moved_output_and_an_empty_file_are_replaced(result):
    result.save_predictions("first.csv")
    Path("first.csv").rename("moved.csv")
    Path("empty.csv").touch()
    for name in ("moved.csv", "empty.csv"):
        result.at_threshold(0.001).save_predictions(name)
        assert pd.read_csv(name)["predicted"].nunique() == 1


def test_studies_and_models_from_elsewhere_are_replaced_by_their_own_kind(result, home):
    shutil.rmtree(home / "receipts")
    shutil.copy("kept.wbmodel", "misnamed.wbstudy")
    with pytest.raises(wb.WorkbenchError, match="overwrite"):
        result.save("misnamed.wbstudy")
    result.save("kept.wbstudy")
    wb.open_model("kept.wbmodel").save("kept.wbmodel")


def test_an_output_is_written_even_where_no_receipt_can_be_kept(result, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", "ward.csv")
    result.save_predictions("out.csv")
    assert len(pd.read_csv("out.csv")) == 160


def test_two_outputs_of_a_map_cannot_share_a_name(command):
    assert "same name" in command("map ward.csv --method pca --out a.csv --loadings a.csv")[2]


def test_receipts_are_empty_and_do_not_pile_up(tmp_path, home, monkeypatch):
    monkeypatch.setattr(outputs, "MOST_RECEIPTS", 10)
    for number in range(40):
        outputs.TEXT.write(tmp_path / "out.txt", b"%d" % number)
    assert [each.stat().st_size for each in (home / "receipts").iterdir()] in [[0] * count for count in range(5, 11)]
