"""The table, the flow of its rows, its predictors, and what the audit found."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from workbench.errors import counted, listing
from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.numerals import plain
from workbench.outcomes.classes import Classes
from workbench.report.flow import Box, flow_svg
from workbench.report.privacy import Flow
from workbench.report.sections import follow_up
from workbench.report.sections.preparation import first_boxes, flow_counts
from workbench.study.result import Result
from workbench.study.trained import Trained
from workbench.views.kit.blocks import Block, Figure, Paragraph, Supplement, Table
from workbench.views.kit.names import (
    class_called,
    labelled_finding,
    labelled_method,
    outcome_called,
    outcome_in_sentence,
    row_noun,
)
from workbench.views.kit.wording import (
    PREDICTORS_NAMED,
    PREDICTORS_SAMPLED,
    by_class,
    group_noun,
    grouping,
    included_counts,
    listed_predictors,
    merges_in_words,
    scored_counts,
    scored_rows,
    sentences,
    span,
    state_names,
    trained_counts,
)

LEVELS = {
    "inflates": "May inflate the scores",
    "warning": "For the analyst to judge",
    "acted": "Acted on",
    "note": "Noted",
}


def data(result: Result) -> Iterator[Block]:
    study = result.study
    table = f"The data came from '{study.source.name}'"
    yield Paragraph(sentences(table, inclusion(result), outcome(result), test_inclusion(result), grouping(result)))
    yield _predictors(result)
    boxes = _flow(result)
    yield Figure(
        "flow", f"Flow of {row_noun(result)}s through the analysis.", partial(flow_svg, boxes), _flow_numbers(result)
    )
    roles = pd.DataFrame({"column": result.columns, "role": [result.roles[name] for name in result.columns]})
    yield Supplement("columns", "Every column of the table, and its part in the analysis.", roles)


def inclusion(result: Result) -> str:
    used = "used to develop the models" if result.study.test else "analysed"
    return _kept(result, Flow.of(result)[0], "", used)


def test_inclusion(result: Result) -> str:
    if not result.study.test:
        return ""
    kept = _kept(result, Flow.of(result)[1], " in the test set", "evaluated")
    classes = listing(by_class(result, scored_counts(result)))
    return sentences(kept, classes and f"There were {classes}")


def _kept(result: Result, flow: Flow, where: str, used: str) -> str:
    everyone = f"{_everyone(result, flow)}{where}"
    if not any(flow.left_out):
        return f"All {everyone} were {used}."
    reasons = "; ".join(f"{reason} (n = {flow.told(count)})" for reason, count in _left_out(result, flow))
    hiding = f"Counts under {FEWEST_SHOWN}, and their totals, are given as ranges" if flow.hides(*flow.left_out) else ""
    fates = f"{flow.kept:,} were {used} and {flow.told(*flow.left_out)} excluded"
    return sentences(f"Of the {everyone}, {fates}: {reasons}", hiding)


def _everyone(result: Result, flow: Flow) -> str:
    return f"{flow.told(*flow.whole)} {row_noun(result)}s"


def outcome(result: Result) -> str:
    study = result.study
    if not isinstance(result.outcome, Classes):
        low, middle, high = map(plain, np.quantile(result.held_out.y[scored_rows(result)], [0.25, 0.5, 0.75]))
        spread = f"Among those evaluated, its median was {middle} (quartiles {low} to {high})"
        is_shown = patients(result.held_out).count >= 2 * FEWEST_SHOWN
        return sentences(f"The outcome was {outcome_in_sentence(result)}", spread if is_shown else "")
    cut = "" if study.cut is None else f", cut at {study.cut:g}"
    event = "" if study.positive is None else class_called(result, study.positive)
    recoded = merges_in_words(study.merge)
    if study.timing:
        return sentences(
            f"The outcome was {event}"
            + ("" if outcome_called(result) in event else f", from {outcome_in_sentence(result)}"),
            recoded and f"Its values were recoded, counting {recoded}",
            follow_up.definition(study, result.titles),
            f"There were {listing(by_class(result, included_counts(result)))}",
            follow_up.amount(result),
        )
    return sentences(
        f"The outcome was {outcome_in_sentence(result)}{cut}",
        f"There were {listing(by_class(result, included_counts(result)))}",
        recoded and f"Classes were recoded, counting {recoded}",
        "" if event in ("", outcome_called(result)) else f"The event, or positive class, was {event}",
    )


def fold_sizes(result: Result) -> str:
    """How many rows, and how many events, each model was fitted on and scored on."""
    folds, scored = result.held_out.folds, scored_rows(result).stop
    sizes = [fold.train_rows for fold in folds]
    if result.development:
        cases = "" if result.positive is None else f" ({counted(scored_counts(result)[result.positive], 'event')})"
        return f"The model was evaluated on {counted(scored, row_noun(result))}{cases}."
    fitted, held_out = f"{span(min(sizes), max(sizes))} {row_noun(result)}s", counted(scored, row_noun(result))
    if result.positive is not None:
        events = [fold.train_counts[result.positive] for fold in folds]
        fitted += f" ({span(min(events), max(events))} events)"
        held_out += f" ({counted(scored_counts(result)[result.positive], 'event')})"
    if len(folds) == 1:
        return f"Each learner was fitted on {fitted} and evaluated on {held_out}."
    return f"Each learner was fitted {len(folds):,} times, on {fitted} each time, and evaluated on {held_out} in all."


def findings(result: Result) -> Iterator[Block]:
    if not result.findings:
        yield Paragraph("The automatic checks of the data found nothing to report. They do not replace a review.")
        return
    yield findings_table(result, "What the automatic checks of the data found.")


def findings_table(result: Result, caption: str) -> Table:
    ordered = sorted(result.findings, key=lambda finding: list(LEVELS).index(finding.level))
    rows = [(LEVELS[each.level], labelled_finding(result, each)) for each in ordered]
    return Table("findings", caption, ("Kind", "Finding"), rows)


def _left_out(result: Result, flow: Flow) -> list[tuple[str, int]]:
    reasons = [(each.reason[:1].lower() + each.reason[1:], each.rows) for each in flow.exclusions if each.rows]
    return [(as_criterion(result, reason), rows) for reason, rows in reasons]


def as_criterion(result: Result | Trained, text: str) -> str:
    """A filter, or the reason for an exclusion, as a paper words it."""
    text = text.replace("meet the filter", "meet the criterion").replace("row of a patient", "record of a participant")
    for typed, sign in {" >= ": " ≥ ", " <= ": " ≤ ", " != ": " ≠ "}.items():
        text = text.replace(typed, sign)
    return labelled_method(result, text)


def _predictors(result: Result) -> Paragraph:
    ignored = [result.titles.label(name) for name, role in result.roles.items() if role == "ignored"]
    is_long = len(result.predictors) > PREDICTORS_NAMED and not result.pixels
    rest = "The Excel report and the .zip bundle list them all" if is_long else ""
    unused = f"Not used as predictors: {listing(ignored, PREDICTORS_SAMPLED)}" if ignored else ""
    own = {name: None for run in result.runs for name in run.columns if name not in result.predictors}
    scores = f"Given only to a learner that names it: {listing(map(result.titles.label, own))}" if own else ""
    said = sentences(listed_predictors(result), rest, scores, unused)
    return Paragraph(said, "Predictors." if result.pixels else f"Predictors ({len(result.predictors):,}).")


def _flow(result: Result) -> list[Box]:
    study, folds = result.study, result.held_out.folds
    classes, aside = partial(by_class, result), partial(_aside, result)
    some, scored = partial(counted, noun=row_noun(result)), scored_rows(result).stop
    flow, *tested = Flow.of(result)
    boxes = [*first_boxes(flow, f"{_everyone(result, flow)} in the data set"), *aside(flow)]
    analysed = f"{some(result.included_rows)} {'to develop the models' if study.test else 'analysed'}"
    people = patients(result.held_out)
    whose = (
        [f"from {counted(people.count, group_noun(result)).replace('patient', 'participant')}"]
        if people.grouped
        else []
    )
    evaluated = [*whose, *classes(scored_counts(result))]
    if tested:
        start = first_boxes(tested[0], f"{_everyone(result, tested[0])} in the test set")
        end = Box(f"{some(scored)} evaluated", evaluated)
        return [*boxes, Box(analysed, classes(included_counts(result))), *start, *aside(tested[0]), end]
    if result.development:
        return [*boxes, Box(analysed, evaluated)]
    if result.scheme == "test-set":
        training = Box(f"{folds[0].train_rows:,} to develop the models", classes(trained_counts(result)), True)
        end = Box(f"{some(scored)} held out and evaluated", evaluated)
        return [*boxes, Box(analysed, classes(included_counts(result))), training, end]
    folded = f"each held out in one of {counted(len(folds) // result.held_out.repeats, 'fold')}"
    return [*boxes, Box(analysed, [*evaluated, folded])]


def _aside(result: Result, flow: Flow) -> list[Box]:
    reasons = [f"{reason} (n\xa0=\xa0{flow.told(rows)})" for reason, rows in _left_out(result, flow)]
    return [Box(f"{flow.told(*flow.left_out)} excluded", reasons, aside=True)] if reasons else []


def _flow_numbers(result: Result) -> pd.DataFrame:
    """Without the counts that the figure gives as ranges."""

    def leaving(flow: Flow, table: str, left_out: str) -> list[tuple[str, int]]:
        whole = [] if flow.hides(*flow.left_out) else [(table, sum(flow.whole))]
        return whole + [(f"{left_out}: {why}", rows) for why, rows in _left_out(result, flow) if not flow.hides(rows)]

    flow, *tested = Flow.of(result)
    stages = [
        *flow_counts(flow),
        *leaving(flow, "in the table", "left out"),
        ("analysed", result.included_rows),
        *(
            (f"analysed, of the class {label}", n)
            for label, n in zip(state_names(result), included_counts(result), strict=True)
        ),
        *(flow_counts(tested[0], "test file, ") if tested else []),
        *(leaving(tested[0], "in the test file", "left out of the test file") if tested else []),
        ("scored", scored_rows(result).stop),
    ]
    return pd.DataFrame(stages, columns=["stage", "rows"])
