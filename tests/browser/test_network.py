import zipfile

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from tests.scans import spotted


def test_an_analyst_goes_from_a_zip_of_images_to_a_map_with_thumbnails(torch, app, tmp_path):
    with zipfile.ZipFile(tmp_path / "cells.zip", "w") as archive:
        for number, image in enumerate(spotted(120, (12, 12, 3))[0]):
            with archive.open(f"{('clear', 'spotted')[number % 2]}/{number}.png", "w") as file:
                Image.fromarray(image).save(file, "PNG")
    page = app.visit(app.upload(tmp_path / "cells.zip"), "Maps")
    page.get_by_role("button", name="Draw the map").click()
    expect(page.get_by_text("only the 36 rows that were held out")).to_be_visible()
    thumbnails = app.settle(page).get_by_test_id("stVegaLiteChart").first.locator("image")
    expect(thumbnails.nth(1)).to_be_visible()
    assert thumbnails.first.evaluate("image => image.href.baseVal").startswith("data:image/png")

    page.get_by_role("tab", name="Export").click()
    assert set(pd.read_csv(app.download(app.settle(page), "Coordinates"))["part"]) == {"held out"}
    with zipfile.ZipFile(app.download(page, "TensorBoard projector")) as projector:
        sheet = Image.open(projector.open("sprite.png"))
        assert (sheet.mode, sheet.size) == ("RGB", (72, 72))
