import numpy as np
import pytest

from tests.data.audit.invented import finding, gathered, markers

SEEDS = range(2)


def followed(seed, name, labels=(0, 1)):
    """Patients join over two years and the study closes after three."""
    rng = np.random.default_rng(seed)
    event, closed = rng.exponential(1_200, 500), rng.uniform(365, 1_095, 500)
    outcome = np.where(event < closed, labels[1], labels[0])
    return markers(500).assign(**{name: np.ceil(np.minimum(event, closed))}, outcome=outcome)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("labels", [(0, 1), (2, 1), ("alive", "dead")])
@pytest.mark.parametrize("name", ["number_of_days", "Time", "lenfol", "OS.months", "person_years", "Dauer", "x7"])
def test_follow_up_time_is_found_under_any_name(name, labels, seed):
    found = finding(gathered(followed(seed, name, labels)), "follow-up")
    assert (found.level, found.columns) == ("inflates", (name,))


def test_it_is_found_when_the_survivors_are_the_positive_class():
    assert finding(gathered(followed(0, "number_of_days"), positive="0"), "follow-up").columns == ("number_of_days",)


MEASUREMENTS = {
    "EF-TTE": lambda rng, ill: rng.normal(55, 10, 400) - 18 * ill,
    "prothrombin time": lambda rng, ill: rng.normal(12, 1.5, 400) + 2 * ill,
    "diabetes duration, years": lambda rng, ill: rng.uniform(0, 20 + 15 * ill),
    "age_years": lambda rng, ill: rng.uniform(0, 60 - 30 * ill),
    "gestational weeks": lambda rng, ill: rng.normal(39, 2, 400) - 4 * ill,
    "egfr": lambda rng, ill: np.where(ill, rng.uniform(8, 70, 400), rng.normal(90, 18, 400)),
    "troponin": lambda rng, ill: rng.lognormal(2 * ill, 1),
    "receptor": lambda rng, ill: rng.lognormal(-1 * ill, 1),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_is_no_follow_up_time_whatever_its_name(name, seed):
    table = markers(400)
    values = MEASUREMENTS[name](np.random.default_rng(seed), (table.outcome == "ill").to_numpy()).round(1)
    assert finding(gathered(table.assign(**{name: values})), "follow-up") is None


def test_time_is_follow_up_even_where_the_classes_do_not_differ_in_it():
    rng, table = np.random.default_rng(0), markers(200)
    assert finding(gathered(table.assign(time=np.ceil(rng.exponential(300, 200)))), "follow-up").columns == ("time",)
    assert finding(gathered(table.assign(time=rng.uniform(0, 24, 200).round(1))), "follow-up") is None


def test_a_procedure_that_always_takes_a_while_is_no_follow_up():
    table = markers(300)
    seconds = 10 + np.random.default_rng(0).gamma(2, np.where(table.outcome == "ill", 12, 25))
    assert finding(gathered(table.assign(intubation_time=seconds.round(1))), "follow-up") is None
