"""New patients are read as the training table was, by a model and by a map."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.api.models import flag_summary
from workbench.errors import WorkbenchError

QUICK = {"folds": 3, "repeats": 1}
IDS = ["12.1", "12.10", "aB3x", "Ab3X", "1E5", "007"]


def clinic(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    age, crp, smoker = rng.integers(30, 85, rows), (1 + rng.gamma(3, 4, rows)).round(1), rng.integers(0, 2, rows)
    ill = (age - 58) / 10 + (crp - 13) / 6 + smoker + rng.logistic(size=rows) > 0.5
    return pd.DataFrame({"age": age, "crp": crp, "smoker": smoker, "outcome": np.where(ill, "yes", "no")})


def with_unit(table, unit):
    return table.assign(crp=table["crp"].astype(str) + f" {unit}")


TRAINING, NEW = with_unit(clinic(), "mg/L"), clinic(40, seed=1).drop(columns="outcome")


def trained(table, **choices):
    return wb.open_model(wb.train(table, "logistic", **QUICK, **choices).to_bytes())


@pytest.fixture(scope="module")
def model():
    return trained(TRAINING)


@pytest.fixture(scope="module", params=["model", "map"])
def judge(request, model):
    return model.score if request.param == "model" else wb.map(TRAINING, "pca").placing


@pytest.fixture
def saved(tmp_path):
    def save(table, name="new.csv"):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def risk(model, **values):
    return model.predict({"age": 60, "crp": 10, "smoker": 1} | values)["p_yes"][0]


@pytest.mark.parametrize("rows", [1, 6, 40])
@pytest.mark.parametrize("unit", ["mg/dL", "nmol/L"])
def test_another_unit_is_refused(judge, saved, rows, unit):
    with pytest.raises(WorkbenchError, match=f"crp is in {unit} here, but was in mg/L"):
        judge(saved(with_unit(NEW[:rows], unit)))


def test_another_unit_is_refused_in_one_cell_and_in_a_few_repeated_values(judge, saved):
    one = with_unit(NEW, "mg/L")
    one.loc[7, "crp"] = "1.2 mg/dL"
    for table in (one, NEW.assign(crp=["1 mg/dL", "2 mg/dL"] * 20)):
        with pytest.raises(WorkbenchError, match="mg/dL here"):
            judge(saved(table))


@pytest.mark.parametrize("unit", ["mg/L", "mg/l", "µg/mL"])
def test_another_spelling_of_the_unit_gives_what_plain_numbers_give(judge, saved, unit):
    pd.testing.assert_frame_equal(judge(saved(with_unit(NEW, unit))).table, judge(NEW).table)


def test_the_training_unit_is_read_however_few_cells_name_it(judge, saved):
    cells = [f"{NEW['crp'][0]} mg/L", f"{NEW['crp'][1]} mg/l", *NEW["crp"][2:]]
    for rows in (3, 40):
        pd.testing.assert_frame_equal(judge(saved(NEW.assign(crp=cells)[:rows])).table, judge(NEW[:rows]).table)


def test_a_unit_in_a_heading_counts_as_one_in_the_cells(model, saved):
    headed = trained(clinic().rename(columns={"crp": "crp (mg/L)"}))
    for used, text in (
        (headed, "crp (mg/dL)\n60,1,3"),
        (headed, "crp (mg/L)\n60,1,3 mg/dL"),
        (model, "CRP [mg/dL]\n60,1,3"),
    ):
        with pytest.raises(WorkbenchError, match="is in mg/dL here, but was in mg/L"):
            used.predict(saved(f"age,smoker,{text}\n"))
    found = headed.predict(saved("age,smoker,crp (mg/l)\n60,1,3\n"))["p_yes"][0]
    assert found == pytest.approx(risk(model, crp=3))


def test_percentages_are_refused_by_a_model_of_fractions(saved):
    fractions = trained(clinic().eval("crp = crp / 100"))
    with pytest.raises(WorkbenchError, match="as a plain fraction"):
        fractions.predict(saved(with_unit(NEW, "%")))


def test_like_patients_are_not_flagged(judge):
    found = judge(NEW)
    assert not found.findings and (found.table["flags"] == "").all()


def test_one_patient_with_a_new_code_is_flagged(judge):
    flags = judge({"age": 60, "crp": 10, "smoker": 2}).table["flags"]
    assert flags[0] == "smoker has a code other than those of training (0, 1)"


def test_where_1_and_2_stand_for_0_and_1_every_row_is_flagged(judge):
    found = judge(NEW[:6].assign(smoker=[1, 2] * 3))
    assert found.table["flags"].str.startswith("smoker").all()
    assert [(each.code, each.columns) for each in found.findings] == [("test-values", ("smoker",))]


def test_a_column_in_a_unit_that_the_file_does_not_name_is_flagged_in_every_row(judge):
    found = judge(NEW.assign(crp=NEW["crp"] / 10))
    assert found.table["flags"].str.startswith("crp").all()
    assert [each.columns for each in found.findings] == [("crp",)]


@pytest.mark.parametrize(("rule", "value"), [(None, 5), ("half", 2.5)])
def test_a_limit_in_a_file_of_one_patient_is_read_by_the_training_rule(saved, rule, value):
    model, path = trained(wb.load(TRAINING, beyond_limits=rule)), saved("age,crp,smoker\n60,<5,1\n")
    for data in (path, wb.load(path), {"age": 60, "crp": "<5 mg/L", "smoker": 1}):
        assert model.predict(data)["p_yes"][0] == pytest.approx(risk(model, crp=value))


@pytest.mark.parametrize("word", ["pending", "awaited", "to follow"])
@pytest.mark.parametrize("others", [1, 5])
def test_a_first_patient_who_waits_for_results_stays_a_row_without_a_risk(model, saved, word, others):
    scored = model.predict(saved(f"age,crp,smoker\n{word},{word},{word}\n" + "60,10,1\n" * others))
    assert scored["row"].tolist() == list(range(1, others + 2))
    assert pd.isna(scored["predicted"][0]) and scored["flags"][0].startswith("no predictor has a value")
    np.testing.assert_allclose(scored["p_yes"], [np.nan] + [risk(model)] * others)
    assert flag_summary(scored).startswith(f"Scored {others} of {others + 1} rows.")


def test_a_result_that_is_pending_counts_as_missing_and_is_flagged(model, saved):
    scored = model.predict(saved("age,crp,smoker\n60,pending,1\n"))
    assert scored["p_yes"][0] == pytest.approx(risk(model, crp=None))
    assert scored["flags"][0] == "crp is not a number, and is treated as missing"


def test_words_in_place_of_codes_are_refused(model, saved):
    with pytest.raises(WorkbenchError, match="smoker is 'yes', but it must be a number"):
        model.predict(saved(NEW[:4].assign(smoker=["yes", "no"] * 2)))


def test_a_label_that_passed_for_a_number_in_a_small_file_is_still_the_label(saved):
    table = clinic()
    model = trained(table.assign(smoker=np.where(table["smoker"], ">2", "2")))
    scored = model.predict(wb.load(saved("age,crp,smoker\n60,10,>2\n60,10,2\n")))
    assert scored["p_yes"].tolist() == pytest.approx([risk(model, smoker=">2"), risk(model, smoker="2")])
    assert scored["p_yes"][0] > scored["p_yes"][1]


def test_amounts_that_were_made_categories_keep_their_unit(saved):
    table = clinic()
    model = trained(with_unit(table.assign(crp=table["crp"] // 10 + 0.5), "mg"), categories="crp")
    scored = model.predict(saved("age,crp,smoker\n60,1.5 mg,1\n"))
    assert scored["flags"][0] == "" and scored["p_yes"][0] == pytest.approx(risk(model, crp=1.5))
    with pytest.raises(WorkbenchError, match="in kg here"):
        model.predict(saved("age,crp,smoker\n60,1.5 kg,1\n"))


def test_a_row_with_only_its_record_number_gets_no_answer_and_says_why(judge, saved):
    table = judge(saved("mrn,age,crp,smoker\nA1,60,10,1\nA2,,,\nA3,50,9,0\nA4,,,\n")).table
    assert table["mrn"].tolist() == ["A1", "A2", "A3", "A4"]
    assert table["x" if "x" in table else "p_yes"].isna().tolist() == [False, True, False, True]
    assert table["flags"][1].startswith("no predictor has a value, so")


def test_a_date_that_could_be_read_two_ways_is_read_as_in_training(saved):
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(clinic()["age"] * 4, "D")
    model = trained(clinic().assign(age=days.dt.strftime("%d/%m/%Y")), keep="age")
    found = model.predict(saved("age,crp,smoker\n05/11/2023,10,1\n"))["p_yes"][0]
    assert found == pytest.approx(risk(model, age=pd.Timestamp("2023-11-05")))


def test_a_decimal_mark_that_the_file_does_not_show_is_the_training_tables(saved):
    model = trained(saved(clinic().to_csv(sep="\t", decimal=",", index=False), "training.tsv"))
    found = model.score(saved("age\tcrp\tsmoker\n60\t12,250\t1\n", "new.tsv"))
    assert found.table["p_yes"][0] == pytest.approx(risk(model, crp=12.25))
    assert "as in training" in found.findings[-1].text
    assert model.predict(saved("age,crp,smoker\n60,12.250,1\n"))["p_yes"][0] == found.table["p_yes"][0]


@pytest.mark.parametrize("ids", [IDS, IDS[:2] * 3, IDS[2:4] * 3])
def test_every_column_that_is_no_predictor_is_carried_as_written(judge, saved, ids):
    others = {"Reg No": ids, "seen": ["03/04/2024"] * 6, "outcome": ["Y", "yes"] * 3}
    table = judge(saved(NEW[:6].assign(**others))).table
    assert {name: table[name].tolist() for name in others} == others
    assert not {"age", "crp", "smoker"} & set(table)


def test_the_command_carries_a_predictor_too_and_guards_against_formulas(model, saved, cli, tmp_path):
    model.save(tmp_path / "m.wbmodel")
    new = saved("note,row,age,crp,smoker,flags\n=1+1,5,60,<5.0,1,x\n")
    assert cli("predict", tmp_path / "m.wbmodel", new, "--carry", "crp", "--out", tmp_path / "out.csv")[0] == 0
    found = pd.read_csv(tmp_path / "out.csv", dtype=str).iloc[0]
    carried = {"row": "1", "note": "'=1+1", "row (in the file)": "5", "crp": "<5.0", "flags (in the file)": "x"}
    assert found[:5].to_dict() == carried
    assert list(found.index[5:]) == ["predicted", "p_no", "p_yes", "flags"]
