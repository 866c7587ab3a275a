"""Predictors that were taken from a patient's rows right up to the end of follow-up."""

from collections.abc import Collection, Iterator

from workbench.data.audit.concern import Concern, leave_out
from workbench.data.audit.lineage import sources_of
from workbench.data.audit.names import names_end_of_follow_up, names_follow_up
from workbench.data.dataset import Dataset
from workbench.data.prepare.taking import Taking
from workbench.errors import Finding
from workbench.study.cohort import Cohort


def taken_until_the_end(cohort: Cohort) -> list[Finding]:
    """`until` looks like a guard against later results, but at the end of follow-up it lets them all in."""
    time, derived = cohort.study.follow_up, cohort.dataset.source.derived
    ends = {time, *filter(names_end_of_follow_up, sources_of(derived, [time]))} if time else set()
    late = {
        name: f"up to {taking.limit}"
        for taking, made in _takings(cohort.dataset)
        if taking.limit and (taking.limit in ends or names_follow_up(taking.limit))
        if taking.uses_later_rows or taking.takes - {"first"}
        for name in made
    }
    late |= {name: f"derived from {min(own)}" for name in derived if (own := sources_of(derived, [name]) & late.keys())}
    details = {name: how for name, how in late.items() if cohort.roles[name] == "predictor"}
    seen = "These were taken from rows as late as the end of follow-up"
    done = "That is not known when the prediction is made. Set until to the moment of prediction."
    return Concern("recorded-later", "inflates", seen, details, done, leave_out).findings(cohort.study.accept)


def _takings(dataset: Dataset) -> Iterator[tuple[Taking, Collection[str]]]:
    """Each way in which rows were reduced, with the columns that it gave."""
    reading, changes = dataset.source.reading, dataset.source.changes
    if reading.one_row and any(each.option == "one_row" for each in changes):
        from workbench.data.prepare.one_row import OneRow

        options = OneRow.parse(reading.one_row)
        varying = [name for each in dataset.findings if each.code == "varying" for name in each.columns]
        reduced = [name for name in dataset.frame.columns.tolist() if name.rpartition("_")[2] in options.takes]
        yield options, [*varying, *reduced, *(name for name in options.by_column if name in dataset.frame)]
    if reading.join:
        from workbench.data.prepare.join_options import Join

        joins = (each.made for each in changes if each.option == "join")
        yield from zip(map(Join.parse, reading.join), joins, strict=False)
