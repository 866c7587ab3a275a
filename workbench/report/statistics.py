"""The statistical methods of a Result, worded for a paper."""

from workbench.measures.patients import patients
from workbench.report.added_value import added_value_methods
from workbench.study.result import Result
from workbench.study.winner import RESAMPLES, contenders
from workbench.views.kit.names import row_noun
from workbench.views.kit.wording import threshold


def statistical_methods(result: Result) -> str:
    """One paragraph that says only what was done for this Result."""
    same = (
        f"All scores come from held-out predictions, and every learner was evaluated on the same {row_noun(result)}s."
    )
    said = [
        "" if result.development else same,
        *result.outcome.estimation(result.held_out, result.scheme),
        *_threshold(result),
        *result.outcome.assessment(),
        *_corrected_t(result),
        *result.outcome.intervals(result.scheme),
        *_patients(result),
        *_tests(result),
        *added_value_methods(result),
        *_sample_size(result),
    ]
    return " ".join(filter(None, said))


def _threshold(result: Result) -> list[str]:
    if result.positive is None:
        return []
    if result.moved_threshold is not None:
        return [
            f"A patient was called positive from a predicted risk of {result.moved_threshold:g}. This threshold was "
            "chosen after seeing the results, so the figures that depend on it may be optimistic."
        ]
    return [threshold(result)]


def _corrected_t(result: Result) -> list[str]:
    if result.scheme != "folds":
        return []
    said = [
        "The 95% intervals are corrected t intervals (Nadeau and Bengio, 2003), which allow for the overlap of the "
        "training sets; for a pooled measure, a fold's score was its jackknife pseudo-value."
    ]
    if result.held_out.repeats > 1 and len(result.held_out.folds) > result.held_out.repeats:
        said.append("The degrees of freedom were one fewer than the folds of a single repeat.")
    return said


def _patients(result: Result) -> list[str]:
    people = patients(result.held_out)
    if not people.grouped:
        return []
    rows = len(people.of_row) // people.repeats
    return [
        f"The {rows:,} rows that were scored came from {people.count:,} patients or groups of like rows, and "
        "intervals and tests counted those rather than rows."
    ]


def _sample_size(result: Result) -> list[str]:
    if not (result.report.prints("sample-size") and any(line.startswith("sample-size") for line in result.kept)):
        return []
    part = "II" if result.labels else "I"
    return [f"The sample size was set against the criteria for developing a model (Riley et al., 2019, part {part})."]


def _tests(result: Result) -> list[str]:
    count, title = len(result.rivals), result.main_measure.in_sentence
    if count < 2:
        return []
    on_folds = result.scheme == "folds"
    tests = "the corrected t test on paired fold scores" if on_folds else result.outcome.tests(result.scheme)
    said = [f"Learners were compared by {tests}."]
    if count > 2:
        said.append(
            f"Within each measure, p values were corrected by Holm's method over all {count * (count - 1) // 2} pairs "
            "of learners; the intervals of the differences were not."
        )
    gate = ", and only if one of the two beat chance" if on_folds and result.main_measure.rests_on == "ranks" else ""
    said.append(f"One learner was called better than another only at a two-sided p under 0.05 for {title}{gate}.")
    if len(contenders(result)) > 1:
        said.append(
            f"The best learner's {title} was also corrected for its selection, by {RESAMPLES} bootstrap resamples of "
            "the patients' held-out predictions (Tsamardinos et al., 2018)."
        )
    return said
