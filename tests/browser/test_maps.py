import re

import pandas as pd
from playwright.sync_api import expect


def draw(app, page, sign):
    app.settle(page).get_by_role("button", name="Draw the map").click()
    expect(page.get_by_text(sign)).to_be_visible()
    app.settle(page)


def test_an_analyst_maps_the_patients_selects_some_and_rotates_them(app, ward_csv):
    page = app.visit(app.upload(ward_csv), "Maps")
    draw(app, page, "Drag over a region")
    chart = page.get_by_test_id("stVegaLiteChart").first
    chart.locator(".mark-symbol.role-mark path").last.hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text("pulse")

    box = chart.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 380, steps=4)
    page.mouse.up()
    heading = page.get_by_role("heading", name=re.compile(r"[1-9]\d* in the selected region"))
    expect(heading).to_be_visible()
    assert len(pd.read_csv(app.download(app.settle(page), "Save as CSV"))) == int(heading.inner_text().split()[0])
    page.get_by_role("tab", name="Export").click()
    assert len(pd.read_csv(app.download(app.settle(page), "Coordinates"))) == int(heading.inner_text().split()[0]) < 160

    page.get_by_text("3-D", exact=True).click()
    expect(page.get_by_text("The settings have changed")).to_be_visible()
    draw(app, page, "Drag to rotate")
    expect(page.locator(".js-plotly-plot canvas").first).to_be_attached()
    page.get_by_role("tab", name="Export").click()
    assert list(pd.read_csv(app.download(page, "Coordinates"))) == ["row", "x", "y", "z"]


def test_an_analyst_finds_clusters_and_colours_a_map_by_them(app, ward_csv):
    page = app.visit(app.upload(ward_csv), "Clusters")
    page.get_by_role("button", name="Find clusters").click()
    expect(page.get_by_text("clusters among 160 rows")).to_be_visible()
    assert len(pd.read_csv(app.download(app.settle(page), "Each row's cluster"))) == 160
    page.get_by_role("tab", name="Against the outcome").click()
    expect(page.get_by_text("The adjusted Rand index is")).to_be_visible()

    draw(app, app.visit(page, "Maps"), "Drag over a region")
    app.choose(page, "Colour by", "Clusters")
    expect(page.locator(".role-legend-title")).to_have_text("Cluster")
