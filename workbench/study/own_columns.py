"""The columns that single learners ask for: existing scores, and predictors of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Self

import numpy as np

from workbench.data.audit.concern import Concern
from workbench.data.audit.lineage import tied_to_outcome
from workbench.data.coding import has_outcome
from workbench.data.dataset import Dataset
from workbench.data.matching import find_columns, to_predictors
from workbench.data.sample import Predictors
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, listing, quoted
from workbench.steps.only import narrowed
from workbench.study.cohort import Cohort, Exclusion
from workbench.study.competing import ending_columns
from workbench.study.inclusion import Inclusion
from workbench.study.lines import parse_candidate
from workbench.study.study import Study

SCORE = "score"  # a column's role
MANY_WITHOUT = 0.05


@dataclass(frozen=True)
class OwnColumns:
    """`named` are those in an `only`. Where no learner takes the table's `usual` predictors, the rest are unused."""

    scores: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    usual: bool = True

    @classmethod
    def of(cls, study: Study) -> Self:
        if not any(word in line.casefold() for line in study.learners for word in ("only", SCORE)):
            return cls()
        candidates = [parse_candidate(line) for line in study.learners]
        scores = dict.fromkeys(each.columns[0] for each in candidates if each.is_score)
        named = dict.fromkeys(name for each in candidates if not each.is_score for name in each.columns)
        usual = any(not (each.columns or each.learner.abilities.ignores_predictors) for each in candidates)
        return cls(tuple(scores), tuple(named), usual or not (scores or named))

    def set_aside(self, dataset: Dataset, study: Study) -> tuple[str, ...]:
        """What the audit is to take as ignored: the scores too, and any column that no learner is given."""
        for name in self.scores:
            dataset.column(name)
            if name in (study.target, study.group, study.follow_up):
                role = {study.group: "the patient column", study.follow_up: "the follow-up time"}.get(
                    name, "the outcome"
                )
                raise WorkbenchError(f"{name} is {role}, so it cannot also be an existing score.")
        wanted = {*self.named, study.target}
        unused = () if self.usual else [name for name in dataset.frame.columns if name not in wanted]
        return tuple(dict.fromkeys((*study.ignore, *self.scores, *unused)))

    def added_to(self, cohort: Cohort) -> Cohort:
        """The cohort with its scores among the columns, in the table's order."""
        self._check_named(cohort)
        if not self.scores:
            return cohort
        study, others = cohort.study, cohort.sample.predictors
        frame = cohort.dataset.frame[list(self.scores)].iloc[cohort.rows]
        scores = to_predictors(frame, self.scores, study.categories, declared=study.as_declared)
        roles = cohort.roles | dict.fromkeys(self.scores, SCORE)
        place, columns = {name: at for at, name in enumerate(roles)}, others.columns + scores.columns
        order = np.argsort([place[column.name] for column in columns])
        values = np.hstack([others.values, scores.values]).take(order, axis=1)
        after = sum(role in ("predictor", SCORE) for role in dropwhile(lambda role: role != "outcome", roles.values()))
        predictors = Predictors(values, tuple(columns[at] for at in order))
        sample = replace(cohort.sample, predictors=predictors, after_outcome=after)
        return replace(cohort, roles=roles, sample=sample, findings=(*self._tied_scores(cohort), *cohort.findings))

    def _tied_scores(self, cohort: Cohort) -> list[Finding]:
        """A score may go with the outcome as closely as it likes, but it must not be worked out from it."""
        study = cohort.study
        tied = tied_to_outcome(cohort.dataset, study.target, study.timing, ending_columns(cohort.coding))
        details = {name: tied[name] for name in self.scores if name in tied}
        done = "Accept one only if it is known when the prediction is made."
        concern = Concern("give-away", "inflates", "A formula ties these scores to the outcome", details, done)
        return concern.findings(study.accept)

    def _check_named(self, cohort: Cohort) -> None:
        """A learner must not lose a predictor in silence. One that never varies is no loss, and the audit tells."""
        flat = {name for each in cohort.findings if each.code == "constant" for name in each.columns}
        for name in self.named:
            cohort.dataset.column(name)
            if cohort.roles[name] == "predictor" or name in self.scores or name in flat:
                continue
            said = f"A learner is given {name} as its own predictor, but"
            if name == cohort.study.follow_up:
                raise WorkbenchError(f"{said} that column is the follow-up time. Take it off the list.")
            if name in ending_columns(cohort.coding):
                raise WorkbenchError(f"{said} that column says how follow-up ended. Take it off the list.")
            if name in cohort.study.ignore:
                answer = Remedy(f"Use {name}", without=(("ignore", name),))
                raise Question(f"{said} that column is left out. Stop ignoring it, or take it off the list.", [answer])
            why = [each.seen for each in cohort.findings if name in each.columns and each.remedy and each.remedy.keep]
            if not why:
                raise WorkbenchError(f"{said} that column groups or splits the patients. Take it off the list.")
            raise Question(
                f"{said} that column was left out. {why[0]} To use it anyway, use --keep {quoted(name)}.",
                [Remedy(f"Use {name} anyway", keep=(name,))],
            )


def scores_of(cohort: Cohort) -> tuple[str, ...]:
    return tuple(name for name, role in cohort.roles.items() if role == SCORE)


def having_scores(included: Inclusion, dataset: Dataset, scores: Sequence[str]) -> tuple[Inclusion, list[Finding]]:
    """Without the rows that lack a score, for every learner alike.

    A filled-in score would rank patients worse than the real one, and so flatter the learners that are set against it.
    """
    rows, exclusions, findings, file = included.rows, included.exclusions, list[Finding](), dataset.source.name
    for name in find_columns(dataset, scores) if scores else ():
        has = has_outcome(dataset.column(name))[rows]
        if not has.any():
            others = f" that have {listing(scores[: len(findings)])}" if findings else ""
            raise WorkbenchError(f"In {file}, the score {name} is missing in all {counted(len(rows), 'row')}{others}.")
        if lacking := int((~has).sum()):
            seen = f"In {file}, the score {name} is missing in {counted(lacking, 'row')}."
            done = (
                "Those rows are left out for every learner, so that all are judged on the same patients. "
                "The results hold for patients who have the score."
            )
            findings.append(
                Finding("no-score", "warning" if lacking > MANY_WITHOUT * len(rows) else "acted", seen, done)
            )
            rows, exclusions = rows[has], (*exclusions, Exclusion(f"The score {name} was not recorded", lacking))
    return replace(included, rows=rows, exclusions=exclusions), findings


def given_to(cohort: Cohort, columns: Sequence[str]) -> Cohort:
    """The cohort as a learner with these columns of its own, or with none, sees it. The rest count as ignored."""
    names = cohort.sample.predictors.names
    given = set(columns or (name for name in names if cohort.roles.get(name) != SCORE))
    changed = {name: "predictor" if name in given else "ignored" for name in names}
    if all(cohort.roles.get(name, role) == role for name, role in changed.items()):
        return cohort
    ignore = [name for name in dict.fromkeys((*cohort.study.ignore, *scores_of(cohort))) if name not in given]
    return replace(
        cohort,
        study=cohort.study.changed(ignore=tuple(ignore)),
        sample=narrowed(cohort.sample, given)[1],
        roles=cohort.roles | changed,
    )


def bearing_on(findings: Sequence[Finding], whole: Cohort, own: Cohort) -> list[Finding]:
    """Without those that are only about columns which the learner is not given."""
    others = set(whole.sample.predictors.names).difference(own.sample.predictors.names)
    return [each for each in findings if not (each.columns and others.issuperset(each.columns))]
