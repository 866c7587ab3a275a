"""The methods section of a paper, generated from a Result."""

from workbench.data.audit.concern import counted
from workbench.errors import listing
from workbench.evaluation.methods import statistical_methods
from workbench.report.privacy import publishable
from workbench.report.sections.data import fold_sizes, inclusion, outcome
from workbench.report.sections.provenance import versions
from workbench.report.wording import grouping, quoted, scored_rows, sentences
from workbench.study.result import Result

PREDICTORS_IN_METHODS = 20


def methods_text(result: Result) -> str:
    """Paragraphs to paste into a paper, with an empty line between them."""
    return "\n\n".join(methods_paragraphs(result).values())


def methods_paragraphs(result: Result) -> dict[str, str]:
    """The same paragraphs, each under its heading."""
    result = publishable(result)
    return {
        "Data": _data(result),
        "Validation": _validation(result),
        "Learners": _learners(result),
        "Statistical analysis": statistical_methods(result),
        "Software": _software(result),
    }


def _data(result: Result) -> str:
    names = result.predictors
    named = f": {listing(names, PREDICTORS_IN_METHODS)}" if 0 < len(names) <= PREDICTORS_IN_METHODS else ""
    filters = result.study.filters
    accepted = result.study.accept
    return sentences(
        f"Rows were eligible if they met {listing(quoted(filters), len(filters))}" if filters else "",
        inclusion(result),
        outcome(result),
        f"The learners were given {counted(len(names), 'predictor')}{named}",
        f"A warning that the scores might be inflated was reviewed and set aside for {listing(quoted(accepted))}"
        if accepted
        else "",
    )


def _validation(result: Result) -> str:
    design, *steps = result.methods
    return sentences(
        design,
        f"The test file gave {counted(scored_rows(result).stop, 'row')}" if result.study.test else "",
        grouping(result),
        fold_sizes(result),
        "Preprocessing and any tuning or calibration were learned from the training rows alone",
        *steps,
    )


def _learners(result: Result) -> str:
    count = len(result.runs)
    names = listing((run.name for run in result.runs), count)
    failed = listing(failure.name for failure in result.failures)
    return sentences(
        f"We compared {count} learners: {names}" if count > 1 else f"We evaluated one learner, {names}",
        *(run.methods for run in result.runs),
        failed and f"No results are given for {failed}, which could not be fitted",
    )


def _software(result: Result) -> str:
    weka = "The folds followed those of Weka for that seed" if result.study.preset == "weka" else ""
    return sentences(f"The analysis was run with {versions(result)}, with the random seed {result.study.seed}", weka)
