import numpy as np
import pandas as pd
import pytest

import workbench as wb


def test_the_columns_table_has_every_column_and_shows_no_identifier(ward):
    seen = wb.inspect(ward.assign(patient_id=[f"ZQ{n:04}" for n in range(160)]))
    table = seen.columns().set_index("column")
    assert table["role"].tolist() == ["predictor"] * 3 + ["outcome", "ignored"]
    assert table.loc["temperature", "missing"] == ward["temperature"].isna().sum()
    assert table.loc["pulse", "values"].startswith(f"{ward['pulse'].median():.4g} (")
    assert "ZQ" not in str(seen.summary()) + seen.by_outcome().to_string()
    with pytest.raises(wb.WorkbenchError, match="no distribution"):
        seen.distribution("patient_id")


def test_distributions_count_each_class(ward):
    ward.loc[0, "pulse"] = 8000
    seen = wb.inspect(ward)
    units = seen.distribution("unit").pivot(index="band", columns="outcome", values="rows")
    assert units.to_numpy().tolist() == pd.crosstab(ward["unit"], ward["outcome"]).to_numpy().tolist()
    pulse = seen.distribution("pulse")
    assert pulse["high"].max() < 200
    assert pulse["band"].iloc[-1].endswith("or more")
    band = pulse.iloc[len(pulse) // 2]
    inside = ward["pulse"].between(band["low"], band["high"], "left") & (ward["outcome"] == band["outcome"])
    assert band["rows"] == inside.sum()


def test_missing_values_are_counted_by_class_and_by_pattern():
    table = pd.DataFrame({"a": [np.nan] * 3 + [1, 2, 3, 4], "b": [np.nan] * 2 + [1] * 5, "outcome": list("xyyxxyy")})
    seen = wb.inspect(table)
    assert seen.missing()["missing"].tolist() == [1, 2, 1, 1]
    patterns = seen.missing_patterns().groupby("pattern").agg({"rows": "first", "missing": list})
    assert patterns.to_numpy().tolist() == [[4, [False, False]], [2, [True, True]], [1, [True, False]]]


def test_a_table_with_no_outcome_to_guess_is_still_audited(ward):
    table = ward.rename(columns={"outcome": "result"}).assign(id=range(160))
    seen = wb.inspect(table)
    assert (seen.study.target, seen.answers[0].target) == (None, "result")
    assert "Choose the outcome" in seen.question
    assert [each.code for each in seen.findings] == ["identifier"]
    with pytest.raises(wb.WorkbenchError, match="Did you mean 'pulse'"):
        wb.inspect(table, ignore="puls")


def test_a_preview_shows_each_column_before_and_after(ward):
    shown = wb.preview(ward, ["missing above=100 columns=pulse", "select k=2", "balance"], filters="pulse > 70")
    kept = ward[ward["pulse"] > 70]
    changes = shown.changes().set_index("column")
    assert changes["change"].to_dict() == {"pulse": "changed", "unit": "same", "temperature": "dropped"}
    assert changes.loc["pulse", "missing after"] == (kept["pulse"] > 100).sum()
    assert shown.before(5)["unit"].tolist() == kept["unit"].tolist()[:5]
    assert shown.after(5).index.tolist() == (kept.index[:5] + 1).tolist()
    assert shown.classes()["after"].tolist() == pytest.approx([len(kept) / 2] * 2)
