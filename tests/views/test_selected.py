from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal

import workbench as wb
from workbench.report.contents import result_document

QUICK = {"folds": 4, "repeats": 2}


@pytest.fixture
def genes():
    rng = np.random.default_rng(1)
    ill = np.arange(80) % 2
    values = rng.normal(size=(80, 12)) + ill[:, None] * np.linspace(1.2, 0, 12) ** 3
    return pd.DataFrame(values).add_prefix("gene").assign(outcome=np.where(ill, "ill", "well"))


def exhibits(result):
    blocks = (block for section in result_document(result).sections for block in section.blocks)
    return {getattr(block, "key", None): block for block in blocks}


def test_counts_and_ranks_are_those_of_tests_on_each_training_set(genes):
    comparison = wb.compare(genes, learners=["logistic", "svm", "majority"], steps="select k=4", **QUICK)
    chosen, ranks = Counter(), []
    for _, fold in comparison.predictions().groupby(["repeat", "fold"]):
        classes = genes.drop(index=fold["row"].unique() - 1).groupby("outcome")
        tests = pd.Series(
            {name: kruskal(*(rows[name] for _, rows in classes))[0].round(9) for name in genes.columns[:-1]}
        )
        ranks.append(tests.rank(ascending=False, method="first"))
        chosen.update(ranks[-1].nsmallest(4).index)
    found = comparison.view("selected").set_index("predictor")
    assert set(found["selection"]) == {"select k=4"} and set(found["of"]) == {8} and len(found) == 12
    assert Counter(found["chosen"].to_dict()) == chosen and found["chosen"].is_monotonic_decreasing
    np.testing.assert_allclose(found["rank"].sort_index(), pd.DataFrame(ranks).mean().sort_index())


def test_it_is_in_the_report_unasked_and_opens_from_a_saved_study(genes, tmp_path):
    comparison = wb.compare(genes, learners="AttributeSelectedClassifier -W NaiveBayes", **QUICK)
    comparison.save(tmp_path / "a.wbstudy")
    saved = wb.open_study(tmp_path / "a.wbstudy")
    pd.testing.assert_frame_equal(saved.view("selected"), comparison.view("selected"))
    assert list(exhibits(saved.result)["ranking"].rows[0][:2]) == ["gene0", "8 of 8"]
    assert "selected" not in exhibits(saved.result)
    saved.add_to_report("selected")
    assert "selected" in exhibits(saved.result)


def test_one_method_that_chose_differently_is_shown_for_each_learner(genes):
    learners = ["select k=2 | logistic", "SMOTE -P 300 | select k=2 | logistic"]
    names = wb.compare(genes, learners=learners, **QUICK).view("selected")["selection"].unique()
    assert len(names) == 2 and "SMOTE" in names[1] and "SMOTE" not in names[0]


def test_without_a_selection_the_report_lacks_it_and_asking_says_why(genes):
    comparison = wb.compare(genes, learners="logistic", **QUICK)
    assert "ranking" not in exhibits(comparison.result)
    with pytest.raises(wb.WorkbenchError, match="holds no selection"):
        comparison.view("selected")
