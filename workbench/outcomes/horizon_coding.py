"""From a column that says how follow-up ended, and the times, to an event by a horizon."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.audit.names import words
from workbench.data.coding import OutcomeCoding, Recoding
from workbench.data.dataset import Dataset
from workbench.data.filters import filter_line
from workbench.data.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from workbench.data.matching import as_label, coded_in_use, find_columns, positions
from workbench.data.positive import default_positive, leaning, why_guessed
from workbench.data.timing import Timing
from workbench.errors import Question, Remedy, WorkbenchError, counted, listing, quoted, unknown
from workbench.outcomes.class_coding import merged_counts

NO_EVENT = "no event"
MOST_ENDINGS, MOST_ANSWERS = 12, 6
MEANINGS = {CENSORED: "censoring", EVENT: "the event", COMPETING: "a competing event"}
# In a column so named, 1 is the event in some tables and censoring in others.
EITHER_WAY = re.compile(r"\b(?:cens(?:or\w*)?|cnsr)\b")


@dataclass(frozen=True, kw_only=True)
class HorizonCoding(OutcomeCoding):
    """Its `timing` names every label but the event's, so that no strange label passes for censoring."""

    timing: Timing

    @property
    def elsewhere(self) -> dict[str, dict[str, int]]:
        return endings_elsewhere(self.timing, [str(self.positive), *self.renamed])

    def observed(self, dataset: Dataset, column: pd.Series, rows: np.ndarray) -> tuple[np.ndarray, FollowUp]:
        times = _times(self.timing, dataset, rows)
        file, own = dataset.source.name, self._own_endings()
        endings = _endings(column.iloc[rows], own, self.renamed, file)
        for name, ends in self.elsewhere.items():
            other = dataset.column(find_columns(dataset, [name])[0]).iloc[rows]
            endings = np.where(endings == CENSORED, _endings(other, ends, {}, file), endings)
        follow_up = FollowUp(times, endings, self.timing.horizon or np.inf)
        return follow_up.case.astype(np.intp), follow_up

    def decisions(self) -> dict[str, object]:
        return {"positive": self.positive, "competing": self.timing.competing, "censored": self.timing.censored}

    def _own_endings(self) -> dict[str, int]:
        ends = _named_endings(self.timing) | {str(self.positive): EVENT}
        return {label: end for label, end in ends.items() if not (self.elsewhere and "=" in label)}


def endings_elsewhere(timing: Timing, own: Iterable[str]) -> dict[str, dict[str, int]]:
    """What is named as COL=VALUE, by column and then value. Nothing is, if the outcome's `own` labels have =."""
    if any("=" in label for label in own):
        return {}
    found: dict[str, dict[str, int]] = {}
    for entry, end in _named_endings(timing).items():
        name, sign, label = entry.rpartition("=")
        if sign:
            found.setdefault(name.strip(), {})[label.strip()] = end
    return found


def _named_endings(timing: Timing) -> dict[str, int]:
    return dict.fromkeys(timing.censored, CENSORED) | dict.fromkeys(timing.competing, COMPETING)


def _endings(column: pd.Series, ends: dict[str, int], renamed: Mapping[str, str], file: str) -> np.ndarray:
    """A gap, which only a column other than the outcome can have, is censoring."""
    known = ends | {old: ends[new] for old, new in renamed.items() if new in ends}
    codes, given = coded_in_use(column)
    places = positions(given, list(known))
    if strange := [label for label, place in zip(given, places, strict=True) if place < 0]:
        meanings = (f"'{label}' for {MEANINGS[end]}" for label, end in ends.items())
        raise WorkbenchError(
            f"In {file}, {column.name} has values that no training row has: {listing(strange)}. Training had "
            f"{listing(meanings)}, and this file has {listing(given)}. Code them alike in both files. Check every "
            "value, since one that both files have may mean something else here."
        )
    return np.append(np.array(list(known.values()))[places], CENSORED)[codes]


def horizon_coding(column: pd.Series, rows: np.ndarray, asked: Recoding) -> HorizonCoding:
    name, timing = str(column.name), asked.timing
    assert timing is not None
    codes, given = coded_in_use(column.iloc[rows])
    if len(given) - len(asked.merge) > MOST_ENDINGS:
        raise WorkbenchError(
            f"With follow-up, the outcome is the column that says how it ended, such as died or alive. {name} has "
            f"{len(given):,} different values. Choose another outcome (--target)."
        )
    # A filter may have left out every row of a label that the analyst names.
    every = coded_in_use(column)[1]
    renamed = dict(zip(every, every, strict=True))
    renamed |= {_among(old, every, name, asked): new.strip() or old for old, new in asked.merge.items()}
    counts = merged_counts(codes, given, renamed)
    named = _named_endings(timing) if endings_elsewhere(timing, every) else ()
    elsewhere = [entry for entry in named if "=" in entry]

    def meant(typed: tuple[str, ...]) -> tuple[str, ...]:
        choices = (*renamed.values(), *renamed, *elsewhere)
        found = (_among(each, tuple(dict.fromkeys(choices)), name, asked) for each in typed)
        return tuple(dict.fromkeys(each if each in renamed.values() else renamed.get(each, each) for each in found))

    competing, censored = meant(timing.competing), meant(timing.censored)
    free = {label: count for label, count in counts.items() if label not in (*competing, *censored)}
    event = _event(name, free, asked) if asked.positive is None else meant((asked.positive,))[0]
    if twice := ({event, *competing} & set(censored)) or ({event} & set(competing)):
        raise WorkbenchError(
            f"'{min(twice)}' is given two meanings. Each value of {name} is the event, a competing event or censoring."
        )
    if event == NO_EVENT:
        raise WorkbenchError(f"'{NO_EVENT}' cannot be the event. Name the value of {name} that is (--positive).")
    some_named = not set(censored) <= set(elsewhere)
    censored += _censoring(name, [label for label in free if label != event], event, some_named, asked)
    timing = replace(timing, competing=competing, censored=censored)
    return HorizonCoding((NO_EVENT, event), event, renamed=renamed, codes=asked.codes, timing=timing)


def _among(typed: str, labels: tuple[str, ...], name: str, asked: Recoding) -> str:
    place = positions([typed if typed in labels else as_label(typed, asked.codes)], labels)[0]
    if place < 0:
        raise unknown(f"value of {name} called", typed, labels)
    return labels[place]


def _event(name: str, counts: dict[str, int], asked: Recoding) -> str:
    """Taking censoring for the event gives a wrong answer, and not one turned round. So it is never guessed."""
    labels = list(counts)
    if not labels:
        raise WorkbenchError(f"Every value of {name} is censoring or a competing event, so none is left as the event.")
    if len(labels) == 1 and _is_calm(labels[0], asked):
        raise WorkbenchError(
            f"There are no events: {name} is '{labels[0]}' in {counted(counts[labels[0]], 'row')}, and no other value "
            "could be the event. Check the filters, or choose another outcome."
        )
    if len(labels) == 2:
        stand_for = [asked.codes[label] for label in labels] if asked.codes.keys() >= set(labels) else []
        event = default_positive(labels, list(counts.values()), stand_for)
        other = labels[1 - labels.index(event)]
        is_coded = EITHER_WAY.search(words(name)) and leaning(event) <= 0
        if not (is_coded or why_guessed(name, event, other, stand_for and [asked.codes[event], asked.codes[other]])):
            return event
    elif len(ill := [label for label in labels if leaning(label) > 0 or len(labels) == 1]) == 1:
        return ill[0]
    sizes = (f"'{label}' in {counted(count, 'row')}" for label, count in counts.items())
    offered = sorted(labels, key=lambda label: _is_calm(label, asked))
    raise Question(
        f"Which value of {name} is the event? It has {listing(sizes)}, and the table does not say. "
        "To name it, use --positive LABEL.",
        [Remedy(f"'{label}' is the event", positive=label) for label in offered[:MOST_ANSWERS]],
    )


def _censoring(name: str, others: list[str], event: str, some_named: bool, asked: Recoding) -> tuple[str, ...]:
    """Those of the labels still open that plainly mean no event. Any other is asked about."""
    if len(others) == 1 and not some_named and leaning(others[0]) <= 0:
        return tuple(others)
    calm = tuple(label for label in others if _is_calm(label, asked))
    if not (unclear := [label for label in others if label not in calm]):
        return calm
    label, word = unclear[0], quoted(unclear[0])
    raise Question(
        f"What does '{label}' mean in {name}, where '{event}' is the event? A competing event rules the event out, as "
        "death does a relapse. Censoring only ends the follow-up, as moving away does. "
        f"To say which, use --competing {word} or --censored {word}. "
        f"To count it as the event, use --merge {quoted(f'{label}={event}')}.",
        [
            Remedy(f"'{label}' is a competing event", competing=(label,)),
            Remedy(f"'{label}' is censoring", censored=(label,)),
            Remedy(f"'{label}' counts as the event", merge=((label, event),), positive=event),
        ],
    )


def _is_calm(label: str, asked: Recoding) -> bool:
    return leaning(label) < 0 or (leaning(label) == 0 and asked.codes.get(label, label) == "0")


def _times(timing: Timing, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    times = timing.times(dataset, rows)
    if not len(early := rows[times < 0]):
        return times
    seen = (
        f"In {dataset.source.name}, {timing.called} is negative in {counted(len(early), 'row')}; the first is row "
        f"{early[0] + 1:,}. Follow-up cannot end before it starts, so correct the file."
    )
    if timing.start is not None:
        if 2 * len(early) > len(rows):
            answer = Remedy("Swap the two dates", follow_up=timing.start, follow_up_from=timing.column)
            swapped = f"--follow-up {quoted(timing.start)} --follow-up-from {quoted(timing.column)}"
            raise Question(f"{seen} If the dates are the wrong way round, use {swapped}.", [answer])
        formula = f"followed = days(`{timing.start}`, `{timing.column}`)"
        raise WorkbenchError(f"{seen} Or derive the time, as in {formula}, and filter on that.")
    line = filter_line(timing.column, ">=", "0")
    raise Question(
        f"{seen} To leave those rows out, use --filter {quoted(line)}.",
        [Remedy("Leave those rows out", filters=(line,))],
    )
