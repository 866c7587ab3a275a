"""Which patients train and which test, and the threshold."""

import streamlit as st

from workbench import Dataset
from workbench.api.declarations import DESIGNS, USUAL_THRESHOLD, WEKA_DESIGNS, Rule, settings
from workbench.api.tables import Upload, as_test
from workbench.errors import WorkbenchError
from workbench.ui.display import say
from workbench.ui.forms import line_form
from workbench.ui.inputs import forget, kept, kept_files, number_box
from workbench.ui.workspace import Workspace

RULES = {
    "automatic": "Automatic",
    "prevalence": "The outcome's share of the patients",
    "fixed": "A fixed risk",
    "sensitivity": "A required sensitivity",
    "specificity": "A required specificity",
    "youden": "The best balance (Youden)",
}
USUAL_REQUIREMENT = 0.9


def design_form(space: Workspace, dataset: Dataset, two_classes: bool) -> None:
    if space.choices.pop("adopt-design", False):
        _adopt(space)
    table = WEKA_DESIGNS if space.asked.get("preset") else DESIGNS
    kinds = table.classes()
    with st.columns(3)[0]:
        name = kept(
            st.selectbox,
            "Design",
            list(kinds),
            key="design",
            default=space.setup.usual_design(),
            format_func=lambda name: kinds[name].title,
            help="How patients are held out of training, so that the scores hold for patients whom a model never saw.",
        )
    space.test = None
    space.asked["design"] = line_form(kinds[name], "design", space.columns)
    space.asked["threshold"] = _threshold() if two_classes else None
    if name == "external":
        space.test = _test_file(space, dataset)


def _threshold() -> str | None:
    left, middle, _ = st.columns(3)
    with left:
        kind = kept(
            st.selectbox,
            "Threshold",
            list(RULES),
            key="rule",
            default="automatic",
            format_func=RULES.get,
            help="The risk from which a patient is called positive. Automatic is 0.5 or, where the rarer class is "
            "under 30% of the rows, the outcome's share of the training patients.",
        )
    if kind == "automatic":
        return None
    if kind in ("prevalence", "youden"):
        return kind
    with middle:
        value = number_box(
            "Risk" if kind == "fixed" else f"Lowest {kind}",
            key=f"rule:{kind}",
            default=USUAL_THRESHOLD if kind == "fixed" else USUAL_REQUIREMENT,
            least=0,
            most=1,
        )
    return Rule(kind, value).line()


def _test_file(space: Workspace, dataset: Dataset) -> Dataset:
    tip = "Its columns and labels are matched by name. Images come as a zip."
    if not (files := kept_files("Test file", key="test-file", help=tip)):
        raise WorkbenchError("Add the test file, or choose another design.")
    name, content = files[0]
    test = space.memo("test", (name, content, dataset.source), lambda: as_test(dataset, Upload(name, content)))
    say(f"{len(test.frame):,} rows")
    return test


def _adopt(space: Workspace) -> None:
    line = space.asked["design"]
    name = line.split()[0]
    forget(space, "design:")
    space.choices["design"] = name
    space.choices |= {f"design:{name}:{key}": text for key, text in settings(line).items()}
