import pytest
from playwright.sync_api import expect

import workbench as wb


@pytest.fixture
def history(app, ward):
    kept, result = wb.History(app.folder / "home" / "history"), wb.compare(ward, learners="logistic", repeats=1).result
    for name in ("Oldest", "Middle", "Newest"):
        kept.add(result, name)
    return kept


def names(history):
    return [entry.name for entry in history.entries()]


def ask_to_delete_the_oldest(app):
    page = app.visit(app.tab(), "History")
    expect(page.get_by_text("Tick one run")).to_be_visible()
    app.tick(page, 3)
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Oldest")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Delete Oldest?")).to_be_visible()
    return app.settle(page)


@pytest.mark.parametrize("pause_ms", [0, 40, 120])
def test_a_double_click_deletes_only_the_named_run(app, history, pause_ms):
    page = ask_to_delete_the_oldest(app)
    page.get_by_role("button", name="Delete for good").dblclick(delay=pause_ms)
    expect(page.get_by_text("Delete Oldest?")).to_be_hidden()
    app.settle(page)
    assert names(history) == ["Newest", "Middle"]
    expect(page.locator(".notice.error")).to_have_count(0)


def test_a_run_that_another_tab_deleted_takes_no_other_with_it(app, history):
    page = ask_to_delete_the_oldest(app)
    history.delete(history.entries()[2].id)
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Delete Oldest?")).to_be_hidden()
    app.settle(page)
    assert names(history) == ["Newest", "Middle"]
