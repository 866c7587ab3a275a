"""What is needed to repeat an analysis."""

from collections.abc import Iterator

from workbench.choices import STUDY_OPTIONS
from workbench.errors import listing
from workbench.report.sections import validation
from workbench.report.sections.preparation import hashes
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph, Table

NOT_A_DEVICE = Paragraph("This report comes from a research tool, which is not a medical device.", tone="small")


def provenance(result: Result) -> Iterator[Block]:
    study = result.study
    rows: list[tuple[str, str]] = []
    for title, source in (("Table", study.source), ("Test file", study.test)):
        if source:
            rows += hashes(source, title)
    rows += validation.provenance(result.development) if result.development else []
    settings = study.in_words("\n", result.titles)
    # A title says all that a bare name does.
    learners = (run.called + (f": {run.line}" if " " in run.line else "") for run in result.runs)
    settings[STUDY_OPTIONS["learners"].title] = "\n".join([*learners, *(each.name for each in result.failures)])
    rows += [(title, text) for title, text in settings.items() if text]
    rows += [] if result.moved_threshold is None else [("Threshold, moved afterwards", f"{result.moved_threshold:g}")]
    rows += [("Run at", result.created), ("Versions", versions(result))]
    yield Table("provenance", "The data, settings and software behind this report.", ("Item", "Value"), rows)
    yield NOT_A_DEVICE


def versions(result: Result) -> str:
    return listing(f"{name} {version}" for name, version in result.versions.items())
