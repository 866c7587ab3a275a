"""What the report of a validation says in place of what a comparison's says of fitting."""

from collections.abc import Iterator

from workbench.data.pixels import predictors_in_words
from workbench.measures.calibration import mean_error
from workbench.numerals import with_interval
from workbench.report.model import wording
from workbench.study.development import Development
from workbench.study.result import Result
from workbench.views.kit.blocks import Paragraph
from workbench.views.kit.names import labelled_finding, learner_in_sentence, without_few
from workbench.views.kit.wording import sentences

# A reader of the summary must know of these, since the scores may mean something else.
CAUTIONS = (
    *("few-events", "reversed", "test-values", "unseen-labels", "lifted-filter", "no-group", "absent-classes"),
    *("test-patients", "test-rows"),
)
DEVELOPMENT = "Development of the model"
LACKING = "The model was saved by an earlier release, which did not keep the development cohort's characteristics."


def beside_development(result: Result, with_score: bool = True) -> str:
    if result.development is None:
        return ""
    measure, scores = result.main_measure, result.development.scores.set_index("measure").dropna(subset="value")
    if measure.key not in scores.index:
        return ""
    before = ", before it was recalibrated," if result.development.recalibrations else ""
    value, low, high = scores.loc[measure.key]
    then = f"In development{before} its {measure.in_sentence} was {with_interval(value, low, high, measure)}"
    return sentences(then if with_score else "", _on_average(result))


def _on_average(result: Result) -> str:
    """For a number. The slope alone would pass predictions that are all too high."""
    if result.labels:
        return ""
    value, low, high, _ = mean_error.estimate(result.scored(result.runs[0])).cells()
    said = f"Here, the mean of observed less predicted values was {with_interval(value, low, high, mean_error)}"
    fault = "high" if high < 0 else "low" if low > 0 else ""
    return f"{said}, so the predictions were too {fault}." if fault else f"{said}."


def cautions(result: Result) -> Iterator[Paragraph]:
    if result.development is None:
        return
    found = (each for each in result.findings if each.code in CAUTIONS and each.level == "warning")
    if said := [labelled_finding(result, each) for each in found]:
        yield Paragraph(sentences(*said), "Take care.", "warning")
    if result.development.profile is None:
        yield Paragraph(LACKING, tone="small")
    for finding in result.development.findings:
        if finding.level == "inflates":
            yield Paragraph(without_few(finding.seen), "The model's development had a warning.", "warning")


def model(result: Result, development: Development) -> str:
    """What was validated, and where it came from."""
    whom = wording.participants(development.patients, development.rows)
    return sentences(
        f"We validated {learner_in_sentence(result.runs[0])}, developed on {development.created[:10]} in {whom} of "
        f"'{development.study.source.name}'",
        *(wording.recalibrated(each, bool(result.labels)) for each in development.recalibrations),
    )


def methods(result: Result, development: Development) -> list[tuple[str, str]]:
    """The paragraphs between that on the data and that on the statistics."""
    threshold = wording.threshold(development.threshold, development.threshold_basis, development.labels)
    applied = "The outcome was read, and missing predictors were dealt with, as in development"
    made = [text for heading, text in development.methods if heading in ("Preparation", "Preprocessing", "Model")]
    return [
        ("Validation", sentences(model(result, development), result.methods[0], applied, threshold)),
        (DEVELOPMENT, sentences(*made)),
    ]


def provenance(development: Development) -> list[tuple[str, str]]:
    source = development.study.source
    return [
        ("Model trained at", development.created),
        ("Development table", source.name),
        ("Development table's SHA-256", source.sha256),
        *(("Model recalibrated at", each.created) for each in development.recalibrations),
    ]


def checklist(result: Result, development: Development, cohorts: str) -> dict[str, tuple[str, str]]:
    """The answers to TRIPOD+AI that differ. `cohorts` points to the table of both."""
    updates = sentences(*(wording.recalibrated(each, bool(result.labels)) for each in development.recalibrations))
    return {
        "4": ("An existing model was evaluated", "the aims"),
        "9a": (
            f"The model's {predictors_in_words(result.predictors, result.study.source)} were fixed in development",
            "",
        ),
        "12a": ("All the data served for testing", ""),
        "12c": (model(result, development), "a reference to its development"),
        "12g": (result.methods[0], ""),
        "13": ("Nothing was fitted, so no classes were rebalanced here", ""),
        "16": (cohorts or "The two cohorts came from other data", "how setting, outcome and predictors differ"),
        "20c": (cohorts, ""),
        "24": (updates or "No model was updated in this analysis", ""),
    }
