import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.study.planning import plan_for

QUICK = {"learners": "logistic", "repeats": 1}


@pytest.fixture
def records(ward):
    doctors = np.where(np.arange(160) == 9, "Zebedee", np.resize(["Ames", "Boyd"], 160))
    # With a run of zeros, a number could turn up by chance among the digits of a saved time.
    numbers = np.random.default_rng(0).permutation(160) * 7 + 7351205
    return ward.assign(mrn=numbers, name=[f"Qx{n}" for n in numbers], doctor=doctors)


@pytest.fixture
def path(records, tmp_path):
    records.to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path / "ward.csv"


@pytest.mark.parametrize(
    ("line", "query", "secret", "choices"),
    [
        ("mrn != 7351212", "mrn != 7351212", "7351212", {}),
        ("mrn != 7351212", "mrn != 7351212", "7351212", {"ignore": "mrn"}),
        ("mrn > 7351212", "mrn > 7351212", "7351212", {"ignore": "mrn"}),
        ("mrn not in 7351212,7351219", "mrn not in (7351212, 7351219)", "7351219", {}),
        ("name != qx7351212", "mrn != 7351212", "7351212", {}),
        ("doctor != Zebedee", "doctor != 'Zebedee'", "Zebedee", {}),
    ],
)
def test_a_filter_that_names_a_patient_is_saved_as_row_numbers(records, path, tmp_path, line, query, secret, choices):
    comparison = wb.compare(path, filters=line, **QUICK, **choices)
    model = wb.train_from(comparison.result, path, "logistic")
    comparison.save(tmp_path / "a.wbstudy")
    written = [
        (tmp_path / "a.wbstudy").read_bytes(),
        model.to_bytes(),
        comparison.command_line().encode(),
        comparison.python_script().encode(),
        comparison.methods().encode(),
        " ".join(model.predict(path)["flags"]).encode(),
    ]
    assert [each for each in written if secret.encode() in each] == []
    again = wb.run(tmp_path / "a.wbstudy")
    assert list(again.predictions().row) == list(records.query(query).index + 1)


def test_row_numbers_are_refused_on_a_changed_table(records, path, tmp_path):
    wb.compare(path, filters="mrn != 7351212", **QUICK).save(tmp_path / "a.wbstudy")
    records[::-1].to_csv(path, index=False)
    with pytest.raises(wb.WorkbenchError, match="kept as row numbers"):
        wb.run(tmp_path / "a.wbstudy", allow_changed=True)


def test_a_test_file_has_row_numbers_of_its_own(records, tmp_path):
    for name, part in (("a.csv", records[:100]), ("b.csv", records[100:])):
        part.to_csv(tmp_path / name, index=False)
    line = f"mrn not in {records.mrn[3]},{records.mrn[150]}"
    wb.compare(tmp_path / "a.csv", test=tmp_path / "b.csv", filters=line, learners="logistic").save(
        tmp_path / "s.wbstudy"
    )
    assert str(records.mrn[150]).encode() not in (tmp_path / "s.wbstudy").read_bytes()
    again = wb.run(tmp_path / "s.wbstudy")
    assert again.result.included_rows == 99
    assert set(range(1, 61)) - set(again.predictions().row) == {51}


def test_an_ordinary_filter_stays_as_it_was_typed(path):
    lines = ("pulse >= 60.5", "unit != clinic", "temperature is not missing")
    assert wb.compare(path, filters=lines, **QUICK).result.study.filters == lines


def test_a_site_that_is_one_patient_is_not_named(ward):
    visits = pd.concat([ward[:12].assign(chart=[f"Qx{n}" for n in range(12)])] * 6, ignore_index=True)
    visits = visits.assign(site=visits.chart, outcome=np.repeat(["ill", "well"], 36))
    comparison = wb.compare(visits, group="chart", design="site column=site", learners="logistic")
    assert b"Qx" not in comparison.study_bytes()


@pytest.mark.parametrize(
    "choices",
    [
        {"steps": "missing values=zebedee columns=doctor"},
        {"steps": "missing values=Zebedee,Ames"},
        {"steps": "missing values=Qx7351212,Zebedee columns=name,doctor"},
        {"learners": "missing values=Zebedee | logistic"},
        {"steps": "missing values=Zebedee", "filters": 'outcome != "see Mr Zebedee"'},
    ],
)
def test_a_step_or_an_outcome_filter_that_names_a_patient_is_saved_by_row(records, path, tmp_path, choices):
    if "filters" in choices:
        records.assign(outcome=records.outcome.astype(str).mask(records.index == 3, "see Mr Zebedee")).to_csv(
            path, index=False
        )
    comparison = wb.compare(path, target="outcome", **(QUICK | choices))
    comparison.save(tmp_path / "a.wbstudy")
    comparison.report(tmp_path / "a.html")
    model = wb.train_from(comparison.result, path, comparison.result.runs[0].name)
    written = (tmp_path / "a.wbstudy").read_bytes() + (tmp_path / "a.html").read_bytes() + model.to_bytes()
    assert b"ebedee" not in written
    assert b"7351212" not in written
    pd.testing.assert_frame_equal(wb.run(tmp_path / "a.wbstudy").predictions(), comparison.predictions())


def test_a_step_that_is_kept_by_row_blanks_that_cell_and_is_refused_on_a_changed_table(records, path, tmp_path):
    plan = plan_for(wb.load(path), target="outcome", steps="missing values=Zebedee", **QUICK)
    assert np.flatnonzero(plan.as_recorded(plan.cohort).frame()["doctor"].isna()).tolist() == [9]
    with pytest.raises(wb.WorkbenchError, match="type the step again"):
        wb.compare(records[::-1], target="outcome", steps=plan.study.steps, **QUICK)
