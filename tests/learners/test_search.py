import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.study.lines import parse_candidate


def test_a_wide_range_is_spaced_by_ratios_and_a_narrow_one_evenly():
    assert [rival.C for rival in parse_candidate("svm C=0.01..100").learner.rivals] == [0.01, 0.1, 1, 10, 100]
    assert [rival.C for rival in parse_candidate("svm C=1..3").learner.rivals] == [1, 1.5, 2, 2.5, 3]


def test_a_search_prints_the_line_that_made_it():
    line = "svm kernel=linear/rbf C=0.1..10"
    assert parse_candidate(line).line == line
    assert len(parse_candidate(line).learner.rivals) == 10


def test_a_search_finds_the_kernel_that_the_data_needs_and_shows_it():
    points = np.random.default_rng(0).normal(size=(150, 2))
    ring = pd.DataFrame(points, columns=["a", "b"]).assign(outcome=np.where((points**2).sum(1) > 1.4, "ill", "well"))
    [run] = wb.compare(ring, learners="svm kernel=linear/rbf", folds=3, repeats=1).result.runs
    assert [chosen["kernel"] for chosen in run.chosen] == ["rbf"] * 3
    assert run.family == "svm"
    assert "kernel (linear, rbf)" in run.methods


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("svm C=10..1", "not a range"),
        ("svm kernel=linear..rbf", "not a range"),
        ("svm C=0..1", "at least"),
        ("svm cost=1..2", "no option"),
        ("svm C=" + "/".join(map(str, range(1, 300))), "limit is 200"),
    ],
)
def test_a_bad_search_is_refused(line, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        parse_candidate(line)
