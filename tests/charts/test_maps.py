import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.charts import maps, maps_clusters
from workbench.data.examples import examples
from workbench.views.maps.files import chart_bytes

AWKWARD = ['a"b\\', "image", "x.y[0]", "<a href='http://example.invalid'>%{x}</a>"]


def drawn(chart):
    return chart_bytes(chart, ".svg").decode()


def marks(chart):
    return max(chart.to_dict()["datasets"].values(), key=len)


@pytest.fixture
def awkward():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=AWKWARD)
    return table.assign(outcome=AWKWARD * 10)


@pytest.mark.parametrize("colour", [None, *AWKWARD])
def test_any_name_can_colour_a_map_and_stand_in_its_tooltip(awkward, colour):
    chart = wb.map(awkward, "pca").chart(colour)
    assert drawn(chart).count("<path") > 40
    assert "image" not in [line["title"] for line in chart.to_dict()["layer"][0]["encoding"]["tooltip"]]


def test_plotly_gets_no_markup_from_the_table(awkward):
    figure = wb.map(awkward, "pca", dimensions=3).chart()
    texts = "".join(trace.name + "".join(trace.hovertext) for trace in figure.data).replace("<br>", "")
    assert "&lt;a href" in texts
    assert "<" not in texts
    assert "%{" not in texts


def test_a_large_map_draws_a_stated_sample_and_everyone_who_is_ringed(ward, monkeypatch):
    monkeypatch.setattr("workbench.views.maps.drawing.MOST_DRAWN", 50)
    made = wb.map(ward, "pca")
    assert len(marks(made.chart())) == 50
    assert "A random 50 of 160 rows." in drawn(made.chart())
    assert [mark["ringed"] for mark in marks(made.chart(ringed=range(1, 21)))] == [False] * 30 + [True] * 20


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("colour", ["temperature", "unit", "seen", "note", "empty"])
def test_every_kind_of_column_colours_every_patient(ward, colour, dimensions):
    extra = {"seen": pd.date_range("2020", periods=160), "note": [f"n{n}" for n in range(160)], "empty": np.nan}
    chart = wb.map(ward.assign(**extra), "pca", dimensions=dimensions).chart(colour)
    if dimensions == 3:
        assert sum(len(trace.x) for trace in chart.data) == 160
    else:
        assert drawn(chart).count('opacity="0.8"') >= 160


def test_the_digits_get_thumbnails_and_a_sprite_sheet():
    made = wb.map(next(each.path for each in examples() if each.path.stem == "digits"), "pca")
    assert 30 < drawn(made.chart(thumbnails=True, hover=False)).count("<image") < 250
    assert b"single_image_dim: 8" in made.projector_files()["projector_config.pbtxt"]


def test_the_explaining_charts_draw_any_names(awkward):
    pca, found = wb.map(awkward, "pca"), wb.cluster(awkward, "hierarchical")
    assert "x.y[0]" in drawn(maps.loadings_chart(pca.loadings(), ["PC1", "PC2"]))
    assert "PC4" in drawn(maps.variance_chart(pca.explained_variance()))
    assert "KL divergence" in drawn(maps.divergence_chart(wb.map(awkward).divergence()))
    assert "x.y[0]" in drawn(maps_clusters.profile_chart(found.profiles()))
    assert "x.y[0]" in drawn(maps_clusters.classes_chart(found.against_classes(), AWKWARD[0]))
    assert "Mean silhouette" in drawn(maps_clusters.silhouette_chart(found.silhouettes()))
    assert "Rows in each branch" in drawn(maps_clusters.dendrogram_chart(found.dendrogram()))
