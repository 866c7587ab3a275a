import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.errors import Question

COUNT = 60
RNG = np.random.default_rng(0)
AGE, SBP = RNG.integers(30, 90, COUNT), RNG.integers(100, 180, (COUNT, 2))
DIED = RNG.integers(0, 2, COUNT)
LABELS = {
    "record_id": "Record ID",
    "redcap_event_name": "Event Name",
    "redcap_repeat_instrument": "Repeat Instrument",
    "redcap_repeat_instance": "Repeat Instance",
}


def with_events():
    rows = []
    for at in range(COUNT):
        arm = f"_arm_{1 + at % 2}"
        rows.append({"record_id": at + 1, "redcap_event_name": f"day_0{arm}", "age": AGE[at], "sbp": SBP[at, 0]})
        rows.append({"record_id": at + 1, "redcap_event_name": f"month_6{arm}", "sbp": SBP[at, 1], "died": DIED[at]})
    return pd.DataFrame(rows)


def with_forms():
    rows = []
    for at in range(COUNT):
        plain = {"record_id": at + 1, "redcap_repeat_instrument": None, "redcap_repeat_instance": None}
        rows.append(plain | {"admitted": "2024-01-10", "age": AGE[at], "died": DIED[at]})
        for entry, day in enumerate(("2024-01-05", "2024-02-01")):
            repeat = {"redcap_repeat_instrument": "vitals", "redcap_repeat_instance": entry + 1}
            rows.append(plain | repeat | {"measured": day, "sbp": SBP[at, entry]})
    return pd.DataFrame(rows)


def predictors(dataset, **choices):
    return set(wb.compare(dataset, learners=["majority"], repeats=1, **choices).result.predictors)


def test_events_are_folded_unasked_and_later_ones_do_not_predict(tmp_path):
    with_events().to_csv(tmp_path / "export.csv", index=False)
    dataset = wb.load(tmp_path / "export.csv")
    np.testing.assert_array_equal(dataset.frame[["sbp", "sbp_month_6", "died"]], np.column_stack([SBP, DIED]))
    assert predictors(dataset) == {"redcap_arm", "age", "sbp"}
    assert "sbp_month_6" in predictors(dataset, keep=["sbp_month_6"])
    assert "sbp_month_6" in predictors(wb.load(tmp_path / "export.csv", one_row="baseline=day_0,month_6"))
    assert len(wb.load(tmp_path / "export.csv", one_row="no").frame) == 2 * COUNT


def test_a_model_folds_a_new_export_as_its_own_was(tmp_path):
    model = wb.train(wb.load(with_events()), "logistic", target="died", repeats=1)
    with_events().head(1).to_csv(tmp_path / "new.csv", index=False)
    everyone = model.predict(with_events())
    assert len(everyone) == COUNT
    assert model.predict(tmp_path / "new.csv")["p_1"][0] == pytest.approx(everyone["p_1"][0])


def test_a_new_patients_later_value_does_not_fill_the_gap_at_baseline():
    model = wb.train(wb.load(with_events()), "logistic", target="died", repeats=1)
    risks = [model.predict(with_events().head(2).assign(sbp=[np.nan, later]))["p_1"][0] for later in (90, 190)]
    assert risks[0] == risks[1]


def test_a_study_of_a_folded_export_runs_again(tmp_path):
    with_events().to_csv(tmp_path / "export.csv", index=False)
    first = wb.compare(tmp_path / "export.csv", learners=["logistic"], target="died", repeats=1)
    first.save(tmp_path / "first.wbstudy")
    assert wb.run(tmp_path / "first.wbstudy").predictions().equals(first.predictions())


def test_what_is_derived_from_a_later_event_does_not_predict_either():
    assert "change" not in predictors(wb.load(with_events(), derive="change = sbp_month_6 - sbp"), target="died")


def test_an_export_with_labels_is_folded_too():
    table = with_events().rename(columns=LABELS)
    table["Event Name"] = table["Event Name"].str.replace(r"_arm_(\d)", r" (Arm \1: Drug)", regex=True)
    assert predictors(wb.load(table), target="died") == {"redcap_arm", "age", "sbp"}
    events = pd.DataFrame({"id": [1, 1], "Event Name": ["rash", "fever"], "grade": [1, 2]})
    assert len(wb.load(events).frame) == 2


def test_a_file_that_was_sorted_since_is_asked_about():
    table = with_events().replace({"day_0": "baseline", "month_6": "6_months"}, regex=True)
    with pytest.raises(Question, match=r"Which of the events.*baseline=") as asked:
        predictors(wb.load(table.sort_values(["record_id", "redcap_event_name"])), target="died")
    assert "baseline" in [each.label for each in asked.value.answers]


def test_an_outcome_that_several_events_recorded_is_asked_about():
    with pytest.raises(Question, match="--target sbp_month_6"):
        predictors(wb.load(with_events()), target="sbp")


@pytest.mark.parametrize("names", [{}, LABELS])
def test_a_repeating_form_is_asked_about(names):
    table = with_forms().rename(columns=names)
    with pytest.raises(Question, match=r"entries in the form vitals.*--one-row") as asked:
        predictors(wb.load(table), target="died")
    first = wb.load(table, **dict(asked.value.answers[0].reading))
    assert first.frame["sbp"].tolist() == SBP[:, 0].tolist() and predictors(first, target="died") == {"age", "sbp"}
    assert predictors(wb.load(table), target="died", accept=["redcap-repeats"]) == {"age"}


def test_a_repeating_form_counts_only_up_to_a_date():
    with pytest.raises(Question, match="until=admitted"):
        predictors(wb.load(with_forms(), one_row="take=last"), target="died")
    assert wb.load(with_forms(), one_row="take=last until=admitted").frame["sbp"].tolist() == SBP[:, 0].tolist()
    undated = wb.load(with_forms().drop(columns="measured"), one_row="take=last until=admitted")
    assert predictors(undated, target="died") == {"age"}


def test_a_repeating_form_with_a_row_a_test_needs_no_answer():
    table = with_forms().drop(columns="measured").rename(columns={"sbp": "result"})
    table["lab"] = table["redcap_repeat_instance"].map({1: "sodium", 2: "urate"})
    assert predictors(wb.load(table), target="died") == {"age", "sodium", "urate"}


def test_boxes_that_are_written_as_0_in_other_forms_rows_stay_with_their_form():
    table = with_forms()
    table["drugs___1"] = (table["age"] > 60).astype(int)
    folded = wb.load(table, one_row="take=first").frame
    assert [name for name in folded if name.startswith("drugs")] == ["drugs___1"]
    assert folded["drugs___1"].tolist() == (AGE > 60).tolist()


def test_entries_with_no_date_go_by_their_numbers_and_later_ones_are_warned_of():
    dataset = wb.load(with_forms().drop(columns="measured")[::-1], one_row="take=last")
    assert dataset.frame["sbp"].tolist() == SBP[::-1, 1].tolist()
    assert "any-date" in [each.code for each in dataset.findings]


def test_one_form_predicts_and_another_does_not():
    harms = with_forms().dropna(subset="sbp").assign(redcap_repeat_instrument="harms", measured="2024-03-01")
    table = pd.concat([with_forms(), harms.rename(columns={"sbp": "grade", "measured": "onset"})])
    with pytest.raises(Question) as asked:
        predictors(wb.load(table), target="died")
    answer = next(each for each in asked.value.answers if each.label == "Only the first of vitals")
    assert predictors(wb.load(table, **dict(answer.reading)), target="died") == {"age", "sbp"}
    with pytest.raises(Question, match=r"the form harms count.*120 after admitted\."):
        predictors(wb.load(table, one_row="take=first"), target="died")
