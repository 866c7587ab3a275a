import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.api.tables import Upload

RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame({"id": range(60), "admitted": "2024-01-10", "crp": RNG.normal(9, 2, 60).round(1)})
PEOPLE["died"] = np.where(PEOPLE["crp"] + RNG.normal(0, 2, 60) > 9, "yes", "no")
LABS = pd.DataFrame({"id": [*range(60)] * 3, "taken": np.repeat(["2024-01-01", "2024-01-05", "2024-02-01"], 60)})
LABS["crp"] = RNG.normal(20, 5, 180).round(1)
LABS.loc[:5, "crp"] = 999
QUICK = {"target": "died", "folds": 2, "repeats": 1}


def csv(frame):
    return frame.to_csv(index=False).encode()


@pytest.fixture(scope="module")
def trained():
    line, unknown = "labs.csv on=id take=mean until=admitted", "crp values='999=unknown'"
    table = wb.load(PEOPLE, join=line, describe=unknown, files={"labs.csv": LABS})
    return table, wb.open_model(wb.train(table, "logistic", **QUICK).to_bytes())


def scored(model, line):
    new = Upload("new.csv", csv(PEOPLE.drop(columns="died")), {"march.csv": csv(LABS)})
    return model.score(new, reading=wb.Reading(join=line))


def test_a_file_by_itself_is_joined_as_in_training_whatever_its_name(trained):
    table, model = trained
    assert table.frame["crp_labs"][0] == LABS["crp"][60]
    found = scored(model, "march.csv")
    np.testing.assert_allclose(found.table["p_yes"], model.predict(table)["p_yes"])
    assert not [each.code for each in found.findings if each.level == "warning"]


def test_rows_that_are_taken_otherwise_get_a_warning(trained):
    found = scored(trained[1], "march.csv on=id take=max until=none")
    assert "taken-otherwise" in [each.code for each in found.findings]


@pytest.mark.parametrize("visits", [1, 3])
def test_new_visits_with_no_outcome_are_folded_as_in_training(visits):
    rows = LABS.merge(PEOPLE[["id", "died"]])
    table = wb.load(rows, one_row="on=id take=min,max order=taken until=none outcome=died")
    model, new = wb.train(table, "logistic", **QUICK), LABS[: 60 * visits]
    ready = new.groupby("id")["crp"].agg(crp_min="min", crp_max="max").reset_index()
    np.testing.assert_allclose(model.predict(new)["p_yes"], model.predict(ready)["p_yes"])


def test_flags_have_a_columns_label_and_its_name():
    model = wb.train(wb.load(PEOPLE, describe="crp label='C-reactive protein'"), "logistic", **QUICK)
    assert model.predict({"crp": 500})["flags"][0].startswith("C-reactive protein [crp] is far above")


def report_of(patients):
    table = wb.load(
        PEOPLE, join="labs.csv on=id take=mean until=admitted", files={"labs.csv": LABS[LABS.id < patients]}
    )
    return wb.compare(table, learners="majority", **QUICK).report_bytes(".html").decode().replace("\xa0", " ")


def test_a_report_hides_a_small_count_of_a_join_and_what_would_give_it_away():
    few, many = report_of(58), report_of(50)
    assert "(n &lt; 5)" in few and "(n ≈ 60)" in few and "(n = 58)" not in few and "58 of the" not in few
    assert "(n = 50)" in many and "50 of the" in many


def test_an_experiment_reports_its_preparation(trained):
    other = wb.load(PEOPLE[:50], derive="twice = 2 * crp")
    report = wb.experiment([trained[0], other], learners="logistic", **QUICK).report_bytes(".html").decode()
    assert "were joined by id" in report and "was derived as" in report and trained[0].source.others[0].sha256 in report
