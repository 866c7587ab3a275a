"""The options of a Study that need no form of their own."""

from workbench.api.keywords import COLUMN, STUDY_OPTIONS
from workbench.ui.forms import in_rows, option_input
from workbench.ui.workspace import Workspace

OWN_FORM = {
    *("target", "positive", "task", "merge", "cut", "filters", "accept"),
    *("follow_up", "follow_up_from", "horizon", "competing", "censored"),
    *("group", "ignore", "keep", "categories"),
    *("learners", "reference", "steps", "design", "threshold", "preset"),
}


def declared_form(space: Workspace, tab: str) -> None:
    options = [option for name, option in STUDY_OPTIONS.items() if option.tab == tab and name not in OWN_FORM]
    for cell, option in in_rows(options):
        with cell:
            option_input(option, space.asked, space.columns if option.metavar == COLUMN else ())
