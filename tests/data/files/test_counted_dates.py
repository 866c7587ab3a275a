import numpy as np
import pandas as pd
import pytest

from tests.data.files.reading import codes, opened

DAYS = pd.Series(pd.Timestamp("2022-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 600, 80), "D"))
MONTHS, QUARTERS = (DAYS.dt.to_period(period).dt.start_time for period in "MQ")


def column(cells, **reading):
    return opened(pd.DataFrame({"k": cells, "ill": [0, 1] * 40}).to_csv(index=False), **reading)


@pytest.mark.parametrize("reading", [{}, {"kinds": {"k": "date"}}])
@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        *((DAYS.dt.strftime(form), DAYS) for form in ("%y%m%d", "%d%m%y", "%d%m%Y", "%m%d%Y")),
        *((DAYS.dt.strftime(form), MONTHS) for form in ("%Y%m", "%m.%Y", "%Y.%m")),
        *((DAYS.dt.to_period("Q").dt.strftime(form), QUARTERS) for form in ("Q%q %Y", "%Y-Q%q", "%YQ%q", "%qQ%Y")),
        *(((DAYS - pd.Timestamp(0)) // pd.Timedelta(1, unit), DAYS) for unit in ("s", "ms")),
        (DAYS.dt.strftime("%G-W%V"), DAYS.dt.to_period("W").dt.start_time),
    ],
)
def test_dates_in_digits_and_periods_are_dates(cells, meant, reading):
    assert column(cells, **reading).frame["k"].tolist() == meant.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.integers(150_000, 450_000, 80),
        lambda rng: rng.integers(150, 450, 80) * 1000,
        lambda rng: rng.integers(10**9, 15 * 10**8, 80),
        lambda rng: rng.integers(100, 150, 80) * 12 * 10**6,
        lambda rng: rng.uniform(7.199, 7.202, 80).round(4),
        lambda rng: np.arange(80) + 202201,
    ],
)
def test_counts_and_record_numbers_stay_numbers(make):
    dataset = column(make(np.random.default_rng(0)))
    assert (dataset.guessed.kinds["k"], codes(dataset)) == ("number", [])
