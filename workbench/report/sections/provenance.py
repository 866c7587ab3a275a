"""What is needed to repeat an analysis, and what its training chose."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from workbench.errors import listing
from workbench.report.document import Block, Paragraph, Table
from workbench.study.result import Result

VALUES_LISTED = 4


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
    rows += [("Learner", line) for line in study.learners]
    rows += [("Threshold", study.threshold)] if result.positive is not None else []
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
    folds, rows, by_fold = result.held_out.folds, [], []
    for run in result.runs:
        chosen = [dict(each) for each in run.chosen]
        if run.thresholds is not None:
            chosen = [each | {"threshold": float(cut)} for each, cut in zip(chosen, run.thresholds, strict=True)]
        names = list(dict.fromkeys(name for each in chosen for name in each))
        for name in names:
            values = [each[name] for each in chosen if name in each]
            rows.append((run.name if name == names[0] else "", name.replace("_", " "), _spread(values)))
        for fold, each in zip(folds, chosen, strict=True):
            by_fold += [(run.name, fold.repeat, fold.number, name, value) for name, value in each.items()]
    if rows:
        yield Table(
            "options",
            "The values that were chosen from the training rows.",
            ("Learner", "Option", "Chosen"),
            rows,
            pd.DataFrame(by_fold, columns=["learner", "repeat", "fold", "option", "value"]),
            note=f"Each of the {len(folds):,} training sets made its own choice." if len(folds) > 1 else "",
            stubs=3,
        )


def _spread(values: Sequence[float | str]) -> str:
    """One value; or a few, each with how often it was chosen; or the median and range of many."""
    counts = Counter(map(_shown, values))
    if len(counts) == 1:
        return next(iter(counts))
    if len(counts) <= VALUES_LISTED or any(isinstance(value, str) for value in values):
        return listing(f"{value} (in {count:,})" for value, count in counts.most_common())
    least, median, most = (_shown(each) for each in np.quantile(np.array(values, dtype=float), [0, 0.5, 1]))
    return f"median {median}, from {least} to {most}"


def _shown(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
