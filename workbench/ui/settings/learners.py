"""Which learners are compared, and with what options."""

from collections.abc import Mapping
from copy import copy
from functools import partial
from math import ceil

import streamlit as st

from workbench import Dataset
from workbench.api.declarations import Options
from workbench.api.images import has_images
from workbench.api.setup import (
    COLUMN_FIELDS,
    learners_for,
    tasks_anywhere,
    usual_learners,
    with_and_without,
)
from workbench.errors import WorkbenchError, listing
from workbench.ui.display import footnote, plain
from workbench.ui.inputs import forget, kept, search_box
from workbench.ui.settings.added_learners import (
    ADDED,
    added_learners,
    adopt_added,
    checked,
    options_line,
    options_values,
    reference_form,
)
from workbench.ui.workspace import Workspace

ACROSS = 4
PASTED = "More learners, one a line"
TASKS = ("classes", "number")


def learners_form(space: Workspace, dataset: Dataset, task: str) -> None:
    suited, preset = learners_for(task, weka=True, images=has_images(dataset)), space.asked.get("preset")
    if not suited.keys() & usual_learners(task, preset):
        preset = None  # none of its learners predicts such an outcome
    key = f"learners:{preset or task}"
    if space.choices.pop("adopt-learners", False):
        _adopt(space, key, suited)
    ticked = space.choices.setdefault(key, list(usual_learners(task, preset, dataset)))
    _tick_list(ticked, suited)
    added, columns = added_learners(space, dataset, task, suited), space.columns
    with st.container():
        forms = ((name, suited[name]) for name in ticked if name in suited)
        lines = [*(checked(options_line(name, kind, columns, "learner"), kind.title) for name, kind in forms), *added]
    typed = kept(
        st.text_area,
        PASTED,
        key="typed",
        default="",
        height=68,
        placeholder="weka.classifiers.functions.SMO -C 10",
        help=plain("Paste a scheme line from Weka, or type one of ours, such as: svm kernel=linear C=1"),
    )
    pasted, carried = list(filter(str.strip, typed.splitlines())), space.choices.get("carried-lines", {})
    unsuited = [line for line in pasted if task not in carried.get(line, [task])]
    with st.container():
        footnote(f"Not run, since it does not suit this outcome: {listing(unsuited)}." if unsuited else "")
        lines += [checked(line, PASTED) for line in pasted if line not in unsuited]
    space.asked["learners"] = lines
    if not lines:
        raise WorkbenchError("Tick at least one learner.")
    space.asked["learners"] = with_and_without(lines, space.choices.get("trial-steps", ()))
    reference_form(space, space.asked["learners"])


def carry_learners(old: Workspace, new: Workspace) -> None:
    """For another table: the Weka switch, and the ticks, options and pasted lines that name no column."""
    new.asked["preset"] = old.asked.get("preset")
    for key, value in old.choices.items():
        form, _, option = key.partition(":")
        if form == "learners" or (form == "learner" and _holds_anywhere(option, value)):
            new.choices[key] = copy(value)
    for task, other in (TASKS, TASKS[::-1]):
        suited = learners_for(task, weka=True)
        ticked = [name for name in _own_ticks(old, other) if name in suited]
        if not _own_ticks(old, task) and not all(suited[name].abilities.ignores_predictors for name in ticked):
            new.choices[f"learners:{task}"] = ticked
    lines = {line: tasks for line in old.choices.get("typed", "").splitlines() if (tasks := tasks_anywhere(line))}
    new.choices |= {"typed": "\n".join(lines), "carried-lines": lines}


def _holds_anywhere(option: str, value: object) -> bool:
    name, _, field = option.partition(":")  # one of Weka's has its flags in place of fields
    return field not in COLUMN_FIELDS if field else bool(tasks_anywhere(f"{name} {value}"))


def _own_ticks(space: Workspace, task: str) -> list[str]:
    ticked = space.choices.get(f"learners:{task}", [])
    return [] if tuple(ticked) == usual_learners(task, dataset=space.dataset) else ticked


def _tick_list(ticked: list[str], suited: Mapping[str, type[Options]]) -> None:
    def tick(name: str, on: bool) -> None:
        ticked[:] = [each for each in ticked if each != name] + ([name] if on else [])

    text = search_box("Find a learner", key="find-learner", placeholder="Find a learner, ours or Weka's", width=320)
    names = [name for name, kind in suited.items() if text.strip().casefold() in f"{name} {kind.title}".casefold()]
    down = ceil(len(names) / ACROSS)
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


def _adopt(space: Workspace, key: str, suited: Mapping[str, type[Options]]) -> None:
    """Lines become ticks and then added learners, for as long as the forms can spell them.

    The rest are pasted, since the order must hold.
    """
    lines, ticked = list(space.asked["learners"]), list[str]()
    forget(space, "learner:")
    forget(space, "added:")
    space.choices[ADDED] = []
    while lines and (found := options_values(lines[0], suited, "learner")) and found[0] not in ticked:
        space.choices |= found[1]
        ticked.append(found[0])
        del lines[0]
    while lines and adopt_added(space, lines[0], suited):
        del lines[0]
    space.choices |= {key: ticked, "typed": "\n".join(lines)}
