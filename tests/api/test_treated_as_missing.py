"""After a `missing` step, all that is shown is what a table with those cells empty would give."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb

STEPS = ["missing values=0 columns=pulse", ["log columns=temperature", "missing below=1 columns=pulse"]]


@pytest.fixture(params=STEPS)
def both(request, ward):
    """The table with zeros and its steps, and the table with empty cells and the other steps."""
    gaps, steps = ward.index % 5 < 2, request.param
    zeros, empty = (ward.assign(pulse=ward["pulse"].mask(gaps, fill)) for fill in (0, np.nan))
    return {"data": zeros, "steps": steps}, {"data": empty, "steps": [] if isinstance(steps, str) else steps[:1]}


def test_cluster_profiles(both):
    pd.testing.assert_frame_equal(*(wb.cluster(**each, k=3).profiles() for each in both))


@pytest.mark.parametrize(("learner", "view"), [("rbf", "centres"), ("logistic", "regions"), ("Logistic", "regions")])
def test_views_of_a_model(both, learner, view):
    pd.testing.assert_frame_equal(*(wb.inside(**each, learner=learner).view(view).table for each in both))


@pytest.mark.parametrize("both", STEPS[:1], indirect=True)
def test_regions_over_the_components_of_a_weka_learner(both):
    opened = (wb.inside(**each, learner="Logistic") for each in both)
    pd.testing.assert_frame_equal(*(each.regions(components=True).table for each in opened))


def test_a_maps_colours_and_projector_files(both):
    one, other = (wb.map(**each, method="pca") for each in both)
    assert one.projector_files() == other.projector_files()
    assert one.chart("pulse").to_dict()["datasets"] == other.chart("pulse").to_dict()["datasets"]


def test_a_models_ranges_and_flags(both):
    model = wb.open_model(wb.train(**both[0], learner="logistic", folds=2, repeats=1).to_bytes())
    assert 50 < model.trained.ranges.low[0] < 70
    scored = model.predict(
        pd.DataFrame({"pulse": [0, 8, 0], "temperature": [37, 37, None], "unit": ["icu", "icu", None]})
    )
    assert scored["flags"][0] == "" and scored["flags"][1].startswith("pulse is far below")
    assert scored["p_ill"].isna().tolist() == [False, False, True]
