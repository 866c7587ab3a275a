"""A large table is held in fewer bytes. Small ones are made to count as large here."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data import association, sample


@pytest.mark.parametrize(("gaps", "held"), [(0, np.int8), (0.05, np.float32)])
def test_fewer_bytes_change_no_prediction_and_no_finding(gaps, held, monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(-100, 100, (120, 6)), columns=list("abcdef")).mask(rng.random((120, 6)) < gaps)
    frame = frame.assign(flat=1, outcome=np.where(frame["a"] + rng.normal(0, 40, 120) > 0, "yes", "no"))

    def compared():
        return wb.compare(frame, learners=["logistic", "select k=2 | logistic"], folds=3, repeats=1)

    plain = compared()
    for module in (sample, association):
        monkeypatch.setattr(module, "MANY_CELLS", 0)
    compact = compared()
    assert compact.plan.cohort.sample.predictors.held.dtype == held
    assert compact.result.findings == plain.result.findings
    pd.testing.assert_frame_equal(compact.predictions(), plain.predictions())
