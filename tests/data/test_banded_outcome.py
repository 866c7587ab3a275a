import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.mark.parametrize(("noise", "flagged"), [(0, [("low",)]), (400, [])])
def test_a_numeric_outcome_cut_into_bands_gives_it_away_but_a_mere_correlate_does_not(noise, flagged):
    rng = np.random.default_rng(3)
    weight = rng.normal(3000, 700, 200).round()
    low = (weight + rng.normal(0, noise, 200) < 2500).astype(int)
    table = pd.DataFrame({"age": rng.integers(18, 40, 200), "low": low, "weight": weight})
    findings = wb.inspect(table, target="weight").findings
    assert [each.columns for each in findings if each.level == "inflates"] == flagged
