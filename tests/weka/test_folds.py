import numpy as np
import pytest

import workbench as wb


def held_out(table, **choices):
    return wb.compare(table, preset="weka", learners=["ZeroR"], **choices).result.held_out


def test_a_small_table_gets_ten_folds_once(clinic):
    scored = held_out(clinic(rows=40))
    assert (len(scored.folds), scored.repeats, sorted(scored.row)) == (10, 1, list(range(1, 41)))


def test_each_repeat_takes_the_next_seed(clinic):
    twice, second = held_out(clinic(), repeats=2, seed=5), held_out(clinic(), seed=6)
    assert np.array_equal(twice.row[twice.repeat == 2], second.row)


@pytest.mark.parametrize("design", ["kfold", "split"])
def test_a_patient_column_is_refused_rather_than_ignored(ward, design):
    with pytest.raises(wb.WorkbenchError, match="cannot keep the rows of each 'patient' together"):
        held_out(ward.assign(patient=np.arange(len(ward)) // 2), target="outcome", group="patient", design=design)


def test_more_folds_than_rows_are_refused(clinic):
    with pytest.raises(wb.WorkbenchError, match="41 folds need at least 41 rows"):
        held_out(clinic(rows=40), folds=41)
