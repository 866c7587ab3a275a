"""Take the manual's screenshots from the real app: `python -m docs.pictures`. It needs Chromium."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect

from tests.browser.conftest import running_app

ROOT = Path(__file__).parents[1]
PATIENT = {"pregnancies": 2, "glucose": 160, "diastolic": 80, "skinfold": 30, "bmi": 27, "pedigree": 0.4, "age": 52}


def take(page: Page, name: str, top: int = 0, height: int = 680) -> None:
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": top, "width": 1366, "height": height}))).convert(
        "RGB"
    )
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(ROOT / f"docs/pictures/{name}.png", optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_app(Path(folder)) as app:
        page = app.upload(ROOT / "datasets/pima.arff")
        take(page, "data", height=645)
        take(app.compare(page), "result")
        (tab := page.get_by_text("Calibration", exact=True).first).click()
        app.settle(page)
        tab.evaluate("tab => tab.scrollIntoView({block: 'start'})")
        page.mouse.wheel(0, -100)
        take(app.settle(page), "calibration", top=84, height=436)
        app.visit(page, "Predict").get_by_role("button", name="Train the model").click()
        for name, value in PATIENT.items():
            box = app.settle(page).get_by_role("textbox", name=name)
            box.fill(str(value))
            box.press("Enter")
        take(app.settle(page), "patient", top=102, height=612)
        app.visit(page, "Maps").get_by_role("button", name="Draw the map").click()
        expect(page.get_by_text("Drag over a region")).to_be_visible()
        take(app.settle(page), "map", height=768)
        page = app.upload(ROOT / "datasets/liver-survival.arff")
        take(page, "follow-up", height=372)


if __name__ == "__main__":
    main()
