import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine

from tests.data.audit.invented import finding, gathered, markers, remedied

SEEDS = range(2)
ITEMS = [f"q{n}" for n in range(9)]


def ward(rows, seed):
    rng = np.random.default_rng(seed)
    mood, pressure, height = rng.normal(size=(3, rows))
    items = np.digitize(mood[:, None] + rng.normal(size=(rows, 9)), [-0.3, 0.6, 1.5])
    return pd.DataFrame(items, columns=ITEMS).assign(
        age=rng.integers(20, 90, rows),
        sex=rng.choice(["F", "M"], rows),
        smoker=rng.choice(["no", "yes"], rows),
        systolic=(132 + 16 * pressure).round(),
        diastolic=(83 + 5 * pressure + rng.normal(0, 8, rows)).round(),
        height=(170 + 10 * height).round(),
        weight=(82 + 5 * height + rng.normal(0, 12, rows)).round(1),
        haemoglobin=rng.normal(12.6, 1, rows).round(1),
    )


def bmi(table):
    return table.weight / (table.height / 100) ** 2


def with_slips(outcome):
    return outcome ^ (np.arange(len(outcome)) % 100 == 7)


RULES = {
    "items against a cut": (lambda t: t[ITEMS].sum(axis=1) >= 10, ITEMS),
    "items, with slips": (lambda t: with_slips(t[ITEMS].sum(axis=1) >= 10), ITEMS),
    "a reversed item": (lambda t: t.q0 + t.q1 + t.q2 - t.q3 >= 3, ITEMS[:4]),
    "points": (lambda t: 2 * t.q0 + t.q1 + t.q2 + 3 * (t.smoker == "yes") >= 6, [*ITEMS[:3], "smoker"]),
    "bands": (lambda t: pd.cut(t[ITEMS].sum(axis=1), [-1, 4, 9, 14, 27], labels=list("wbxa")), ITEMS),
    "a ratio against a cut": (lambda t: bmi(t) >= 30, ["height", "weight"]),
    "either of two": (lambda t: (t.systolic >= 140) | (t.diastolic >= 90), ["systolic", "diastolic"]),
    "both of two": (lambda t: (t.age > 50) & (t.smoker == "yes"), ["age", "smoker"]),
    "one but not both": (lambda t: (t.sex == "F") ^ (t.smoker == "yes"), ["sex", "smoker"]),
    "a total": (lambda t: t[ITEMS].sum(axis=1), ITEMS),
    "a difference": (lambda t: t.systolic - t.diastolic, ["systolic", "diastolic"]),
    "a ratio": (lambda t: bmi(t).round(1), ["height", "weight"]),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows", [400, 4_000])
@pytest.mark.parametrize("rule", RULES)
def test_an_outcome_that_was_worked_out_inflates_and_its_columns_are_named(rule, rows, seed):
    work_out, columns = RULES[rule]
    table = ward(rows, seed)
    found = finding(gathered(table.assign(outcome=work_out(table))), "formula")
    assert (found.level, list(found.columns)) == ("inflates", columns)


def test_it_stays_until_remedied_or_accepted():
    table = ward(400, 0)
    cohort = gathered(table.assign(outcome=bmi(table) >= 30))
    assert finding(remedied(cohort, "formula"), "formula") is None
    for accept in (("formula",), ("height", "weight")):
        assert finding(gathered(cohort.dataset, accept=accept), "formula").level == "note"


@pytest.mark.parametrize("seed", SEEDS)
def test_items_are_found_as_words_with_gaps_and_among_many_columns(seed):
    rng = np.random.default_rng(seed)
    answers = rng.random((500, 8)) < 0.5
    items = pd.DataFrame(np.where(answers, "yes", "no")).add_prefix("q").mask(rng.random((500, 8)) < 0.03)
    table = markers(500, 100, seed).join(items).assign(outcome=answers.sum(axis=1) >= 5)
    assert list(finding(gathered(table), "formula").columns) == list(items)


@pytest.mark.parametrize(("classes", "dropped"), [(3, False), (3, True), (7, False), (7, True)])
@pytest.mark.parametrize("blank", [0, np.nan])
def test_a_one_hot_outcome_is_found(classes, dropped, blank):
    outcome = pd.Series(np.random.default_rng(0).choice(list("abcdefg")[:classes], 300))
    marks = pd.get_dummies(outcome, prefix="is", drop_first=dropped).astype(float).replace(0, blank)
    assert list(finding(gathered(markers().join(marks).assign(outcome=outcome)), "formula").columns) == list(marks)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_diabetes])
def test_a_real_easy_table_is_quiet(load):
    assert finding(gathered(load(as_frame=True).frame), "formula") is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows", [60, 200, 1_000])
@pytest.mark.parametrize(("columns", "apart"), [(2, 3), (4, 2), (10, 1.5), (10, 2.5), (30, 1)])
def test_honest_markers_that_part_the_classes_between_them_are_quiet(columns, apart, rows, seed):
    table = markers(rows, columns, seed)
    table.iloc[:, :-1] += 10 + apart * (table.outcome == "ill").to_numpy()[:, None]
    assert finding(gathered(table), "formula") is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("rows", "items"), [(120, 6), (200, 10), (600, 21)])
def test_a_sum_is_found_in_a_small_table_and_for_a_long_questionnaire(rows, items, seed):
    answers = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (rows, items))).add_prefix("q")
    table = markers(rows).join(answers).assign(outcome=answers.sum(axis=1) > items / 2)
    assert list(finding(gathered(table), "formula").columns) == list(answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sum_of_answers_in_words_is_found(seed):
    table = ward(600, seed)[ITEMS[:7]]
    worded = table.map(["never", "sometimes", "often", "always"].__getitem__)
    assert list(finding(gathered(worded.assign(outcome=table.sum(axis=1) >= 8)), "formula").columns) == ITEMS[:7]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("needed", "among"), [(3, 5), (2, 4), (4, 7), (1, 5)])
def test_so_many_of_some_criteria_are_a_formula(needed, among, seed):
    table = markers(600, 9, seed)
    cut = 1.1 if needed == 1 else 0.2
    met = (table.m0 < -cut) + sum(table[f"m{at}"] >= cut + at / 20 for at in range(1, among))
    found = finding(gathered(table.assign(outcome=np.where(met >= needed, "ill", "well"))), "formula")
    assert found.columns == tuple(f"m{at}" for at in range(among))
