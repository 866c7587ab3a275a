import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score, roc_auc_score

import workbench as wb
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.study import fold_models
from workbench.views import importance as shuffling
from workbench.views.characteristics import Characteristics
from workbench.views.dependence import Dependence
from workbench.views.importance import Importance
from workbench.views.kit.levels import hidden
from workbench.views.learning_curve import LearningCurve
from workbench.views.result_view import Subject
from workbench.views.sample_size import (
    SampleSize,
    highest_for_classes,
    highest_for_times,
    needed_for_numbers,
    needed_for_risks,
)
from workbench.views.scores import scores
from workbench.views.subgroups import Subgroups


def table(rows=400, seed=0):
    """Pulse bears strongly on the outcome and unit a little. Three patients are on the burns unit."""
    rng = np.random.default_rng(seed)
    pulse, unit = rng.normal(80, 12, rows).round(2), rng.choice(["icu", "ward"], rows).astype(object)
    unit[:3] = "burns"
    ill = (pulse - 84) / 6 + (unit == "icu") + rng.logistic(size=rows) > 0
    return pd.DataFrame(
        {
            "pulse": pulse,
            "height": np.where(np.arange(rows) < 2, np.nan, rng.normal(170, 9, rows).round(1)),
            "unit": unit,
            "admitted": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "outcome": np.where(ill, "ill", "well"),
        }
    )


def compared(frame, **choices):
    comparison = wb.compare(
        frame, **{"learners": ["logistic", "majority"], "keep": list(frame.filter(["admitted"])), **choices}
    )
    return comparison.result, comparison.plan


def made(view, study, **how):
    return view.compute(Subject(*study, **how))


@pytest.fixture(scope="module")
def study():
    return compared(table(), repeats=2, folds=5)


def test_a_subgroups_scores_are_those_of_its_own_rows(study):
    found = (
        made(Subgroups(column="unit"), study)
        .frame.query("learner == 'logistic' and subgroup == 'icu'")
        .set_index("measure")
    )
    rows = study[0].predictions().query("learner == 'logistic'")
    rows = rows[table()["unit"].to_numpy()[rows["row"] - 1] == "icu"]
    areas = [roc_auc_score(fold["actual"] == "ill", fold["p_ill"]) for _, fold in rows.groupby(["repeat", "fold"])]
    assert found.loc["auc", "value"] == pytest.approx(np.mean(areas))
    assert found.loc["sensitivity", "value"] == recall_score(rows["actual"] == "ill", rows["predicted"] == "ill")


def test_subgroups_follow_the_files_rows_past_a_filter():
    frame = table()
    found = made(Subgroups(column="pulse", cuts=[80]), compared(frame, filters="height >= 165", repeats=1)).frame
    sizes = (frame.query("height >= 165")["pulse"] >= 80).value_counts()
    assert dict(zip(found["subgroup"], found["rows"], strict=True)) == {
        "under 80": sizes[False],
        "80 and over": sizes[True],
    }


def test_a_tiny_subgroup_gives_away_neither_its_name_its_scores_nor_its_size(study):
    found = made(Subgroups(column="unit"), study).frame
    assert "burns" not in Subgroups(column="unit").printed(study[0], found).cells.to_string()
    assert found.query("subgroup == '(other)'")["value"].isna().all()
    assert found.drop_duplicates("subgroup")["rows"].isna().sum() == 2


@pytest.mark.parametrize(("column", "first"), [("height", "under 16"), ("admitted", "before 2020-")])
def test_numbers_and_dates_are_cut_into_open_bands(study, column, first):
    names = made(Subgroups(column=column), study).frame["subgroup"].unique()
    assert names[0].startswith(first) and names[3].endswith(("and over", "and later"))


def test_columns_that_cannot_make_subgroups_are_refused():
    study = compared(table().assign(name=[f"P{row}" for row in range(400)]), repeats=1)
    for column, message in (("outcome", "is the outcome"), ("name", "cannot make subgroups"), ("unt", "'unit'")):
        with pytest.raises(WorkbenchError, match=message):
            made(Subgroups(column=column), study)


def test_a_site_that_was_left_out_is_scored_as_a_test_set():
    found = made(Subgroups(column="unit"), compared(table().iloc[3:], design="site column=unit")).frame
    assert found.query("learner == 'logistic' and measure == 'auc'")["low"].notna().all()


def test_a_view_refuses_a_plan_for_another_table(study):
    with pytest.raises(WorkbenchError, match="Run the comparison again"):
        Comparison(study[0], compared(table(seed=1), repeats=2, folds=5)[1]).view("subgroups", column="unit")


def test_characteristics_are_the_tables_quartiles_and_counts():
    frame = table().iloc[3:]
    found = made(Characteristics(), compared(frame, repeats=1)).frame.set_index(["characteristic", "level", "group"])
    quartiles = found.loc[("pulse", "", "ill"), ["lower_quartile", "median", "upper_quartile"]]
    assert quartiles.tolist() == frame.query("outcome == 'ill'")["pulse"].quantile([0.25, 0.5, 0.75]).tolist()
    for (unit, outcome), count in frame.value_counts(["unit", "outcome"]).items():
        assert found.loc[("unit", unit, outcome), "count"] == count


def test_characteristics_hide_small_counts_and_all_that_would_reveal_them(study):
    found = made(Characteristics(), study).frame
    assert not found["count"].between(1, 4).any()
    for _, cells in found.query("characteristic == 'unit'").groupby("group"):
        rest = cells["group_rows"].iloc[0] - cells["count"].sum()
        assert rest == 0 or (rest >= 5 and cells["count"].isna().sum() > 1)
    printed = Characteristics().printed(study[0], found).cells.set_index("Characteristic")
    assert "burns" not in printed.to_string()
    assert printed.loc["\N{EM SPACE}Missing"].iloc[0] == "hidden" and printed.loc["admitted"].iloc[0].startswith(
        "2021-"
    )


def test_one_patients_many_visits_are_a_small_count():
    frame = table(120).iloc[2:].assign(patient=range(118))
    found = made(Characteristics(), compared(frame.loc[frame.index.repeat(6)], group="patient", repeats=1)).frame
    assert "burns" not in set(found["level"])
    assert found.query("level == '(other)' and group == '(all)'")["count"].isna().all()


def test_a_class_of_two_patients_is_pooled_with_another():
    frame = table()
    frame.loc[:1, "outcome"] = "dead"
    assert made(Characteristics(), compared(frame, repeats=1)).frame["group_rows"].min() > 100


@given(st.lists(st.integers(0, 12), min_size=2, max_size=6))
def test_a_hidden_count_always_has_another_possible_value(counts):
    counts = np.array(counts)
    small = (counts > 0) & (counts < 5)
    hide = hidden(counts, small)
    assert hide[small].all() and hide.any() == small.any()
    assert not small.any() or hide.all() or (hide.sum() > 1 and counts[hide].sum() >= 5)


def test_sample_sizes_match_pmsampsize():
    """The figures are what Whittle and Ensor's pmsampsize 0.1.0 prints. It takes R² as Cox and Snell's."""
    assert list(needed_for_risks(8, highest_for_classes(0.35), 0.35 * 0.65, 0.109 / 0.72607).values()) == [
        620,
        204,
        350,
    ]
    needed = needed_for_risks(24, highest_for_classes(0.174), 0.174 * 0.826, 0.288 / 0.60322)
    assert list(needed.values()) == [623, 662, 221]
    highest = highest_for_times(0.065 * 2.07)
    assert list(needed_for_risks(30, highest, 0, 0.051 / highest).values())[:2] == [5143, 1039]
    assert list(needed_for_numbers(25, 0.2).values()) == [918, 401, 259]
    assert needed_for_numbers(60, 0.7)["Overfitting shrinks the effects by at most 10%"] == 428


def test_sample_size_counts_parameters_and_patients(study):
    found = made(SampleSize(), study).frame
    assert set(found["available"]) == {400} and "6 parameters" in made(SampleSize(), study).note
    assert made(SampleSize(), compared(table(), design="split train=50")).frame["available"][0] == pytest.approx(
        200, abs=1
    )


def test_the_learning_curve_rises_to_the_results_own_score():
    study, calls = compared(table(), repeats=1, folds=5), []
    curve = made(LearningCurve(), study, progress=lambda *counts: calls.append(counts)).frame
    assert curve["rows"].tolist() == pytest.approx([20, 40, 80, 160, 320], abs=1)
    assert curve["value"].iloc[0] < curve["value"].iloc[-1] == scores(study[0])["value"][0]
    assert calls[-1] == (4, 4)


def test_importance_finds_the_predictor_that_matters(study):
    found = made(Importance(), study).frame.set_index("predictor")
    assert found.index[0] == "pulse" and found.loc["pulse", "low"] > 0.15
    assert abs(found.loc["height", "value"]) < 0.01
    assert made(Importance(), study, jobs=1).frame.equals(made(Importance(), study, jobs=2).frame)


def test_importance_matches_scikit_learns_on_a_test_set():
    from sklearn.inspection import permutation_importance
    from sklearn.linear_model import LogisticRegression

    train, test = (table(1500, seed)[["pulse", "height", "outcome"]].dropna() for seed in (0, 1))
    model = LogisticRegression().fit(train.iloc[:, :2], train["outcome"])
    expected = permutation_importance(model, test.iloc[:, :2], test["outcome"], scoring="roc_auc", random_state=0)
    assert made(Importance(), compared(train, test=test)).frame["value"].tolist() == pytest.approx(
        expected.importances_mean, abs=0.02
    )


def test_a_wide_table_is_capped_and_says_so(monkeypatch):
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(120, 100))).add_prefix("gene_")
    study = compared(pd.concat([noise, table(120)], axis=1), repeats=1, folds=3)
    monkeypatch.setattr(shuffling, "PREDICTIONS", 1000)
    found = made(Importance(), study).frame
    assert found["predictor"][0] == "pulse" and len(found) <= 60 and "20 of 104" in made(Importance(), study).note
    described = made(Characteristics(), study).frame
    assert described["characteristic"].nunique() == 60 and "first 60 of 104" in made(Characteristics(), study).note


def test_with_more_predictors_than_patients_importance_uses_the_brier_score():
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(50, 80))).add_prefix("gene_")
    found = made(Importance(), compared(pd.concat([noise, table(50)], axis=1), repeats=1)).frame
    assert set(found["measure"]) == {"brier"} and found["value"].nunique() > 50


def test_a_large_table_refits_five_folds(monkeypatch):
    study = compared(table(), repeats=1)
    monkeypatch.setattr(fold_models, "LARGE_TABLE_ROWS", 100)
    assert "5 training sets" in made(LearningCurve(), study).note
    found = made(Importance(), study).frame
    assert found["predictor"][0] == "pulse" and "200 of the 400" in made(Importance(), study).note


def test_risk_rises_with_pulse_on_a_grid_without_extremes(study):
    found, pulse = made(Dependence(predictor="pulse"), study).frame, table()["pulse"].sort_values().to_numpy()
    assert found["prediction"].is_monotonic_increasing and np.ptp(found["prediction"]) > 0.7
    assert pulse[4] < found["at"].min() < found["at"].max() < pulse[-5]
    assert made(Dependence(predictor="unit"), study).frame["level"].tolist() == ["icu", "ward"]


def test_dependence_recovers_a_straight_line():
    frame = table().assign(outcome=lambda rows: 3 * rows["pulse"] + np.random.default_rng(1).normal(0, 20, 400))
    found = made(Dependence(predictor="pulse"), compared(frame, learners=["linear"], repeats=1)).frame
    assert np.polyfit(found["at"], found["prediction"], 1)[0] == pytest.approx(3, abs=0.25)


@pytest.mark.parametrize(
    "choices",
    [
        {"design": "loo"},
        {"design": "split"},
        {"target": "pulse", "learners": ["linear"], "repeats": 1},
        {"target": "unit", "repeats": 1},
        {"threshold": "youden", "repeats": 1},
    ],
    ids=str,
)
def test_every_view_works_under_other_designs_and_outcomes(choices):
    study = compared(table(90), **choices)
    label = "icu" if choices.get("target") == "unit" else None
    assert made(Subgroups(column="height", cuts=[170]), study).frame["value"].notna().any()
    assert len(made(Characteristics(), study).frame) and len(made(SampleSize(), study).frame) == 3
    assert (
        made(LearningCurve(), study).frame["value"].notna().all()
        and made(Importance(), study).frame["value"].notna().all()
    )
    assert made(Dependence(predictor="admitted", label=label), study).frame["prediction"].notna().all()


def test_many_small_classes_are_pooled_until_the_characteristics_can_be_shown():
    rng = np.random.default_rng(1)
    frame = table().iloc[3:].drop(columns="height")
    frame["outcome"] = rng.choice([f"type {number}" for number in range(22)], len(frame), p=[0.3, 0.3, *[0.02] * 20])
    study = compared(frame, repeats=1, folds=3)
    printed = Characteristics().printed(study[0], made(Characteristics(), study).frame).cells
    assert (printed == "hidden").to_numpy().mean() < 0.15 and printed.columns[-2].startswith("Other classes")


def test_a_column_of_many_rare_categories_shows_its_totals_alone():
    frame = table(72).drop(columns="height").assign(unit=[*"abcdefghijkl"] * 6)
    found = made(Characteristics(), compared(frame, repeats=1, folds=3, keep=["unit"])).frame.query(
        "characteristic == 'unit'"
    )
    assert found.dropna(subset="count")[["group", "count"]].to_numpy().tolist() == [["(all)", 6]] * 12


def test_an_identifier_makes_no_subgroups_and_is_no_characteristic():
    study = compared(table().assign(patient_id=range(1000, 1400)), repeats=1, folds=3)
    with pytest.raises(WorkbenchError, match="single patients"):
        made(Subgroups(column="patient_id", cuts=[1020]), study)
    with pytest.raises(WorkbenchError, match="single patients"):
        made(Characteristics(columns=["patient_id"]), study)


def test_characteristics_count_patients_and_not_visits(ward):
    visits = ward.assign(chart=np.arange(160) + 500).loc[np.repeat(np.arange(160), np.arange(160) % 4 + 1)]
    table = wb.compare(visits, group="chart", learners="logistic", repeats=1).view("characteristics")
    ill = ward[ward.outcome == "ill"]
    found = table[table.group == "ill"].set_index(["characteristic", "level"])
    assert set(found["group_rows"]) == {len(ill)}
    assert found["count"]["unit", "icu"] == (ill.unit == "icu").sum()
    assert found["median"]["pulse", ""] == pytest.approx(ill.pulse.median())


def test_values_that_count_as_missing_are_in_no_view(ward):
    real = ward.pulse.where(ward.index % 3 > 0)
    comparison = wb.compare(
        ward.assign(pulse=real.fillna(0)), steps="missing values=0 columns=pulse", learners="logistic"
    )
    for options in ({}, {"columns": ["pulse"]}):
        described = comparison.view("characteristics", **options).query(
            "characteristic == 'pulse' and group == '(all)'"
        )
        assert described["lower_quartile"].iloc[0] == pytest.approx(real.quantile(0.25))
        assert described["count"].iloc[1] == real.isna().sum()
    groups = comparison.view("subgroups", column="pulse", cuts=[80]).drop_duplicates("subgroup")
    assert groups["rows"].tolist() == [(real < 80).sum(), (real >= 80).sum(), real.isna().sum()]
    assert comparison.view("dependence", predictor="pulse")["at"].min() > 50


@pytest.mark.parametrize("view", [Characteristics(), Subgroups(column="unit")], ids=str)
def test_small_counts_show_on_the_analysts_own_screen_and_never_in_the_report(study, view):
    comparison = Comparison(*study)
    on_screen = comparison.show(view, own_screen=True).printed.cells.to_string()
    assert "burns" in on_screen and "hidden" not in on_screen
    comparison.add_to_report(view)
    assert b"burns" not in comparison.study_bytes() + comparison.report_bytes(".html")
