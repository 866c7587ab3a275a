"""A job's progress and end against the analyst's clicks. Messages are held back, so that each race is really run."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import asks_for_a_run, wait_until
from tests.browser.test_comparison import press

STOPPED = "The background process stopped"


class Line:
    """One direction of a tab's connection."""

    def __init__(self):
        self.held, self.send = None, None

    def carry(self, frame):
        self.send(frame) if self.held is None else self.held.append(frame)

    def hold(self):
        self.held = []

    def release(self):
        while self.held:
            self.send(self.held.pop(0))
        self.held = None


@pytest.fixture
def race(app, ward_csv):
    """The Data page during a comparison, the process whose death ends that, and the lines up and down."""
    up, down = Line(), Line()

    def connect(browser):
        server = browser.connect_to_server()
        up.send, down.send = server.send, browser.send
        browser.on_message(up.carry)
        server.on_message(down.carry)

    page = app.upload(ward_csv, app.tab(prepare=lambda page: page.route_web_socket(re.compile("stream"), connect)))
    with app.job_paused(page) as worker:
        yield app.visit(press(app, page, "Compare"), "Data"), worker, up, down


def test_the_bar_moves_without_running_the_page_and_the_end_leaves_a_menu_open(app, race):
    page, worker, _, _ = race
    page.get_by_role("button", name="Open another table").click()
    asked, bar = app.runs[app.settle(page)].asked, page.locator(".progress")
    for _ in range(2):
        expect(bar).not_to_have_text(bar.inner_text())
    assert app.runs[page].asked == asked
    worker.kill()
    expect(page.get_by_text(STOPPED)).to_be_visible()
    expect(app.settle(page).get_by_test_id("stPopoverBody")).to_be_visible()


def test_typing_and_a_link_that_reach_the_server_with_the_end_of_a_run_both_count(app, race):
    page, worker, up, _ = race
    seed = app.open_options(page, "Validation").get_by_role("textbox", name="Seed")
    up.hold()
    worker.kill()
    wait_until(page, lambda: any(map(asks_for_a_run, up.held)))
    seed.fill("12")
    page.get_by_role("link", name="History", exact=True).click()
    up.release()
    expect(app.settle(page).get_by_text("There is none yet")).to_be_visible()
    expect(page.get_by_text(STOPPED)).to_be_visible()
    app.open_options(app.visit(page, "Data"), "Validation")
    expect(seed).to_have_value("12")


def test_the_end_of_a_run_does_not_bring_back_a_page_that_a_button_has_left(app, race):
    page, worker, _, down = race
    runs = app.runs[page]
    down.hold()
    page.get_by_role("button", name="Compare", exact=True).click()
    wait_until(page, lambda: any(b"Comparing" in frame for frame in down.held))
    asked = runs.asked
    worker.kill()
    wait_until(page, lambda: runs.asked > asked)  # from the Data page, which the browser still shows
    wait_until(page, lambda: any(STOPPED.encode() in frame for frame in down.held))
    down.release()
    expect(app.settle(page).get_by_role("button", name="Back to the settings")).to_be_visible()
