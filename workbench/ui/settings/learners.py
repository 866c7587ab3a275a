"""Which learners are compared, and with what options."""

from itertools import takewhile

import streamlit as st

from workbench.api.setup import learners_for, usual_learners, with_and_without
from workbench.errors import WorkbenchError
from workbench.ui.display import plain
from workbench.ui.forms import line_form
from workbench.ui.inputs import forget, kept
from workbench.ui.workspace import Workspace


def learners_form(space: Workspace, task: str) -> None:
    suited = learners_for(task)
    titles = {name: f"{name}: {kind.title}" for name, kind in suited.items()}
    if task == "classes":
        titles |= {name: f"Weka's {name}" for name in usual_learners(task, "weka")}
    group = space.asked.get("preset") or task
    if space.choices.pop("adopt-learners", False):
        lines = space.asked["learners"]
        bare = list(takewhile(titles.__contains__, lines))  # typed lines come last, and the order must hold
        forget(space, "learner:")
        space.choices |= {f"learners:{group}": bare, "typed": "\n".join(lines[len(bare) :])}
    picked = kept(
        st.multiselect,
        "Learners",
        list(titles),
        key=f"learners:{group}",
        default=usual_learners(task, space.asked.get("preset")),
        format_func=titles.get,
        help="All of them are scored on the same patients. The baselines show what a simple model achieves.",
    )
    st.caption(
        plain(
            "An option left empty is tuned inside each training fold, or keeps its default. To search values of your "
            "own, type them as 1/10/100 or as a range, 0.1..100."
        )
    )
    lines = []
    for name in picked:
        if name in suited and suited[name].model_fields:
            with st.expander(plain(f"Options of {name}")):
                lines.append(line_form(suited[name], "learner", search=True))
        else:
            lines.append(name)
    typed = kept(
        st.text_area,
        "More learners, one a line",
        key="typed",
        default="",
        height=68,
        placeholder="weka.classifiers.functions.SMO -C 10",
        help=plain("Paste a scheme line from Weka, or type one of ours, such as: svm kernel=linear C=1"),
    )
    lines += [line for line in typed.splitlines() if line.strip()]
    space.asked["learners"] = with_and_without(lines, space.choices.get("trial-steps", ()))
    if not lines:
        raise WorkbenchError("Choose at least one learner.")
