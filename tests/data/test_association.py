import numpy as np
import pytest
from scipy import stats

from workbench.data.association import associate, probe_rows, ranked

RNG = np.random.default_rng(0)
Y = RNG.integers(0, 3, 200)
NUMBER = np.where(RNG.random(200) < 0.1, np.nan, (RNG.normal(size=200) + Y / 2).round(1))
LABEL = np.where(RNG.random(200) < 0.1, np.nan, (Y + RNG.integers(0, 3, 200)) // 2)
HAS_NUMBER, HAS_LABEL = ~np.isnan(NUMBER), ~np.isnan(LABEL)
COLUMNS, IS_CATEGORY = np.array([ranked(NUMBER[None])[0], LABEL]), np.array([False, True])


def test_ranks_agree_with_scipy():
    expected = (stats.rankdata(NUMBER, nan_policy="omit") - 0.5) / HAS_NUMBER.sum()
    np.testing.assert_allclose(COLUMNS[0], expected)


def test_effects_on_classes_are_kruskal_wallis_and_cramers():
    h = stats.kruskal(*(NUMBER[HAS_NUMBER & (label == Y)] for label in range(3))).statistic
    v = stats.contingency.association(stats.contingency.crosstab(LABEL[HAS_LABEL], Y[HAS_LABEL]).count)
    assert associate(COLUMNS, IS_CATEGORY, Y, 3).effect == pytest.approx([h / (HAS_NUMBER.sum() - 1), v**2])


def test_effects_on_a_number_are_spearmans_and_kruskal_wallis():
    whole = HAS_NUMBER & HAS_LABEL
    y, number, label = (Y + RNG.normal(size=200))[whole], NUMBER[whole], LABEL[whole]
    h = stats.kruskal(*(y[label == each] for each in range(3))).statistic
    found = associate(np.array([ranked(number[None])[0], label]), IS_CATEGORY, y, 0)
    assert found.effect == pytest.approx([stats.spearmanr(number, y).statistic ** 2, h / (len(y) - 1)])


def test_constant_and_empty_columns_rank_last():
    columns = np.array([np.full(200, 0.5), np.full(200, np.nan)] * 2)
    assert associate(columns, np.array([False, False, True, True]), Y, 3).z.tolist() == [-np.inf] * 4


def test_a_probe_keeps_all_of_a_rare_class():
    y = (np.arange(5000) % 100 == 0).astype(int)
    assert np.bincount(y[probe_rows(y, 2, most=500)]).tolist() == [450, 50]
