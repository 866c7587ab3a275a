"""A competing event that has a column of its own, as death often has beside a relapse."""

import numpy as np

from workbench.data.audit.names import names_death
from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset
from workbench.data.follow_up import CENSORED, COMPETING
from workbench.data.matching import as_label, coded_in_use, positions
from workbench.data.positive import default_positive, why_guessed
from workbench.errors import Question, Remedy, WorkbenchError, counted, quoted, unknown
from workbench.outcomes.horizon_coding import HorizonCoding, endings_elsewhere
from workbench.study.cohort import Cohort
from workbench.study.study import Study

CODE = "competing-column"


def ending_columns(coding: OutcomeCoding) -> list[str]:
    """Those besides the outcome that say how follow-up ended."""
    return list(coding.elsewhere) if isinstance(coding, HorizonCoding) else []


def with_every_ending(dataset: Dataset, study: Study, target: str) -> Study:
    """Names each value of such a column, so that no strange one in another file passes for censoring."""
    if study.timing is None:
        return study
    if not (elsewhere := endings_elsewhere(study.timing, coded_in_use(dataset.column(target))[1])):
        return study
    ways = {CENSORED: study.censored, COMPETING: study.competing}
    named = {end: [each for each in entries if "=" not in each] for end, entries in ways.items()}
    for name, typed in elsewhere.items():
        labels = coded_in_use(dataset.column(name))[1]
        if name == target or len(labels) > 2:
            raise WorkbenchError(f"In COL=VALUE, name a yes-or-no column other than the outcome. {name} is not one.")
        ends = dict.fromkeys(labels, CENSORED)
        for label, end in typed.items():
            spelled = label if label in labels else as_label(label, dataset.codes(name))
            if (place := positions([spelled], labels)[0]) < 0:
                raise unknown(f"value of {name} called", label, labels)
            ends[labels[place]] = end
        for label, end in ends.items():
            named[end].append(f"{name}={label}")
    return study.changed(censored=tuple(named[CENSORED]), competing=tuple(named[COMPETING]))


def doubt_deaths(cohort: Cohort) -> Question | None:
    """Where a column says that some of the censored died, the risk depends on whether that competes."""
    study, follow_up, frame = cohort.study, cohort.sample.follow_up, cohort.dataset.frame
    if follow_up is None or study.competing or CODE in study.accept:
        return None
    censored = cohort.rows[follow_up.event == CENSORED]
    for name in filter(names_death, frame.columns.tolist()):
        if name == study.target or frame[name].nunique() != 2:
            continue
        codes, labels = coded_in_use(frame[name].iloc[censored])
        if len(labels) != 2 or all(f"{name}={label}" in study.censored for label in labels):
            continue
        counts = np.bincount(codes[codes >= 0]).tolist()
        dead = default_positive(labels, counts)
        other = labels[1 - labels.index(dead)]
        offered = labels if why_guessed(name, dead, other) else (dead,)
        sizes = " and ".join(f"'{label}' in {counts[labels.index(label)]:,}" for label in offered)
        flags = " or ".join(f"--competing {quoted(f'{name}={label}')}" for label in offered)
        return Question(
            f"Is death, in the column {name}, a competing event? Of the {counted(len(censored), 'row')} with no event, "
            f"{name} is {sizes}. Where death ended the follow-up, counting it as censoring makes the risks too high. "
            f"To count it as competing, use {flags}. If it does not compete, use --accept {CODE}.",
            [
                *(
                    Remedy(f"{name} = {label} is a competing event", competing=(f"{name}={label}",))
                    for label in offered
                ),
                Remedy("It does not compete", accept=(CODE,)),
            ],
        )
    return None
