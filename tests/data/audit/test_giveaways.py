from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.data.audit.invented import concerns, finding, gathered, markers, remedied
from workbench.data.read import from_frame
from workbench.errors import WorkbenchError

TABLE = markers(400)
ILL = (TABLE.outcome == "ill").to_numpy()
NOISE = np.random.default_rng(5).normal(size=400)


def inflating(cohort):
    return [each for each in cohort.findings if each.level == "inflates"]


@pytest.mark.parametrize(
    "leak",
    [
        np.where(ILL, 7, 0) + np.arange(400) % 4,
        np.abs(NOISE) * np.where(ILL, 1, -1),
        np.where(ILL ^ (np.arange(400) < 4), "treated", "not"),
        np.where(ILL, np.abs(NOISE), 0),
        np.where(ILL, 2, np.resize([1, 3], 400)),
    ],
    ids=["score", "cut", "label with slips", "zero if well", "code"],
)
def test_a_give_away_is_found_and_its_remedy_removes_it(leak):
    cohort = gathered(TABLE.assign(x=leak))
    assert [(each.code, each.columns) for each in inflating(cohort)] == [("give-away", ("x",))]
    assert not inflating(remedied(cohort, "give-away"))


def test_a_give_away_is_found_among_many_classes_and_for_a_number():
    stage = np.digitize(NOISE, [-1, 0, 1])
    assert finding(gathered(TABLE.assign(x=NOISE, outcome=stage)), "give-away").columns == ("x",)
    assert finding(gathered(TABLE.assign(x=np.exp(NOISE), outcome=NOISE)), "give-away").columns == ("x",)


def test_a_give_away_of_a_rare_class_is_found_in_a_large_table():
    ill = np.arange(30_000) % 500 == 0
    table = markers(30_000).assign(outcome=ill.astype(int), x=ill * 3.0)
    assert "30,000 of 30,000" in finding(gathered(table), "give-away").seen


@pytest.mark.parametrize("rows", [100, 400, 20_000])
def test_a_strong_honest_marker_is_no_give_away(rows):
    table = markers(rows)
    table["m0"] += 2.7 * (table.outcome == "ill")  # an AUC of 0.97
    assert not inflating(gathered(table))


@pytest.mark.parametrize("rows", [14, 60])
def test_thousands_of_noise_columns_raise_only_the_lack_of_events(rows):
    assert [each.code for each in concerns(gathered(markers(rows, 7000)))] == ["few-events"]


def test_accepting_one_give_away_leaves_the_other_open():
    cohort = gathered(TABLE.assign(a=ILL * 1, b=ILL * 2), accept=("a",))
    found = [(each.level, each.columns) for each in cohort.findings if each.code == "give-away"]
    assert found == [("inflates", ("b",)), ("note", ("a",))]
    assert "accepted" in concerns(cohort)[-1].text
    assert not inflating(gathered(cohort.dataset, accept=("give-away",)))
    with pytest.raises(WorkbenchError, match="Did you mean 'give-away'"):
        gathered(cohort.dataset, accept=("giveaway",))


@pytest.mark.parametrize("name", ["prothrombin_time", "family_history_death", "survivin", "nipple_discharge"])
def test_an_honest_predictor_with_a_like_name_is_quiet(name):
    assert concerns(gathered(TABLE.assign(**{name: NOISE + ILL}))) == ()


@pytest.mark.parametrize("name", ["At discharge NIHSS", "NIHSS (discharge)", "Discharge mRS", "nihss_on_discharge"])
def test_a_score_taken_at_discharge_is_pointed_out(name):
    cohort = gathered(TABLE.assign(**{name: (8 + 3 * NOISE + 4 * ILL).round(), "Admission NIHSS": TABLE.m0 + ILL}))
    assert [(each.code, each.columns) for each in inflating(cohort)] == [("recorded-later", (name,))]


def test_later_events_lead_to_the_columns_that_track_them():
    cost = np.exp(NOISE + ILL)
    table = TABLE.assign(
        total_charges=cost, bill=cost * 1.2, went=np.where(ILL & (NOISE > 0), "expired", "home"), m0=TABLE.m0 + ILL
    )
    cohort = gathered(table)
    assert set(finding(cohort, "recorded-later").columns) == {"total_charges", "bill", "went"}
    after = remedied(cohort, "recorded-later")
    assert [(each.code, each.columns) for each in after.findings] == [
        ("strongest", ("m0", *finding(after, "strongest").columns[1:]))
    ]


def test_missingness_that_tells_the_class_gives_counts():
    gaps = np.zeros(400, dtype=bool)
    gaps[np.flatnonzero(ILL)[:130]] = gaps[np.flatnonzero(~ILL)[:10]] = True
    table = TABLE.assign(biopsy=np.where(gaps, np.nan, NOISE))
    assert "130 of 200 in class ill, 10 of 200 in class well" in finding(gathered(table), "missingness").seen
    filled = gathered(table, steps=("impute",))
    assert not inflating(filled)
    assert "step fills them in" in finding(filled, "uneven-missing").done


@pytest.mark.parametrize(
    ("relation", "level"),
    [
        ("ward-weka.filters.supervised.instance.SMOTE-C0-K5-P100.0-S1", "inflates"),
        (
            "ward-weka.filters.supervised.attribute.AttributeSelection-Eweka.attributeSelection.CfsSubsetEval",
            "inflates",
        ),
        ("ward-weka.filters.supervised.instance.SpreadSubsample-M1.0", "warning"),
        ("ward-weka.filters.unsupervised.attribute.Normalize-S1.0", None),
        ("ward-weka.filters.supervised.instance.StratifiedRemoveFolds-N10", None),
    ],
)
def test_a_supervised_weka_filter_is_read_from_the_relation(relation, level):
    dataset = replace(from_frame(TABLE), relation=relation)
    assert [each.level for each in concerns(gathered(dataset))] == [level] * bool(level)
    assert not inflating(gathered(dataset, accept=("weka-filter",)))


@pytest.mark.parametrize("rows", [300, 3000, 30_000])
def test_a_clean_clinical_table_is_quiet(rows):
    rng = np.random.default_rng(rows)
    risk = rng.normal(size=rows)
    table = pd.DataFrame(
        {
            "age": rng.normal(60, 14, rows).clip(18, 99).round(),
            "crp": np.exp(rng.normal(1.5, 1.2, rows) + 0.3 * risk).round(1),
            "troponin": np.exp(rng.normal(-3, 1.5, rows)).round(2),
            "pack_years": np.where(rng.random(rows) < 0.4, 0, rng.exponential(20, rows).round(1)),
            "births": rng.poisson(2.5, rows),
            "spo2": rng.normal(96, 2, rows).round().clip(max=99),
            "haemoglobin": np.where(rng.random(rows) < 0.2, np.nan, (13 + risk + rng.normal(size=rows)).round(1)),
            "sex": rng.choice(["F", "M"], rows),
            "outcome": np.where(1.5 * risk + rng.logistic(size=rows) > 0.5, "ill", "well"),
        }
    )
    assert concerns(gathered(table)) == ()


def test_a_bound_on_standardised_values_does_not_hide_a_give_away():
    cohort = gathered(TABLE.assign(x=100 + 20 * ILL + NOISE), steps=("standardise", "missing above=3"))
    assert [each.columns for each in inflating(cohort)] == [("x",)]


def test_gaps_do_not_hide_a_give_away():
    table = markers()
    table = table.assign(outcome=table["m0"] > 0.5, m0=table["m0"].mask(table.index % 3 == 0))
    assert "200 of 200 rows that have it" in finding(gathered(table), "give-away").seen


@pytest.mark.parametrize(("among_the_well", "found"), [(0, True), (0.1, False)])
def test_a_treatment_that_only_the_ill_get_is_pointed_out(among_the_well, found):
    table = markers()
    treated = np.random.default_rng(5).random(len(table)) < np.where(table["outcome"] == "ill", 0.7, among_the_well)
    assert (finding(gathered(table.assign(insulin=treated)), "one-sided") is not None) == found


def test_the_strongest_predictors_are_named_in_order_and_asked_about():
    table = TABLE.assign(m3=TABLE.m3 + 2 * ILL, m1=TABLE.m1 - 0.6 * ILL, scan=np.where(NOISE + 1.5 * ILL > 1, "a", "b"))
    found = finding(gathered(table), "strongest")
    assert (found.level, found.columns) == ("note", ("m3", "scan", "m1"))
    assert "m3, scan and m1. Is each known at the time of prediction?" in found.text
    assert finding(gathered(table[["m0", "outcome"]]), "strongest").columns == ("m0",)
