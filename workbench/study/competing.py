"""A competing event that has a column of its own, as death often has beside a relapse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.data.audit.concern import leave_out
from workbench.data.audit.endings import other_endings
from workbench.data.audit.names import names_death
from workbench.data.audit.survey import with_columns
from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset
from workbench.data.follow_up import CENSORED, COMPETING
from workbench.data.matching import as_label, coded_in_use, positions
from workbench.data.positive import default_positive, why_guessed
from workbench.data.sample import Sample
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, quoted, unknown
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


def doubting_endings(cohort: Cohort, whole: Sample, two_valued: np.ndarray) -> Cohort:
    """Where a column says that some of the censored met another end, the risk depends on whether that competes.

    `whole` is of every column but the outcome.
    """
    study, follow_up, frame = cohort.study, cohort.sample.follow_up, cohort.dataset.frame
    if follow_up is None or cohort.question or study.competing or CODE in study.accept:
        return cohort
    two = with_columns(whole, two_valued).predictors
    censored, by_values = cohort.rows[follow_up.event == CENSORED], other_endings(two, follow_up)
    named = [each.name for each in two.columns if any(map(names_death, (each.name, *(each.labels or ()))))]
    for name in sorted(dict.fromkeys([*by_values, *named]), key=lambda name: name not in named):
        codes, labels = coded_in_use(frame[name].iloc[censored])
        if len(labels) != 2 or all(f"{name}={label}" in study.censored for label in labels):
            continue
        counts = dict(zip(labels, np.bincount(codes[codes >= 0]).tolist(), strict=True))
        if name in by_values:
            offered = coded_in_use(frame[name].iloc[cohort.rows[[by_values[name]]]])[1]
        else:
            dead = default_positive(labels, list(counts.values()))
            offered = labels if why_guessed(name, dead, labels[1 - labels.index(dead)]) else (dead,)
        question = _question(name, {label: counts[label] for label in offered}, len(censored), name in named)
        findings = tuple(_not_left_out(each, name, question.answers[:-1]) for each in cohort.findings)
        return replace(cohort, question=question, findings=findings)
    return cohort


def _question(name: str, offered: dict[str, int], censored: int, is_death: bool) -> Question:
    sizes = " and ".join(f"'{label}' in {count:,}" for label, count in offered.items())
    flags = " or ".join(f"--competing {quoted(f'{name}={label}')}" for label in offered)
    asked = f"Is death, in the column {name}, a competing event?"
    if not is_death:
        asked = f"Does {name} mark a competing event, such as death?"
        sizes += ", and their follow-up ends sooner than the others'"
    return Question(
        f"{asked} Of the {counted(censored, 'row')} with no event, {name} is {sizes}. Where death ended the follow-up, "
        f"counting it as censoring makes the risks too high. To count it as competing, use {flags}. If it does not "
        f"compete, use --accept {CODE}.",
        [
            *(Remedy(f"{name} = {label} is a competing event", competing=(f"{name}={label}",)) for label in offered),
            Remedy("It does not compete", accept=(CODE,)),
        ],
    )


def _not_left_out(finding: Finding, name: str, competing: Sequence[Remedy]) -> Finding:
    """Leaving the column out would count its patients as censored."""
    if not (finding.remedy and name in finding.remedy.ignore):
        return finding
    others = tuple(each for each in finding.remedy.ignore if each != name)
    done = f"If {name} marks a competing event, name it as one, which also takes it out of the predictors."
    finding = replace(finding, done=f"{done} {finding.done}" if others else done)
    return finding.offering(*competing, *([leave_out(others)] if others else []))
