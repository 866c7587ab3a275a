import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from workbench.ui.navigation import PAGES, PARTS
from workbench.ui.workspace import Workspace, run_again


class Tab:
    """The whole app under AppTest. `space` is its workspace, and `app` its elements."""

    def __init__(self, space):
        self.app, self.page = AppTest.from_function(script, default_timeout=180), "data"
        self.app.session_state["workspace"] = space

    @property
    def space(self):
        return self.app.session_state["workspace"]

    def visit(self, name):
        """Open a page, or a part of one, by its name in `PAGES` or `PARTS`."""
        self.page = next((page for page, parts in PARTS.items() if name in parts), name)
        if self.page != name:
            self.space.choices[f"part:{self.page}"] = name
        return self.run()

    def run(self):
        assert not self.app.run().exception
        return self

    def find(self, kind, label):
        found = [each for each in getattr(self.app, kind) if each.label.replace("\\", "") == label]
        assert found, f"no {kind} '{label}' among {[each.label for each in getattr(self.app, kind)]}"
        return found[0]

    def set(self, kind, label, value):
        self.find(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.find("button", label).click()
        return self.run()

    def finish(self):
        """Wait for the work in the background."""
        for job in [*self.space.jobs.values(), *self.space.comparing]:
            assert job.wait(180)
        return self.run()

    def download(self, label):
        return self.press(label).space.download.content

    def html(self, holding=""):
        """The notices and printed tables, such as those `holding` "notice error"."""
        bodies = (each.proto.body for each in self.app.get("html"))
        return "\n".join(body for body in bodies if holding in body and not body.startswith(("<style", "<script")))


def script():
    from workbench.ui.main import main

    main()


@pytest.fixture
def page_test(monkeypatch):
    """Opens the app on a page: `page_test("maps", path)`. Keywords are fields of its workspace."""

    def opened(name="data", table=None, **fields):
        tab = Tab(Workspace(file=table and (table.name, table.read_bytes()), **fields))

        # AppTest can only switch between pages that are files.
        def switch(page, **_):
            tab.page = next(name for name, title in PAGES.items() if title == page.title)
            run_again()

        def only(pages, **options):
            return navigation([each for each in pages if each.title == PAGES[tab.page]], **options)

        monkeypatch.setattr(st, "switch_page", switch)
        monkeypatch.setattr(st, "navigation", only)
        return (tab.run() if table and name != "data" else tab).visit(name)

    navigation = st.navigation
    return opened
