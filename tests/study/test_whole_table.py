import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.study.planning import make_study
from workbench.study.whole_table import stepped_table


@pytest.fixture
def table():
    """Rows 3 and 30 have no outcome, and row 30 has the highest dose."""
    outcome = np.where(np.arange(30) % 3 == 0, "ill", "well").astype(object)
    outcome[[2, 29]] = None
    doses = {"dose": np.arange(30.0), "marker": (outcome == "ill") + np.arange(30) % 7 / 5}
    return pd.DataFrame({"name": [f"P{at:03}" for at in range(30)], "outcome": outcome, **doses})


def stepped(table, steps, **choices):
    dataset = wb.load(table)
    return stepped_table(dataset, make_study(dataset, steps=steps, target="outcome", ignore="name", **choices))


def test_other_columns_and_rows_with_no_outcome_stay_in_place(table):
    found = stepped(table, "Normalize").frame
    assert list(found) == list(table) and found["name"].tolist() == table["name"].tolist()
    assert found["outcome"].isna().tolist() == table["outcome"].isna().tolist()
    np.testing.assert_allclose(found["dose"], np.arange(30) / 29)


def test_our_own_steps_learn_from_the_rows_with_an_outcome_and_change_all(table):
    found = stepped(table, ["normalise", "balance"])
    np.testing.assert_allclose(found.frame["dose"], np.arange(30) / 28)
    np.testing.assert_allclose(found.weights[:3], [14 / 10, 14 / 18, 1])


def test_a_made_up_row_has_the_identifier_and_outcome_of_its_origin(table):
    made = stepped(table, "SMOTE").frame.iloc[30:]
    assert made["name"].tolist() == table["name"][table["outcome"] == "ill"].tolist()
    assert set(made["outcome"]) == {"ill"} and not made["dose"].isin(table["dose"]).any()


def test_rows_that_are_filtered_out_or_cannot_be_drawn_are_gone(table):
    found = stepped(table, "SpreadSubsample", filters="dose < 20")
    assert sorted(found.frame["dose"]) == [dose for dose in range(20) if dose != 2]
    assert "missing in 1 row" in found.findings[-1].seen
    assert found.source.sha256 != wb.load(table).source.sha256


def test_a_selection_drops_predictors_alone(table):
    assert list(stepped(table, "select k=1").frame) == ["name", "marker", "outcome"]


@pytest.mark.parametrize(("step", "level"), [("SMOTE", "inflates"), ("select k=1", "inflates"), ("balance", "warning")])
def test_a_step_that_uses_the_outcome_writes_only_a_file_that_the_audit_marks(table, tmp_path, cli, step, level):
    table.to_csv(source := tmp_path / "ward.csv", index=False)
    options = ["--step", step, "--target", "outcome", "--ignore", "name"]
    status, _, error = cli("convert", source, tmp_path / "out.csv", *options)
    assert status == 2 and "only ARFF" in error and not (tmp_path / "out.csv").exists()
    assert cli("convert", source, tmp_path / "out.arff", *options)[0] == 0
    findings = wb.inspect(tmp_path / "out.arff", target="outcome").findings
    assert [each.level for each in findings if each.code == "weka-filter"] == [level]


def test_a_step_that_ignores_the_outcome_writes_any_format(table, tmp_path):
    wb.convert(table, tmp_path / "out.csv", steps="Standardize", target="outcome")
    expected = (table["dose"] - 14.5) / table["dose"].std()
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["dose"], expected)
