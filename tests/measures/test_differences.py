import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from tests.results import copied, invented, result_of, viewed
from workbench.study.winner import winner
from workbench.views.scores import scores

TWO = {"svm": 1.0, "mlp": 0.8}


def test_auc_differences_have_the_corrected_t_and_holms_correction_over_all_pairs():
    result = invented(250, repeats=2)
    y, spans = result.held_out.y, result.held_out.slices
    areas = {run.name: np.array([roc_auc_score(y[at], run.values[at, 1]) for at in spans]) for run in result.runs}
    table, raw = viewed(result, "differences").query("measure == 'auc'"), []
    for row in table.itertuples():
        gaps = areas[row.a] - areas[row.b]
        error = np.sqrt(gaps.var(ddof=1) * (1 / 20 + 1 / 9))
        assert [row.low, row.high] == pytest.approx(stats.t.interval(0.95, 9, gaps.mean(), error))
        raw.append(2 * stats.t.sf(abs(gaps.mean()) / error, 9))
    assert len(table) == 3 and "majority" not in set(table["b"])
    assert table["p"].tolist() == pytest.approx(multipletests(raw, method="holm")[1])


def test_delongs_interval_and_test_match_proc(rscript, tmp_path):
    exact = invented(200, folds=1, skills=TWO)
    risks = {run.name: run.values[:, 1].round(1) for run in exact.runs}
    result = result_of(exact.held_out.y, risks)
    pd.DataFrame({"y": exact.held_out.y, **risks}).to_csv(tmp_path / "risks.csv", index=False)
    program = (
        "library(pROC); d <- read.csv('risks.csv'); a <- roc(d$y, d$svm); b <- roc(d$y, d$mlp);"
        "t <- roc.test(a, b, method='delong'); cat(format(c(ci.auc(a), t$conf.int, t$p.value), digits=12))"
    )
    printed = subprocess.run([rscript, "-e", program], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    auc, gap = scores(result).iloc[0], viewed(result, "differences").iloc[0]
    assert gap["test"] == "DeLong"
    assert [*auc[["low", "value", "high"]], *gap[["low", "high", "p"]]] == pytest.approx([*map(float, printed.split())])


@pytest.mark.parametrize("design", [{"folds": 1}, {"folds": 150, "scheme": "leave-one-out"}])
def test_errors_are_compared_by_mcnemars_exact_test(design):
    result = invented(150, skills={"svm": 1.3, "mlp": 0.7}, **design)
    right = [run.values.argmax(axis=1) == result.held_out.y for run in result.runs]
    row = viewed(result, "differences").query("measure == 'accuracy'").iloc[0]
    assert row["p"] == pytest.approx(mcnemar(pd.crosstab(*right), exact=True).pvalue)
    assert row["value"] == pytest.approx(right[0].mean() - right[1].mean())


def test_the_interval_of_a_difference_in_accuracy_matches_the_manual_of_statpsych():
    cell = np.repeat([0, 1, 2, 3], [12, 4, 26, 6])  # the example of its function ci.prop.ps
    row = viewed(
        result_of(np.ones(48, int), {"svm": cell >= 2, "mlp": cell % 2}, scheme="leave-one-out"), "differences"
    ).iloc[0]
    assert [row["low"], row["high"]] == pytest.approx([0.2548067, 0.6251933])


def test_the_interval_of_a_difference_in_accuracy_covers_the_truth():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        cell = rng.choice(3, 40, p=[0.12, 0.02, 0.86])
        result = result_of(np.ones(40, int), {"svm": cell != 1, "mlp": cell != 0}, scheme="leave-one-out")
        row = viewed(result, "differences").iloc[0]
        held.append(row["low"] <= 0.1 <= row["high"])
    assert 0.93 <= np.mean(held) < 1


def test_the_brier_score_on_a_test_set_has_the_paired_t_test():
    result = invented(150, folds=1, skills=TWO)
    expected = stats.ttest_rel(*((run.values[:, 1] - result.held_out.y) ** 2 for run in result.runs))
    row = viewed(result, "differences").query("measure == 'brier'").iloc[0]
    assert [*row[["low", "high", "p"]]] == pytest.approx([*expected.confidence_interval(), expected.pvalue])


@pytest.mark.parametrize("folds", [10, 1])
def test_copies_of_each_patients_row_make_no_difference_surer(folds):
    once, columns = invented(folds=folds), ["value", "low", "high", "p"]
    np.testing.assert_allclose(
        viewed(copied(once, 5), "differences")[columns], viewed(once, "differences")[columns], atol=1e-3
    )


def test_identical_learners_do_not_differ():
    result = invented(skills={"svm": 1})
    twice = result_of(result.held_out.y, dict.fromkeys("ab", result.runs[0].values), [30] * 10)
    assert viewed(twice, "differences")[["value", "p"]].to_numpy().tolist() == [[0, 1]] * 3


def test_a_difference_that_never_varies_gets_the_sign_test():
    result = result_of([0, 1] * 10, {"svm": [0.1, 0.9] * 10, "tree": [0.5] * 20}, [2] * 10)
    row = viewed(result, "differences").iloc[0]
    assert np.isnan(row["low"]) and row["p"] == pytest.approx(stats.binomtest(10, 10).pvalue)


def test_one_learner_has_no_differences():
    assert viewed(invented(skills={"svm": 1}), "differences").empty


def test_numeric_outcomes_are_compared_on_their_errors():
    table = viewed(invented(shares=(), skills={"svm": 2, "linear": 0.5}), "differences").set_index("measure")
    assert table.loc["rmse", "high"] < 0 < table.loc["r2", "low"]
    assert (table["p"] < 0.001).all()


def test_the_winners_correction_matches_a_bootstrap_that_ranks_afresh():
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=150)
    risks = rng.random((12, 150))
    left_out_areas = []
    for _ in range(300):
        drawn = np.bincount(rng.integers(150, size=150), minlength=150)
        bag, out = np.repeat(np.arange(150), drawn), drawn == 0
        best = stats.rankdata(risks[:, bag], axis=1)[:, y[bag] == 1].mean(axis=1).argmax()
        left_out_areas.append(roc_auc_score(y[out], risks[best, out]))
    found = winner(result_of(y, {f"svm {index}": each for index, each in enumerate(risks)}))
    assert found.apparent - found.corrected > 0.03
    assert found.corrected == pytest.approx(np.mean(left_out_areas), abs=0.012)


def test_on_noise_the_winners_corrected_auc_is_about_a_half():
    rng, found = np.random.default_rng(2), []
    for _ in range(40):
        risks = {f"svm {index}": rng.random(200) for index in range(8)}
        found.append(winner(result_of(np.arange(200) % 2, risks, [20] * 10)))
    assert np.mean([each.apparent for each in found]) > 0.545
    assert np.mean([each.corrected for each in found]) == pytest.approx(0.5, abs=0.02)


def test_the_winners_correction_resamples_patients_and_is_repeatable():
    once = invented(skills={"svm": 1, "mlp": 1, "rbf": 1})
    assert winner(once).corrected < winner(once).apparent
    assert winner(copied(once, 3)).corrected == pytest.approx(winner(once).corrected)


def test_a_clear_winner_loses_nothing():
    found = winner(invented(skills={"mlp": 0.3, "svm": 2}))
    assert (found.name, found.corrected) == ("svm", found.apparent)
