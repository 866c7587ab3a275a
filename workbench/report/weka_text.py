"""A Result as Weka prints one."""

import textwrap
from collections.abc import Sequence

import numpy as np

from workbench.study.result import Result, Run
from workbench.views.kit.weka_notes import weka_notes
from workbench.weka.text import classes_text, numeric_text, section

PAGE_WIDTH = 100


def weka_text(result: Result, learner: str | None = None, notes: bool = True) -> str:
    """The text for one learner, or for each in turn."""
    suspect = [f"The scores may be inflated. {each.text}" for each in result.findings if each.level == "inflates"]
    failed = [f"{failure.name} failed: {failure.reason}" for failure in result.failures if learner is None]
    parts = [_paragraphs("Warnings", suspect + failed)]
    for run in result.runs if learner is None else [result.run(learner)]:
        parts += [_run_information(result, run), evaluation_text(result, run)]
    parts.append(_paragraphs("Notes", weka_notes(result) if notes else ()))
    return "\n\n".join(filter(None, parts))


def evaluation_text(result: Result, run: Run) -> str:
    return classes_text(result.scored(run), result.labels) if result.labels else numeric_text(result.scored(run))


def _paragraphs(title: str, texts: Sequence[str]) -> str:
    return section(title, ["\n\n".join(textwrap.fill(text, PAGE_WIDTH) for text in texts)]) if texts else ""


def _run_information(result: Result, run: Run) -> str:
    study = result.study
    facts = {
        "Scheme": " | ".join([*study.steps, run.line]),
        "Relation": study.source.name,
        "Instances": result.included_rows,
        "Attributes": len(result.predictors) + 1,
        "Test mode": result.methods[0],
        "Seed": study.seed,
    }
    threshold = result.scored(run).threshold
    if threshold is not None and np.any(threshold != 0.5):
        facts["Threshold"] = f"{study.threshold if result.moved_threshold is None else threshold} for {study.positive}"
    return section("Run information", [f"{name + ':':14}{fact}" for name, fact in facts.items()])
