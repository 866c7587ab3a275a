import numpy as np
import pytest

from workbench.data.ranges import ranges_of
from workbench.data.sample import Column, Predictors

RNG = np.random.default_rng(0)


def far_outside(training, new, date=False):
    training = np.reshape(training, (len(training), -1)).astype(float)
    columns = tuple(Column(f"x{at}", date=date) for at in range(training.shape[1]))
    lowest, highest = ranges_of(Predictors(training, columns)).fences(np.full(len(columns), date))
    return (np.asarray(new) < lowest) | (np.asarray(new) > highest)


@pytest.mark.parametrize(
    ("training", "usual", "far"),
    [
        (RNG.normal(120, 30, 500), [55, 230], [5.5, 900]),  # glucose in mg/dL, against mmol/L
        (RNG.lognormal(0, 0.4, 500), [0.3, 3.5], [0, 88]),  # creatinine in mg/dL, against µmol/L
        (RNG.lognormal(3, 1.5, 500), [0, 900], [-1, 1e5]),
        (RNG.normal(0, 1, 500), [-4, 4], [-9, 9]),
        (np.arange(500) < 4, [0, 1], [-1, 9]),  # a rare yes
        (np.full(500, 7), [7], [6, 8]),
    ],
)
def test_plausible_values_pass_and_wrong_units_do_not(training, usual, far):
    assert not far_outside(training, usual).any()
    assert far_outside(training, far).all()


def test_next_year_is_not_far_from_five_years_of_dates():
    assert far_outside(np.arange(18_000, 19_800), [20_200, 10_000], date=True).tolist() == [False, True]


def test_thousands_of_skewed_columns_do_not_flag_everyone():
    training, new = RNG.lognormal(5, 0.5, (2, 60, 2000))
    assert far_outside(training, new).any(axis=1).mean() < 0.15


def test_a_bound_is_round_and_no_ones_extreme():
    ages = np.array([18.25, *np.linspace(41.3, 78.6, 98), 103.5])[:, None]
    ranges = ranges_of(Predictors(ages, (Column("age"),)))
    assert (ranges.low[0], ranges.high[0]) == (42, 78)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([0] * 50 + [1] * 50, {0: (0, 1)}),
        ([0] * 50 + [1] * 49 + [11], {0: (0, 1)}),  # a slip
        ([0] * 95 + [20, 20, 24, 36, 44], {}),  # an amount that few have
        ([0.5] * 50 + [1] * 50, {}),
        (list(range(20)) * 20, {}),
    ],
)
def test_only_a_few_whole_numbers_that_repeat_are_codes(values, codes):
    assert ranges_of(Predictors(np.array(values, float)[:, None], (Column("x"),))).codes == codes
