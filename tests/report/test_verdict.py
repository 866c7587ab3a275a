import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import workbench as wb
from tests.results import copied, invented, result_of
from workbench.errors import Finding, WorkbenchError
from workbench.report.statistics import statistical_methods
from workbench.report.summary import summary
from workbench.report.verdict import headline, verdict
from workbench.study.result import Failure
from workbench.views.differences import Differences
from workbench.views.scores import comparative_table, scores

KINDS = {
    "folds": {"repeats": 2},
    "test set": {"folds": 1},
    "leave-one-out": {"rows": 50, "folds": 50, "scheme": "leave-one-out"},
    "many classes": {"shares": [0.05] * 20},
    "number": {"shares": ()},
    "number, leave-one-out": {"rows": 50, "shares": (), "folds": 50, "scheme": "leave-one-out"},
    "one learner": {"skills": {"svm": 1}},
    "only a constant": {"skills": {"majority": 0}},
    "four patients": {"rows": 4, "folds": 2},
    "two patients": {"rows": 2, "folds": 1},
    "partial": {"partial": True},
}


def sentences(text):
    return re.split(r"(?<=\.) (?=[A-Z])", text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_result_has_a_short_verdict_a_table_methods_and_strict_json(kind):
    result = invented(**KINDS[kind])
    text = " ".join([verdict(result), statistical_methods(result), comparative_table(result).cells.to_string()])
    assert not re.search(r"\b(nan|inf|None)\b", text + str(Differences().printed(result, None).cells))
    assert len(sentences(verdict(result))) <= 3
    stated = json.loads(json.dumps(summary(result), allow_nan=False))
    assert [each["name"] for each in stated["learners"]] == [run.name for run in result.runs]


def test_an_and_in_a_learners_name_stays_an_and():
    text = verdict(invented(skills={"age and sex": 1.2, "pulse and age": 1.2, "sex and pulse": 1.2}))
    assert re.search(r"cannot tell \w+ and \w+ from \w+ and \w+ or \w+ and \w+ \(", text)


def test_the_verdict_names_whom_the_best_beats_and_whom_it_does_not():
    text = verdict(invented(400, skills={"svm": 1.32, "mlp": 1.3, "logistic": 0.4, "majority": 0}))
    assert re.search(
        r"shows (svm|mlp) to be better than logistic, but cannot tell (svm|mlp) from (svm|mlp) \(diff", text
    )
    assert "majority" not in text


def test_the_gap_that_is_quoted_is_the_one_to_logistic_regression():
    text = verdict(invented(150, skills={"svm": 1.2, "mlp": 1.15, "logistic": 1.0}))
    assert re.search(r"difference from logistic 0\.\d+, 95% interval -?0\.\d+ to 0\.\d+", text)


@pytest.mark.parametrize(("shares", "guess"), [((0.5, 0.5), "chance"), ((), "predicting the mean")])
def test_on_noise_no_learner_is_said_to_beat_a_guess(shares, guess):
    result = invented(shares=shares, skills={"svm": 0.01, "mlp": 0.01})
    assert verdict(result).endswith(f"No learner is shown to do better than {guess}.")


def test_a_learner_that_is_reliably_wrong_is_not_said_to_beat_chance():
    good = invented(skills={"svm": 2})
    backwards = result_of(good.held_out.y, {"svm": good.runs[0].values[:, 0]}, [30] * 10)
    assert "not shown to do better" in verdict(backwards)


def test_a_perfect_learner_beats_chance_though_it_has_no_interval():
    result = result_of([0, 1] * 20, {"svm": [0.1, 0.9] * 20}, [4] * 10)
    assert verdict(result) == "The AUC of svm was 1.000. That is better than chance."


def test_a_learner_that_gives_no_risks_has_its_low_auc_explained():
    plain = invented(skills={"svm": 1.2})
    risk = plain.runs[0].values[:, 1]
    result = result_of(plain.held_out.y, {"svm": risk, "SMO": risk > 0.5}, [30] * 10)
    assert "; SMO gives only 0 and 1" in verdict(result)
    assert "gives only 0 and 1" in comparative_table(result).notes[0]


def test_a_finding_that_inflates_the_scores_comes_first():
    leak = Finding("leak", "inflates", "Days alone nearly gives the outcome away.", columns=("Days",))
    result = invented(findings=(Finding("note", "note", "Two rows lack an outcome."), leak))
    assert sentences(verdict(result))[0] == "These scores may be inflated: Days alone nearly gives the outcome away."
    assert "inflated" not in verdict(replace(result, findings=result.findings[:1]))


def test_a_failed_learner_is_shown_as_failed():
    result = invented(failures=(Failure("rbf", "It ran out of memory."),))
    table = comparative_table(result)
    assert "rbf failed" in verdict(result)
    assert table.cells.iloc[-1, 0].startswith("rbf") and set(table.cells.iloc[-1, 1:]) == {"–"}
    assert any("ran out of memory" in note for note in table.notes)
    assert summary(result)["failures"] == [{"name": "rbf", "reason": "It ran out of memory."}]


def test_the_comparative_table_prints_three_decimals_and_a_dash_with_its_reason():
    result = invented()
    table, auc = comparative_table(result), scores(result).iloc[0]
    cells = table.cells.set_index("Learner")
    assert cells.loc["svm", "AUC"] == "{:.3f} ({:.3f} to {:.3f})".format(*auc[["value", "low", "high"]])
    assert cells.loc["svm", "Time"] == "0.25 s"
    dash, letter = cells.loc["majority", "PPV"].split()
    assert dash == "–" and f"{letter} No patient was called positive." in table.notes
    with pytest.raises(WorkbenchError, match="rmse"):
        comparative_table(result, ["rmse"])


def test_errors_of_a_tiny_scale_are_not_printed_as_zero():
    y = np.linspace(1e-4, 2e-4, 20)
    cells = comparative_table(result_of(y, {"svm": y + 1.5e-5}, labels=())).cells
    assert cells.loc[0, "RMSE"].startswith("0.0000150")


def test_the_methods_name_only_what_was_done():
    folds, test_set = statistical_methods(invented()), statistical_methods(invented(folds=1))
    assert "Nadeau" in folds and "DeLong" not in folds and "all 3 pairs" in folds
    assert "DeLong" in test_set and "McNemar" in test_set and "Nadeau" not in test_set
    assert "after seeing the results" in statistical_methods(invented().at_threshold(0.3))
    assert "900 rows that were scored came from 300 patients" in statistical_methods(copied(invented(), 3))


def test_a_summary_loads_no_heavy_library():
    program = "import sys, workbench.api.comparison;print(*{'sklearn', 'scipy', 'altair'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_stray_label_keeps_its_row_but_stays_out_of_the_means(ward):
    ward.loc[5, "outcome"] = "query"
    comparison = wb.compare(ward, learners="logistic", repeats=1)
    rows, scores = comparison.predictions(), comparison.scores().set_index("measure")["value"]
    areas = [
        roc_auc_score(fold.actual == label, fold[f"p_{label}"])
        for _, fold in rows.groupby("fold")
        for label in ("ill", "well")
    ]
    assert scores["auc"] == pytest.approx(np.mean(areas))
    recall = recall_score(rows.actual, rows.predicted, labels=["ill", "well"], average="macro")
    assert scores["sensitivity"] == pytest.approx(recall)
    assert comparison.confusion("logistic").loc["query"].sum() == 1
    assert "leave out 'query', with under 5 patients" in comparison.answer()


def test_the_answer_names_the_strongest_predictors(ward):
    assert re.search("pulse.* known", wb.compare(ward, learners="logistic", repeats=1).answer())


@pytest.mark.parametrize(
    ("skills", "words"),
    [
        ({"svm": 2, "mlp": 0.5, "majority": 0}, "svm does best, with AUC 0.9"),
        ({"svm": 1.2, "mlp": 1.2}, "cannot tell it from the others"),
        ({"svm": 1.2, "majority": 0}, "svm does better than chance"),
        ({"svm": 0.01, "mlp": 0.01}, "none is shown to do better than chance"),
    ],
)
def test_the_headline_is_one_short_sentence(skills, words):
    text = headline(invented(skills=skills))
    assert words in text and len(text) < 100 and ". " not in text


def test_the_table_has_proper_names_the_best_marked_and_a_quiet_baseline(ward):
    comparison = wb.compare(ward, learners=["svm C=2", "select k=1 | logistic", "majority"], repeats=1)
    table = comparison.comparative_table()
    names = ["Support vector machine (C=2)", "Logistic regression after select k=1", "Majority class"]
    assert list(table.cells["Learner"]) == names and table.quiet == {2}
    areas = comparison.scores().query("measure == 'auc'")["value"].to_numpy()
    assert {row for row, column in table.best if column == 1} == {areas.argmax()}
    assert comparison.about().startswith(f"160 patients · {(ward.outcome == 'ill').sum()} (")


def test_the_line_on_whom_it_is_about_has_no_code_in_it(ward):
    ward["patient_id"] = [f"P{number:04}" for number in range(160)]
    quick = {"learners": "logistic", "steps": "weka.filters.supervised.instance.SMOTE -C 0 -K 5 -P 100.0 -S 1"}
    about = wb.compare(ward, filters="patient_id not in P0003,P0004,P0100", folds=2, repeats=1, **quick).about()
    assert about.endswith("without 3 rows picked by patient_id · steps: Weka's SMOTE")
