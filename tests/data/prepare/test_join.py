import io
import pickle

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.errors import Question, WorkbenchError

NAN = np.nan
PEOPLE = "id,admitted,age\n01,2024-01-10,50\n02,2024-02-10,60\n03,2024-03-10,70\n"
LABS = """id,taken,crp,flag
01,2024-01-08,<5,low
01,2024-01-01,12.5,high
01,2024-01-09,,
01,2024-01-20,99.5,high
02,2024-02-01,7.5,high
04,2024-02-01,1.5,low
"""


def joined(options, people=PEOPLE, labs=LABS, **reading):
    table = pd.read_csv(io.StringIO(people), dtype=str) if isinstance(people, str) else people
    labs = labs.encode() if isinstance(labs, str) else labs
    return wb.load(table, join=f"labs.csv {options}", files={"labs.csv": labs}, **reading)


def finding(dataset, code):
    return next((each for each in dataset.findings if each.code == code), None)


def same(column, expected):
    np.testing.assert_allclose(column.to_numpy(float), expected)


@pytest.mark.parametrize(
    ("take", "name", "expected"),
    [
        ("first", "crp", [12.5, 7.5, NAN]),
        ("last", "crp", [5, 7.5, NAN]),
        ("mean", "crp", [8.75, 7.5, NAN]),
        ("min", "crp", [5, 7.5, NAN]),
        ("max", "crp", [12.5, 7.5, NAN]),
        ("count", "crp_count", [2, 1, 0]),
    ],
)
def test_each_take_passes_over_gaps_and_later_rows(take, name, expected):
    same(joined(f"on=id take={take} order=taken until=admitted").frame[name], expected)


def test_any_says_whether_there_is_a_value_or_a_yes():
    labs = "id,drug,sepsis\n01,aspirin,no\n01,,yes\n02,,no\n"
    table = joined("on=id take=any", labs=labs).frame
    assert table["drug_any"].tolist() == ["yes", "no", "no"]
    assert table["sepsis"].tolist()[:2] == ["yes", "no"] and pd.isna(table["sepsis"][2])
    same(joined("on=id take=count", labs="id,taken\n01,2024-01-01\n01,2024-01-02\n").frame["labs_count"], [2, 0, 0])


def test_a_value_beyond_a_limit_stays_so_unless_it_is_averaged():
    assert joined("on=id take=last until=admitted").codebook.beyond["crp"].side.tolist() == [-1, 0, 0]
    averaged = joined("on=id take=mean until=admitted")
    assert finding(averaged, "averaged-limits") and "flag" in finding(averaged, "not-averaged").seen
    same(joined("on=id take=mean until=admitted", beyond_limits="half").frame["crp"], [7.5, 7.5, NAN])


def test_columns_are_taken_in_their_own_ways():
    table = joined("on=id take=last min=crp max=crp until=admitted").frame
    same(table["crp_min"], [5, 7.5, NAN])
    same(table["crp_max"], [12.5, 7.5, NAN])
    assert table["flag"].tolist()[:2] == ["low", "high"]
    with pytest.raises(WorkbenchError, match=r"flag of labs.csv holds words, which have no mean"):
        joined("on=id take=last mean=flag")
    with pytest.raises(WorkbenchError, match="Did you mean 'crp'"):
        joined("on=id take=last mean=cpr")


def test_matches_are_counted_on_both_sides_and_missing_keys_match_nothing():
    dataset = joined("on=id take=last until=admitted", PEOPLE + ",2024-03-10,80\n", LABS + ",2024-01-01,3.5,low\n")
    same(dataset.frame["crp"], [5, 7.5, NAN, NAN])
    assert list(dataset.source.changes[0].counts.values()) == [2, 1, 1, 4, 1, 1, 1]
    assert "2 of the table's 4 rows matched" in finding(dataset, "join").seen
    assert "Of its 7 rows, 5 matched, and 4 were used" in finding(dataset, "join").seen


def test_many_rows_are_a_question_whose_answers_work():
    with pytest.raises(Question, match=r"several rows for 1 patient.*take=") as asked:
        joined("on=id separator=,")
    reading = wb.Reading(join="labs.csv on=id separator=,").remedied(asked.value.answers[0])
    assert reading.join == ("labs.csv on=id take=first separator=,",)


@pytest.mark.parametrize(
    ("ours", "theirs", "loose"), [(("0007", "0008"), ("7", "8"), "zeros"), (("ab1", "ab2"), ("AB1", "AB2"), "case")]
)
def test_keys_that_nearly_match_are_pointed_out_and_not_guessed(ours, theirs, loose):
    people, labs = pd.DataFrame({"id": ours, "age": [1, 2]}), "mrn,x\n{},1.5\n{},2.5\n".format(*theirs)
    with pytest.raises(Question, match=f"2 more of the table's rows would match.*loose={loose}"):
        joined("on=id key=mrn", people, labs)
    same(joined(f"on=id key=mrn loose={loose}", people, labs).frame["x"], [1.5, 2.5])
    partly = joined("on=id key=mrn", people, labs.replace(f"\n{theirs[0]},", f"\n{ours[0]},"))
    same(partly.frame["x"], [1.5, NAN])
    assert finding(partly, "near-keys").level == "warning"


def test_keys_that_the_reader_would_merge_or_drop_match_as_written():
    numbers = [str(number) for number in range(1, 40)]
    people = pd.DataFrame({"id": [*numbers, "A7"], "age": range(40)})
    labs = "id,x\nA7,0.5\n" + "".join(f"{number},{number}.5\n" for number in numbers)
    same(joined("on=id", people, labs).frame["x"], [*np.arange(1.5, 40), 0.5])
    people = pd.DataFrame({"id": ["12.1", "12.10"], "age": [1, 2]})
    same(joined("on=id", people, "id,x\n12.10,1.5\n12.2,2.5\n").frame["x"], [NAN, 1.5])


def test_a_key_may_have_several_columns_and_is_asked_for():
    people = "id,visit\n1,1\n1,2\n2,1\n"
    same(joined("on=id,visit", people, "ID,visit,x\n2,1,3.5\n1,2,4.5\n2,2,9.5\n").frame["x"], [NAN, 4.5, 3.5])
    with pytest.raises(Question, match="as in on=id key=mrn"):
        joined("take=last", labs=LABS.replace("id,", "mrn,"))


@pytest.mark.parametrize(
    ("admitted", "hours", "options", "expected", "is_doubted"),
    [
        (" 12:00", (" 08:00", " 08:00", " 15:00"), "", 2, False),
        ("", (" 08:00", " 08:00", " 15:00"), "", 1, True),
        ("", (" 08:00", " 08:00", " 15:00"), "same_day=yes", 3, False),
        (" 12:00", ("", "", ""), "", 1, True),
        ("", ("", "", ""), "", 3, True),
        ("", ("", "", ""), "same_day=no", 1, False),
    ],
)
def test_the_day_of_admission_counts_unless_times_leave_it_open(admitted, hours, options, expected, is_doubted):
    labs = "id,taken,x\n1,2024-01-09{},1\n1,2024-01-10{},2\n1,2024-01-10{},3\n".format(*hours)
    dataset = joined(f"on=id take=count until=admitted {options}", f"id,admitted\n1,2024-01-10{admitted}\n", labs)
    assert dataset.frame["x_count"][0] == expected
    assert bool(finding(dataset, "same-day")) == is_doubted


def test_undated_rows_and_patients_with_no_date_give_nothing():
    dataset = joined("on=id take=count until=admitted", PEOPLE.replace("2024-02-10", ""), LABS + "03,,4.5,low\n")
    same(dataset.frame["crp_count"], [2, NAN, 0])
    assert finding(dataset, "undated-rows") and finding(dataset, "no-until")


def test_ties_go_by_the_file_and_are_told():
    dataset = joined("on=id take=last until=admitted", labs=LABS + "02,2024-02-01,8.5,high\n")
    assert dataset.frame["crp"][1] == 8.5 and "values of crp." in finding(dataset, "tied-rows").seen


def test_each_admission_gets_its_own_window_as_pandas_gives_it():
    rng, start = np.random.default_rng(1), pd.Timestamp("2024-01-01")

    def moments(count):
        return start + pd.to_timedelta(rng.choice(300 * 86_400, count, replace=False), unit="s")

    people = pd.DataFrame({"id": rng.integers(0, 40, 100), "admitted": moments(100)}).sort_values("admitted")
    labs = pd.DataFrame({"id": rng.integers(0, 50, 900), "taken": moments(900), "x": rng.normal(size=900)})
    dataset = joined("on=id take=last until=admitted within=30", people, labs)
    window = {"left_on": "admitted", "right_on": "taken", "by": "id", "tolerance": pd.Timedelta(days=30)}
    same(dataset.frame["x"], pd.merge_asof(people, labs.sort_values("taken"), **window)["x"])
    assert "in the 30 days up to admitted" in dataset.source.changes[0].method
    assert pickle.loads(pickle.dumps(dataset)).frame.equals(dataset.frame)


def test_dated_rows_with_no_limit_are_asked_about_before_anything_is_scored():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"id": range(60), "admitted": "2024-01-10", "outcome": ["yes", "no"] * 30})
    labs = pd.DataFrame({"id": [*range(60)] * 2, "taken": ["2024-01-01"] * 60 + ["2024-02-01"] * 60})
    labs["x"] = rng.normal(size=120)
    dataset = joined("on=id take=last", people, labs)
    with pytest.raises(Question, match=r"60 after admitted.*until=admitted") as asked:
        wb.compare(dataset, learners=["majority"])
    assert dataset.source.reading.remedied(asked.value.answers[0]).join == (
        "labs.csv on=id take=last order=taken until=admitted",
    )
    assert not finding(joined("on=id take=last until=none", people, labs), "later-rows")
    assert not finding(joined("on=id take=last", people.assign(admitted="2024-03-01"), labs), "later-rows")
    assert finding(joined("on=id take=last", people.drop(columns="admitted"), labs), "any-date").level == "warning"


def test_dates_and_numbers_are_not_compared_and_two_dates_are_asked_about():
    with pytest.raises(WorkbenchError, match="taken is a date and age is a number"):
        joined("on=id take=last until=age")
    labs = "id,taken,reported,x\n01,2024-01-01,2024-01-12,1.5\n"
    with pytest.raises(Question, match="taken or reported"):
        joined("on=id take=last until=admitted", labs=labs)


def test_clashing_names_lose_nothing():
    dataset = joined("on=id", PEOPLE.replace("admitted", "age_labs"), "id,age\n01,51.5\n")
    same(dataset.frame["age"], [50, 60, 70])
    same(dataset.frame["age_labs_2"], [51.5, NAN, NAN])


def test_another_sheet_of_the_same_workbook_is_joined(tmp_path):
    with pd.ExcelWriter(tmp_path / "ward.xlsx") as book:
        pd.DataFrame({"id": ["01", "02"], "age": [50, 60]}).to_excel(book, sheet_name="People", index=False)
        pd.DataFrame({"id": ["02"], "ef": [35]}).to_excel(book, sheet_name="Echo lab", index=False)
    same(wb.load(tmp_path / "ward.xlsx", sheet="People", join="sheet='Echo lab' on=id").frame["ef"], [NAN, 35])


def long_labs(names=("id", "test", "value", "unit")):
    rng = np.random.default_rng(2)
    tests = {"sodium": (140, "mmol/L"), "crp": (20, "mg/L"), "potassium": (4, "mmol/l")}
    rows = [
        (at, test, round(mean * rng.uniform(0.9, 1.1), 1), unit)
        for at in range(30)
        for test, (mean, unit) in tests.items()
    ]
    return pd.DataFrame(rows, columns=["id", "test", "value", "unit"]).iloc[:, : len(names)].set_axis(names, axis=1)


THIRTY = pd.DataFrame({"id": range(30), "age": range(40, 70)})


@pytest.mark.parametrize("names", [("id", "test", "value", "unit"), ("id", "a", "b", "c"), ("id", "a", "b")])
def test_a_long_table_is_told_by_its_values_and_becomes_a_column_a_test(names):
    dataset = joined("on=id", THIRTY, long_labs(names))
    expected = long_labs().pivot_table(index="id", columns="test", values="value")
    same(dataset.frame[["crp", "potassium", "sodium"]], expected)
    assert dataset.codebook.entry("crp").unit == ("mg/L" if len(names) == 4 else "")


def test_a_wide_table_with_labels_is_not_taken_for_a_long_one():
    rng = np.random.default_rng(3)
    labs = pd.DataFrame({"id": [*range(30)] * 3, "ward": rng.choice(["A", "B"], 90), "x": rng.normal(size=90)})
    assert list(joined("on=id take=mean", THIRTY, labs).frame) == ["id", "age", "ward", "x"]


def test_one_test_in_two_units_is_kept_apart():
    labs = long_labs()
    labs.loc[1, ["value", "unit"]] = 2.0, "mg/dL"
    labs.loc[4, "unit"] = "mg/l"
    dataset = joined("on=id take=mean", THIRTY, labs)
    assert dataset.frame["crp"].count() == 29 and dataset.frame["crp (mg/dL)"].dropna().tolist() == [2.0]
    assert finding(dataset, "test-units").columns == ("crp", "crp (mg/dL)")


def test_a_test_with_words_for_results_keeps_them_among_numbers():
    labs = (
        long_labs().to_csv(index=False)
        + "0,culture,positive,\n1,culture,negative,\n0,troponin,<5,ng/L\n1,troponin,7.5,ng/L\n"
    )
    dataset = joined("on=id", THIRTY, labs)
    assert dataset.frame["culture"].tolist()[:2] == ["positive", "negative"]
    assert dataset.codebook.beyond["troponin"].side[:2].tolist() == [-1, 0]
    assert not finding(dataset, "unreadable-values")
    assert list(joined("on=id columns=crp", THIRTY, labs).frame) == ["id", "age", "crp"]


def test_occasions_are_not_taken_for_tests():
    scores = pd.DataFrame({"id": [*range(30)] * 2, "when": ["baseline"] * 30 + ["week 12"] * 30, "score": range(60)})
    assert list(joined("on=id take=first", THIRTY, scores).frame) == ["id", "age", "when", "score"]


@pytest.mark.parametrize("gap", ["", "NA"])
def test_time_stamps_are_read_alike_by_the_quick_way_and_the_careful(gap):
    labs = f"id,taken,x\n01,2024-01-09 23:59:58,1.5\n02,{gap},2.5\n03,2024-03-01T08:00,3.5\n"
    taken = joined("on=id", labs=labs).frame["taken"].tolist()
    assert taken == [pd.Timestamp(2024, 1, 9, 23, 59, 58), pd.NaT, pd.Timestamp(2024, 3, 1, 8)]


SIXTY = pd.DataFrame({"id": range(60), "admitted": "2024-01-10", "age": range(20, 80), "outcome": ["yes", "no"] * 30})


def test_a_patients_only_row_is_held_against_admission_too():
    echo = pd.DataFrame({"id": range(60), "born": "1950-01-01", "scanned": ["2024-01-02", "2024-02-01"] * 30})
    echo["ef"] = np.arange(60) % 7 + 40
    dataset = joined("on=id", SIXTY, echo)
    with pytest.raises(Question, match="By scanned, there are 30 after admitted") as asked:
        wb.compare(dataset, learners=["majority"])
    [line] = dataset.source.reading.remedied(asked.value.answers[0]).join
    same(joined(line.removeprefix("labs.csv "), SIXTY, echo).frame["ef"], echo["ef"].where(echo.index % 2 == 0))
    assert not finding(joined("on=id", SIXTY, echo.assign(scanned="2024-01-02")), "later-rows")


def test_a_file_that_brings_the_outcome_may_be_later():
    ends = pd.DataFrame({"id": range(60), "death_date": "2024-05-01", "died": [0, 0, 1] * 20})
    assert not finding(joined("on=id", SIXTY, ends), "later-rows")
    fuller = joined("on=id", SIXTY, ends.assign(dose=np.arange(60) % 7))
    result = wb.compare(fuller, target="died", learners=["majority"], folds=2, repeats=1)
    assert finding(result, "later-rows").level == "warning"


def test_rows_that_count_days_are_not_averaged_in_silence():
    labs = "id,days,x\n01,-5,1.5\n01,300,9.5\n"
    assert "whatever their days" in finding(joined("on=id take=mean", labs=labs), "any-date").seen


def test_every_heading_and_test_is_found_in_another_letter_case():
    labs = LABS.replace("id,taken,crp,flag", "ID,TAKEN,CRP,FLAG")
    line = "on=Id take=last max=crp order=taken until=ADMITTED columns=crp type=flag=text"
    same(joined(line, labs=labs).frame["CRP"], [12.5, 7.5, NAN])
    long = long_labs(("ID", "TEST", "VALUE", "UNIT"))
    assert "crp" in joined("on=id tests=test value=value unit=unit columns=CRP", THIRTY, long).frame


EXPORT = """record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,mrn,sbp,died,pain
1,baseline_arm_1,,,01,120,,
1,baseline_arm_1,diary,1,,,,3
1,baseline_arm_1,diary,2,,,,5
1,month_6_arm_1,,,,190,1,
2,baseline_arm_1,,,02,130,,
2,month_6_arm_1,,,,135,0,
"""


@pytest.mark.parametrize("take", ["", "take=last"])
def test_a_redcap_export_is_folded_by_its_events_before_it_is_joined(take):
    dataset = joined(f"on=id key=mrn {take}", labs=EXPORT)
    same(dataset.frame["sbp"], [120, 130, NAN])
    same(dataset.frame["died"], [1, 0, NAN])
    later = {name for name in ("sbp", "sbp_month_6", "died") if dataset.codebook.entry(name).is_later}
    assert later == {"sbp_month_6", "died"}
    assert "Only baseline gave predictors" in dataset.source.changes[0].method


def test_a_joined_exports_questions_are_answered_in_its_own_line():
    dataset = joined("on=id key=mrn", labs=EXPORT)
    reading = dataset.source.reading.remedied(finding(dataset, "redcap-repeats").remedies[1])
    assert (reading.join, reading.one_row) == (("labs.csv on=id take=last key=mrn",), None)
    assert joined("on=id take=last key=mrn", labs=EXPORT).frame["pain"][0] == 5
    with pytest.raises(WorkbenchError, match="for a REDCap export"):
        joined("on=id take=last baseline=first")
