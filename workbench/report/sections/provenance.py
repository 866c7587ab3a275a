"""What is needed to repeat an analysis, and what its training chose."""

from collections.abc import Iterator

import pandas as pd

from workbench.errors import listing
from workbench.evaluation.by_fold import chosen_by_fold, chosen_options
from workbench.report.document import Block, Paragraph, Table
from workbench.report.sections.scores import without_repeats
from workbench.study.result import Result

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
    rows += [("Threshold", study.threshold)] if result.positive is not None else []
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


def options(result: Result) -> Iterator[Block]:
    table, by_fold, folds = chosen_options(result), chosen_by_fold(result), len(result.held_out.folds)
    if table.empty:
        return
    numbers = pd.to_numeric(by_fold["value"], errors="coerce")
    yield Table(
        "options",
        "The values that were chosen from the training rows.",
        ("Learner", "Option", "Chosen"),
        without_repeats(table.assign(option=table["option"].str.replace("_", " ")).to_numpy().tolist(), 1),
        by_fold.assign(value=numbers.astype(object).where(numbers.notna(), by_fold["value"])),
        note=f"Each of the {folds:,} training sets made its own choice." if folds > 1 else "",
        stubs=3,
    )
