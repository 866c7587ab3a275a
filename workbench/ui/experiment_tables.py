"""One of several tables: its own outcome and columns, its open question, and its warnings with their remedies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from workbench import Dataset, Plan
from workbench.api.codebooks import column_titles
from workbench.api.keywords import OUTCOME_CHOICES, TABLE_CHOICES
from workbench.api.setup import Setup, without_flags
from workbench.api.tables import Upload
from workbench.errors import Finding, Question, Remedy, WorkbenchError, listing
from workbench.ui.display import footnote, notice, plain
from workbench.ui.findings import acceptance
from workbench.ui.inputs import File, kept, number_box
from workbench.ui.workspace import workspace

WARNINGS_IN_VIEW = 3
CHANGES = {"filters": "Only rows where", "steps": "Steps", "keep": "Kept", "accept": "Accepted", "group": "Patient"}
CHANGES |= {"follow_up": "Follow-up time", "competing": "Competing", "censored": "Censoring"}


@dataclass(frozen=True, eq=False)
class Entered:
    """A table, with the choices that are its own. `key` starts the keys of its inputs."""

    dataset: Dataset
    own: dict[str, Any]
    key: str

    def choices(self) -> dict[str, Any]:
        return {
            name: value for name, value in self.own.items() if name != "reading" and value not in (None, [], (), {})
        }

    def choose(self, name: str, value: object) -> None:
        if name == "target":  # what was chosen for one outcome does not fit another
            self.own.update(dict.fromkeys(OUTCOME_CHOICES), accept=())
            self.own["ignore"] = [each for each in self.own.get("ignore") or () if each != value]
        self.own[name] = value

    def changes(self, remedy: Remedy) -> dict[str, Any]:
        """What a remedy would do to this table's own choices, or to how it is read."""
        before = Setup(self.dataset, self.choices()).study()
        after = before.remedied(remedy)
        changes = {name: new for name in TABLE_CHOICES if (new := getattr(after, name)) != getattr(before, name)}
        if remedy.kinds or remedy.reading:
            changes["reading"] = self.dataset.source.reading.remedied(remedy)
        return changes

    def remedy(self, remedy: Remedy) -> None:
        if remedy.target is not None:
            self.choose("target", remedy.target)
        if remedy.target is None or remedy.follow_up:
            self.own.update(self.changes(remedy))

    def box(self, widget: Callable[..., Any], label: str, name: str, options: Iterable[str], **keywords: Any) -> Any:
        key, value = f"{self.key}:{name}", self.own.get(name)
        store = {key: list(value) if isinstance(value, tuple) else value}
        return kept(widget, label, options, key=key, store=store, changed=partial(self.choose, name), **keywords)


def table_form(file: File, preset: str | None) -> Entered | None:
    """Gives the table, unless it cannot be compared as it stands."""
    space, name = workspace(), file[0]
    with st.container(border=True, key=f"experiment-table:{name}"):
        heading, *boxes = st.columns([2, 2, 2, 3], vertical_alignment="center")
        heading.markdown(f"**{plain(name)}**")
        key = f"experiment:{name}:{hash(file[1])}"
        own = space.choices.setdefault(key, {})
        reading = own.get("reading")
        try:
            dataset = space.memo(f"experiment:file:{name}", (key, reading), partial(Upload(*file).load, reading))
        except WorkbenchError as error:
            advice = "On the Data page you can say how to read a file, and save it in a plain form."
            notice(f"{without_flags(str(error))} {advice}", "error")
            return None
        table = Entered(dataset, own, key)
        setup = Setup(dataset, table.choices() | {"preset": preset})
        found = space.memo(f"experiment:plan:{name}", (key, reading, setup.choices), partial(_planned, setup))
        _boxes(table, setup, found if isinstance(found, Plan) else None, boxes)
        if "follow_up" in table.choices():
            number_box(
                "Horizon",
                key=f"{key}:horizon",
                store={f"{key}:horizon": own.get("horizon")},
                changed=partial(table.choose, "horizon"),
                width=160,
            )
        _changes(table)
        if isinstance(found, Plan):
            _warnings(table, found.cohort.findings)
            return table
        notice(without_flags(found.text), "warning" if found.answers else "error")
        with st.container(horizontal=True):
            for answer in found.answers:
                _button(table, answer, "answer")
        return None


@dataclass(frozen=True)
class Obstacle:
    text: str
    answers: tuple[Remedy, ...]


def _planned(setup: Setup) -> Plan | Obstacle:
    try:
        return setup.plan()
    except WorkbenchError as error:
        return Obstacle(str(error), error.answers if isinstance(error, Question) else ())


def _boxes(table: Entered, setup: Setup, plan: Plan | None, cells: list[Any]) -> None:
    columns = column_titles(table.dataset)
    with cells[0]:
        likely = plan.study.target if plan else None
        target = table.box(st.selectbox, "Outcome", "target", columns, default=likely, format_func=columns.get)
    if target and (plan is None or plan.cohort.labels):
        with cells[1]:
            labels = list(plan.cohort.labels) if plan and not plan.study.follow_up else setup.classes(target)
            shared: dict[str, Any] = {"placeholder": "each class against the rest", "clearable": len(labels) > 2}
            table.box(
                st.selectbox, "Positive class", "positive", labels, default=plan and plan.study.positive, **shared
            )
    with cells[2]:
        others = [column for column in columns if column != target]
        table.box(st.multiselect, "Leave out", "ignore", others, placeholder="none", format_func=columns.get)


def _changes(table: Entered) -> None:
    """What remedies have done that no box shows."""
    own = table.choices()
    if "reading" in table.own or any(name in own for name in (*CHANGES, "merge", "categories")):
        with st.container(horizontal=True, vertical_alignment="center"):
            said = {title: own[name] for name, title in CHANGES.items() if name in own}
            footnote(*(f"{title}: {each if isinstance(each, str) else listing(each)}." for title, each in said.items()))
            st.button("Undo this table's choices", key=f"{table.key}:undo", type="tertiary", on_click=table.own.clear)


def _warnings(table: Entered, findings: tuple[Finding, ...]) -> None:
    give_aways = [each for each in findings if each.level == "inflates"]
    to_judge = list(dict.fromkeys(give_aways + [each for each in findings if each.level == "warning"]))
    in_view = max(len(give_aways), WARNINGS_IN_VIEW)
    for finding in to_judge[:in_view]:
        _judge(table, finding)
    if folded := to_judge[in_view:]:
        with st.expander(f"{len(folded)} more to check", key=f"{table.key}:more"):
            for finding in folded:
                _judge(table, finding)


def _judge(table: Entered, finding: Finding) -> None:
    text, buttons = st.columns([3, 1], vertical_alignment="center")
    with text:
        notice(without_flags(finding.text), "error" if finding.level == "inflates" else "warning")
    remedies = [remedy for remedy in finding.remedies if table.changes(remedy)] + acceptance(finding)
    with buttons.container(horizontal=True):
        for remedy in remedies:
            _button(table, remedy, finding.seen)


def _button(table: Entered, remedy: Remedy, about: str) -> None:
    st.button(plain(remedy.label), key=f"{table.key}:{about}:{remedy.label}", on_click=table.remedy, args=(remedy,))
