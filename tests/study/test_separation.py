import numpy as np
import pandas as pd
import pytest

import workbench as wb

QUICK = {"target": "ill", "folds": 4, "repeats": 1}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(60, 9, 160), "stage": rng.choice(["I", "II"], 160)})
    frame["ill"] = rng.choice(["no", "yes"], 160)
    frame.loc[:11, ["stage", "ill"]] = ["IV", "yes"]
    return frame


def told(findings):
    return [each.seen for each in findings if each.code == "separation"]


def test_a_comparison_tells_of_separation_and_still_does_when_it_is_reused(table):
    learners = ["logistic penalty=0 name=Plain", "logistic", "only columns=age | logistic penalty=0"]
    first = wb.compare(table, learners=learners, **QUICK)
    assert told(first.findings) == ["Plain had no finite estimate for stage in 4 of the 4 training sets (separation)."]
    assert told(wb.compare(table, learners=learners, reuse=first, **QUICK).findings) == told(first.findings)
    assert not told(wb.train_from(first.result, table, "logistic").trained.findings)


def test_a_model_tells_of_separation_that_only_a_fold_had(table):
    one_exception = table.assign(ill=table["ill"].mask(table.index == 0, "no"))
    [seen] = told(wb.train(one_exception, "logistic penalty=0", **QUICK).trained.findings)
    assert "in 1 of the 4 training sets" in seen
