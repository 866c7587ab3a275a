from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from workbench.data.coding import default_task
from workbench.data.positive import default_positive
from workbench.data.read import from_frame
from workbench.data.target import default_target
from workbench.errors import WorkbenchError

TABLE = pd.DataFrame({"age": np.arange(40) + 0.5, "Status": [0, 1] * 20, "class_size": [3, 4] * 20})


def test_the_outcome_is_found_by_its_whole_name_except_in_arff():
    dataset = from_frame(TABLE)
    assert default_target(dataset) == "Status"
    assert default_target(replace(dataset, relation="ward")) == "class_size"
    assert default_target(from_frame(TABLE.rename(columns={"Status": "smoking status"}))) == "class_size"
    assert default_target(from_frame(TABLE.rename(columns={"Status": "x", "class_size": "case"}))) == "case"


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("notes", [f"n{n}" for n in range(40)], "40 different labels"),
        ("seen", pd.date_range("2020", periods=40), "dates"),
        ("centre", "Leeds", "one class"),
        ("patient_id", range(40), "identifier"),
    ],
)
def test_a_last_column_that_cannot_be_an_outcome_asks_and_names_candidates(name, values, cause):
    table = TABLE.rename(columns={"Status": "died"}).assign(**{name: values})
    with pytest.raises(WorkbenchError, match=f"{name} would be.*{cause}.*died, class_size or age"):
        default_target(from_frame(table))


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0, 1], "classes"),
        ([0.5, 1.5], "classes"),
        ([1, 2, 3, 4], "classes"),
        ([0.5, 1, 2], "number"),
        (range(11), "number"),
    ],
)
def test_two_or_a_few_whole_numbers_are_classes(values, task):
    assert default_task(pd.Series(list(values) * 10)) == task


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("tested_positive", "tested_negative"),
        ("recurrence-events", "no-recurrence-events"),
        ("ckd", "notckd"),
        ("YES", "NO"),
        ("1", "0"),
        ("True", "False"),
        ("t", "f"),
        ("Tumor", "Normal"),
        ("abnormal", "normal"),
        ("non-survivor", "survivor"),
        ("unhealthy", "healthy"),
        ("relapse", "disease-free"),
        ("Parkinson", "control"),
        ("cancer positive", "cancer negative"),
        ("M", "B"),
        ("Ναι", "Όχι"),
    ],
)
def test_the_label_that_says_disease_is_positive_even_when_commoner(positive, negative):
    assert default_positive([positive, negative], [90, 10]) == positive
    assert default_positive([negative, positive], [10, 90]) == positive


@pytest.mark.parametrize("labels", [("1", "2"), ("F", "M"), ("ALL", "AML"), ("nodular", "diffuse")])
def test_otherwise_the_rarer_is_positive(labels):
    assert (default_positive(labels, [10, 90]), default_positive(labels, [90, 10])) == labels


@pytest.mark.parametrize(
    "labels",
    [
        ("COVID+", "COVID-"),
        ("Low birth weight", "Normal"),
        ("Presence", "Absence"),
        ("Unstable", "Stable"),
        ("Died", "Patient discharged"),
        ("high risk", "low risk"),
        ("décédé", "guéri"),
        ("Θάνατος", "Επιβίωση"),
        ("WAHR", "FALSCH"),
        (">=50", "<50"),
    ],
)
def test_signs_hints_and_other_languages_name_the_positive_class(labels):
    assert default_positive(labels, [90, 10]) == default_positive(labels[::-1], [90, 10]) == labels[0]


def test_an_offered_column_keeps_the_and_in_its_name():
    frame = pd.DataFrame({"nausea and vomiting": [0, 1] * 10, "fever": [0, 0, 1, 1] * 5, "site": ["north"] * 20})
    with pytest.raises(WorkbenchError, match=r"It could be nausea and vomiting or fever\."):
        default_target(from_frame(frame))
