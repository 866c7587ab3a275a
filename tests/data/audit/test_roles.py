import numpy as np
import pandas as pd
import pytest

from tests.data.audit.invented import concerns, finding, gathered, markers, remedied, same_partition, scales, visits
from workbench.data.read import load_bytes
from workbench.measures.patients import patients_of

RNG = np.random.default_rng(0)
IDENTIFIERS = {
    "id": np.arange(300),
    "PatientID": RNG.choice(10**6, 300, replace=False),
    "Case No.": RNG.choice(10**4, 300, replace=False),
    "mrn": [f"00{n}" for n in range(300)],
    "visit_id": RNG.choice(10**6, 300, replace=False),
    "α/α": np.arange(1, 301),
    "shuffled": RNG.permutation(300) + 7000,
    "thinned": RNG.choice(500, 300, replace=False),
    "tens": np.arange(300) * 10,
    "insurance": RNG.integers(10**10, 10**11, 300),
}
MEASUREMENTS = {
    "age_days": RNG.choice(np.arange(14_000, 24_000), 300, replace=False),
    "platelets": RNG.choice(np.arange(100_000, 500_000), 300, replace=False),
    "sorted_days": np.sort(RNG.integers(4, 280, 300)),
    "red_cells": RNG.choice(np.arange(350, 6_000), 300, replace=False) * 1e6,
    "pt": RNG.integers(10, 25, 300),
    "ID4": RNG.choice(10**5, 300, replace=False),
    "lipid": RNG.choice(10**5, 300, replace=False),
    "admission_type_id": RNG.integers(1, 9, 300),
}


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_is_left_out(name):
    cohort = gathered(markers().assign(**{name: IDENTIFIERS[name]}))
    assert cohort.roles[name] == "ignored"
    assert (finding(cohort, "identifier").columns, cohort.sample.groups) == ((name,), None)


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_is_no_identifier(name):
    cohort = gathered(markers().assign(**{name: MEASUREMENTS[name]}))
    assert (cohort.roles[name], cohort.sample.groups) == ("predictor", None)


def test_free_text_dates_and_constants_are_left_out_and_a_tick_box_is_not():
    table = markers().assign(
        notes=[f"seen on day {n} of the study" for n in range(300)],
        admitted=pd.date_range("2020-01-01", periods=300),
        centre="Leeds",
        empty=np.nan,
        ticked=np.where(np.arange(300) % 3, np.nan, 1),
    )
    cohort = gathered(table)
    assert cohort.sample.predictors.names == ["m0", "m1", "m2", "m3", "ticked"]
    left_out = {each.code: each.columns for each in concerns(cohort)}
    assert left_out == {"free-text": ("notes",), "date": ("admitted",), "constant": ("centre", "empty")}


def test_a_kept_date_counts_days_and_is_a_warning():
    cohort = remedied(gathered(markers().assign(seen=pd.date_range("1970-01-03", periods=300))), "date")
    assert cohort.sample.predictors.columns[-1].date
    assert cohort.sample.predictors.values[:2, -1].tolist() == [2, 3]
    assert finding(cohort, "date").level == "warning"


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("patient_id", lambda patient, visit: 5000 + 7 * patient),
        ("Subject", lambda patient, visit: f"S{patient}"),
        ("κωδικός", lambda patient, visit: 900 - 3 * patient),
        ("who", lambda patient, visit: f"x{patient}"),
        ("recording", lambda patient, visit: f"voice_R01_S{patient}_{visit}"),
        ("slide", lambda patient, visit: f"P{patient}{'abcd'[visit]}"),
        ("scan", lambda patient, visit: f"P{patient}-{'LR'[visit // 2]}-{visit % 2}"),
    ],
)
def test_one_patients_rows_share_a_group(name, spell):
    table, patient = visits()
    table.insert(0, name, [spell(each, row % 4) for row, each in enumerate(patient)])
    order = np.random.default_rng(1).permutation(len(table))
    cohort = gathered(table.iloc[order])
    assert same_partition(cohort.sample.groups, patient[order])
    assert cohort.roles[name] == "patient"
    assert "240 rows come from 60 patients" in finding(cohort, "patients").seen


@pytest.mark.parametrize("choices", [{"ignore": ("patient",)}, {"keep": ("patient",)}, {"categories": ("patient",)}])
def test_no_other_choice_about_the_patient_column_parts_a_patient(choices):
    table, patient = visits()
    assert same_partition(gathered(table.assign(patient=patient), **choices).sample.groups, patient)


def test_naming_the_record_column_as_the_group_uses_its_start():
    table, patient = visits()
    table["record"] = [f"S{each}_{row % 4}" for row, each in enumerate(patient)]
    assert same_partition(gathered(table, group="record").sample.groups, patient)


def test_a_site_at_the_start_of_a_name_is_no_patient():
    cohort = gathered(markers().assign(record=[f"H{row % 6}-{row // 6:03}" for row in range(300)]))
    assert (cohort.sample.groups, cohort.roles["record"]) == (None, "ignored")


def test_rows_with_no_patient_number_are_patients_of_their_own():
    table, patient = visits()
    groups = gathered(table.assign(patient_id=np.where(patient < 2, np.nan, patient))).sample.groups
    assert len(set(groups)) == 58 + 8


def test_a_named_group_is_joined_with_the_patients_who_cross_it():
    table, patient = visits()
    ward = patient // 10
    ward[0] = 5
    groups = gathered(table.assign(patient_id=patient, ward=ward), group="ward").sample.groups
    assert same_partition(groups, np.where(patient // 10 == 5, 0, patient // 10))


def test_a_measurement_taken_once_a_patient_groups_the_rows_and_stays():
    table, patient = visits()
    cohort = gathered(table.assign(birth_weight=np.random.default_rng(0).normal(3, 0.5, 60)[patient]))
    assert same_partition(cohort.sample.groups, patient)
    assert cohort.roles["birth_weight"] == "predictor"


def test_repeat_measurements_with_no_patient_number_share_a_group():
    table, patient = visits(100, spread=0.03)
    groups = gathered(table).sample.groups
    assert pd.Series(groups).groupby(patient).nunique().max() == 1
    assert len(set(groups)) > 90


@pytest.mark.parametrize("table", [markers(), scales(300, 9, 4, 0.5)], ids=["measurements", "scales"])
def test_rows_copied_to_balance_the_classes_share_a_group(table):
    copies = table[table.outcome == "ill"].sample(150, replace=True, random_state=0)
    both = pd.concat([table, copies])
    groups = gathered(both.assign(id=range(len(both)))).sample.groups
    assert np.array_equal(groups[300:], groups[copies.index])
    assert len(set(groups)) > 280


def test_copies_are_still_found_when_few_predictors_are_left():
    table = markers().assign(sex=np.resize(["F", "M"], 300))
    cohort = gathered(pd.concat([table, table[:50]]), ignore=("m0", "m1", "m2", "m3"))
    assert same_partition(cohort.sample.groups, np.r_[0:300, 0:50])


@pytest.mark.parametrize("shape", [(700, 9, 10, 2), (300, 4, 4, 1), (3000, 40, 2, 3), (20_000, 15, 2, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_equal_by_chance_are_left_alone(shape, seed):
    table = scales(*shape, seed)
    assert table.duplicated().sum() > 50
    assert gathered(table).sample.groups is None


def test_the_weka_preset_changes_nothing_but_says_what_it_saw():
    table, patient = visits()
    table = table.assign(patient_id=patient, centre="Leeds", notes=[f"note{n}x" for n in range(240)])
    cohort = gathered(table, preset="weka")
    assert cohort.sample.groups is None
    assert cohort.sample.predictors.names[-2:] == ["patient_id", "centre"]
    levels = {each.code: each.level for each in cohort.findings}
    assert levels.items() >= {"patients": "inflates", "identifier": "warning", "constant": "note"}.items()
    assert same_partition(gathered(table, preset="weka", group="patient_id").sample.groups, patient)


def test_the_rows_of_one_admission_share_a_group_where_no_patient_is_named():
    admission = np.repeat(np.arange(150) * 7 + 5000, 2)
    assert same_partition(gathered(markers().assign(hadm_id=admission)).sample.groups, admission)


@pytest.mark.parametrize(
    "spell",
    [
        lambda rng: f"{rng.integers(100, 180)}/{rng.integers(60, 90)}",
        lambda rng: f"{rng.integers(24)}:{rng.integers(30):02d}",
        lambda rng: f"I{rng.integers(10, 50)}.{rng.integers(5)}",
    ],
)
def test_pressures_times_and_diagnosis_codes_are_no_names_of_records(spell):
    rng = np.random.default_rng(0)
    assert gathered(markers().assign(noted=[spell(rng) for _ in range(300)])).sample.groups is None


def test_a_patients_number_that_lost_its_leading_zeros_is_the_same_patient():
    patient = np.repeat(np.arange(150), 2)
    spelled = [f"{number:05d}" if row % 2 else str(number) for row, number in enumerate(patient)]
    assert same_partition(gathered(markers().assign(mrn=spelled)).sample.groups, patient)


@pytest.mark.parametrize(("own", "shared"), [("id", "case.id"), ("id", "litter"), ("Hosp No", "Gruppe")])
def test_sets_of_patients_stay_in_one_fold_but_are_not_counted_as_patients(own, shared):
    table, sets = visits()
    table = table.assign(**{own: np.arange(240) + 1000, shared: 4 * sets + 1000})
    cohort = gathered(table, target="outcome")
    assert same_partition(cohort.sample.groups, sets)
    assert "60 sets of patients" in finding(cohort, "patients").seen
    assert (patients_of(cohort.sample).count, cohort.roles[shared]) == (240, "ignored")


def test_a_number_for_each_record_leaves_patients_patients():
    table, patient = visits()
    cohort = gathered(table.assign(id=np.arange(240), patient_id=patient + 1000), target="outcome")
    assert "60 patients" in finding(cohort, "patients").seen


def test_a_named_group_is_taken_as_written():
    names = np.repeat([f"{site}.{number}" for site in (12, 13) for number in (1, 2, 10, 20, 37)], 6)
    dataset = load_bytes("a.csv", markers(60).assign(k=names).to_csv(index=False).encode())
    assert same_partition(gathered(dataset, group="k", target="outcome").sample.groups, names)
