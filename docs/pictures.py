"""Take the manual's screenshots from the real app: `python -m docs.pictures`. It needs Chromium."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from tests.browser.conftest import running_app

ROOT = Path(__file__).parents[1]


def take(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(ROOT / f"docs/pictures/{name}.png", optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, running_app(Path(folder)) as app:
        page = app.upload(ROOT / "datasets/pima.arff")
        take(page, "data")
        take(app.compare(page), "result")
        page.get_by_text("Calibration", exact=True).first.click()
        take(app.settle(page), "calibration")
        page = app.upload(ROOT / "datasets/liver-survival.arff")
        take(page, "follow-up")


if __name__ == "__main__":
    main()
