import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.learners.rows import all_rows, inner_splits
from workbench.learners.training import Training
from workbench.study.lines import parse_step


@pytest.mark.parametrize("most_rows", [None, 100])
@pytest.mark.parametrize("steps", [(), ("select k=2",)])
def test_inner_splits_hold_each_patient_out_once_and_whole(most_rows, steps, task):
    training = Training(task(300, groups=np.arange(300) % 70), tuple(map(parse_step, steps)))
    splits = inner_splits(training, 5, most_rows)
    patients, parts = splits[0].rows.patients, [(each.rows.patients, f) for each in splits for f in each.held_out]
    assert sorted(np.concatenate([own[flags] for own, flags in parts])) == sorted(patients)
    assert not any(set(own[flags]) & set(own[~flags]) for own, flags in parts)
    assert len(patients) == pytest.approx(most_rows or 300, abs=15)


def test_a_sample_of_many_rows_keeps_a_rare_class_and_its_prevalence(sample_of):
    sample = sample_of(np.arange(5000.0)[:, None], np.arange(5000) < 20)
    rows = inner_splits(Training(sample), 3, 500)[0].rows
    assert rows.targets.sum() == 20
    assert np.average(rows.targets[0], weights=rows.weights) == pytest.approx(20 / 5000)


def test_only_a_step_that_sees_the_outcome_is_fitted_again(task):
    plain, selecting = (Training(task(), (parse_step(line),)) for line in ("standardise", "select k=2"))
    assert [inner.rows for inner in inner_splits(plain, 5)] == [all_rows(plain)]
    assert len({inner.rows.x.tobytes() for inner in inner_splits(selecting, 5)}) == 5


def test_one_patient_is_too_few_to_tune_on(task):
    with pytest.raises(WorkbenchError, match="one patient"):
        inner_splits(Training(task(20, groups=np.zeros(20, int))), 5)


def test_weights_that_are_all_zero_are_refused(task):
    with pytest.raises(WorkbenchError, match="weight of zero"):
        Training(task(20, weights=np.zeros(20))).encoded()


@pytest.mark.parametrize(("events", "folds"), [(4000, 1), (1800, 2), (300, 3)])
def test_tuning_ends_once_a_thousand_events_have_been_held_out(events, folds, sample_of):
    sample = sample_of(np.arange(9000.0)[:, None], np.arange(9000) < events)
    assert sum(len(inner.held_out) for inner in inner_splits(Training(sample), 3, 10_000)) == folds
