import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from workbench.data.sample import Column, Predictors, Sample
from workbench.learners.training import Training
from workbench.steps.encode import fit_encoding
from workbench.study.lines import parse_step

nan = np.nan
AGE, SEX, UNIT = Column("age"), Column("sex", ("f", "m")), Column("unit", ("icu", "ward", "clinic", "theatre"))


def table(values, *columns):
    return Predictors(np.array(values, dtype=float).reshape(len(values), len(columns)), columns)


def test_columns_are_named_for_what_they_hold():
    predictors = table([[30, 0, 0], [nan, 0, 1], [50, 1, 2], [70, 0, nan]], AGE, SEX, UNIT)
    names = ["age", "age is missing", "sex = m", "unit is missing", "unit = icu", "unit = ward", "unit = clinic"]
    assert fit_encoding(predictors).apply(predictors).names == names


def test_ordinary_numbers_are_standardised_with_the_median_for_gaps():
    ages = np.array([*range(20, 81), nan])
    filled = np.nan_to_num(ages, nan=50)
    encoded = fit_encoding(table(ages, AGE)).apply(table(ages, AGE)).values
    np.testing.assert_allclose(encoded[:, 0], (filled - filled.mean()) / filled.std(), atol=1e-12)


def test_a_wild_value_keeps_its_rank_but_does_not_squash_the_rest():
    pressures = table([*np.linspace(100, 160, 98), 1200, 16020], AGE)
    encoded = fit_encoding(pressures).apply(pressures).values[:, 0]
    assert (np.diff(encoded) > 0).all()
    assert encoded[-1] < 5
    assert encoded[:98].std() > 0.8


@pytest.mark.parametrize("line", ["standardise", "Standardize", "normalise", "Normalize"])
def test_a_wild_value_is_drawn_in_after_a_scaling_step_too(line):
    pressures = table([*np.linspace(100, 160, 99), 16020], AGE)
    encoded = Training(Sample(pressures, np.arange(100) % 2, 2), (parse_step(line),)).encoded()[1].predictors.values
    assert np.ptp(encoded[:99]) > 0.5 * np.ptp(encoded)  # as recorded, they cover 0.4% of the range
    ends = (encoded.min(), encoded.max()) if line[0] in "nN" else (encoded.mean(), encoded.std())
    assert ends == pytest.approx((0, 1))


def test_normalised_numbers_with_no_outlier_reach_a_learner_as_they_are():
    ages = np.arange(20.0, 81)
    training = Training(Sample(table(ages, AGE), np.arange(61) % 2, 2), (parse_step("normalise"),))
    np.testing.assert_allclose(training.encoded()[1].predictors.values[:, 0], (ages - 20) / 60, atol=1e-12)


def test_a_component_is_left_alone():
    component = Column("PC1", scaled=True)
    encoded = fit_encoding(table([1, 2, 4, 900], component)).apply(table([1, 900, -50, nan], component))
    np.testing.assert_allclose(encoded.values[:, 0], [1, 900, -50, 3])


def test_a_yes_or_no_is_encoded_alike_as_a_number_or_a_category():
    values = [0] * 97 + [1] * 3
    as_number, as_category = (
        fit_encoding(table(values, each)).apply(table(values, each)).values for each in (AGE, SEX)
    )
    np.testing.assert_allclose(as_number, as_category)


def test_a_label_that_training_never_saw_matches_no_indicator():
    encoding = fit_encoding(table([0, 1, 2], UNIT))
    np.testing.assert_allclose(encoding.apply(table([3, nan], UNIT)).values, -1 / 3)


def test_a_category_with_very_many_labels_keeps_the_commonest():
    postcode = Column("postcode", tuple(f"P{number}" for number in range(500)))
    names = [column.name for column in fit_encoding(table([*range(500), 499, 499], postcode)).columns]
    assert len(names) == 50
    assert "postcode = P499" in names


@pytest.mark.parametrize("predictors", [table([[nan, 1], [nan, 1]], AGE, SEX), table([[], []]), table([5, 5], AGE)])
def test_with_nothing_usable_there_is_one_column_of_zeros(predictors):
    assert fit_encoding(predictors).apply(predictors).values.tolist() == [[0], [0]]


def test_restoring_undoes_encoding():
    values = [[30, 0, 0], [nan, 0, 1], [50, 1, 2], [70, 0, nan], *[[40 + at, 0, 0] for at in range(30)], [400, 1, 1]]
    predictors = table(values, AGE, SEX, UNIT)
    encoding = fit_encoding(predictors)
    np.testing.assert_allclose(encoding.restore(encoding.apply(predictors).values).values, values)


@pytest.mark.filterwarnings("error")
@given(arrays(float, (12, 3), elements=st.floats(allow_infinity=False)), st.integers(1, 12))
def test_any_numbers_become_modest_ones(values, trained_on):
    predictors = table(values, Column("a"), Column("b"), Column("c"))
    assert np.abs(fit_encoding(predictors.take(np.arange(trained_on))).apply(predictors).values).max() < 25
