import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from workbench.ui.display import ROW_PIXELS
from workbench.ui.navigation import PAGES, PARTS

PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 180_000))  # the first run on a machine compiles the learners
expect.set_options(timeout=PATIENCE_MS)
WORKBENCH = ("workbench", "app", "--no-browser", "--port")
AT_REST = "document.querySelector('[data-test-script-state=notRunning]')"
LOADED = "!document.querySelector('[data-testid=stSkeleton]')"
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
DEBOUNCE_MS = 250  # sliders and charts hold a change back for less than this


def wait_until(page, condition):
    """The browser's events are handled meanwhile."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        page.wait_for_timeout(20)


def asks_for_a_run(frame):
    return BackMsg.FromString(frame).HasField("rerun_script")


class Runs:
    """A tab's dealings with the server. Its page looks at rest until a run that it has asked for begins."""

    def __init__(self, page):
        self.asked, self.state = 0, "asked"
        page.on("websocket", self._connected)

    def _connected(self, connection):
        self.state = "asked"
        connection.on("framesent", self._sent)
        connection.on("framereceived", self._received)

    def _sent(self, frame):
        if asks_for_a_run(frame):
            self.asked, self.state = self.asked + 1, "asked"

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.state = "running"
        elif message.HasField("script_finished") and self.state == "running":
            is_whole = message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            self.state = "answered" if is_whole else "asked"


class App:
    """The real app in a process of its own, and a real browser that records every address it asks for."""

    def __init__(self, browser, folder, command=WORKBENCH, environment=None):
        self.browser, self.folder, self.asked, self.runs = browser, folder, [], {}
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

    def tab(self, url=None, scheme="light", prepare=None):
        page = self.browser.new_page(viewport={"width": 1366, "height": 768}, color_scheme=scheme)
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: self.asked.append(request.url))
        self.runs[page] = Runs(page)
        if prepare:
            prepare(page)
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

    def open_list(self, page, label, exact=False):
        box = self.settle(page).get_by_role("combobox", name=label, exact=exact).first
        box.evaluate("box => box.scrollIntoView({block: 'center'})")  # scrolling would close its list
        page.evaluate(PAINTED)
        box.click()
        return box

    def choose(self, page, label, option, exact=False):
        """Pick an option of a select box."""
        box = self.open_list(page, label, exact)
        box.fill(option)
        page.get_by_role("option", name=option, exact=True).click()
        if box.get_attribute("aria-expanded") == "true":  # a box for several values stays open
            box.blur()
        return self.settle(page)

    def open_options(self, page, tab):
        if not self.settle(page).get_by_role("tab", name=tab).is_visible():
            page.get_by_text("Options", exact=True).click()
        page.get_by_role("tab", name=tab).click()
        return self.settle(page)

    def tick(self, page, row):
        """Tick a row of the first table, counted from 1."""
        table = self.settle(page).get_by_test_id("stDataFrame").first
        expect(table.get_by_test_id(f"glide-cell-1-{row - 1}")).to_be_attached()  # the canvas has been drawn
        table.click(position={"x": 16, "y": (row + 0.5) * ROW_PIXELS}, delay=50, force=True)
        return self.settle(page)

    def download(self, page, label):
        self.settle(page)
        with page.expect_download() as started:
            page.get_by_role("button", name=label).first.click()
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def settle(self, page, loaded=True):
        """Wait until all that the page has asked for is answered and drawn. A job may still be running."""
        runs, asked = self.runs[page], None
        while asked != runs.asked or runs.state != "answered":
            wait_until(page, lambda: runs.state == "answered")
            asked = runs.asked
            page.evaluate(f"new Promise(done => setTimeout(done, {DEBOUNCE_MS})).then(() => {PAINTED})")
            page.wait_for_function(f"{AT_REST} && {LOADED}" if loaded else AT_REST)
        return page

    def worker(self, page):
        """The process that has the running job, or will take the next."""
        server = psutil.Process(self.process.pid)
        wait_until(page, lambda: len(server.children()) == 1)
        return server.children()[0]

    @contextmanager
    def job_paused(self, page):
        """A job that is started in here cannot end in here, unless the process that this gives is killed."""
        (worker := self.worker(page)).suspend()
        try:
            yield worker
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.resume()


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
