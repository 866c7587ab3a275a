import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.audit.invented import finding, gathered, markers, scales, visits
from workbench.api.inspection import inspect
from workbench.data.read import from_frame
from workbench.errors import Finding, WorkbenchError
from workbench.study.cohort import Exclusion
from workbench.study.gather import gather, gather_test

STAGES = markers(90).assign(outcome=pd.Categorical(["II", "I", "III"] * 30, ["III", "IV", "II", "I"]))


def test_filters_and_missing_outcomes_are_counted_in_turn_and_weights_follow_the_rows():
    table = markers(10).assign(age=np.arange(10) * 10.5, outcome=[0, 1, 0, 1, None, 0, 1, 0, 1, None])
    dataset = replace(from_frame(table), weights=np.arange(10.0), findings=(Finding("mended", "acted", "Mended."),))
    cohort = gathered(dataset, filters=("age >= 18", "age < 80"))
    assert [each.rows for each in cohort.exclusions] == [2, 2, 1]
    assert cohort.exclusions[0] == Exclusion("Did not meet the filter age >= 18", 2)
    assert (cohort.rows.tolist(), cohort.unlabelled.tolist()) == ([2, 3, 5, 6, 7], [4])
    assert cohort.sample.weights.tolist() == [2, 3, 5, 6, 7]
    assert (cohort.labels, cohort.study.positive, cohort.sample.y.tolist()) == (("0", "1"), "1", [0, 1, 0, 1, 0])
    assert dataset.findings[0] in cohort.findings


def test_unused_classes_are_dropped_except_as_declared():
    assert (gathered(STAGES).labels, gathered(STAGES).study.positive) == (("III", "II", "I"), None)
    two = gathered(STAGES[:-1], preset="weka", filters=("outcome != I",))
    assert (two.labels, two.study.positive) == (("III", "IV", "II", "I"), "III")
    assert two.sample.y[:2].tolist() == [2, 0]


@pytest.mark.parametrize(
    ("choices", "labels", "positive", "first"),
    [
        ({"merge": {"I": "early", "ii": "early"}}, ("III", "early"), "III", [1, 1, 0]),
        ({"positive": "II"}, ("not II", "II"), "II", [1, 0, 0]),
        ({"merge": {"I": "II", "II": "I"}}, ("III", "I", "II"), None, [1, 2, 0]),
    ],
)
def test_classes_are_merged_or_set_against_the_rest_in_both_tables(choices, labels, positive, first):
    cohort = gathered(STAGES, **choices)
    assert (cohort.labels, cohort.study.positive, cohort.sample.y[:3].tolist()) == (labels, positive, first)
    assert np.array_equal(gather(cohort.dataset, cohort.study).sample.y, cohort.sample.y)
    assert np.array_equal(gather_test(cohort, from_frame(STAGES.astype({"outcome": str}))).sample.y, cohort.sample.y)


def test_a_number_is_predicted_or_cut():
    table = markers(40).assign(outcome=np.arange(40) / 4)
    assert (gathered(table).study.task, gathered(table).sample.y[5]) == ("number", 1.25)
    cut = gathered(table, cut=2.5)
    assert (cut.labels, cut.study.positive) == (("under 2.5", "2.5 or more"), "2.5 or more")
    assert cut.sample.y.tolist() == [0] * 10 + [1] * 30


def test_reserved_and_ignored_columns_are_no_predictors():
    cohort = gathered(markers(), ["m0"], ignore=("m1",), keep=("m1",))
    assert list(cohort.roles.values()) == ["ignored", "ignored", "predictor", "predictor", "outcome"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"target": "outcom"}, "Did you mean 'outcome'"),
        ({"ignore": ("M1",)}, "Did you mean 'm1'"),
        ({"group": "m11"}, "Did you mean 'm1'"),
        ({"filters": ("m22 > 0",)}, "Did you mean 'm2'"),
        ({"steps": ("log columns=m0,m33",)}, "Did you mean 'm3'"),
        ({"learners": ("log columns=m33|svm",)}, "Did you mean 'm3'"),
        ({"steps": ("log columns=outcome",)}, "is the outcome"),
        ({"positive": "il"}, "Did you mean 'ill'"),
        ({"merge": {"wel": "x"}}, "Did you mean 'well'"),
        ({"merge": {"well": "ill"}}, "only one class"),
        ({"filters": ("m0 > 99",)}, "No row"),
        ({"ignore": ("m0", "m1", "m2", "m3")}, "no predictor left"),
        ({"target": "outcome", "group": "outcome"}, "is the outcome"),
        ({"target": "m0", "positive": "1"}, "Cut it"),
        ({"target": "m0", "cut": 99}, "Move the cut"),
        ({"target": "m0", "task": "classes"}, "most classes allowed"),
        ({"task": "number"}, "must be a number"),
    ],
)
def test_a_mistake_is_explained(choices, message):
    with pytest.raises(WorkbenchError, match=message):
        gathered(markers(), **choices)


def test_a_test_table_gets_the_same_filters_and_its_unseen_labels_are_counted():
    cohort = gathered(markers().assign(ward=["a", "b", "c"] * 100), filters=("ward != c",))
    test = markers(4, seed=9).assign(ward=["b", "z", "c", "a"], outcome=["ILL", "well", "unheard of", None])
    scored = gather_test(cohort, from_frame(test.iloc[:, ::-1]))
    assert (scored.rows.tolist(), scored.sample.y.tolist()) == ([0, 1], [0, 1])
    np.testing.assert_array_equal(scored.sample.predictors.values[:, -1], [1, np.nan])
    assert [(each.code, each.columns) for each in scored.findings] == [("unseen-labels", ("ward",))]
    with pytest.raises(WorkbenchError, match="no training row has: unheard of"):
        gather_test(cohort, from_frame(test.assign(ward="a")))


def test_test_patients_who_are_in_the_training_table_inflate_the_scores():
    table, patient = visits()
    table["name"] = [f"S{each}_{row % 4}" for row, each in enumerate(patient)]
    scored = gather_test(gathered(table[:162]), from_frame(table[162:]))
    assert "holds 1 of the 20 test patients" in finding(scored, "test-patients").seen
    assert finding(scored, "test-patients").level == "inflates"
    assert len(set(scored.sample.groups)) == 20
    assert gather_test(gathered(table[:160]), from_frame(table[160:])).findings == ()


def test_two_files_that_each_count_their_rows_do_not_inflate():
    first, second = (markers(seed=seed).assign(id=range(1, 301)) for seed in (1, 2))
    assert [each.level for each in gather_test(gathered(first), from_frame(second)).findings] == ["note"]


def test_test_rows_that_are_training_rows_are_found_but_chance_twins_are_not():
    table = markers()
    scored = gather_test(gathered(table[:200]), from_frame(table[190:]))
    assert "10 of the test file's 110 rows" in finding(scored, "test-rows").seen
    table = scales(900, 5, 4, 1)
    assert gather_test(gathered(table[:600]), from_frame(table[600:])).findings == ()


CELLS = [
    [0, 1, None],
    [0.0, -1.0, 99.0, 999.0, 2.5, 1e300, -1e300, 1e-300, None],
    list(range(60)),
    ["a", "b", "P1_1", "P1_2", None],
    [pd.Timestamp("2020-01-01"), pd.Timestamp("1900-05-01"), None],
    [None],
]


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(
    st.sampled_from([1, 2, 5, 45, 130]),
    st.dictionaries(st.sampled_from(["id", "age", "time", "x", "death", "class"]), st.sampled_from(CELLS), min_size=1),
    st.sampled_from([None, "weka"]),
)
def test_any_table_is_inspected_or_refused_clearly(rows, pools, preset):
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(
        {name: [pool[at] for at in rng.integers(len(pool), size=rows)] for name, pool in pools.items()}
    )
    try:
        seen = inspect(table, preset=preset)
    except WorkbenchError as error:
        assert str(error).endswith(".")
        return
    assert len(seen.summary()["columns"]) == len(pools)
    for name in seen.shown_columns():
        assert seen.distribution(name)["rows"].sum() == len(seen.cohort.rows)
    assert set(seen.by_outcome()["column"]) <= set(pools)
    assert set(seen.missing_patterns()["column"]) <= set(seen.missing()["column"])


def test_inspecting_imports_no_heavy_library(ward_csv):
    code = f"import sys, workbench; workbench.inspect({str(ward_csv)!r}).summary(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "sklearn", "scipy.stats", "altair"} & set(loaded)
