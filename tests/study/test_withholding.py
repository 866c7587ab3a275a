"""A saved model holds no identifier, and no label that only one patient has."""

import io

import numpy as np
import pytest

import workbench as wb
from tests.store.made_up import members
from workbench.errors import WorkbenchError
from workbench.study.planning import make_plan, make_study
from workbench.study.refitting import refit

QUICK = {"folds": 2, "repeats": 1}
NUMBERS = 7351205 + 7 * np.arange(160)
LINES = [
    "logistic",
    "svm",
    "pca components=2 | rbf centres=3/4",
    "normalise | impute | tree",
    "discretise | SMO",
    "RBFNetwork",
]


def numbers_in(saved):
    arrays = (np.load(io.BytesIO(part)) for name, part in members(saved).items() if name.endswith(".npy"))
    return np.concatenate([array.ravel().astype(float) for array in arrays])


@pytest.fixture
def table(ward):
    ward.loc[3, "unit"], ward.loc[9, "unit"] = "Zanzibar", "Aardvark"
    return ward


@pytest.mark.parametrize("line", LINES)
def test_a_lone_label_is_not_named_and_the_other_patients_risks_are_unchanged(table, line):
    saved = wb.train(table, line, **QUICK).to_bytes()
    assert b"Zanzibar" not in saved and b"Aardvark" not in saved and b"clinic" in saved
    dataset = wb.load(table)
    plan = make_plan(dataset, make_study(dataset, learners=line))
    expected = refit(plan.cohort, plan.candidates[0]).model.predict(plan.cohort.sample.predictors)[:, 0]
    scored, others = wb.open_model(saved).predict(table), ~table.index.isin([3, 9])
    np.testing.assert_allclose(scored["p_ill"][others], expected[others], atol=1e-9)
    assert scored["flags"][3] == "unit has a category that was not seen in training, or only in one patient"


@pytest.mark.parametrize(
    "choices",
    [
        {"learner": "logistic", "steps": "missing values=Zanzibar,clinic columns=unit"},
        {"learner": "missing values=zanzibar | logistic"},
        {"learner": "logistic", "filters": "unit != Zanzibar"},
        {"learner": "Logistic", "filters": "unit != Zanzibar", "preset": "weka"},
    ],
)
def test_a_lone_label_stays_out_of_lines_and_methods(table, choices):
    assert b"anzibar" not in wb.train(table, **choices, **QUICK).to_bytes()


def test_a_label_on_all_the_visits_of_one_patient_is_a_lone_label(table):
    visits = table.assign(patient=np.arange(160) // 4)
    visits.loc[:3, "unit"] = "Zanzibar"
    assert b"Zanzibar" not in wb.train(visits, "logistic", target="outcome", group="patient", **QUICK).to_bytes()


def test_a_code_that_one_patient_has_is_not_kept(ward):
    ward.insert(0, "grade", np.where(ward.index == 5, 31337, ward.index % 3))
    for choices in ({}, {"categories": "grade"}):
        assert b"31337" not in wb.train(ward, "logistic", **choices, **QUICK).to_bytes()


@pytest.mark.parametrize("line", [*LINES, "missing values=7351212 columns=mrn | logistic"])
def test_a_record_number_that_was_kept_as_a_predictor_is_not_held(ward, line):
    ward.insert(0, "mrn", NUMBERS)
    model = wb.train(ward[:159], line, keep="mrn", **QUICK)
    saved = model.to_bytes()
    assert not np.isin(numbers_in(saved), NUMBERS).any()
    assert not any(str(number).encode() in saved for number in NUMBERS)
    assert any(each.code == "withheld" and each.columns == ("mrn",) for each in model.trained.findings)
    assert model.predict(ward)["mrn"].tolist() == list(map(str, NUMBERS))


def test_support_vectors_give_back_only_wide_bands_of_record_numbers(ward):
    ward.insert(0, "mrn", NUMBERS)
    fitted = wb.train(ward, "svm", keep="mrn", **QUICK).trained.model
    restored = fitted.transform.transforms[-1].restore(fitted.model.vectors).values[:, 0]
    np.testing.assert_allclose(restored % 100, 49.5, atol=0.01)


@pytest.mark.parametrize("name", ["patient_id", "surname"])
def test_names_that_were_kept_as_a_predictor_are_left_out_of_the_model(ward, name):
    ward.insert(0, name, [f"Zq{number}" for number in range(160)])
    model = wb.train(ward, "svm", keep=name, **QUICK)
    assert not any(f"Zq{number}".encode() in model.to_bytes() for number in (10, 77, 159))
    assert "fitted without them" in model.trained.findings[-1].text
    with pytest.raises(WorkbenchError, match="other predictors"):
        wb.train(ward[[name, "outcome"]], "logistic", keep=name, **QUICK)


def test_a_label_of_several_patients_at_one_site_is_kept(table):
    sited = table.assign(site=[f"S{row // 16}" for row in range(160)])
    sited.loc[:7, "unit"] = "Zanzibar"
    assert b"Zanzibar" in wb.train(sited, "logistic", target="outcome", group="site", **QUICK).to_bytes()
