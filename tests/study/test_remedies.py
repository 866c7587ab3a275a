import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.api.scripts import remedy_arguments
from workbench.api.setup import outline
from workbench.study.planning import plan_for

QUICK = {"learners": "logistic", "folds": 3, "repeats": 1}


def finding(findings, code):
    return next((each for each in findings if each.code == code and each.level in ("warning", "inflates")), None)


@pytest.fixture
def doses(ward):
    return ward.assign(dose=np.resize([0, 0.005, 0.01, 0.02], len(ward)))


def test_a_decimal_comma_in_a_written_list_is_warned_of_and_can_be_read_as_meant(doses):
    seen = wb.inspect(doses, filters="dose not in 0,005")
    warning = finding(seen.findings, "unmatched-filter")
    assert "no row has 1 of them" in warning.text and "comma separates" in warning.text
    mended = wb.inspect(doses, filters=seen.study.remedied(warning.remedy).filters)
    assert mended.cohort.rows.tolist() == np.flatnonzero(doses.dose != 0.005).tolist()
    assert not finding(mended.findings, "unmatched-filter")
    assert remedy_arguments(warning.remedy) == '--filter "dose not in 0.005" without --filter "dose not in 0,005"'


@pytest.mark.parametrize(("line", "warned"), [("dose != 7", True), ("dose in 0,0.01", False), ("dose < 7", False)])
def test_only_a_listed_value_that_no_row_has_is_warned_of(doses, line, warned):
    assert bool(finding(wb.inspect(doses, filters=line).findings, "unmatched-filter")) == warned


def test_a_mistyped_identifier_is_warned_of_and_is_not_kept(ward):
    table = ward.assign(patient_id=np.arange(len(ward)) + 770_001)
    result = wb.compare(table, filters="patient_id not in 770005,990017", **QUICK).result
    assert finding(result.findings, "unmatched-filter")
    assert "770005" not in repr(result.findings) and "990017" not in repr(result.findings)


@pytest.mark.parametrize("code", ["test-rows", "test-patients"])
def test_what_the_training_file_holds_can_be_left_out_of_the_test_file(ward, code):
    ward = ward.assign(patient_id=[f"P{n:04}" for n in range(len(ward))], sodium=np.linspace(130, 150, len(ward)))
    training, test = wb.load(ward[:110]), wb.load(ward[100:])
    remedy = finding(plan_for(training, test).scored.findings, code).remedy
    plan = plan_for(training, test, filters=remedy.filters)
    assert len(plan.cohort.rows) == 110 and plan.scored.rows.tolist() == list(range(10, 60))
    assert f"Left out: 10 rows {'repeated in' if code == 'test-rows' else 'picked by'}" in outline(plan)
    assert not [each for each in plan.scored.findings if each.level == "inflates"]


@pytest.mark.parametrize("code", ["patients", "copies"])
def test_rows_that_wekas_folds_would_part_can_be_kept_together(ward, code):
    ward = ward.assign(sodium=np.random.default_rng(1).normal(140, 4, len(ward)))
    twice = pd.concat([ward, ward], ignore_index=True)
    if code == "patients":
        twice = twice.assign(patient_id=[f"P{n % 160}" for n in range(320)], pulse=twice.pulse + twice.index // 160)
    plan = plan_for(wb.load(twice), preset="weka")
    study = plan.study.remedied(finding(plan.cohort.findings, code).remedy)
    plan = plan_for(wb.load(twice), preset=study.preset, group=study.group)
    assert not finding(plan.cohort.findings, code)
    assert all(2 * len(set(fold.test % 160)) == len(fold.test) for fold in plan.folds)
