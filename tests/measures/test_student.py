from math import inf

import pytest
from scipy import stats

from workbench.measures.student import both_tails, critical

FREEDOMS = [0.5, 1, 2, 3.7, 9, 49, 767, 70_000, 1e6, inf]


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_tails_are_scipys(freedom):
    for t in (0, 1e-9, 0.3, -1, 1.7, 1.75, 1.96, 4, 30, 1e8, inf):
        assert both_tails(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-7, abs=1e-300)


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_critical_values_are_scipys(freedom):
    assert critical(0.05, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)
