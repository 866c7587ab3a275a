"""Finding the patient column by its values."""

import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.data.audit.invented import gathered, markers, same_partition
from workbench.errors import Question

SEEDS = range(2)


def clinic(seed, patients=80, each=5, fixed=3, varying=6, own=1.4, varies=True):
    """Shuffled visits and each one's patient. `own` is the spread between patients against that within one."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), each or rng.geometric(0.3, patients))
    traits = {"age": (60, 12), "height": (170, 9), "platelets": (250_000, 60_000)}
    table = pd.DataFrame({name: rng.normal(*law, patients).round()[who] for name, law in list(traits.items())[:fixed]})
    vitals = 80 + 7 * (own * rng.normal(size=(patients, varying))[who] + rng.normal(size=(len(who), varying)))
    vitals[:, ::2] = vitals[:, ::2].round()
    table = pd.concat([table, pd.DataFrame(vitals.round(1)).add_prefix("vital_")], axis=1)
    risk = 2.5 * rng.normal(size=patients)[who] + varies * rng.normal(size=len(who))
    order = rng.permutation(len(who))
    return table.assign(outcome=(risk > 0) * 1).iloc[order], who[order]


SPELLINGS = {
    "running": lambda who: who,
    "scattered": lambda who: np.random.default_rng(9).choice(9_000, 400, replace=False)[who],
    "text": lambda who: [f"K{7 * each % 997}X" for each in who],
}
CLINICS = {
    "even": {},
    "uneven": {"each": None},
    "nothing fixed": {"fixed": 0},
    "uneven, nothing fixed": {"each": None, "fixed": 0},
    "pairs": {"each": 2},
    "uneven, only traits alike": {"each": None, "fixed": 2, "own": 0},
    "only the outcome alike": {"fixed": 0, "own": 0},
    "uneven, one outcome": {"each": None, "fixed": 0, "own": 0, "varies": False},
    "wide": {"patients": 385, "varying": 200},
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("kind", CLINICS)
def test_a_patient_column_is_found_under_any_name(kind, spelling, seed):
    table, who = clinic(seed, **CLINICS[kind])
    table.insert(table.shape[1] // 2, "zq", SPELLINGS[spelling](who))
    cohort = gathered(table)
    assert same_partition(cohort.sample.groups, who)
    assert (cohort.roles["zq"], cohort.identifiers) == ("patient", ("zq",))


def test_a_column_that_counts_visits_shows_whose_they_are():
    who = np.repeat(np.arange(60), 5)
    table = markers().assign(window=np.resize(["0-2", "2-4", "4-6", "6-12", "late"], 300), zq=who)
    assert same_partition(gathered(table.iloc[: -len(who) // 7]).sample.groups, who[: -len(who) // 7])


def test_the_patient_is_preferred_to_the_admission():
    table, who = clinic(0, each=6)
    stay = 2 * who + table.groupby(who).cumcount().to_numpy() // 3
    assert same_partition(gathered(table.assign(stay_key=stay + 500, zq=who)).sample.groups, who)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows", [120, 600, 5_000])
@pytest.mark.parametrize("name", ["site", "zq"])
def test_no_age_site_or_diagnosis_groups_different_patients(name, rows, seed):
    rng = np.random.default_rng(seed)
    site, code, age = np.arange(rows) % 20, rng.integers(0, 40, rows), rng.integers(30, 85, rows)
    table = markers(rows, seed=seed).assign(
        years=age,
        band=age // 10,
        pressure=(100 + age / 2 + rng.normal(0, 10, rows)).round(),
        code=[f"D{each}" for each in code],
        chapter=[f"C{each % 7}" for each in code],
        beds=rng.integers(100, 900, 20)[site],
        outcome=(age / 15 + rng.normal(0, 0.5, 20)[site] + rng.normal(0, 0.7, 40)[code] + rng.logistic(size=rows) > 4),
        **{name: site + 1},
    )
    table["m0"] += rng.normal(0, 0.7, 20)[site]
    assert gathered(table.sort_values("years")).sample.groups is None


def unsettled():
    table, who = clinic(0, patients=120, each=None, fixed=0, own=0)
    return table.assign(zq=SPELLINGS["scattered"](who)), who


def test_what_the_values_do_not_settle_is_asked_and_either_answer_works():
    table, who = unsettled()
    with pytest.raises(Question, match=r"--group zq\..*--accept patients") as asked:
        gathered(table)
    seen = wb.inspect(table)
    assert (seen.question, seen.study.target) == (str(asked.value), "outcome")
    together, apart = (seen.study.remedied(answer) for answer in seen.answers)
    assert same_partition(gathered(table, group=together.group).sample.groups, who)
    assert gathered(table, accept=apart.accept).sample.groups is None


def test_a_command_stops_at_the_question(cli, tmp_path):
    unsettled()[0].to_csv(tmp_path / "visits.csv", index=False)
    status, _, error = cli("compare", tmp_path / "visits.csv")
    assert status == 2 and "--group" in error
    assert "--group zq" in json.loads(cli("inspect", tmp_path / "visits.csv", "--json")[1])["question"]


@pytest.mark.parametrize(
    "choices", [{}, {"ignore": ("mrn", "who")}, {"preset": "weka"}, {"keep": ("mrn",)}, {"filters": ("mrn != 7",)}]
)
def test_identifiers_are_listed_whatever_is_done_with_them(choices):
    table = markers().assign(mrn=np.arange(300) * 7, who=[f"Name{n}x" for n in range(300)], ward=["a", "b"] * 150)
    assert gathered(table, **choices).identifiers == ("mrn", "who")


def test_a_name_that_ends_like_a_number_needs_a_value_for_each_row():
    rng = np.random.default_rng(0)
    table = markers().assign(**{"Reg No": rng.choice(10**6, 300, replace=False), "FeNO": rng.integers(5, 300, 300)})
    assert gathered(table).identifiers == ("Reg No",)
