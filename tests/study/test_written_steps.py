import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.fixture
def table():
    crp = np.resize(["<50", "50", "62", "75", "81", "93", "104", "117", "128", "139", "145", "156"], 120)
    return pd.DataFrame({"crp": crp, "age": np.arange(120) % 7, "outcome": np.where(crp == "<50", "ill", "well")})


@pytest.mark.parametrize("step", ["discretise cuts=50 columns=crp", "missing below=50 columns=crp"])
@pytest.mark.parametrize("own", [False, True])
def test_a_step_puts_a_value_below_a_limit_under_it(table, step, own):
    model = wb.train(table, f"{step} | logistic" if own else "logistic", steps=() if own else step, repeats=1)
    risks = [model.predict(pd.DataFrame({"crp": [cell], "age": 3}))["p_ill"][0] for cell in ("<50", "49", "50")]
    assert risks[0] == risks[1] != risks[2]


def test_a_cut_that_a_cell_may_lie_on_either_side_of_is_refused(table):
    with pytest.raises(wb.WorkbenchError, match="--beyond-limits"):
        wb.inspect(table, steps="discretise cuts=40", target="outcome")
