import pytest
from scipy import stats

from tests.results import invented, viewed
from workbench.errors import WorkbenchError
from workbench.report.experiment_table import experiment_table
from workbench.study.experiment import experiment, friedman, ranking
from workbench.study.result import Failure

SKILLS = {"svm": 1.5, "mlp": 1.5, "logistic": 0.3, "majority": 0}


@pytest.fixture(scope="module")
def results():
    return {f"table {seed}": invented(800, skills=SKILLS, seed=seed) for seed in range(4)}


def test_standings_use_each_tables_own_corrected_test(results):
    table = experiment(results, baseline="mlp").set_index(["dataset", "learner"]).loc["table 0"]
    assert table["standing"].tolist() == ["tie", "", "worse", ""]
    assert table.loc["svm", "p"] == viewed(results["table 0"], "differences")["p"][0]


def test_ranks_and_friedmans_test_match_scipy(results):
    values = experiment(results)["value"].to_numpy().reshape(4, 4)[:, :3]
    ranked = ranking(results)
    assert ranked["mean_rank"].tolist() == sorted(stats.rankdata(-values, axis=1).mean(axis=0))
    assert friedman(experiment(results)) == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)
    assert ranked.set_index("learner").loc["svm", ["wins", "ties", "losses"]].tolist() == [4, 4, 0]


def test_a_lower_error_is_the_better_one():
    table = experiment({"ward": invented(shares=(), skills={"linear": 0.4, "svm": 2})})
    assert table[["rank", "standing"]].to_numpy().tolist() == [[2, ""], [1, "better"]]


def test_a_table_on_which_a_learner_failed_is_not_ranked(results):
    broken = invented(skills={"svm": 1, "mlp": 1, "majority": 0}, failures=(Failure("logistic", "No memory."),))
    assert ranking({**results, "broken": broken})["mean_rank"].equals(ranking(results)["mean_rank"])
    printed = experiment_table({**results, "broken": broken})
    assert printed.cells.set_index("Table").loc["Wins / ties / losses", "logistic"] == "0 / 0 / 4"
    assert any("No memory" in note for note in printed.notes)


def test_mixed_outcomes_are_refused():
    with pytest.raises(WorkbenchError, match="one kind at a time"):
        experiment({"classes": invented(), "number": invented(shares=())})


def test_the_majority_baseline_is_scored_but_in_no_test_or_rank():
    skills = {"majority": 0, "svm": 1.5, "logistic": 0.3}
    results = {f"table {seed}": invented(800, skills=skills, seed=seed) for seed in range(2)}
    table = experiment(results).set_index("learner")
    assert table.loc["majority", "value"].tolist() == [0.5, 0.5]
    assert table.loc["majority", ["p", "rank"]].isna().all(axis=None)
    assert table.loc["logistic", "standing"].tolist() == ["worse", "worse"]
    assert ranking(results).to_numpy().tolist() == [["svm", 1, 2, 0, 0], ["logistic", 2, 0, 0, 2]]
    assert experiment_table(results).cells["majority"].tolist()[-2:] == ["–", "–"]
    assert experiment_table(results, baseline="majority").cells["svm"].tolist()[-2] == "2 / 0 / 0"
