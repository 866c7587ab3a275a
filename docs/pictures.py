"""Take the manual's screenshots from the real app: `python -m docs.pictures`. It needs Chromium."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from tests.browser.conftest import running_app

ROOT = Path(__file__).parents[1]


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
        page = app.upload(ROOT / "datasets/liver-survival.arff")
        take(page, "follow-up", height=372)


if __name__ == "__main__":
    main()
