"""Assembling the report of a saved model, and the same facts as plain data."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from math import isfinite
from typing import Any

import pandas as pd

from workbench.errors import listing
from workbench.measures.measure import MEASURES
from workbench.numerals import with_interval
from workbench.report.contents import finished, opened, with_notes
from workbench.report.document import Document, in_reading_order, reworded
from workbench.report.model import wording
from workbench.report.model.equation import equation_blocks, equation_summary
from workbench.report.model.inputs import MOST_CATEGORIES, MOST_INPUTS, inputs, printed_inputs
from workbench.report.references import citing
from workbench.report.sections import follow_up
from workbench.report.sections.data import LEVELS, as_criterion
from workbench.report.sections.provenance import NOT_A_DEVICE
from workbench.report.summary import Json, finding_record
from workbench.study.report import APPENDIX, Report
from workbench.study.trained import Trained
from workbench.views.development import AT_THRESHOLD, SHOWN
from workbench.views.kit import profile
from workbench.views.kit.blocks import Block, Figure, Paragraph, Supplement, Table
from workbench.views.kit.names import labelled_finding, labelled_method, predicted_called
from workbench.views.kit.wording import filters_in_words, quoted, sentences

LEADING = ("auc", "oe_ratio", "slope", "rmse", "r2")
NOT_VALIDATED = "Its fit to that cohort is no validation, and is not reported. To validate it takes other patients."
FINAL = "The final model was fitted in the same way to all participants."
LACKING = (
    "This model was saved by an earlier release, which kept neither the participants' characteristics nor its "
    "dependence on each predictor. Train it again to have them here."
)


def summary(trained: Trained, with_scores: bool = True) -> Iterator[Block]:
    gives = wording.predicts(trained)
    scores = [
        f"{MEASURES[key].in_sentence} {with_interval(value, low, high, MEASURES[key])}"
        for key, value, low, high in _known_scores(trained).itertuples(index=False)
        if key in LEADING and with_scores
    ]
    compared = trained.account.compared if trained.account and scores else 1
    picked = f"It was one of {compared} learners; if it was picked for its score, that is a little optimistic"
    before = "Before it was recalibrated, in" if trained.recalibrations else "In"
    yield Paragraph(
        sentences(
            f"{wording.learner_title(trained)} predicts {gives} from {trained.predictors_in_words}",
            f"It was developed in {wording.developed_in(trained)}",
            f"{before} held-out participants it had {listing(scores)}; 95% intervals are in brackets" if scores else "",
            picked if compared > 1 else "",
            wording.threshold(trained.threshold, trained.threshold_basis, trained.labels),
        ),
        tone="answer",
    )
    if trained.recalibrations:
        yield Paragraph(sentences(*_recalibrations(trained), NOT_VALIDATED), "Recalibrated.", "warning")
    for finding in trained.findings:
        if finding.level == "inflates":
            yield Paragraph(labelled_finding(trained, finding), "Its scores may be inflated.", "warning")
    if trained.account is None:
        yield Paragraph(LACKING, tone="small")


def participants(trained: Trained) -> Iterator[Block]:
    study = trained.study
    criteria = quoted(as_criterion(trained, line) for line in filters_in_words(study.filters)[0])
    yield Paragraph(
        sentences(
            f"The model was fitted to {wording.developed_in(trained)} of '{study.source.name}'",
            f"Participants were eligible if they met {listing(criteria, len(criteria))}" if criteria else "",
            wording.outcome_coding(trained),
            follow_up.definition(study, trained.titles),
            "It applies to patients like these, whose predictors are measured in the same way",
        )
    )
    if account := trained.account:
        table, sizes = account.profile, [("All", account.patients)]
        titles = profile.titles_with_time(study, trained.titles)
        shown = profile.printed(table, titles, sizes, lambda row: [profile.cell(row)], {})
        note = sentences(
            profile.NOTE,
            profile.at_horizon(trained.outcome),
            profile.HIDING if (shown.cells == "hidden").any(axis=None) else "",
            profile.ONCE if account.patients < trained.rows else "",
        )
        yield profile.as_table("cohort", "Characteristics of the development cohort.", shown, table, note)


def performance(trained: Trained) -> Iterator[Block]:
    scores = _known_scores(trained)
    rows = [
        (MEASURES[key].title, with_interval(value, low, high, MEASURES[key]))
        for key, value, low, high in scores.itertuples(index=False)
    ]
    note = sentences(
        trained.methods[0],
        "The scores describe the way in which the model was made, and come from participants whom it had not seen",
        "; ".join(filter(None, (MEASURES[key].spelled_out for key in scores["measure"]))),
    )
    when = ", before recalibration" if trained.recalibrations else ""
    caption = f"Performance in held-out participants of the development cohort{when}."
    yield Table("scores", caption, ("Measure", "Estimate (95% interval)"), rows, trained.scores, note)


def dependence(trained: Trained) -> Iterator[Block]:
    if trained.account is None or (table := trained.account.dependence).empty:
        return
    drawn = table["predictor"].nunique()
    which = "each predictor" if drawn == len(trained.columns) else "the predictors that move it most"
    note = (
        "Each panel has the mean prediction for participants who are all given one value, with all else unchanged, "
        "from the 5th to the 95th centile. It describes the model, and not what a change would do to a patient."
    )
    yield Figure("dependence", f"How the prediction moves with {which}.", partial(_chart, trained, table), table, note)


def needs(trained: Trained) -> Iterator[Block]:
    table = pd.DataFrame(inputs(trained))
    table["categories"] = [listing(each, MOST_CATEGORIES) for each in table["categories"]]
    printed, caption = printed_inputs(trained), "What the model needs of each patient."
    note = (
        "Columns and categories are matched by name. A category that the model has not seen is taken as missing. What "
        "fills a gap was learned in the development cohort."
    )
    note = f"{note} {trained.conventions.recipe.needs(each.name for each in trained.columns)}".strip()
    if len(table) <= MOST_INPUTS:
        yield Table("inputs", caption, list(printed), printed.to_numpy().tolist(), table, note)
        return
    first = f"The first {MOST_INPUTS} of the {len(table):,} predictors that the model needs."
    note += " The Excel report and the .zip bundle list them all."
    yield Table("inputs", first, list(printed), printed.to_numpy().tolist(), None, note)
    yield Supplement("all inputs", caption, table)


def methods(trained: Trained) -> Iterator[Block]:
    return (Paragraph(text, f"{heading}.") for heading, text in methods_paragraphs(trained))


def methods_paragraphs(trained: Trained) -> list[tuple[str, str]]:
    design, *steps, learner = trained.methods
    account, versions = trained.account, listing(f"{name} {version}" for name, version in trained.versions.items())
    paragraphs = [
        ("Preparation", sentences(*(change.method for change in trained.study.source.changes))),
        ("Preprocessing", account.preprocessing if account else sentences(*steps)),
        (
            "Model",
            sentences(
                re.sub(r"^It\b", "The model", learner), FINAL, wording.splines(trained), wording.cutoffs(trained)
            ),
        ),
        ("Recalibration", sentences(*_recalibrations(trained))),
        ("Threshold", wording.threshold(trained.threshold, trained.threshold_basis, trained.labels)),
        ("Estimation of performance", sentences(design, account.statistics if account else "")),
        ("Software", f"The model was made with {versions}. The random seed was {trained.study.seed}."),
    ]
    texts = citing(labelled_method(trained, text) for _, text in paragraphs)
    return [(heading, text) for (heading, _), text in zip(paragraphs, texts, strict=True) if text]


def findings(trained: Trained) -> Iterator[Block]:
    if rows := [(LEVELS[each.level], labelled_finding(trained, each)) for each in trained.findings]:
        yield Table("findings", "What the checks of the development data found.", ("Kind", "Finding"), rows)


def provenance(trained: Trained) -> Iterator[Block]:
    source = trained.study.source
    rows = [("Table", source.name), ("Table's SHA-256", source.sha256)]
    rows += [(title, text) for title, text in trained.study.in_words("\n", trained.titles).items() if text]
    rows += [("Trained at", trained.created)]
    later = [each.study.source for each in trained.recalibrations]
    rows += [("Recalibrated to", f"{each.name}\n{each.sha256}") for each in later]
    yield Table("provenance", "The data and settings behind this model.", ("Item", "Value"), rows)
    yield NOT_A_DEVICE


# In the order in which they are printed. One that has nothing to say of a model is left out.
SECTIONS: dict[str, tuple[str, Callable[[Trained], Iterable[Block]]]] = {
    "answer": ("Summary", summary),
    "data": ("Whom it is for", participants),
    "scores": ("Performance", performance),
    "equation": ("The equation", equation_blocks),
    "inputs": ("What it needs as input", needs),
    "predictors": ("What the prediction depends on", dependence),
    "methods": ("Methods", methods),
    "findings": ("Checks of the data", findings),
    "provenance": ("Reproducing this model", provenance),
}


def model_document(trained: Trained, report: Report) -> Document:
    """Of the `report`, the title and the notes are used."""
    outcome = predicted_called(trained) if trained.labels else trained.titles.label(trained.outcome.column)
    document = opening(trained, report, f"A model that predicts {outcome}")
    first, *others = SECTIONS
    document = with_notes(with_model(document, trained, [first]), report)
    return finished(with_model(document, trained, others), report, model_names(trained))


def opening(trained: Trained, report: Report, title: str) -> Document:
    day = trained.recalibrations[-1].created if trained.recalibrations else trained.created
    return opened(report, title, f"{wording.learner_title(trained)} · {trained.study.source.name}", day)


def with_model(
    document: Document, trained: Trained, keys: Iterable[str], before: str = "", without: Collection[str] = ()
) -> Document:
    """With these sections, less the blocks whose key or lead is among `without`. `before` starts each heading."""
    for key in keys:
        heading, blocks = SECTIONS[key]
        kept = (each for each in blocks(trained) if getattr(each, "key", getattr(each, "lead", "")) not in without)
        ordered = [reworded(each, in_reading_order) for each in kept]
        document = document.with_section(key, before + heading, ordered, key in APPENDIX)
    return document


def recalibration_text(trained: Trained) -> str:
    if not trained.recalibrations:
        return ""
    threshold = "" if trained.threshold is None else wording.threshold(trained.threshold, trained.threshold_basis, ())
    return sentences(_recalibrations(trained)[-1], NOT_VALIDATED, threshold)


def model_names(trained: Trained) -> list[str]:
    """The analyst's own words that the report prints unquoted."""
    titles, study = trained.titles, trained.study
    names = [column.name for column in trained.columns]
    return [*names, str(study.target), *titles.labels.values(), *titles.units.values(), *study.filters, trained.name]


def model_summary(trained: Trained) -> dict[str, Json]:
    """What `show MODEL --json` prints. What is undefined is None."""
    study = trained.study
    return {
        "name": trained.name,
        "target": study.target,
        "positive": study.positive,
        "labels": list(trained.labels),
        "follow_up": study.follow_up,
        "horizon": study.horizon,
        "table": study.source.name,
        "filters": list(study.filters),
        "rows": trained.rows,
        "patients": trained.account.patients if trained.account else None,
        "created": trained.created,
        "threshold": trained.threshold,
        "scores": {
            row.pop("measure"): {key: value if isfinite(value) else None for key, value in row.items()}
            for row in trained.scores.to_dict("records")
        },
        **equation_summary(trained),
        "inputs": inputs(trained),
        "recalibrations": [
            {"table": each.study.source.name, "rows": each.rows, "intercepts": [*each.intercepts], "slope": each.slope}
            for each in trained.recalibrations
        ],
        "findings": list(map(finding_record, trained.findings)),
        "methods": [f"{heading}. {text}" for heading, text in methods_paragraphs(trained)],
    }


def _known_scores(trained: Trained) -> pd.DataFrame:
    """Those that a validation is set beside, in the same order."""
    scores = trained.scores.drop_duplicates("measure").set_index("measure").reindex([*SHOWN, *AT_THRESHOLD])
    return scores.dropna(subset="value").reset_index()


def _recalibrations(trained: Trained) -> list[str]:
    return [wording.recalibrated(each, bool(trained.labels)) for each in trained.recalibrations]


def _chart(trained: Trained, table: pd.DataFrame) -> Any:
    from workbench.charts.dependence import dependence_panels

    outcome = trained.outcome
    predicted = "Predicted risk" if outcome.positive else "Probability" if outcome.labels else "Prediction"
    return dependence_panels(table, trained.titles.title, predicted)
