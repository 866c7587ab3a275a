"""The audit's findings on a page, each with its one-click remedy."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from workbench.api.keywords import OUTCOME_CHOICES
from workbench.errors import Finding, Remedy
from workbench.ui.display import Tone, notice, plain, say
from workbench.ui.setup import accept, apply_remedy
from workbench.ui.workspace import workspace

TONES: dict[str, Tone] = {"inflates": "error", "warning": "warning", "note": "note"}


def show_findings(
    findings: Sequence[Finding], changed: Callable[[], None] | None, most: int = 4, notes: Collection[str] = ()
) -> None:
    """Give-aways first, then warnings, then what was done. Warnings past the `most` are folded away.

    `changed` is called after a remedy. Without it, none is offered. `notes` are the codes of notes to keep in view.
    """
    give_aways = [pair for pair in enumerate(findings) if pair[1].level == "inflates"]
    noted = [pair for pair in enumerate(findings) if pair[1].level == "note" and pair[1].code in notes]
    to_judge = give_aways + noted + [pair for pair in enumerate(findings) if pair[1].level == "warning"]
    in_view = max(len(give_aways), most) + len(noted)
    for number, finding in to_judge[:in_view]:
        _judge(number, finding, changed)
    if folded := to_judge[in_view:]:
        with st.expander(f"{len(folded)} more to check in the data: {_topics(folded)}"):
            for number, finding in folded:
                _judge(number, finding, changed)
    if rest := [pair for pair in enumerate(findings) if pair not in to_judge]:
        with st.expander(f"Also noticed: {_topics(rest)}"):
            for number, finding in rest:
                with st.container(horizontal=True, vertical_alignment="center"):
                    say(finding.text, width="stretch")
                    _buttons(number, finding, changed)


def ask(question: str, answers: Sequence[Remedy]) -> None:
    """A question that must be settled before anything is fitted, with a button for each answer."""
    notice(question, "warning")
    with st.container(horizontal=True):
        for answer in answers:
            st.button(plain(answer.label), key=f"answer:{answer.label}", on_click=_choose, args=(answer,))


def _choose(answer: Remedy) -> None:
    asked = workspace().asked
    if answer.target not in (None, asked.get("target")):
        asked.update(dict.fromkeys(OUTCOME_CHOICES), accept=[])
    asked.update(answer.choices())
    asked["accept"] = list(dict.fromkeys([*(asked.get("accept") or ()), *answer.accept]))


def _topics(numbered: Sequence[tuple[int, Finding]]) -> str:
    return plain(", ".join(dict.fromkeys(finding.code.replace("-", " ") for _, finding in numbered)))


def _judge(number: int, finding: Finding, changed: Callable[[], None] | None) -> None:
    text, buttons = st.columns([3, 1], vertical_alignment="center") if changed else (st.container(), st.container())
    with text:
        notice(finding.text, TONES[finding.level])
    with buttons.container(horizontal=True):
        _buttons(number, finding, changed)


def _buttons(number: int, finding: Finding, changed: Callable[[], None] | None) -> None:
    if changed is None:
        return
    space = workspace()
    if finding.remedy and st.button(plain(finding.remedy.label), key=f"remedy:{number}:{finding.code}"):
        apply_remedy(space, finding)
        _choose(finding.remedy)
        changed()
    if (finding.code, finding.level) == ("guessed-positive", "warning") and st.button(
        "It is right", key="guess-is-right"
    ):
        _choose(Remedy("", accept=(finding.code,)))
        changed()
    if finding.level == "inflates" and st.button(
        "Accept",
        key=f"accept:{number}:{finding.code}",
        help="Choose this only if it would really be known when the prediction is made. The report says that you did.",
    ):
        accept(space, finding)
        changed()
