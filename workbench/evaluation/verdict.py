"""The answer in a few plain sentences."""

from functools import partial
from math import isnan

from workbench.errors import listing
from workbench.evaluation.auc import ONLY_CALLS
from workbench.evaluation.differences import Difference, paired
from workbench.evaluation.estimate import ALPHA
from workbench.evaluation.measures import in_sentence, main_measure
from workbench.evaluation.printing import decimals_for, figure
from workbench.evaluation.scores import estimates
from workbench.evaluation.tables import gives_no_risks, tiny_classes
from workbench.evaluation.winner import contenders, p_against_chance, winner
from workbench.study.result import Result, Run

REGRESSIONS = ("logistic", "linear")
NAMES_LISTED = 5


def verdict(result: Result) -> str:
    """Which learner did best, whether the data can tell it from the others, and how sure that is."""
    runs = contenders(result)
    if not result.runs:
        said = ["No learner finished, so there are no scores."]
    elif not runs:
        measure = main_measure(result)
        reason = _clause(estimates(result, result.runs[0])[measure.key].reason)
        said = [f"The learners cannot be ranked, because there is no {in_sentence(measure)}: {reason}."]
    else:
        said = [_best(result, runs), f"{_standing(result, runs)}{_handicap(result, runs)}."]
    strongest = [finding.text for finding in result.findings if finding.code == "strongest"]
    return " ".join(filter(None, [*_inflated(result), *said, tiny_classes(result), *strongest]))


def _inflated(result: Result) -> list[str]:
    findings = [finding for finding in result.findings if finding.level == "inflates"]
    if not findings:
        return []
    more = len(findings) - 1
    others = f" (and see {more} more {'finding' if more == 1 else 'findings'} of this kind)" if more else ""
    return [f"These scores may be inflated: {_clause(findings[0].seen, findings[0].columns)}{others}."]


def _clause(sentence: str, names: tuple[str, ...] = ()) -> str:
    """A sentence made to follow a colon. A name or an abbreviation keeps its capitals."""
    text = sentence.strip().removesuffix(".")
    return text if text.startswith(names) or text[1:2].isupper() else text[:1].lower() + text[1:]


def _best(result: Result, runs: list[Run]) -> str:
    measure = main_measure(result)
    estimate, title = estimates(result, runs[0])[measure.key], in_sentence(measure)
    shown = partial(figure, decimals=decimals_for(measure.key, estimate.value))
    details = [] if isnan(estimate.low) else [f"95% interval {shown(estimate.low)} to {shown(estimate.high)}"]
    picked = winner(result)
    if picked and shown(picked.corrected) != shown(estimate.value):
        details.append(f"{shown(picked.corrected)} after allowing for picking the best of {len(runs)}")
    score = shown(estimate.value) + (f" ({'; '.join(details)})" if details else "")
    if measure.key == "auc" and result.positive is None:
        title = "mean AUC over the classes"
    level = [run.name for run in runs if estimates(result, run)[measure.key].value == estimate.value]
    if len(runs) == 1:
        text = f"The {title} of {runs[0].name} was {score}"
    else:
        best = "highest" if measure.higher_is_better else "lowest"
        text = f"The {best} {title} was {score}, from {listing(level, NAMES_LISTED)}"
    if result.partial:
        text = f"So far, with repeats still running, {_clause(text)}"
    if result.failures:
        text += f"; {listing([failure.name for failure in result.failures], NAMES_LISTED)} failed"
    return f"{text}."


def _standing(result: Result, runs: list[Run]) -> str:
    """Whether the best beats a guess and, if it does, which of the others it beats."""
    best, key = runs[0], main_measure(result).key
    guess = {"auc": "chance", "accuracy": "always naming the commonest class", "rmse": "predicting the mean"}[key]
    chances = [p_against_chance(result, run) for run in runs]
    if isnan(chances[0]):
        return f"There are too few patients or folds to test whether that is better than {guess}"
    if not any(p < ALPHA for p in chances):
        return f"{'It is not' if len(runs) == 1 else 'No learner is'} shown to do better than {guess}"
    if len(runs) == 1:
        return f"That is better than {guess}"
    against = {
        each.b if each.a == best.name else each.a: each for each in paired(result, key) if best.name in (each.a, each.b)
    }
    beaten = [run for run in runs[1:] if against[run.name].p < ALPHA]
    level = [run for run in runs[1:] if run not in beaten]
    # The gap to quote is the one to the plain regression, where it is not settled, and otherwise the narrowest.
    rival = next((run for run in level if run.family.endswith(REGRESSIONS)), (level or beaten)[0])
    gap = _gap(against[rival.name], best.name, rival.name)
    if not level:
        return f"The data shows {best.name} to be better than {_names(beaten)} {gap}"
    unsettled = f"cannot tell {best.name} from {_names(level, 'or')} {gap}"
    if chances[0] >= ALPHA:
        shown = _names([run for run, p in zip(runs, chances, strict=True) if p < ALPHA])
        return f"The data shows only {shown} to do better than {guess}, and {unsettled}"
    if beaten:
        return f"The data shows {best.name} to be better than {_names(beaten)}, but {unsettled}"
    return f"That is better than {guess}, but the data {unsettled}"


def _handicap(result: Result, runs: list[Run]) -> str:
    """Without this, a learner that makes only calls would seem to rank patients worse than it does."""
    unfair = [run for run in runs[1:] if main_measure(result).key == "auc" and gives_no_risks(run)]
    return f"; {'each of ' * (len(unfair) > 1)}{_names(unfair)} {ONLY_CALLS}" if unfair else ""


def _names(runs: list[Run], word: str = "and") -> str:
    if len(runs) > NAMES_LISTED:  # the plain regression is the one that a reader looks for
        runs = sorted(runs, key=lambda run: not run.family.endswith(REGRESSIONS))
    first, _, last = listing([run.name for run in runs], NAMES_LISTED).rpartition(" and ")
    return f"{first} {word} {last}" if first else last


def _gap(difference: Difference, best: str, rival: str) -> str:
    value, low, high, _ = difference.estimate.cells()
    if difference.a != best:
        value, low, high = -value, -high, -low
    shown = partial(figure, decimals=decimals_for(difference.measure, max(abs(value), abs(low), abs(high))))
    text = f"difference from {rival} {shown(value)}"
    if isnan(low):
        return f"({text})"
    # An interval that leaves out 0 beside "cannot tell" would read as a contradiction without the corrected p.
    corrected = f"; p = {figure(difference.p)} after correcting for all the pairs" * (
        low * high > 0 and difference.p >= ALPHA
    )
    return f"({text}, 95% interval {shown(low)} to {shown(high)}{corrected})"
