from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from workbench.data.sample import Column, Predictors, Sample
from workbench.steps.project import PcaStep, UmapStep


def sample_of(values, y, scaled=False):
    return Sample(Predictors(values, tuple(Column(f"c{at}", scaled=scaled) for at in range(values.shape[1]))), y, 2)


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    y = np.arange(160) % 2
    values = (rng.normal(size=(160, 6)) + 3 * y[:, None]) * [1, 10, 100, 1, 1, 1]
    return sample_of(np.where(rng.random(values.shape) < 0.03, np.nan, values), y)


def test_pca_keeps_the_components_that_scikit_learn_keeps():
    values = np.random.default_rng(0).normal(size=(90, 8)) * np.arange(1, 9)
    sample = sample_of(values, np.arange(90) % 2, scaled=True)
    made = PcaStep(variance=0.8).fit(sample, 1).apply(sample.predictors)
    assert made.values == pytest.approx(PCA(0.8).fit_transform(values))


def test_pca_gives_no_more_components_than_there_are(sample):
    assert len(PcaStep(components=500).fit(sample, 1).apply(sample.predictors).columns) <= 12


@pytest.mark.parametrize("step", [PcaStep(components=2), UmapStep(components=2), UmapStep(components=2, supervision=1)])
def test_held_out_patients_can_be_classified_from_the_coordinates(step, sample):
    train, test = sample.take(np.arange(100)), sample.take(np.arange(100, 160))
    transform = step.fit(train, 1)
    made = transform.apply(test.predictors)
    assert [column.scaled for column in made.columns] == [True, True]
    reader = KNeighborsClassifier().fit(transform.apply(train.predictors).values, train.y)
    assert reader.score(made.values, test.y) > 0.95


@pytest.mark.parametrize("step", [PcaStep(), UmapStep()])
def test_constant_predictors_leave_a_column_to_learn_from(step):
    sample = sample_of(np.ones((20, 2)), np.arange(20) % 2)
    made = step.fit(sample, 1).apply(sample.predictors)
    assert made.columns
    assert np.isfinite(made.values).all()


def test_only_supervised_umap_is_refitted_in_inner_splits():
    assert [step.supervised for step in (PcaStep(), UmapStep(), UmapStep(supervision=0.5))] == [False, False, True]


def test_folds_can_fit_umap_side_by_side(sample):
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: UmapStep().fit(sample, 1).apply(sample.predictors).values, range(2))
    assert (one == other).all()
