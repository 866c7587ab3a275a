"""A Result as Weka prints one."""

import textwrap
from collections.abc import Sequence

import numpy as np

from workbench.remembered import remembered
from workbench.study.lines import split_line, without_name
from workbench.study.report import ViewTable
from workbench.study.result import Result, Run
from workbench.views.kit.weka_notes import area_notes, weka_notes
from workbench.views.weka_model import model_texts
from workbench.weka.text import classes_text, numeric_text, section

PAGE_WIDTH = 100


def weka_text(result: Result, notes: bool = True, models: ViewTable | None = None) -> str:
    """The text for each learner in turn. `notes` are those that also stand under the table of scores."""
    suspect = [f"The scores may be inflated. {each.text}" for each in result.inflating]
    failed = [f"{failure.name} failed: {failure.reason}" for failure in result.failures]
    parts, printed = [_paragraphs("Warnings", suspect + failed)], model_texts(models) if models else {}
    for run in result.runs:
        if run.ranks_only:
            parts.append(_paragraphs(run.called, ["Weka's text needs risks, and this score only ranks patients."]))
            continue
        parts.append(_run_information(result, run))
        if run.name in printed:
            parts.append(section("Classifier model (full training set)", [printed[run.name]]))
        parts.append(f"=== {_evaluation(result)} ===\n{evaluation_text(result, run)}")
    said = [*area_notes(result), *(weka_notes(result) if notes else ()), *([models.note] if models else ())]
    return "\n\n".join(filter(None, [*parts, _paragraphs("Notes", said)]))


def _evaluation(result: Result) -> str:
    design = result.study.design.split()[0]
    if result.scheme == "test-set":
        return "Evaluation on test set" if result.study.test else "Evaluation on test split"
    return "Stratified cross-validation" if design == "kfold" and result.labels else "Cross-validation"


@remembered
def evaluation_text(result: Result, run: Run) -> str:
    return classes_text(result.scored(run), result.labels) if result.labels else numeric_text(result.scored(run))


def _paragraphs(title: str, texts: Sequence[str]) -> str:
    return section(title, ["\n\n".join(textwrap.fill(text, PAGE_WIDTH) for text in texts)]) if texts else ""


def _run_information(result: Result, run: Run) -> str:
    study = result.study
    *own_steps, scheme = split_line(without_name(run.line)[0])
    steps = " | ".join([*(() if run.is_score else study.steps), *own_steps])
    facts = {
        "Scheme": scheme,
        **({"Steps": steps} if steps else {}),
        "Relation": study.source.name,
        "Instances": result.included_rows,
        "Attributes": len(run.columns or result.predictors) + 1,
        "Test mode": result.methods[0],
        "Seed": study.seed,
    }
    threshold = result.scored(run).threshold
    if threshold is not None and np.any(threshold != 0.5):
        facts["Threshold"] = f"{study.threshold if result.moved_threshold is None else threshold} for {study.positive}"
    return section("Run information", [f"{name + ':':14}{fact}" for name, fact in facts.items()])
