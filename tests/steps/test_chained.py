from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Ridge

from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.steps.impute import Impute

CHAINED = Impute(method="chained")


def sample_of(values, labels=None, **more):
    columns = tuple(Column(f"x{at}", (labels or {}).get(at)) for at in range(values.shape[1]))
    return Sample(Predictors(values, columns), np.arange(len(values)) % 2, 2, **more)


def related(rows, columns=4, seed=0, missing=0.2):
    rng = np.random.default_rng(seed)
    whole = (rng.uniform(-1, 1, (rows, 1)) + 0.6 * rng.uniform(-1, 1, (rows, columns))) * np.arange(1, columns + 1)
    return whole, np.where(rng.random(whole.shape) < missing, np.nan, whole)


def filled(sample, values=None, step=CHAINED):
    new = sample.predictors if values is None else replace(sample.predictors, values=values)
    return step.fit(sample, 1).apply(new).values


def test_numbers_are_filled_as_by_scikit_learns_iterative_imputer():
    training, new = related(400)[1], related(100, seed=1)[1]
    mean, sd = np.nanmean(training, axis=0), np.nanstd(training, axis=0)
    peer = IterativeImputer(Ridge(alpha=3), max_iter=40, tol=1e-9, imputation_order="roman").fit((training - mean) / sd)
    some = ~np.isnan(new).all(axis=1)
    expected = peer.transform((new - mean) / sd) * sd + mean
    np.testing.assert_allclose(filled(sample_of(training), new)[some] / sd, expected[some] / sd, atol=2e-3)


def test_labels_are_those_of_discriminant_analysis_with_the_middle_one_among_them():
    whole = related(3000)[0]
    whole[:, 3] = np.digitize(whole[:, 3], [-1.5, 1.5])
    holed = whole.copy()
    holed[::5, 3] = np.nan
    known = ~np.isnan(holed[:, 3])
    expected = LinearDiscriminantAnalysis().fit(whole[known, :3], whole[known, 3]).predict(whole[~known, :3])
    found = filled(sample_of(holed, {3: ("low", "mid", "high")}))[~known, 3]
    assert (found == expected).mean() > 0.99 and set(found) == {0, 1, 2}


def test_a_category_tells_of_a_number_that_was_complete_in_training():
    sex = np.arange(400) % 2
    height = 162 + 14 * sex + np.random.default_rng(0).normal(0, 6, 400)
    sample = sample_of(np.column_stack([sex, height]), {0: ("f", "m")})
    found = filled(sample, np.array([[0, np.nan], [1, np.nan], [np.nan, 190]]))
    np.testing.assert_allclose(found, [[0, height[::2].mean()], [1, height[1::2].mean()], [1, 190]], atol=0.15)


def test_it_sees_neither_the_outcome_nor_the_other_new_patients():
    sample, new = sample_of(related(200)[1]), related(30, seed=1)[1]
    together = filled(sample, new)
    np.testing.assert_array_equal(filled(replace(sample, y=sample.y[::-1]), new), together)
    np.testing.assert_allclose([filled(sample, row[None])[0] for row in new], together, atol=1e-12)
    np.testing.assert_array_equal(together[~np.isnan(new)], new[~np.isnan(new)])


def test_a_weight_counts_as_copies():
    values, copies = related(300)[1], np.arange(300) % 3
    weighted = filled(sample_of(values, weights=copies.astype(float)), values)
    np.testing.assert_allclose(weighted, filled(sample_of(values.repeat(copies, axis=0)), values), atol=1e-9)


def test_only_the_named_columns_are_filled_but_all_are_used():
    sample = sample_of(related(200)[1])
    found = filled(sample, step=Impute(method="chained", columns=("x1",)))
    np.testing.assert_allclose(found[:, 1], filled(sample)[:, 1])
    np.testing.assert_array_equal(found[:, [0, 2, 3]], sample.predictors.values[:, [0, 2, 3]])


def test_awkward_columns_stay_what_they_are_and_a_typing_error_spoils_nothing():
    whole, values = related(300)
    clean = filled(sample_of(values))
    values[np.flatnonzero(~np.isnan(values).any(axis=1))[0], 0] = 1e200
    assert np.abs(filled(sample_of(values)) - clean)[:, 1:].mean() < 0.05
    extra = np.column_stack([whole[:, 0] > 0, np.full(300, 7.0), np.full(300, np.nan), np.zeros(300)])
    extra[::4] = np.nan
    found = filled(sample_of(np.hstack([values, extra]), {7: ("only", "unused")}))[::4, 4:]
    assert set(found[:, 0]) == {0, 1} and (found[:, 0] == (whole[::4, 0] > 0)).mean() > 0.8
    np.testing.assert_array_equal(found[:, 1:], np.tile([7, np.nan, 0], (75, 1)))


@pytest.mark.parametrize("values", [[[1], [3], [np.nan]], [[2], [2], [np.nan]], [[1, np.nan], [3, 1], [np.nan, 2]]])
def test_a_tiny_table_is_filled(values):
    assert np.isfinite(filled(sample_of(np.array(values, float)))).all()


def test_more_columns_than_rows_still_beat_the_median_and_too_many_are_refused():
    whole, values = related(60, 200)
    errors = [np.abs(filled(sample_of(values), step=step) - whole).mean() for step in (CHAINED, Impute())]
    assert errors[0] < 0.7 * errors[1]
    with pytest.raises(WorkbenchError, match="up to 1,000 numbers and labels"):
        filled(sample_of(related(20, 1100)[1]))
