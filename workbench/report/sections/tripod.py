"""The items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), paraphrased, with what a Result can answer."""

from collections.abc import Iterator

import pandas as pd

from workbench.data.pixels import predictors_in_words
from workbench.errors import listing
from workbench.outcomes.classes import Classes
from workbench.report.document import Document
from workbench.report.sections import follow_up, validation
from workbench.report.sections.answer import scored
from workbench.report.sections.data import as_criterion, fold_sizes, inclusion, outcome, test_inclusion
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph, Table
from workbench.views.kit.names import labelled_method, row_noun
from workbench.views.kit.wording import grouping, quoted, sentences, threshold

ITEMS = {
    "Title and abstract": {
        "1": "A title that shows this is a prediction model study, in whom, and of what outcome",
        "2": "An abstract that follows the checklist for abstracts",
    },
    "Introduction": {
        "3a": "The clinical problem, why a model is wanted, and the models that already exist",
        "3b": "For whom the model is meant, who would use it, and at what point of care",
        "3c": "Known differences in health between social or demographic groups",
        "4": "The aims, and whether a model is being built, tested or both",
    },
    "Methods": {
        "5a": "Where the data came from, why it was chosen, and whom it represents",
        "5b": "When recruitment began and ended, and when follow-up closed",
        "6a": "The care setting, with how many centres and where",
        "6b": "Who could be included",
        "6c": "Treatments given, and how the analysis dealt with them",
        "7": "How the data was checked and prepared",
        "8a": "What the outcome is, and how and when it was established",
        "8b": "Who judged the outcome, if it takes judgement",
        "8c": "Whether those who judged the outcome were blinded",
        "9a": "How the candidate predictors were picked",
        "9b": "What each predictor is, and how and when it was measured",
        "9c": "Who judged the predictors, if they take judgement",
        "10": "Why the study has this size, and whether that is enough",
        "11": "What was done about missing values, and why any data was left out",
        "12a": "Which data served for fitting and which for testing",
        "12b": "How predictors were coded, scaled or transformed",
        "12c": "The kinds of model, how each was built and tuned, and the internal validation",
        "12d": "How variation between centres or other clusters was dealt with",
        "12e": "The measures and plots of performance, and how models were compared",
        "12f": "Any change made to a model because of its evaluation",
        "12g": "How the predictions that were evaluated were made",
        "13": "Any correction for unequal classes, and any recalibration after it",
        "14": "What was done to make the model fair to different groups",
        "15": "What the model gives, and how any threshold was set",
        "16": "How the test data differs from the training data",
        "17": "Ethics approval, and consent or its waiver",
    },
    "Open science": {
        "18a": "Who paid for the study, and what say they had",
        "18b": "The authors' competing interests",
        "18c": "Where to find the protocol, if there is one",
        "18d": "Where the study is registered, if it is",
        "18e": "Whether and how others can get the data",
        "18f": "Whether and how others can get the analysis code",
    },
    "Public involvement": {"19": "What part service users or the public took in the study, if any"},
    "Results": {
        "20a": "How many were included and left out, and how many had the outcome",
        "20b": "The patients' characteristics, with the amount of missing data",
        "20c": "The test patients set beside the training patients",
        "21": "The numbers of patients and events in each analysis",
        "22": "The final model, in a form that others can apply",
        "23a": "Performance with confidence intervals, overall and in key subgroups",
        "23b": "How performance varied between clusters, if that was examined",
        "24": "The updated model and its performance, if there is one",
    },
    "Discussion": {
        "25": "What the results mean beside earlier work, fairness included",
        "26": "The study's weaknesses, and how they bear on the results",
        "27a": "What to do in practice when an input is missing or poor",
        "27b": "What users must do and know to use the model",
        "27c": "What research should come next",
    },
}
AUTHORS = "For the author to write."
SHIFTED = "follow the new shares of the classes"  # as each of Weka's filters that rebalances says of the risks


def tripod(result: Result, document: Document) -> Iterator[Block]:
    """`document` is the report so far: an answer points only to what is really in it."""
    return checklist(answers_of(result, document))


def checklist(answers: dict[str, tuple[str, str]]) -> Iterator[Block]:
    yield Paragraph(
        "TRIPOD+AI (Collins et al., 2024) lists what a paper on a prediction model should report. "
        "Its items are paraphrased below, with what this analysis can supply. The rest is for the author to write, "
        "and only the finished paper can be judged against the published checklist."
    )
    rows: list[tuple[str, ...]] = []
    records = []
    for part, items in ITEMS.items():
        rows.append((part,))
        for number, topic in items.items():
            given, remains = answers.get(number, ("", ""))
            text = sentences(given, remains and f"For the author: {remains}") if given else AUTHORS
            status = "author" if not given else "in part" if remains else "supplied"
            rows.append((number, topic, text))
            records.append((part, number, topic, status, text))
    yield Table(
        "tripod",
        "The TRIPOD+AI items, and what this report supplies.",
        ("Item", "What to report", "In this report"),
        rows,
        pd.DataFrame(records, columns=["part", "item", "what to report", "status", "in this report"]),
        stubs=3,
    )


def answers_of(result: Result, document: Document) -> dict[str, tuple[str, str]]:
    """For each item that the Result bears on: what it supplies, and what is still the author's."""

    def see(*keys: str) -> str:
        sections = {section.key: f"'{section.title}'" for section in document.sections}
        known = {each.key: each.label for each in reversed(document.exhibits())} | sections
        places = [known[key] for key in keys if key in known]
        return f"See {listing(places)}" if places else ""

    study, design, methods = result.study, labelled_method(result, result.methods[0]), see("methods")
    by_site = any(fold.name for fold in result.held_out.folds)
    apart = study.test is not None or by_site or study.design.split()[0] == "time"
    included = sentences(inclusion(result), test_inclusion(result))
    followed = follow_up.amount(result)
    moved = "" if result.moved_threshold is None else threshold(result)
    fitted_here = f"Each prediction came from a model that was fitted in this analysis, without that {row_noun(result)}"
    answers = {
        "6b": (
            f"They had to meet {listing(quoted(as_criterion(result, each) for each in study.filters))}"
            if study.filters
            else "",
            "the study's own criteria",
        ),
        "7": (see("findings", "methods"), "what was done to the data before it was opened here"),
        "8a": (outcome(result), "how and when it was established"),
        "9a": (
            sentences(
                f"The learners were given {predictors_in_words(result.predictors, result.study.source)}", see("data")
            ),
            "why these",
        ),
        "10": (sentences(scored(result), see("sample-size")), "how the size was decided"),
        "11": (sentences(included, methods and f"{methods} for missing values"), "why values are missing"),
        "12a": (sentences(design, grouping(result)), ""),
        "12b": (methods, ""),
        "12c": (see("methods", "options"), "why these learners"),
        "12d": (design if by_site else "", "how the variation between sites was judged"),
        "12e": (methods, "why these measures"),
        "12f": (sentences("No model was refitted or recalibrated on the data that it was evaluated on", moved), ""),
        "12g": (fitted_here, ""),
        "13": _imbalance(result),
        "14": (see("subgroups") and f"Performance was examined in subgroups. {see('subgroups')}", "what followed"),
        "15": (
            sentences(_output(result), threshold(result)),
            "why this threshold" if result.positive is not None else "",
        ),
        "16": (design, "how setting, eligibility, outcome and predictors differ")
        if apart
        else ("Training and test data came from the same data set", ""),
        "18f": (see("provenance") and f"{see('provenance')} for the software and settings", "where to get them"),
        "20a": (
            sentences(included, followed, see("flow")),
            f"{'' if followed else 'any follow-up, and '}who never reached the data set",
        ),
        "20b": (
            see("characteristics"),
            "key dates and treatments" if followed else "key dates, treatments and follow-up",
        ),
        "20c": (see("test-characteristics") and see("characteristics", "test-characteristics"), ""),
        "21": (fold_sizes(result), ""),
        "23a": (see("scores", "figures", "subgroups"), "" if see("subgroups") else "key subgroups"),
        "23b": (see("sites"), ""),
        "24": ("No model was updated", ""),
    }
    return answers | (validation.checklist(result, result.development, see("cohorts")) if result.development else {})


def _output(result: Result) -> str:
    voting = [run.name for run in result.runs if result.scored(run).gives_no_risks and not run.ignores_predictors]
    but = f", but those of {listing(voting)} are only 0 and 1" if voting else ""
    return f"Each model gives {result.outcome.output}{but}"


def _imbalance(result: Result) -> tuple[str, str]:
    if not isinstance(result.outcome, Classes):
        return f"Does not apply: the outcome {result.outcome.being}", ""
    lines = [*result.study.steps, *(step for run in result.runs for step in run.line.split("|")[:-1])]
    balancing = dict.fromkeys(line.strip() for line in lines if line.split()[:1] == ["balance"])
    if balancing:
        return f"Classes were rebalanced in the training data, by {listing(quoted(balancing))}", "why"
    if any(SHIFTED in text for text in (*result.methods, *(run.methods for run in result.runs))):
        return "Classes were rebalanced in the training data, by a filter that the methods describe", "why"
    said = "No step of this analysis rebalanced the classes. The methods name any learner that weights them"
    return said, "anything of the kind that was done to the data before"
