"""The report of the same learners on several tables."""

import re
from collections.abc import Iterator

from workbench import numerals
from workbench.errors import counted, listing
from workbench.measures.measure import measure
from workbench.report.contents import finished, opened, with_notes
from workbench.report.document import Document, in_reading_order, reworded
from workbench.report.experiment_table import experiment_table
from workbench.report.methods import preprocessing
from workbench.report.privacy import Flow, publishable
from workbench.report.sections.data import findings_table
from workbench.report.sections.preparation import preparation
from workbench.report.sections.provenance import versions
from workbench.report.statistics import statistical_methods
from workbench.report.verdict import verdict
from workbench.study.experiment import Results, experiment, friedman, ranking, rivals
from workbench.study.report import APPENDIX, SECTIONS, Report
from workbench.views.kit.blocks import Block, Paragraph, Table
from workbench.views.kit.grouped import grouped
from workbench.views.kit.names import outcome_called, users_names
from workbench.views.kit.wording import listed_predictors, sentences


def experiment_document(
    results: Results, report: Report | None = None, key: str | None = None, baseline: str | None = None
) -> Document:
    report = report or Report()
    given, named = results.values(), {name: publishable(each).titled for name, each in results.items()}
    baseline = next((run.called for each in given for run in each.runs if run.name == baseline), baseline)
    long = experiment(named, key, baseline)
    key = str(long["measure"].iloc[0])
    title = f"A comparison of {counted(len(rivals(named)), 'learner')} on {counted(len(named), 'table')}"
    document = opened(report, title, listing(named, 4), max(result.created for result in given))
    heading = SECTIONS["answer"] if report.prints("answer") else "Read this first"
    answer = _answer(named, key) if report.prints("answer") else ()
    document = with_notes(document.with_section("answer", heading, [*_warnings(named), *answer]), report)
    parts = {
        "data": _data(named),
        "scores": _scores(named, key, baseline),
        "methods": _methods(named),
        "findings": _findings(named),
        "provenance": _provenance(named),
    }
    for section, blocks in parts.items():
        if report.prints(section):
            ordered = [reworded(block, in_reading_order) for block in blocks]
            document = document.with_section(section, SECTIONS[section], ordered, section in APPENDIX)
    return finished(document, report, [*named, *(name for result in given for name in users_names(result))])


def _warnings(named: Results) -> Iterator[Block]:
    for name, result in named.items():
        if suspect := [finding.seen for finding in result.inflating]:
            yield Paragraph(sentences(*suspect), f"The scores on {name} may be inflated.", "warning")


def _answer(named: Results, key: str) -> Iterator[Block]:
    ranked = ranking(named, key).dropna(subset="mean_rank")
    if len(ranked) > 1:
        best, p = ranked["mean_rank"].iloc[0], friedman(experiment(named, key))
        first = listing(ranked["learner"][ranked["mean_rank"] == best])
        said = (
            f"By {measure(key).in_sentence}, {first} had the best mean rank of the {len(ranked)} learners ({best:.2f})"
        )
        tested = f"Friedman's test that the learners' ranks differ gives {numerals.p_stated(p)}"
        yield Paragraph(sentences(said, tested if p >= 0 else "The ranks were not tested"), tone="answer")
    elif ranked.empty:
        yield Paragraph("The learners are not ranked, because no table has a score for every one of them.")
    for name, result in named.items():
        yield Paragraph(verdict(result), f"{name}.")


def _data(named: Results) -> Iterator[Block]:
    header = ["Table", "Outcome", "Positive class", "Records", "Excluded", "Classes", "Predictors"]
    records = []
    for name, result in named.items():
        flow = Flow.of(result)[0]
        excluded = flow.told(*flow.left_out) if flow.hides(*flow.left_out) else sum(flow.left_out)
        sizes = result.included_rows, excluded, len(result.labels)
        records.append(
            [
                name,
                outcome_called(result) + result.outcome.by_when,
                result.study.positive or numerals.DASH,
                *sizes,
                len(result.predictors),
            ]
        )
    yield Table.of_values("tables", "The tables that were analysed.", header, records)
    for name, result in named.items():
        yield Paragraph(listed_predictors(result), f"Predictors of {name}.", "small")


def _findings(named: Results) -> Iterator[Block]:
    for name, result in named.items():
        if result.findings:
            yield findings_table(result, f"What the automatic checks of {name} found.")


def _methods(named: Results) -> Iterator[Block]:
    """What holds for all the tables is said once, and the rest with the tables that it holds for."""
    topics: dict[str, dict[str, list[str]]] = {}
    for name, result in named.items():
        texts = [
            ("Preparation", preparation(result.study)),
            ("Validation", result.methods[0]),
            ("Preprocessing", preprocessing(result)),
            *((run.name, run.methods) for run in result.runs),
            ("Statistical analysis", statistical_methods(result)),
        ]
        for topic, text in texts:
            for sentence in filter(None, re.split(r"(?<=\.) (?=[A-Z])", text)):
                topics.setdefault(topic, {}).setdefault(sentence, []).append(name)
    for topic, said in topics.items():
        by_tables: dict[tuple[str, ...], list[str]] = {}
        for sentence, names in said.items():
            by_tables.setdefault(tuple(dict.fromkeys(names)), []).append(sentence)
        common = by_tables.pop(tuple(named), [])
        rest = [f"For {listing(names, len(names))}: {' '.join(texts)}" for names, texts in by_tables.items()]
        yield Paragraph(" ".join([*common, *rest]), f"{topic}.")


def _scores(named: Results, key: str, baseline: str | None) -> Iterator[Block]:
    long, printed, ranked = (
        experiment(named, key, baseline),
        experiment_table(named, key, baseline),
        ranking(named, key),
    )
    title = measure(key).in_sentence
    caption = f"Each learner's {title} on each table."
    yield Table.of_printed("experiment", caption, printed, long)
    drawn = long[long["learner"].isin(ranked["learner"])]
    yield from grouped("experiment", drawn, "dataset", "on each table", ranked["learner"].iloc[0])
    yield Table.of_values(
        "ranking",
        "Each learner's mean rank, and its tests against every other learner on every table.",
        ["Learner", "Mean rank", "Wins", "Ties", "Losses"],
        ranked[["learner", "mean_rank", "wins", "ties", "losses"]].to_numpy().tolist(),
    )


def _provenance(named: Results) -> Iterator[Block]:
    records = [
        [name, result.study.source.sha256, result.study.design, result.study.seed] for name, result in named.items()
    ]
    note = sentences(*dict.fromkeys(f"Run with {versions(result)}" for result in named.values()))
    others = dict.fromkeys((each.name, each.sha256) for one in named.values() for each in one.study.source.others)
    records += [[name, sha256, numerals.DASH, numerals.DASH] for name, sha256 in others]
    caption = "The data and settings behind this report."
    yield Table.of_values("provenance", caption, ["Table", "SHA-256", "Design", "Seed"], records, note)
