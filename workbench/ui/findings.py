"""The audit's findings on a page, each with its one-click remedies."""

from collections.abc import Callable, Collection, Sequence
from zlib import crc32

import streamlit as st

from workbench.api.setup import without_flags
from workbench.errors import Finding, Remedy
from workbench.ui.display import Tone, explained, notice, plain, say
from workbench.ui.inputs import was_pressed
from workbench.ui.setup import apply_remedy
from workbench.ui.workspace import workspace

GUESSES = ("guessed-positive", "guessed-outcome")
ACCEPT_TIP = "Choose this only if it would really be known when the prediction is made. The report says that you did."
TONES: dict[str, Tone] = {"inflates": "error", "warning": "warning", "note": "note"}
TOPICS = {
    "no-outcome": "rows with no outcome",
    "beside-images": "columns beside the images",
    "images": "how the images were read",
}


def show_findings(
    findings: Sequence[Finding], changed: Callable[[], None] | None, most: int = 4, notes: Collection[str] = ()
) -> None:
    """Give-aways first, then warnings, then what was done. Warnings past the `most` are folded away.

    `changed` is called after a remedy. Without it, none is offered. `notes` are the codes of notes to keep in view.
    """
    distinct = list({_identity(each): each for each in findings}.values())
    give_aways = [each for each in distinct if each.level == "inflates"]
    noted = [each for each in distinct if each.level == "note" and each.code in notes]
    to_judge = give_aways + noted + [each for each in distinct if each.level == "warning"]
    in_view = max(len(give_aways), most) + len(noted)
    for finding in to_judge[:in_view]:
        _judge(finding, changed)
    if folded := to_judge[in_view:]:
        with st.expander(f"{len(folded)} more to check in the data: {_topics(folded)}"):
            for finding in folded:
                _judge(finding, changed)
    if rest := [each for each in distinct if each not in to_judge]:
        with st.expander(f"Also noticed: {_topics(rest)}"):
            for finding in rest:
                with st.container(horizontal=True, vertical_alignment="center"):
                    say(without_flags(finding.text) if changed and finding.remedy else finding.text, width="stretch")
                    _buttons(finding, changed)


def list_findings(findings: Sequence[Finding]) -> None:
    """Each in a box, in the order given and with no buttons."""
    for finding in findings:
        notice(without_flags(finding.text), "warning" if finding.level in ("warning", "inflates") else "note")


def ask(question: str, answers: Sequence[Remedy]) -> None:
    """A question that must be settled before anything is fitted, with a button for each answer."""
    notice(without_flags(question), "warning")
    with st.container(horizontal=True):
        for answer in answers:
            st.button(
                plain(answer.label), key=f"answer:{answer.label}", on_click=apply_remedy, args=(workspace(), answer)
            )


def _identity(finding: Finding) -> str:
    return f"{finding.code}:{finding.level}:{crc32(repr((finding.seen, finding.columns)).encode())}"


def _topics(findings: Sequence[Finding]) -> str:
    topics = (TOPICS.get(finding.code, finding.code.replace("-", " ")) for finding in findings)
    return plain(", ".join(dict.fromkeys(topics)))


def _judge(finding: Finding, changed: Callable[[], None] | None) -> None:
    if not (changed and _choices(finding)):
        notice(finding.text, TONES[finding.level])
        return
    text, buttons = st.columns([3, 1], vertical_alignment="center")
    with text:
        notice(without_flags(finding.text), TONES[finding.level])
    with buttons.container(horizontal=True):
        _buttons(finding, changed)


def acceptance(finding: Finding) -> list[Remedy]:
    """The way to let a give-away or a guess stand."""
    if finding.level == "inflates":
        by_column = finding.code not in ("patients", "test-patients")  # these are about rows, and name their key
        return [Remedy("Accept", accept=(by_column and finding.columns) or (finding.code,))]
    if finding.level == "warning" and finding.code in GUESSES:
        return [Remedy("It is right", accept=(finding.code,))]
    return []


def _choices(finding: Finding) -> list[Remedy]:
    choices = [*finding.remedies, *acceptance(finding)]
    if finding.level == "warning" and not choices:  # only the file can mend it
        return [Remedy("Go on as it is", accept=(finding.code,))]
    return choices


def _buttons(finding: Finding, changed: Callable[[], None] | None) -> None:
    if changed is None:
        return
    for choice in _choices(finding):
        tip = ACCEPT_TIP if choice.label == "Accept" else None
        if was_pressed(plain(choice.label), key=f"remedy:{_identity(finding)}:{choice.label}", help=tip):
            with explained():
                apply_remedy(workspace(), choice)
                changed()
