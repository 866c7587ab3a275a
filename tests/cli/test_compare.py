import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import workbench as wb

QUICK = ("--learner", "logistic", "--learner", "rbf", "--repeats", 1)


def test_the_json_follows_from_the_predictions(cli, ward_csv, tmp_path):
    status, out, _ = cli("compare", ward_csv, "--repeats", 2, "--json", "--predictions", tmp_path / "held out.csv")
    summary, rows = json.loads(out), pd.read_csv(tmp_path / "held out.csv")
    assert (status, summary["target"], summary["positive"]) == (0, "outcome", "ill")
    assert list(rows) == ["learner", "repeat", "fold", "row", "actual", "predicted", "p_ill", "p_well"]
    assert [each["name"] for each in summary["learners"]] == ["svm", "mlp", "rbf", "logistic", "majority"]
    for each in summary["learners"]:
        own = rows[rows.learner == each["name"]]
        areas = [roc_auc_score(fold.actual == "ill", fold.p_ill) for _, fold in own.groupby(["repeat", "fold"])]
        assert each["scores"]["auc"]["value"] == pytest.approx(np.mean(areas))
        assert each["confusion"] == (confusion_matrix(own.actual, own.predicted, labels=summary["labels"]) / 2).tolist()


def test_the_printed_result_starts_with_the_answer_and_goes_into_the_history(cli, ward_csv):
    _, out, _ = cli("compare", ward_csv, *QUICK, "--view", "subgroups column=unit")
    assert out.startswith("The highest AUC")
    assert all(
        part in out for part in ("Sensitivity", "Logistic regression minus RBF network", "Confusion matrix", "clinic")
    )
    assert len(wb.History().entries()) == 1


def test_a_home_that_cannot_be_written_does_not_lose_the_result(cli, ward_csv, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(ward_csv / "not a folder"))
    status, out, err = cli("compare", ward_csv, *QUICK, "--json")
    assert (status, len(json.loads(out)["learners"])) == (0, 2)
    assert "not in the history" in err


def test_paths_may_hold_spaces_and_greek(cli, ward, tmp_path):
    (folder := tmp_path / "Β΄ κλινική").mkdir()
    ward.to_csv(folder / "ασθενείς 1.csv", index=False)
    assert cli("compare", folder / "ασθενείς 1.csv", *QUICK, "--report", folder / "έκθεση.html")[0] == 0
    assert "ασθενείς 1.csv" in (folder / "έκθεση.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "outcom"], "Did you mean 'outcome'"),
        (["--positive", "il"], "Did you mean 'ill'"),
        (["--learner", "svm kernal=linear"], "Did you mean 'kernel'"),
        (["--learner", "svm kernel=linaer"], "'linear'"),
        (["--learner", "linear"], "predicts a number"),
        (["--filter", "outcome = ill"], "ill"),
        (["--preset", "wekka"], "'weka'"),
        (["--fold", "3"], "--folds"),
        (["--jobs", "0"], "1 or more"),
        (["--report", "out.odt"], ".docx"),
        (["--report", "nowhere/out.html"], "no folder"),
        (["--predictions", "ward.csv"], "input file"),
        (["--predictions", "a", "--save", "a"], "same name"),
        (["--report", "a.html", "--section", "metods"], "Did you mean 'methods'"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(cli, ward_csv, monkeypatch, arguments, cause):
    monkeypatch.chdir(ward_csv.parent)
    status, out, err = cli("compare", "ward.csv", *arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert [path.name for path in ward_csv.parent.iterdir()] == ["ward.csv"]


def test_a_label_cannot_steer_the_terminal(cli, ward, tmp_path):
    ward.replace("well", "we\x1b[2Jll").to_csv(tmp_path / "ward.csv", index=False)
    assert "\x1b" not in "".join(cli("compare", tmp_path / "ward.csv", *QUICK)[1:])


def test_ctrl_c_ends_a_long_run_with_no_traceback_and_no_output(ward_csv, tmp_path):
    slow = ["--preset", "weka", "--learner", "MultilayerPerceptron -N 1000000", "--jobs", "2"]
    command = [sys.executable, "-m", "workbench", "compare", ward_csv, *slow, "--predictions", tmp_path / "out.csv"]
    windows = sys.platform == "win32"
    flags = subprocess.CREATE_NEW_PROCESS_GROUP if windows else 0
    # A shell's background job ignores Ctrl-C, and so would its children.
    heed = None if windows else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True, creationflags=flags, preexec_fn=heed)
    try:
        while process.poll() is None and process.cpu_times().user < 4:
            with pytest.raises(psutil.TimeoutExpired):
                process.wait(0.1)
        process.send_signal(signal.CTRL_BREAK_EVENT if windows else signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    finally:
        if process.poll() is None:
            process.kill()
    assert windows or process.returncode == 130
    assert not (tmp_path / "out.csv").exists()


def test_a_saved_study_runs_again_and_refuses_changed_data(cli, ward, ward_csv, tmp_path):
    def scores(*arguments):
        return [each["scores"] for each in json.loads(cli(*arguments, "--json")[1])["learners"]]

    study = tmp_path / "ward.wbstudy"
    first = scores("compare", ward_csv, *QUICK, "--move-threshold", 0.3, "--save", study)
    assert scores("run", study) == scores("show", study) == first
    ward[1:].to_csv(ward_csv, index=False)
    status, _, err = cli("run", study)
    assert (status, "has changed" in err) == (2, True)
    assert scores("run", study, "--allow-changed") != first == scores("show", study)


def test_a_study_finds_its_table_beside_it_after_a_move(cli, ward_csv, tmp_path):
    cli("compare", ward_csv, *QUICK, "--save", tmp_path / "ward.wbstudy")
    (moved := tmp_path / "moved").mkdir()
    (tmp_path / "ward.wbstudy").rename(moved / "ward.wbstudy")
    ward_csv.rename(tmp_path / "elsewhere.csv")
    assert "--data" in cli("run", moved / "ward.wbstudy")[2]
    (tmp_path / "elsewhere.csv").rename(moved / "ward.csv")
    assert cli("run", moved / "ward.wbstudy")[0] == 0


def test_an_experiment_scores_each_table_as_a_comparison_would(cli, ward, ward_csv, tmp_path):
    ward[:120].to_csv(tmp_path / "fewer.csv", index=False)
    out = cli("experiment", ward_csv, tmp_path / "fewer.csv", *QUICK, "--json", "--report", tmp_path / "all.html")[1]
    across = {(row["dataset"], row["learner"]): row["value"] for row in json.loads(out)["scores"]}
    alone = json.loads(cli("compare", tmp_path / "fewer.csv", *QUICK, "--json")[1])["learners"][1]
    assert len(across) == 4
    assert across["fewer.csv", "rbf"] == pytest.approx(alone["scores"]["auc"]["value"])
    assert "fewer.csv" in (tmp_path / "all.html").read_text(encoding="utf-8")
