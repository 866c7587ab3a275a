"""A hurried analyst in two tabs. `WORKBENCH_FUZZ=1` gives a longer walk from a fresh seed; `WALK_SEED` sets it."""

import os
import random
import re

import pytest
from playwright.sync_api import expect

import workbench as wb
from workbench.ui.navigation import PAGES, PARTS

FUZZ = bool(os.environ.get("WORKBENCH_FUZZ"))
STEPS = 120 if FUZZ else 45
SEED = int(os.environ.get("WALK_SEED") or (random.randrange(10**6) if FUZZ else 1))
TITLES = [*PAGES.values(), *(title for parts in PARTS.values() for title in parts.values())]
# These change what the walk keeps track of, or throw work away on purpose.
SPARED = re.compile("Delete|Open another|Go back to its|Upload|Browse|Cancel")
AT_WORK = ".progress, [data-testid=stSpinner], [data-testid=stSkeleton], [data-stale=true]"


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
        if names := self.buttons().all_inner_texts():
            at = self.chance.randrange(len(names))
            print("   ", " ".join(names[at].split()), "of", len(names))
            self.buttons().nth(at).dblclick()

    def buttons(self):
        buttons = self.page.locator("[data-testid=stMain]").locator(".stButton, .stButtonGroup")
        return buttons.locator("button:enabled").filter(visible=True, has_not_text=SPARED)

    def rest(self):
        """Wait until no work is going on and the buttons stay as they are, so that a seed has only one path."""
        before = None
        while before != (before := self.buttons().all_inner_texts()):
            self.app.settle(self.page).wait_for_function("busy => !document.querySelector(busy)", arg=AT_WORK)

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

    def compare_and_wander(self):
        self.click(self.app.visit(self.page, "Data").get_by_role("button", name="Compare", exact=True))
        self.page.wait_for_url(re.compile("/result"))
        self.app.visit(self.app.visit(self.page, "History"), "Result")
        self.check_study()

    def compare_at_once(self):
        self.click(self.page.get_by_role("button", name="Compare", exact=True))
        self.check_study()

    def check_study(self):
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
        self.rest()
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
    Analyst.compare_and_wander: 1,
    Analyst.write_notes_and_return: 1,
}


@pytest.mark.parametrize("seed", [SEED])
def test_no_traceback_no_lost_input_and_no_study_but_the_one_shown(app, ward_csv, seed):
    chance = random.Random(seed)
    first = Analyst(app, app.upload(ward_csv), chance)
    first.type_a_seed_and_leave()
    first.check()
    analysts = [first, Analyst(app, app.settle(app.tab(first.page.url)), chance, first.seed)]
    analysts[1].check()
    for step in range(STEPS):
        [move], analyst = chance.choices(list(MOVES), list(MOVES.values())), chance.choice(analysts)
        print(step, analysts.index(analyst), move.__name__)
        move(analyst)
        analyst.check()
    for analyst in analysts:
        analyst.compare()
