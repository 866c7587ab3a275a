import numpy as np
import pandas as pd
import pyreadstat
import pytest

import workbench as wb

UNKNOWN = "wt values='999=unknown'"


@pytest.fixture
def ward():
    rng = np.random.default_rng(0)
    weights = rng.normal(75, 12, 80).round(1)
    died = np.where(weights + rng.normal(0, 9, 80) > 75, "yes", "no")
    weights[:8] = 999
    return pd.DataFrame({"id": range(80), "wt": weights, "stage": [1, 2, 3, 9] * 20, "died": died})


def test_the_code_is_gone_before_a_formula_or_a_mean_takes_it_in(ward):
    assert wb.load(ward, describe=UNKNOWN, derive="half = wt / 2").frame["half"].isna().sum() == 8
    wide = pd.DataFrame({"id": [0, 0, 0], "wt": [60, 999, 70]})
    for other, line in ((wide, ""), (wide.rename(columns={"wt": "x"}).assign(test="wt"), "tests=test value=x")):
        table = wb.load(ward[["id"]], describe=UNKNOWN, join=f"o on=id take=mean {line}", files={"o": other})
        assert table.frame["wt"][0] == 65


@pytest.mark.parametrize("derive", [(), "half = wt / 2"])
def test_a_model_reads_the_code_as_training_did(ward, derive):
    model = wb.train(wb.load(ward, describe=UNKNOWN, derive=derive), "logistic", target="died", folds=2, repeats=1)
    new = pd.DataFrame({"wt": [999, np.nan, 100], "stage": 1})
    risks = wb.open_model(model.to_bytes()).predict(new).p_yes
    assert risks[0] == risks[1] != risks[2]


def test_a_file_of_spss_with_such_a_label_has_gaps_but_not_for_an_earlier_study(ward, tmp_path):
    pyreadstat.write_sav(ward, tmp_path / "w.sav", variable_value_labels={"wt": {999: "Not recorded"}})
    table = wb.load(tmp_path / "w.sav")
    assert table.frame["wt"].isna().sum() == 8 and [each.code for each in table.findings] == ["labelled-missing"]
    assert table.as_read_for(table.source.changed(edition=1)).frame["wt"].tolist() == ward["wt"].tolist()


def test_an_unknown_stage_is_not_the_highest(ward):
    stages = "stage values='1=I|2=II|3=III|9=unknown'"
    table = wb.load(ward, describe=stages, derive=["late = stage >= 3", "twice = 2 * stage"])
    assert table.frame["late"][2] == "yes" and table.frame[["late", "twice"]].iloc[3].isna().all()
    assert wb.load(ward, describe=stages, derive="gap = stage = 9").frame["gap"][:4].tolist() == [*["no"] * 3, "yes"]
    assert len(wb.inspect(table, target="died", filters="stage >= 2").cohort.sample.y) == 40
    assert np.bincount(wb.inspect(table, target="stage", cut=3).cohort.sample.y).tolist() == [40, 20]


@pytest.mark.parametrize("code", ["UNK", "NASK", "Asked but unknown (ASKU)"])
def test_redcaps_missing_data_codes_are_gaps_among_numbers_and_dates(code):
    cells = {"chol": [*map(str, range(200, 220))], "ascites": ["0", "1"] * 10, "seen": ["2024-01-31"] * 20}
    frame = wb.load(pd.DataFrame({name: [*each, *[code] * 5] for name, each in cells.items()})).frame
    assert frame.count().tolist() == [20] * 3 and [each.kind for each in frame.dtypes] == ["f", "f", "M"]
