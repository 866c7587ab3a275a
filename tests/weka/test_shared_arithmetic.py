import numpy as np
import pytest
from scipy import stats

from workbench.data.sample import Column, Predictors, Sample
from workbench.weka.entropy import entropy, entropy_given_rows
from workbench.weka.java_random import JavaRandom
from workbench.weka.row_text import java_hash, row_text
from workbench.weka.sampling import WeightedDraws
from workbench.weka.sorting import sort_order


@pytest.mark.parametrize("size", [0, 1, 2, 3, 4, 5, 17, 5000])
def test_the_sort_puts_values_in_order_with_the_missing_last(size):
    values = np.random.default_rng(size).integers(-3, 9, size).astype(float)
    values[values == 8] = np.nan
    order = sort_order(values)
    assert sorted(order) == list(range(size))
    np.testing.assert_array_equal(values[order], np.sort(values))


def test_rows_are_drawn_in_proportion_to_their_weights():
    weights = np.array([0.5, 3, 0, 1, 2.5, 1])
    drawn = WeightedDraws(weights).rows(JavaRandom(1), 100_000)
    assert np.bincount(drawn) / len(drawn) == pytest.approx(weights / weights.sum(), abs=0.005)
    assert 2 not in drawn


def test_entropy_is_in_bits():
    table = np.array([[3.0, 1, 0], [0.5, 2, 6]])
    assert entropy(table[1]) == pytest.approx(stats.entropy(table[1], base=2))
    left = np.average(stats.entropy(table, base=2, axis=1), weights=table.sum(axis=1))
    assert entropy_given_rows(table) == pytest.approx(left)


def test_a_row_is_spelled_as_in_an_arff_file_with_the_class_in_its_place():
    columns = (Column("age"), Column("dose"), Column("unit", ("a b", "5%")), Column("gap"))
    values = np.array([[100.0, 0.12345678, 1, np.nan]])
    sample = Sample(Predictors(values, columns), np.array([1]), 2, labels=("well", "very ill"), after_outcome=1)
    assert row_text(sample, 0) == "100,0.123457,'5\\%','very ill',?"


def test_the_hash_of_a_text_is_javas():
    assert [java_hash(text) for text in ("", "hello", "polygenelubricants", "😀")] == [0, 99162322, -(2**31), 1772899]
