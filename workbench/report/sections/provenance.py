"""What is needed to repeat an analysis."""

from collections.abc import Iterator

import pandas as pd

from workbench.errors import listing
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph, Table

MOST_NAMED = 50


def provenance(result: Result) -> Iterator[Block]:
    study = result.study
    rows: list[tuple[str, str | int]] = []
    for title, source in (("Table", study.source), ("Test file", study.test)):
        if source:
            rows += [(title, source.name), (f"{title}'s SHA-256", source.sha256)]
            asked = source.reading.model_dump(exclude_defaults=True)
            rows += [(f"{title} read with", ", ".join(f"{key} {value!r}" for key, value in asked.items()))] * bool(
                asked
            )
    rows += [("Seed", study.seed), ("Design", study.design)]
    rows += [("Preset", study.preset)] if study.preset else []
    rows += [("Filter", line) for line in study.filters]
    rows += [("Step", line) for line in study.steps]
    rows += [("Read as categories", listing(study.categories, MOST_NAMED))] if study.categories else []
    rows += [("Kept as predictors", listing(study.keep, MOST_NAMED))] if study.keep else []
    rows += [("Learners", "\n".join(study.learners))]
    rows += [("Threshold", study.rule.line())] if result.positive is not None else []
    rows += [] if result.moved_threshold is None else [("Threshold, moved afterwards", f"{result.moved_threshold:g}")]
    rows += [("Run at", result.created), ("Versions", versions(result))]
    yield Table(
        "provenance",
        "The data, settings and software behind this report.",
        ("Item", "Value"),
        [(item, str(value)) for item, value in rows],
        pd.DataFrame(rows, columns=["Item", "Value"]),
    )
    yield Paragraph("This report comes from a research tool, which is not a medical device.", tone="small")


def versions(result: Result) -> str:
    return listing(f"{name} {version}" for name, version in result.versions.items())
