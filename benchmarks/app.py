"""How soon each page of the app answers on 70,000 rows, in a real browser, beside a page with nothing on it."""

import sys
from pathlib import Path

from tables import patients
from timing import SCRATCH, show

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.browser.conftest import running_app

ROWS = 70_000
# From the next click until the last change to the page that follows it.
WATCH = """() => {
    window.watcher?.disconnect();
    document.addEventListener("click", () => window.clicked = performance.now(), {once: true, capture: true});
    window.watcher = new MutationObserver(() => window.changed = performance.now());
    window.watcher.observe(document.querySelector("[data-testid=stMain]"), {childList: true, subtree: true});
}"""


def answer_seconds(app, page, role: str, name: str) -> float:
    page.evaluate(WATCH)
    page.get_by_role(role, name=name, exact=True).first.click()
    app.settle(app.settle(page))
    return page.evaluate("window.changed - window.clicked") / 1000


def main() -> None:
    patients(ROWS).to_csv(table := SCRATCH / "patients.csv", index=False)
    with running_app(SCRATCH) as app:
        page = app.settle(app.tab())
        empty = answer_seconds(app, page, "link", "Result")

        def time(role: str, name: str, state: str = "") -> None:
            show(f"{name}{state}, {ROWS:,} rows", answer_seconds(app, page, role, name), "an empty page", empty)

        app.compare(app.upload(table, app.visit(page, "Data")))
        for view in page.get_by_role("radio").all_inner_texts()[1:]:
            time("radio", view, ", a view of the result")
        page.get_by_role("radio").first.click()
        for name in ("Data", "Result", "History"):
            time("link", name)
        work = {"Predict": "Train the model", "Maps": "Draw the map", "Clusters": "Find clusters"}
        for part, button in work.items():
            app.visit(page, part).get_by_role("button", name=button).click()
            app.settle(page).get_by_role("button", name="Cancel").wait_for(state="detached")
            app.visit(app.settle(page), "History")
            time("link", "Model" if part == "Predict" else "Explore", f", {part} with its answer")
        time("radio", "Several tables")
        app.visit(page, "Predict")
        time("radio", "Inside a model")


if __name__ == "__main__":
    main()
