import pytest
from scipy import stats

from workbench.evaluation.student import critical_t, two_sided_p


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 10, 999, 4999, float("inf")])
def test_students_t_matches_scipy(freedom):
    assert critical_t(0.05, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-10)
    for t in (0, -0.3, 2, 5, 40, 1e9):
        assert two_sided_p(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-9, abs=1e-12)
