import numpy as np
import pandas as pd
import pytest

import workbench as wb

QUICK = {"folds": 2, "repeats": 1, "target": "cost"}


@pytest.fixture(scope="module")
def clinic():
    """The cost jumps above a TSH of 6, and again for the six patients with the highest ferritin."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"TSH": rng.integers(40, 80, 600) / 10, "ferritin": rng.integers(20, 300, 600)})
    table.loc[:5, "TSH"], table.loc[:5, "ferritin"] = 5.0, np.arange(300, 306)
    return table.assign(cost=rng.normal(0, 1, 600) + 30 * (table["TSH"] > 6) + 20 * (table["ferritin"] >= 300))


def test_the_answer_names_the_predictors_and_the_methods_say_how_once(clinic):
    result = wb.compare(clinic.iloc[6:], learners=["mlp", "rbf", "svm cutoffs=no"], **QUICK)
    said = "In most folds, the multilayer perceptron and the RBF network used cut-offs in TSH."
    assert said in result.answer() and said in result.report_bytes(".html").decode()
    assert result.methods().count("decision tree") == 1
    assert result.methods().count("adapted in the same way as for the multilayer perceptron. Its width") == 1


def test_a_search_of_the_option_still_names_the_predictors(clinic):
    assert "cut-offs in TSH" in wb.compare(clinic.iloc[6:], learners=["rbf cutoffs=yes/no"], **QUICK).answer()


def test_a_model_gives_its_cutoffs_but_none_beside_a_few_patients(clinic):
    model = wb.open_model(wb.train(clinic, "rbf", **QUICK).to_bytes())
    for text in (model.describe(), model.methods()):
        assert "TSH at 6.05; ferritin at a value that few patients pass." in text


def test_no_value_is_given_in_a_steps_units(clinic):
    assert "It uses cut-offs in TSH." in wb.train(clinic.iloc[6:], "rbf", steps="log", **QUICK).describe()


def test_no_record_number_is_given(clinic):
    table = clinic.iloc[6:].sort_values("TSH")
    table = table.assign(mrn=7_700_000 + np.arange(594) - (table["TSH"] <= 6).sum()).drop(columns="TSH")
    assert "mrn at a record number." in wb.train(table, "rbf", keep="mrn", **QUICK).describe()
