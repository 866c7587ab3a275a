"""A preparation as part of a study and of a model."""

import io
import json
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.api.scripts import remedy_arguments

QUICK = {"learners": "logistic", "folds": 3, "repeats": 1}
BMI, AGE = "bmi = weight / (height / 100) ^ 2", "age = years(born, admitted)"


@pytest.fixture
def people():
    rng = np.random.default_rng(3)
    admitted = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 150), unit="D")
    days, height = rng.integers(30 * 365, 85 * 365, 150), rng.normal(170, 9, 150).round()
    return pd.DataFrame(
        {
            "id": [f"{n:04}" for n in range(150)],
            "born": admitted - pd.to_timedelta(days, unit="D"),
            "admitted": admitted,
            "sex": rng.choice(["male", "female"], 150),
            "height": height,
            "weight": (rng.normal(27, 4, 150) * (height / 100) ** 2).round(1),
            "died": np.where(days / 365 + rng.logistic(0, 6, 150) > 58, "yes", "no"),
        }
    )


@pytest.fixture
def files(people, tmp_path):
    """The table, and the line that joins a file from another folder."""
    (tmp_path / "secret ward").mkdir()
    people.to_csv(tmp_path / "people.csv", index=False)
    labs = pd.DataFrame({"id": people.id[5:], "crp": np.random.default_rng(0).gamma(3, 4, 145).round(1)})
    labs.to_csv(tmp_path / "secret ward/labs.csv", index=False)
    return tmp_path / "people.csv", f"'{tmp_path / 'secret ward/labs.csv'}' on=id"


def roles(dataset, **choices):
    cohort = wb.inspect(dataset, **choices).cohort
    return {name for name, role in cohort.roles.items() if role == "predictor"}, cohort.findings


def offers(table, **choices):
    return [each for each in wb.inspect(table, **choices).findings if each.code == "derivable"]


def test_a_new_column_does_not_become_the_outcome_by_standing_last(people, tmp_path):
    table = people.rename(columns={"died": "result"})
    assert wb.inspect(wb.load(table, derive="heavy = weight > 80")).cohort.study.target == "result"
    wb.convert(table[["weight", "result"]], tmp_path / "a.arff")
    wb.convert(tmp_path / "a.arff", tmp_path / "b.arff", derive="heavy = weight > 80")
    assert list(wb.load(tmp_path / "b.arff").frame) == ["weight", "heavy", "result"]


def test_what_a_derived_outcome_came_from_is_no_predictor(people):
    dataset = wb.load(people, derive=[BMI, "obese = bmi >= 30", "half = weight / 2", "quarter = half / 2", AGE])
    assert roles(dataset, target="obese")[0] == {"sex", "died", "age"}
    predictors, findings = roles(dataset, target="obese", keep="height")
    assert "height" in predictors and ("inflates", ("height",)) in [(each.level, each.columns) for each in findings]
    assert "inflates" not in [each.level for each in roles(dataset, target="obese", keep="height", accept="height")[1]]


def test_a_column_derived_from_the_outcome_gives_it_away(people):
    predictors, findings = roles(wb.load(people, derive=["a = died + weight", "b = a * 2"]), target="died")
    assert predictors == {"sex", "height", "weight"}
    assert [each.columns for each in findings if each.code == "give-away"] == [("a", "b")]


def test_age_at_admission_is_fair_for_the_length_of_stay(people):
    people["left"] = people.admitted + pd.to_timedelta(np.arange(150) % 23, unit="D")
    dataset = wb.load(people, derive=[AGE, "stay = days(admitted, left)", "older = years(born, left)"])
    assert {"age", "older"} & roles(dataset, target="stay")[0] == {"age"}


def test_a_formula_may_not_name_a_patient(people):
    with pytest.raises(wb.WorkbenchError, match="names a patient by id"):
        wb.inspect(wb.load(people, derive='mended = if(id = "0007", 70, weight)'))
    sites = people.assign(site=np.repeat(list("abcde"), 30))
    assert wb.inspect(wb.load(sites, derive='north = site = "a"'), group="site").cohort


def test_a_missing_code_that_a_formula_has_used_is_noticed(people):
    people.loc[:9, "height"] = 999
    findings = roles(wb.load(people, derive=BMI), steps="missing values=999 columns=height")[1]
    [late] = [each for each in findings if each.code == "derived-first"]
    assert late.columns == ("bmi",)
    mended = wb.load(people, derive=wb.Reading(derive=BMI).remedied(late.remedy).derive)
    expected = (people.weight / (people.height / 100) ** 2).where(people.height != 999)
    np.testing.assert_allclose(mended.frame["bmi"], expected)
    offers = (each.remedy for each in wb.inspect(people).findings if each.code == "derivable")
    [line] = [line for offer in offers for _, line in offer.reading if line.startswith("bmi")]
    np.testing.assert_allclose(wb.load(people, derive=line).frame["bmi"], expected)


@pytest.mark.parametrize(("length", "mass"), [(1, 1), (0.01, 1), (1 / 2.54, 2.20462), (1, 2.20462), (10, 1000)])
@pytest.mark.parametrize("names", [("height", "weight"), ("Größe", "Gewicht")])
def test_the_index_is_offered_in_the_units_that_the_values_have(people, length, mass, names):
    table = pd.DataFrame({names[0]: people.height * length, names[1]: people.weight * mass, "died": people.died})
    [finding] = offers(table)
    found = wb.load(table, **dict(finding.remedy.reading))
    assert np.allclose(found.frame.bmi, people.weight / (people.height / 100) ** 2, rtol=1e-4)
    assert not offers(found) and not offers(found.frame.rename(columns={"bmi": "q"}), target="died")


def test_age_and_index_are_offered_by_values_alone(people):
    table = people.set_axis(["id", "v1", "v2", "sex", "v3", "v4", "died"], axis=1)
    table.insert(1, "v5", table.v2 + pd.Timedelta(days=9))
    lines = [shlex.split(remedy_arguments(each.remedy)) for each in offers(table)]
    assert lines == [["--derive", "age = years(v1, v2)"], ["--derive", "bmi = v4 / (v3 / 100) ^ 2"]]
    assert not offers(table.drop(columns=["v1", "v3"]))


def test_age_is_offered_where_nothing_else_is_left(people):
    with pytest.raises(wb.WorkbenchError, match=r"no predictor left.*--derive \"age = years\(born, admitted\)"):
        wb.compare(people[["id", "born", "admitted", "died"]])


def test_a_blood_pressure_is_split_by_the_options_that_are_offered(people, tmp_path, cli):
    people.insert(1, "blood pressure", [f"{110 + n % 60}/{60 + n % 37}" for n in range(150)])
    people.to_csv(tmp_path / "a.csv", index=False)
    [finding] = [each for each in wb.inspect(people).findings if each.code == "paired-numbers"]
    seen = json.loads(cli("inspect", tmp_path / "a.csv", "--json", *shlex.split(remedy_arguments(finding.remedy)))[1])
    assert [(each["type"], each["role"]) for each in seen["columns"][-2:]] == [("number", "predictor")] * 2
    assert "paired-numbers" not in [each["code"] for each in seen["findings"]]


def test_a_study_is_reported_repeated_and_run_again(files, tmp_path, cli):
    table, join = files
    done = wb.compare(wb.load(table, join=join, derive=[AGE, BMI]), **QUICK)
    done.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "years(born, admitted)" in page and "Joined labs.csv" in page and "secret ward" not in page
    assert done.result.study.source.others[0].sha256 in page
    assert cli(*shlex.split(done.command_line())[1:], "--save", tmp_path / "s.wbstudy")[0] == 0
    assert wb.open_study(tmp_path / "s.wbstudy").result.study == done.result.study
    names = {}
    exec(done.python_script().replace('result.report("report.html")', ""), names)
    assert names["result"].result.study == done.result.study

    (tmp_path / "secret ward/labs.csv").rename(tmp_path / "labs.csv")
    pd.testing.assert_frame_equal(wb.run(tmp_path / "s.wbstudy").scores(), done.scores())
    assert wb.open_study(tmp_path / "s.wbstudy", table).plan
    (tmp_path / "labs.csv").write_text((tmp_path / "labs.csv").read_text() + "9999,1\n")
    with pytest.raises(wb.WorkbenchError, match=r"labs\.csv has changed"):
        wb.run(tmp_path / "s.wbstudy")
    assert "changed-data" in [each.code for each in wb.run(tmp_path / "s.wbstudy", allow_changed=True).result.findings]
    (tmp_path / "labs.csv").unlink()
    with pytest.raises(wb.WorkbenchError, match=r"labs\.csv, which is not at hand"):
        wb.run(tmp_path / "s.wbstudy")


def test_runs_are_told_apart_by_their_preparation(files, cli):
    for more in ((), ("--derive", AGE)):
        assert cli("compare", files[0], "--learner", "majority", "--repeats", 1, *more)[0] == 0
    history = wb.History()
    settings = history.side_by_side([each.id for each in history.entries()]).settings
    assert ["Derived columns", AGE, "none"] in settings.to_numpy().tolist()
    assert f"(with {AGE})" in history.entries()[0].name


def test_a_joined_file_is_never_written_over(files, cli):
    labs = shlex.split(files[1])[0]
    assert cli("convert", files[0], labs, "--join", files[1], "--overwrite")[0] == 2
    assert list(pd.read_csv(labs)) == ["id", "crp"]


def test_a_test_file_is_prepared_in_the_same_way(people, files, tmp_path):
    how = {"join": files[1], "derive": [AGE, "old = age > 60", "heavy = weight > 80"]}
    people[:100].to_csv(tmp_path / "a.csv", index=False)
    people[100:].to_csv(tmp_path / "b.csv", index=False)
    wb.convert(tmp_path / "b.csv", tmp_path / "ready.csv", **how)
    training, choices = wb.load(tmp_path / "a.csv", **how), {"target": "heavy", "filters": "age > 35"}
    raw, ready = (
        wb.compare(training, learners="logistic", test=tmp_path / name, **choices) for name in ("b.csv", "ready.csv")
    )
    pd.testing.assert_frame_equal(raw.predictions(), ready.predictions())
    assert len(raw.predictions()) == (pd.read_csv(tmp_path / "ready.csv").age > 35).sum()
    raw.save(tmp_path / "s.wbstudy")
    pd.testing.assert_frame_equal(wb.run(tmp_path / "s.wbstudy").predictions(), raw.predictions())


@pytest.fixture
def model(people):
    dataset = wb.load(people, derive=[AGE, BMI, 'risk = if(sex = "male", bmi, 0)'])
    return wb.open_model(wb.train(dataset, "logistic", ignore=["sex", "height", "weight"], repeats=1).to_bytes())


def test_a_model_derives_its_own_columns(people, model):
    ready = people.assign(bmi=people.weight / (people.height / 100) ** 2)
    ready = ready.assign(age=(people.admitted - people.born).dt.days / 365.25, risk=ready.bmi * (people.sex == "male"))
    expected = model.predict(ready[["age", "bmi", "risk"]]).p_yes
    assert np.allclose(model.predict(people).p_yes, expected, atol=1e-3)
    assert np.allclose(model.predict(ready.assign(height=np.nan)).p_yes, expected, atol=1e-3)
    one = people.iloc[0].to_dict() | {"sex": people.sex[0][0].upper(), "born": str(people.born[0].date())}
    assert model.predict(one).p_yes[0] == pytest.approx(expected[0], abs=1e-3)
    assert "derived-differs" in [each.code for each in model.score(ready.assign(bmi=ready.bmi * 2)).findings]
    assert "works out age, bmi and risk from" in model.describe()


def test_a_model_says_what_is_wrong_with_its_raw_columns(people, model):
    with pytest.raises(wb.WorkbenchError, match=r"lacks the column born\..* works out age from"):
        model.predict(people.drop(columns="born"))
    assert "bmi is far above" in model.predict(people.assign(height=people.height / 100))["flags"][0]
    scored = model.score(people.assign(sex=people.sex.replace({"male": "Mann"})))
    assert "unseen-labels" in [each.code for each in scored.findings]
    assert scored.table["flags"].str.contains("risk is missing").tolist() == (people.sex == "male").tolist()


def test_a_raw_column_in_another_unit_is_refused(people):
    dataset = wb.load(people.assign(weight=people.weight.astype(str) + " kg"), derive=BMI)
    model = wb.train(dataset, "logistic", ignore="weight", repeats=1)
    with pytest.raises(wb.WorkbenchError, match="weight is in lb here, but was in kg"):
        model.predict(people.assign(weight=people.weight.astype(str) + " lb"))


def test_a_model_of_joined_rows_holds_no_path_and_says_what_it_needs(files, tmp_path, cli):
    table, join = files
    dataset = wb.load(table, join=join, one_row="on=id take=first", derive=["c = log(crp)", "ward = right(id, 1)"])
    content = wb.train(dataset, "logistic", repeats=1).to_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"secret ward" not in held and tmp_path.name.encode() not in held and b"0007" not in held
    (tmp_path / "m.wbmodel").write_bytes(content)
    predict = ("predict", tmp_path / "m.wbmodel", table, "--out", tmp_path / "p.csv")
    status, _, err = cli(*predict)
    assert status == 2 and "joined to labs.csv" in " ".join(err.split())
    assert cli(*predict, "--join", join)[0] == 0
    twice = wb.load(pd.concat([dataset.frame, dataset.frame]))
    assert "unfolded" in [each.code for each in wb.open_model(content).score(twice).findings]
