"""Features two at a time: each pair gives one answer by every road, or is refused with its reason."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.followed import HORIZON, followed
from workbench.errors import Question, WorkbenchError

ROWS = 160
QUICK = {"folds": 3, "repeats": 1, "jobs": 1}
TIMED = {"target": "died", "follow_up": "days", "horizon": HORIZON}
COMPETING = TIMED | {"competing": "transplant=1"}
# What each feature needs of the table, and what it says to `load` and to `compare`.
COLUMNS = {"follow-up": ["days"], "competing": ["days", "transplant"], "sites": ["site"], "groups": ["family"]}
READING = {
    "join": {"join": "labs on=id"},
    "one-row": {"one_row": "on=id take=first order=visit"},
    "derived": {"derive": "square = marker * marker"},
    "codebook": {"describe": "sex values='0=male|1=female'"},
}
CHOICES = {
    "follow-up": TIMED,
    "competing": COMPETING,
    "sites": {"design": "site column=site"},
    "groups": {"group": "family"},
    "weka": {"preset": "weka", "ignore": "id"},
}
STEPS = {"smote": "SMOTE", "select": "select k=2"}
FEATURES = [*dict.fromkeys([*CHOICES, *READING, *STEPS, "test", "only"])]
REFUSED = {
    **{frozenset([each, "smote"]): "needs each patient's class" for each in ("follow-up", "competing")},
    **{frozenset([each, "weka"]): "do not allow for censoring" for each in ("follow-up", "competing")},
    frozenset(["groups", "weka"]): "deal rows one by one",
    frozenset(["sites", "test"]): "Give one or the other",
}


def cohort(seed=0, rows=ROWS):
    table, rng = (
        followed(rows, seed, hazard=1 / 400, leaving=1 / 1500, competing=1 / 2000)[0],
        np.random.default_rng(seed),
    )
    status, numbers = table.pop("status"), np.arange(rows) + 1000 * (seed + 1)
    return table.assign(
        id=numbers,
        sex=rng.integers(2, size=rows),
        site=rng.choice(["north", "south"], rows),
        family=numbers // 2,
        crp=rng.lognormal(size=rows).round(2),
        transplant=(status == "transplant").astype(int),
        died=(status == "died").astype(int),
    )


def plain(table, *more):
    return table[[*dict.fromkeys(["id", "marker", "noise", "sex", *more, "died"])]]


def loaded(pair, seed):
    whole = cohort(seed)
    table = plain(whole, *(name for each in pair for name in COLUMNS.get(each, ())))
    if "one-row" in pair:  # a later visit knows the outcome
        table = pd.concat([table.assign(visit=2, noise=9 * table.died), table.assign(visit=1)], ignore_index=True)
    files = {"files": {"labs": whole[["id", "crp"]][::-1]}} if "join" in pair else {}
    return wb.load(table, **files, **{key: value for each in pair for key, value in READING.get(each, {}).items()})


@pytest.mark.parametrize("pair", list(combinations(FEATURES, 2)), ids="+".join)
def test_a_pair_works_from_comparison_to_validation_or_is_refused_with_its_reason(pair, tmp_path):
    table, new = loaded(pair, 0), loaded(pair, 1)
    line = "only columns=marker,noise,sex | logistic" if "only" in pair else "logistic"
    choices = {"target": "died", "jobs": 1, "steps": [STEPS[each] for each in pair if each in STEPS]}
    choices |= {"test": new} if "test" in pair else {} if "sites" in pair else QUICK
    choices |= {key: value for each in pair for key, value in CHOICES.get(each, {}).items()}
    if reason := REFUSED.get(frozenset(pair)):
        with pytest.raises(WorkbenchError, match=reason):
            wb.compare(table, learners=line, **choices)
        return
    wb.train(table, line, **choices).save(tmp_path / "model.wbmodel")
    model = wb.open_model(tmp_path / "model.wbmodel")
    validation = wb.validate(model, new)
    risks = validation.predictions().p_1.to_numpy()
    assert risks == pytest.approx(model.predict(new).p_1.to_numpy())
    assert np.corrcoef(risks, cohort(1).marker)[0, 1] > 0.6  # the one true predictor
    assert not [each.text for each in (*model.trained.findings, *validation.findings) if each.level == "inflates"]
    if "test" in pair:
        assert risks == pytest.approx(wb.compare(table, learners=line, **choices).predictions().p_1.to_numpy())


def levels(comparison, code):
    return [each.level for each in comparison.findings if each.code == code]


@pytest.mark.parametrize("line", ["mlp", "knn k=5/15/25"])
def test_the_saved_model_is_the_one_that_the_test_file_scored(line):
    table, new = plain(cohort()), plain(cohort(1))
    scored = wb.compare(table, learners=line, test=new, jobs=1).predictions()
    assert wb.train(table, line, test=new, jobs=1).predict(new).p_1.to_numpy() == pytest.approx(scored.p_1.to_numpy())


def test_a_test_file_whose_follow_up_is_in_another_unit_is_asked_about():
    table, new = plain(cohort(), "days"), plain(cohort(1, 600), "days")
    choices = TIMED | {"learners": "cox", "test": new.assign(days=new.days * 7), "jobs": 1}
    with pytest.raises(Question, match="may be in another unit"):
        wb.compare(table, **choices)
    assert len(wb.compare(table, accept="days", **choices).predictions()) == len(new)


def test_a_test_file_that_lacks_the_patient_column_cannot_be_cleared():
    table, new = plain(cohort(), "family"), plain(cohort(1), "family")
    for test, expected in ((new, []), (new.drop(columns="family"), ["warning"])):
        assert levels(wb.compare(table, learners="logistic", group="family", test=test), "test-patients") == expected


@pytest.mark.parametrize("formula", ["days / 365", "marker + died", "marker + transplant / 10"])
def test_what_is_derived_from_any_part_of_the_outcome_neither_predicts_nor_passes_as_a_score(formula):
    table = wb.load(plain(cohort(), "days", "transplant"), derive=f"made = {formula}")
    assert "made" not in wb.compare(table, learners="cox", **COMPETING, **QUICK).result.predictors
    assert "inflates" in levels(wb.compare(table, learners="score column=made", **COMPETING, **QUICK), "give-away")


def test_a_competing_event_is_refused_as_a_learners_own_predictor_for_what_it_is():
    with pytest.raises(WorkbenchError, match="says how follow-up ended"):
        wb.compare(cohort(), learners="only columns=marker,transplant | cox", **COMPETING)


@pytest.mark.parametrize("order", ["visit", "days"])
def test_the_last_visits_outcome_is_not_given_the_first_visits_time(order):
    last = plain(cohort(), "days")
    visits = pd.concat([last.assign(visit=1, died=0, days=last.days / 2), last.assign(visit=2)], ignore_index=True)
    with pytest.raises(Question, match="follow-up time days is not the same") as asked:
        wb.compare(wb.load(visits, one_row=f"on=id take=first order={order} outcome=died"), **TIMED)
    answered = wb.load(visits, **dict(asked.value.answers[0].reading))
    assert wb.compare(answered, learners="cox", **TIMED, **QUICK).predictions().time.sum() == last.days.sum()


@pytest.mark.parametrize("how", ["join", "one_row"])
@pytest.mark.parametrize(
    ("taking", "expected"),
    [("take=last until=days", ["inflates"]), ("take=min,max until=days", ["inflates"]), ("take=last until=0", [])],
)
def test_results_up_to_the_end_of_follow_up_are_hindsight(how, taking, expected):
    whole = cohort()
    people = plain(whole, "days")
    labs = pd.concat([whole.assign(day=0), whole.assign(day=whole.days, crp=whole.crp + 1)])[["id", "day", "crp"]]
    if how == "join":
        table = wb.load(people, join=f"labs on=id order=day {taking}", files={"labs": labs})
    else:
        table = wb.load(people.merge(labs), one_row=f"on=id order=day {taking}")
    found = levels(wb.compare(table, learners="cox", **TIMED, **QUICK), "recorded-later")
    assert [level for level in found if level != "acted"] == expected


def test_the_column_of_the_sites_is_refused_as_a_score():
    with pytest.raises(WorkbenchError, match="splits the patients by sex"):
        wb.compare(plain(cohort()), learners="score column=sex", design="site column=sex")


def test_a_time_that_is_named_after_the_outcome_is_offered_as_its_follow_up():
    """Progression is rare and bears little on the time, since most follow-ups end in death."""
    rng = np.random.default_rng(0)
    progression, end = np.ceil(rng.exponential([[1000], [100]], (2, 600)))
    table = pd.DataFrame({"age": rng.integers(50, 90, 600), "ptime": np.minimum(progression, end), "futime": end})
    table = table.assign(pstat=(progression < end).astype(int), death=(rng.random(600) < 0.7).astype(int))
    [found] = [each for each in wb.inspect(table, target="pstat").findings if each.code == "follow-up"]
    assert [each.follow_up for each in found.remedies if each.horizon] == ["ptime"]


def test_a_report_prints_a_year_as_a_year(tmp_path):
    table = plain(cohort()).assign(diagnosed=np.resize(np.arange(1980, 1997), ROWS))
    comparison = wb.compare(table, learners="logistic", target="died", **QUICK)
    comparison.add_to_report("dependence", predictor="diagnosed")
    comparison.report(tmp_path / "report.html")
    assert "1988 (" in (text := (tmp_path / "report.html").read_text("utf-8")) and "1,988" not in text
    assert ">1990<" in text and ">1,990<" not in text


def test_a_preparation_that_is_given_to_compare_is_sent_to_load():
    with pytest.raises(WorkbenchError, match=r"wb\.load\(table, join="):
        wb.compare(cohort(), join="labs.csv on=id")
