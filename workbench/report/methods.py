"""The methods section of a paper, generated from a Result."""

import re

from workbench.data.pixels import predictors_in_words
from workbench.errors import listing
from workbench.learners.framing import AROUND_HORIZON, AT_HORIZON
from workbench.learners.learner import ADAPTED
from workbench.report.document import printable
from workbench.report.journal import journal_words
from workbench.report.privacy import publishable
from workbench.report.references import cited_in, citing
from workbench.report.sections import follow_up, validation
from workbench.report.sections.data import as_criterion, fold_sizes, inclusion, outcome, test_inclusion
from workbench.report.sections.preparation import preparation
from workbench.report.sections.provenance import versions
from workbench.report.statistics import statistical_methods
from workbench.study.result import Result
from workbench.views.kit.names import labelled_method, learner_in_sentence, row_noun, users_names
from workbench.views.kit.wording import grouping, quoted, sentences

PREDICTORS_IN_METHODS = 20
ADAPTING = re.compile(rf"{re.escape(ADAPTED)}.*?inner split[^.]*\.")


def methods_text(result: Result) -> str:
    """Plain paragraphs to paste into a paper, each after its heading, with an empty line between them."""
    reworded = journal_words(users_names(result))
    paragraphs = [f"{heading}. {reworded(text)}" for heading, text in methods_paragraphs(result)]
    sources = cited_in(paragraphs)
    return "\n\n".join([*paragraphs, *(["\n".join(["References.", *sources])] if sources else [])])


def methods_paragraphs(result: Result) -> list[tuple[str, str]]:
    """Each paragraph's heading and text."""
    result = publishable(result).titled
    described = [*_of_learners(result), preprocessing(result), statistical_methods(result)]
    *learners, steps, statistics = citing(labelled_method(result, text) for text in described)
    fitting = [
        ("Validation", _validation(result)),
        ("Preprocessing", steps),
        ("Learners", _learners(result)),
        *zip((run.name for run in result.runs), learners, strict=True),
    ]
    paragraphs = [
        ("Preparation", preparation(result.study)),
        ("Data", _data(result)),
        *(validation.methods(result, result.development) if result.development else fitting),
        ("Statistical analysis", statistics),
        ("Software", f"The analysis was run with {versions(result)}. The random seed was {result.study.seed}."),
    ]
    return [(heading, printable(text)) for heading, text in paragraphs if text]


def _of_learners(result: Result) -> list[str]:
    """Each one's methods. How follow-up was taken, or inputs adapted, is spelled out only for the first."""
    texts = [run.methods for run in result.runs]
    passages = dict.fromkeys((AT_HORIZON.text, AROUND_HORIZON.text), "It used the follow-up in the same way as")
    passages |= dict.fromkeys(ADAPTING.findall(" ".join(texts)), "Its inputs were adapted in the same way as for")
    for passage, likewise in passages.items():
        users = [at for at, text in enumerate(texts) if passage in text]
        for at in users[1:]:
            first = learner_in_sentence(result.runs[users[0]])
            texts[at] = texts[at].replace(passage, f"{likewise} {first}.")
    return texts


def preprocessing(result: Result) -> str:
    """The shared steps, and then the encoding that our own learners do for themselves."""
    steps, encoding = (*result.methods[1:], follow_up.selection(result)), result.encoding
    fitted = [run for run in result.runs if not (run.ignores_predictors or run.is_score)]
    ours = [learner_in_sentence(run) for run in fitted if run.encodes and encoding not in run.methods]
    if not ours or encoding in steps:
        return sentences(*steps)
    whose = "" if len(ours) == len(fitted) else f"The following was done for {listing(ours, len(ours))}"
    return sentences(*steps, whose, encoding)


def _data(result: Result) -> str:
    names, source = list(map(result.titles.title, result.predictors)), result.study.source
    named = (
        f": {listing(names, PREDICTORS_IN_METHODS)}"
        if 0 < len(names) <= PREDICTORS_IN_METHODS and not result.pixels
        else ""
    )
    filters = [as_criterion(result, line) for line in result.study.filters]
    has_own = any(run.columns and not run.is_score for run in result.runs)
    accepted = list(map(result.titles.label, result.study.accept))
    given = "The model uses" if result.development else "The learners were given"
    doubt = "about units or codes" if result.development else "that the scores might be inflated"
    return sentences(
        f"{row_noun(result).capitalize()}s were eligible if they met {listing(quoted(filters), len(filters))}"
        if filters
        else "",
        inclusion(result),
        outcome(result),
        f"{given} {predictors_in_words(result.predictors, source)}{named}" if names else "",
        source.images.method if source.images else "",
        "Where a learner's description names its own, it was given only those" if has_own else "",
        f"A warning {doubt} was reviewed and set aside for {listing(quoted(accepted))}" if accepted else "",
    )


def _validation(result: Result) -> str:
    return sentences(
        labelled_method(result, result.methods[0]),
        test_inclusion(result),
        grouping(result),
        fold_sizes(result),
        "Preprocessing and any tuning or calibration were learned from the training data alone",
    )


def _learners(result: Result) -> str:
    count = len(result.rivals)
    names = listing(map(learner_in_sentence, result.rivals), count)
    blind = listing(learner_in_sentence(run) for run in result.runs if run not in result.rivals)
    failed = listing(failure.name for failure in result.failures)
    return sentences(
        f"We compared {count} learners: {names}" if count > 1 else f"We evaluated one learner, {names}",
        blind and f"As a baseline that ignores the predictors, {blind} is shown but not counted among them",
        failed and f"No results are given for {failed}, which could not be fitted",
    )
