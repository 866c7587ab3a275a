"""Types and tables that the app and the commands read. Nothing here computes anything about patients."""

from workbench.choices import value_type
from workbench.data.filters import OPERATORS
from workbench.data.typed_numbers import typed_number
from workbench.learners.score import Score
from workbench.measures.measure import MEASURES
from workbench.options import Options, settings, spell, split_list
from workbench.registry import CLUSTERERS, DESIGNS, MAPS, STEPS, WEKA_DESIGNS
from workbench.report.write import FORMATS
from workbench.store.history import LONGEST_NAME, HistoryEntry
from workbench.study.lines import parse_candidate, parse_step, with_name
from workbench.study.report import LONGEST_TITLE, SECTIONS
from workbench.study.runner import Watcher
from workbench.study.threshold import USUAL_THRESHOLD, Rule
from workbench.views.development import BesideDevelopment
from workbench.views.kit.printed import Printed
from workbench.views.result_view import FIRST_SCREEN, ResultView, Subject
from workbench.views.view import ENDINGS, Offer, Share, Shown, Slider, Switch, View

__all__ = [
    "CLUSTERERS",
    "DESIGNS",
    "ENDINGS",
    "FIRST_SCREEN",
    "FORMATS",
    "LONGEST_NAME",
    "LONGEST_TITLE",
    "MAPS",
    "MEASURES",
    "OPERATORS",
    "SECTIONS",
    "STEPS",
    "USUAL_THRESHOLD",
    "WEKA_DESIGNS",
    "BesideDevelopment",
    "HistoryEntry",
    "Offer",
    "Options",
    "Printed",
    "ResultView",
    "Rule",
    "Score",
    "Share",
    "Shown",
    "Slider",
    "Subject",
    "Switch",
    "View",
    "Watcher",
    "parse_candidate",
    "parse_step",
    "settings",
    "spell",
    "split_list",
    "typed_number",
    "value_type",
    "with_name",
]  # fmt: skip
