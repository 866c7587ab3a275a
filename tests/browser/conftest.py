import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from workbench.ui.navigation import PAGES, PARTS

PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 180_000))  # the first run on a machine compiles the learners
expect.set_options(timeout=PATIENCE_MS)
WORKBENCH = ("workbench", "app", "--no-browser", "--port")


class App:
    """The real app in a process of its own, and a real browser that records every address it asks for."""

    def __init__(self, browser, folder, command=WORKBENCH, environment=None):
        self.browser, self.folder, self.asked = browser, folder, []
        self.log = folder / "server.log"
        self.command, self.environment = command, environment or {}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        with self.log.open("a", encoding="utf-8") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", *self.command, str(self.port)],
                cwd=self.folder,
                env=os.environ | {"WORKBENCH_HOME": str(self.folder / "home")} | self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert any(self.url in line for line in self.process.stdout), "the app did not start"

    def stop(self):
        for context in self.browser.contexts:
            context.close()
        with self.process:
            self.process.kill()

    def restart(self):
        self.stop()
        self.start()

    def tab(self, url=None, scheme="light"):
        page = self.browser.new_page(viewport={"width": 1366, "height": 768}, color_scheme=scheme)
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: self.asked.append(request.url))
        page.goto(url or self.url)
        return page

    def upload(self, path, page=None):
        """A tab with this file open on its first page."""
        page = page or self.tab()
        page.locator("input[type=file]").first.set_input_files(path)
        expect(page.get_by_text(path.name).first).to_be_visible()
        expect(page.get_by_role("button", name="Compare", exact=True)).to_be_enabled()
        return self.settle(page)

    def compare(self, page):
        """Press Compare, and wait for the whole result."""
        self.settle(page).get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_role("button", name="Download report")).to_be_visible()
        return self.settle(page)

    def visit(self, page, title):
        """Open a page, or a part of one."""
        parent = next((PAGES[name] for name, parts in PARTS.items() if title in parts.values()), None)
        page.get_by_role("link", name=parent or title, exact=True).click()
        if parent:
            self.settle(page).get_by_role("radio", name=title, exact=True).click()
        return self.settle(page)

    def choose(self, page, label, option):
        """Pick an option of a select box."""
        box = page.get_by_role("combobox", name=label).first
        box.evaluate("box => box.scrollIntoView({block: 'center'})")  # scrolling would close its list
        self.settle(page)
        box.click()
        box.fill(option)
        page.get_by_role("option", name=option, exact=True).click()
        if box.get_attribute("aria-expanded") == "true":  # a box for several values stays open
            box.blur()
        return self.settle(page)

    def open_options(self, page, tab):
        if not page.get_by_role("tab", name=tab).is_visible():
            page.get_by_text("Options", exact=True).click()
        page.get_by_role("tab", name=tab).click()
        return self.settle(page)

    def download(self, page, label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).first.click()
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def settle(self, page, looks=2):
        """Wait until the page has stopped changing."""
        for _ in range(looks):
            page.wait_for_timeout(250)
            # A locator looks every half second, as often as a progress bar reruns, and could always find it running.
            page.wait_for_function("document.querySelector('[data-test-script-state=notRunning]')")
        return page


@contextmanager
def open_browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs Chromium: on the PATH, or named by CHROMIUM")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@contextmanager
def running_app(folder, **how):
    with open_browser() as browser:
        app = App(browser, folder, **how)
        try:
            yield app
        finally:
            app.stop()


@pytest.fixture
def app(tmp_path):
    with running_app(tmp_path) as running:
        yield running
    assert "Traceback" not in running.log.read_text(encoding="utf-8")
    assert all(url.startswith((running.url, "blob:", "data:")) for url in running.asked)
