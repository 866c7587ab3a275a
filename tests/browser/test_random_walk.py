"""A hurried analyst in two tabs. `WORKBENCH_FUZZ=1` gives longer walks from fresh seeds."""

import os
import random
import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

import workbench as wb
from workbench.ui.navigation import PAGES, PARTS

FUZZ = bool(os.environ.get("WORKBENCH_FUZZ"))
STEPS = 120 if FUZZ else 45
TITLES = [*PAGES.values(), *(title for parts in PARTS.values() for title in parts.values())]
# These change what the walk keeps track of, or throw work away on purpose.
SPARED = re.compile("Delete|Open another|Go back to its|Upload|Browse|Cancel")


class Analyst:
    """One tab, and what has been typed and chosen in it."""

    def __init__(self, app, page, chance, seed=None, positive="ill"):
        self.app, self.page, self.chance, self.seed, self.positive = app, page, chance, seed, positive
        self.script_errors = []
        page.on("pageerror", lambda error: self.script_errors.append(error.message))

    def click(self, target):
        (target.dblclick if self.chance.random() < 0.5 else target.click)()

    def visit(self):
        self.app.visit(self.page, self.chance.choice(TITLES))

    def press_anything(self):
        buttons = self.page.locator("[data-testid=stMain]").locator(".stButton, .stButtonGroup").locator("button")
        if offered := buttons.filter(visible=True, has_not_text=SPARED).all():
            with suppress(Error):  # it may go before it is reached, as it may for anyone
                self.chance.choice(offered).dblclick(timeout=3000)

    def refresh(self):
        self.page.reload()

    def back(self):
        self.page.go_back()
        if not self.page.url.startswith(self.app.url):
            self.page.go_forward()

    def type_a_seed_and_leave(self):
        self.seed = self.chance.randrange(2, 1000)
        self.seed_box().fill(str(self.seed))
        self.chance.choice([self.compare_at_once, lambda: self.app.visit(self.page, "History")])()

    def change_the_positive_class(self):
        self.positive = "well" if self.positive == "ill" else "ill"
        self.app.choose(self.app.visit(self.page, "Data"), "Positive class", self.positive)

    def compare(self):
        expect(self.seed_box()).to_have_value(str(self.seed or ""))
        expect(self.page.get_by_role("combobox", name="Positive class")).to_have_value(self.positive)
        self.compare_at_once()

    def compare_at_once(self):
        self.click(self.page.get_by_role("button", name="Compare", exact=True))
        expect(self.page.get_by_role("button", name="Download report")).to_be_visible()
        run = re.search("run=([^&]+)", self.app.settle(self.page).url)[1]
        study = wb.History(self.app.folder / "home" / "history").open(run).study
        assert (study.target, study.positive, study.seed) == ("outcome", self.positive, self.seed or 1)

    def write_notes_and_return(self):
        self.compare()
        notes, words = self.page.get_by_role("textbox", name="Your notes"), f"Note {self.chance.random()}"
        self.page.get_by_role("radio", name="Export", exact=True).click()
        notes.fill(words)
        self.app.visit(self.page, "History")
        self.app.visit(self.page, "Result").reload()
        expect(notes).to_have_value(words)

    def seed_box(self):
        box = self.app.visit(self.page, "Data").get_by_role("textbox", name="Seed")
        self.app.open_options(self.page, "Validation")
        return box

    def check(self):
        main = self.page.locator("[data-testid=stMain]")
        expect(main.locator("h1, .notice").first).to_be_visible()
        self.app.settle(self.page)
        assert not main.locator("[data-testid=stException]").count()
        assert "The workbench itself failed" not in main.inner_text()
        assert not self.script_errors


MOVES = {
    Analyst.visit: 5,
    Analyst.press_anything: 8,
    Analyst.refresh: 2,
    Analyst.back: 2,
    Analyst.type_a_seed_and_leave: 2,
    Analyst.change_the_positive_class: 1,
    Analyst.compare: 1,
    Analyst.write_notes_and_return: 1,
}


@pytest.mark.parametrize("seed", [random.randrange(10**6) if FUZZ else 1])
def test_no_traceback_no_lost_input_and_no_study_but_the_one_shown(app, ward_csv, seed):
    chance = random.Random(seed)
    first = Analyst(app, app.upload(ward_csv), chance)
    first.type_a_seed_and_leave()
    analysts = [first, Analyst(app, app.settle(app.tab(first.page.url)), chance, first.seed)]
    for step in range(STEPS):
        [move], analyst = chance.choices(list(MOVES), list(MOVES.values())), chance.choice(analysts)
        print(step, analysts.index(analyst), move.__name__)
        move(analyst)
        analyst.check()
    for analyst in analysts:
        analyst.compare()
