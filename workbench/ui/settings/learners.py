"""Which learners are compared, and with what options."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from workbench import Dataset
from workbench.api.declarations import Options, parse_candidate
from workbench.api.setup import flags_of, learners_for, short_line, usual_learners, with_and_without
from workbench.errors import WorkbenchError
from workbench.ui.display import footnote, plain
from workbench.ui.forms import form_values, line_form
from workbench.ui.inputs import forget, kept, mistyped
from workbench.ui.settings.flags import flags_form
from workbench.ui.workspace import Workspace

ACROSS = 4
PASTED = "More learners, one a line"


def learners_form(space: Workspace, dataset: Dataset, task: str) -> None:
    suited, preset = learners_for(task, weka=True), space.asked.get("preset")
    key = f"learners:{preset or task}"
    if space.choices.pop("adopt-learners", False):
        _adopt(space, key, suited)
    ticked = space.choices.setdefault(key, list(usual_learners(task, preset)))
    _tick_list(ticked, suited)
    with st.container():
        lines = [_line(name, suited[name], dataset) for name in ticked if name in suited]
    typed = kept(
        st.text_area,
        PASTED,
        key="typed",
        default="",
        height=68,
        placeholder="weka.classifiers.functions.SMO -C 10",
        help=plain("Paste a scheme line from Weka, or type one of ours, such as: svm kernel=linear C=1"),
    )
    for line in filter(str.strip, typed.splitlines()):
        lines.append(_checked(line, PASTED))
    space.asked["learners"] = lines
    if not lines:
        raise WorkbenchError("Tick at least one learner.")
    space.asked["learners"] = with_and_without(lines, space.choices.get("trial-steps", ()))


def _tick_list(ticked: list[str], suited: Mapping[str, type[Options]]) -> None:
    def tick(name: str, on: bool) -> None:
        ticked[:] = [each for each in ticked if each != name] + ([name] if on else [])

    text = kept(
        st.text_input,
        "Find a learner",
        key="find-learner",
        default="",
        placeholder="Find a learner, ours or Weka's",
        icon=":material/search:",
        label_visibility="collapsed",
        width=320,
    )
    names = [name for name, kind in suited.items() if text.strip().casefold() in f"{name} {kind.title}".casefold()]
    down = -(-len(names) // ACROSS)
    for at, cell in enumerate(st.columns(ACROSS)):
        with cell.container(gap="xxsmall"):
            for name in names[at * down :][:down]:
                title, changed = plain(suited[name].title), partial(tick, name)
                kept(st.checkbox, title, key=f"tick:{name}", store={}, default=name in ticked, changed=changed)
    footnote(
        "" if names else "No learner for this outcome has that in its name.",
        "All are scored on the same patients. An option left empty is tuned inside each training fold, or keeps its",
        "default. In ours, type 1/10/100 or a range, 0.1..100, to search values of your own.",
    )


def _line(name: str, kind: type[Options], dataset: Dataset) -> str:
    if not kind.model_fields:
        return name
    with st.expander(plain(f"Options of {kind.title}"), key=f"options-of:{name}"):
        if flags_of(kind) is None:
            return _checked(line_form(kind, "learner", list(dataset.frame.columns), search=True), kind.title)
        return _checked(flags_form(kind, name, f"learner:{name}"), kind.title)


def _checked(line: str, label: str) -> str:
    try:
        parse_candidate(line)
    except WorkbenchError as error:
        mistyped(label, str(error))
    return line


def _adopt(space: Workspace, key: str, suited: Mapping[str, type[Options]]) -> None:
    """Lines become ticks for as long as the forms can spell them. The rest are pasted, since the order must hold."""
    lines, ticked = space.asked["learners"], list[str]()
    forget(space, "learner:")
    for line in lines:
        short = short_line(line) or ""
        name, _, flags = short.partition(" ")
        if name not in suited or name in ticked:
            break
        is_ours = flags_of(suited[name]) is None
        values = form_values(suited[name], "learner", short) if is_ours else {f"learner:{name}": flags}
        if values is None:
            break
        space.choices |= values
        ticked.append(name)
    space.choices |= {key: ticked, "typed": "\n".join(lines[len(ticked) :])}
