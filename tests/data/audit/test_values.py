import numpy as np
import pytest

from tests.data.audit.invented import concerns, finding, gathered, markers, remedied
from workbench.steps.step import fit_steps
from workbench.study.lines import parse_step

RNG = np.random.default_rng(3)
PRESSURE = RNG.normal(130, 18, 300).round()


def spoilt(values, *slips):
    return np.r_[slips, values[len(slips) :]]


@pytest.mark.parametrize(
    ("code", "name", "values", "slips"),
    [
        ("zeros", "glucose", PRESSURE, [0] * 5),
        ("zeros", 'skin, "fold" \'s', RNG.normal(30, 7, 300).round(), [0] * 120),
        ("missing-codes", "sodium", PRESSURE, [999] * 40),
        ("missing-codes", "pain score", RNG.integers(0, 11, 300), [99] * 9),
        ("missing-codes", "urea", PRESSURE, [-1] * 9),
        ("impossible", "Age", RNG.integers(18, 95, 300), [457]),
        ("impossible", "systolic_bp", PRESSURE, [-137, 14_021, 13]),
        ("outliers", "chloride", PRESSURE, [13_457]),
        ("outliers", "shift", RNG.normal(size=300).round(2), [-87.31]),
    ],
)
def test_odd_values_are_counted_and_the_remedy_blanks_just_them(code, name, values, slips):
    cohort = gathered(markers().assign(**{name: spoilt(values, *slips)}))
    found = finding(cohort, code)
    assert concerns(cohort) == (found,)
    assert f"({len(slips)} row" in found.seen
    steps = [parse_step(line) for line in found.remedy.steps]
    assert tuple(step.line() for step in steps) == found.remedy.steps
    blanked = np.isnan(fit_steps(steps, cohort.sample, 1)[1].predictors.values[:, -1])
    assert np.flatnonzero(blanked).tolist() == list(range(len(slips)))
    assert concerns(remedied(cohort, code)) == ()
    if code in ("impossible", "outliers"):
        assert not any(f"{abs(slip):g}" in repr(found) for slip in slips)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pregnancies", RNG.poisson(3, 300)),
        ("cigarettes", RNG.choice(np.arange(0, 65, 5), 300)),
        ("st_depression", np.maximum(RNG.normal(0.8, 1.2, 300), 0).round(1)),
        ("age", RNG.integers(11_000, 24_000, 300)),
        ("age_months", RNG.integers(1, 126, 300)),
        ("trend score", RNG.integers(-1, 2, 300)),
        ("kinase", np.exp(RNG.normal(5.5, 1.2, 300)).round()),
        ("vessels", RNG.choice(4, 300, p=[0.55, 0.25, 0.13, 0.07])),
    ],
)
def test_true_zeros_long_tails_and_other_units_are_quiet(name, values):
    assert concerns(gathered(markers().assign(**{name: values}))) == ()


def test_numbered_categories_are_offered_as_categories():
    cohort = gathered(markers().assign(defect=RNG.choice([3, 6, 7], 300), ward_code=RNG.integers(101, 113, 300)))
    assert finding(cohort, "coded-categories").columns == ("defect", "ward_code")
    after = remedied(cohort, "coded-categories")
    assert (after.sample.predictors.columns[-2].labels, concerns(after)) == (("3", "6", "7"), ())


def test_rare_classes_are_merged_or_left_out_by_the_remedy():
    table = markers().assign(outcome=["a"] * 150 + ["b"] * 138 + ["c, d"] * 7 + ["e"] * 5)
    cohort = gathered(table)
    assert "c, d (7) and e (5)" in finding(cohort, "rare-classes").seen
    assert remedied(cohort, "rare-classes").labels == ("a", "b", "other")
    left_out = cohort.study.remedied(finding(cohort, "rare-classes").remedies[1])
    assert gathered(table, filters=left_out.filters).labels == ("a", "b")
    renamed = gathered(table[:-5], merge={"c, d": "z"})
    assert remedied(renamed, "rare-classes").labels == ("a", "b")


def test_too_few_events_counts_patients_and_notices_a_selection():
    cohort = gathered(markers(120, 30))
    assert "60 patients. There are 30 predictors" in finding(cohort, "few-events").seen
    assert finding(remedied(cohort, "few-events"), "few-events").level == "note"
    table = markers(200).sort_values("outcome").assign(patient=np.arange(200) // 10)
    assert "has 10 patients" in finding(gathered(table), "few-events").seen


def test_one_of_a_numbered_series_is_no_category():
    assert concerns(gathered(markers(columns=10).assign(m3=np.arange(300) % 3))) == ()


@pytest.mark.parametrize(("real", "codes"), [(range(130, 150), [997, 998, 999]), ([1, 2], [7, 9])])
def test_a_run_of_codes_for_missing_is_found_whole(real, codes):
    cohort = gathered(markers().assign(answer=np.resize([*real, *real, *codes], 300)))
    assert f"with {' or '.join(map(str, codes))})" in finding(cohort, "missing-codes").seen


def test_ages_that_run_on_past_120_are_in_another_unit():
    months = np.random.default_rng(0).gamma(2, 21, 2000).round()
    assert (months > 120).sum() > 20
    assert finding(gathered(markers(2000).assign(age=months)), "impossible") is None
