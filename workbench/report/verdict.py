"""The answer in a few plain sentences."""

from functools import partial
from math import isnan

from workbench.errors import counted, listing
from workbench.measures.auc import ONLY_CALLS, auc
from workbench.measures.concordance import c_index
from workbench.measures.estimate import ALPHA
from workbench.measures.measure import Measure
from workbench.numerals import decimals_for, figure, p_stated
from workbench.report.added_value import added_in_brief, added_value, pair_stated
from workbench.report.sections.validation import beside_development
from workbench.report.usefulness import REGRESSIONS, calibration, prints_alike, simplest, usefulness
from workbench.study.differences import NO_SKILL, Difference, paired
from workbench.study.result import Result, Run
from workbench.study.winner import contenders, p_against_chance, winner
from workbench.views.chosen import cutoffs_found
from workbench.views.kit.names import labelled_finding, learner_in_sentence, without_few
from workbench.views.kit.tables import classes_to_pick

NAMES_LISTED = 5


def whole_answer(result: Result) -> str:
    """The whole answer: the ranking, calibration and net benefit, and the question that only the analyst can answer."""
    strongest = [labelled_finding(result, finding) for finding in result.findings if finding.code == "strongest"]
    said = (verdict, beside_development, added_value, calibration, usefulness, cutoffs)
    return " ".join(filter(None, [*(say(result) for say in said), *strongest]))


def verdict(result: Result) -> str:
    """Which learner did best, whether the data can tell it from the others, and how sure that is."""
    runs = contenders(result)
    if not result.runs:
        said = ["No learner finished, so there are no scores."]
    elif not runs:
        measure = result.main_measure
        reason = _clause(result.main_estimate(result.runs[0]).reason)
        said = [f"The learners cannot be ranked, because there is no {measure.in_sentence}: {reason}."]
    else:
        said = [_best(result, runs), f"{_standing(result, runs)}{_handicap(result, runs)}."]
    means = result.outcome.means(result.held_out)
    return " ".join(filter(None, [*_inflated(result), *said, simplest(result), means, _published(result)]))


def cutoffs(result: Result) -> str:
    """The predictors in which learners marked cut-offs in most folds."""
    learners: dict[tuple[str, ...], list[Run]] = {}
    for run in result.runs:
        if usual := sorted(name for name, count in cutoffs_found(run).items() if 2 * count > len(run.chosen)):
            learners.setdefault(tuple(usual), []).append(run)
    said = [
        f"{_names(runs)} used cut-offs in {listing(map(result.titles.label, names), NAMES_LISTED)}"
        for names, runs in learners.items()
    ]
    where = "In most folds" if len(result.held_out.folds) > 1 else "In training"
    return f"{where}, {'; '.join(said)}." if said else ""


def _published(result: Result) -> str:
    if (found := result.kept.get("published")) is None:
        return ""
    from workbench.views.published import in_answer

    return in_answer(result, found.frame)


def headline(result: Result) -> str:
    """The answer in one short sentence."""
    if not (runs := contenders(result)):
        return "The learners cannot be ranked."
    best, measure, guess = runs[0], result.main_measure, _guess(result)
    value = result.main_estimate(best).value
    score = f"{measure.in_sentence} {figure(value, decimals_for(measure, value))}{_by_when(result)}"
    score += " (counting competing events)" if result.study.competing else ""
    if result.inflating:
        return f"{best.called} has {score}, but that may be inflated."
    if not any(p_against_chance(result, run) < ALPHA for run in runs):
        if not runs[1:]:
            return f"{best.called} has {score}, and {_short_of(result, best)} {guess}."
        return f"The best has {score}, but allowing for {len(runs)} tries, none is shown to do better than {guess}."
    if len(runs) == 1:
        return f"{best.called} does better than {guess}, with {score}."
    if against := added_in_brief(result):
        return against
    if level := [run.called for run in runs[1:] if prints_alike(result, best, run)]:
        return f"{listing([best.called, *level], 3)} are level, with {score}."
    tests = [each.p < ALPHA for each in paired(result, measure) if best.name in (each.a, each.b)]
    if all(tests):
        return f"{best.called} does best, with {score}."
    return (
        f"{best.called} leads with {score}, but the data cannot tell it from {'some' if any(tests) else 'the'} others."
    )


def _by_when(result: Result) -> str:
    return "" if result.main_measure is c_index else result.outcome.by_when


def _guess(result: Result) -> str:
    """The C-index spans all follow-up, so it may beat chance where a score at the horizon does not."""
    return result.outcome.guess(result.scheme) + (" at the horizon" if _by_when(result) else "")


def _inflated(result: Result) -> list[str]:
    if not (findings := result.inflating):
        return []
    first = findings[0]
    others = f" (and see {counted(len(findings) - 1, 'more finding')} of this kind)" if findings[1:] else ""
    seen = result.titles.in_sentence(_clause(without_few(first.seen), first.columns), first.columns)
    return [f"These scores may be inflated: {seen}{others}."]


def _clause(sentence: str, names: tuple[str, ...] = ()) -> str:
    """A sentence made to follow a colon. A name or an abbreviation keeps its capitals."""
    text = sentence.strip().removesuffix(".")
    return text if text.startswith(names) or text[1:2].isupper() else text[:1].lower() + text[1:]


def _best(result: Result, runs: list[Run]) -> str:
    measure = result.main_measure
    estimate, title = result.main_estimate(runs[0]), measure.in_sentence
    shown = partial(figure, decimals=decimals_for(measure, estimate.value))
    details = [] if isnan(estimate.low) else [f"95% interval {shown(estimate.low)} to {shown(estimate.high)}"]
    picked = winner(result)
    if picked and shown(picked.corrected) != shown(estimate.value):
        details.append(f"{shown(picked.corrected)} after allowing for picking the best of {len(runs)}")
    score = shown(estimate.value) + (f" ({'; '.join(details)})" if details else "")
    if measure is auc and classes_to_pick(result):
        title = "mean AUC over the classes"
    level = [learner_in_sentence(run) for run in runs if prints_alike(result, runs[0], run)]
    if len(runs) == 1:
        text = f"The {title} of {level[0]} was {score}"
    else:
        best = "highest" if measure.higher_is_better else "lowest"
        text = f"The {best} {title} was {score}, {'shared by' if level[1:] else 'from'} {listing(level, NAMES_LISTED)}"
    if result.partial:
        text = f"So far, with repeats still running, {_clause(text)}"
    if result.failures:
        text += f"; {listing([failure.title or failure.name for failure in result.failures], NAMES_LISTED)} failed"
    return f"{text}."


def _standing(result: Result, runs: list[Run]) -> str:
    """Whether the best beats a guess and, if it does, which of the others it beats."""
    best, measure, guess = runs[0], result.main_measure, _guess(result)
    chances = [p_against_chance(result, run) for run in runs]
    if isnan(chances[0]):
        return f"There are too few patients or folds to test whether that is better than {guess}"
    if not any(p < ALPHA for p in chances):
        said = f"It {_short_of(result, best)}" if len(runs) == 1 else "No learner is shown to do better than"
        return f"{said} {guess}"
    if len(runs) == 1:
        return f"That is better than {guess}"
    against = {
        each.b if each.a == best.name else each.a: each
        for each in paired(result, measure)
        if best.name in (each.a, each.b)
    }
    beaten = [run for run in runs[1:] if against[run.name].p < ALPHA and not prints_alike(result, best, run)]
    level = [run for run in runs[1:] if run not in beaten]
    # The gap to quote is the one to the plain regression, where it is not settled, and otherwise the narrowest.
    rival = next((run for run in level if run.family.endswith(REGRESSIONS)), (level or beaten)[0])
    is_stated = pair_stated(result) == {best.name, rival.name}
    gap = "" if is_stated else f" {_gap(against[rival.name], measure, best, rival)}"
    name = learner_in_sentence(best)
    if not level:
        return f"The data shows {name} to be better than {_names(beaten)}{gap}"
    unsettled = f"cannot tell {name} from {_names(level, 'or')}{gap}"
    if chances[0] >= ALPHA:
        shown = _names([run for run, p in zip(runs, chances, strict=True) if p < ALPHA])
        return f"The data shows only {shown} to do better than {guess}, and {unsettled}"
    if beaten:
        return f"The data shows {name} to be better than {_names(beaten)}, but {unsettled}"
    return f"That is better than {guess}, but the data {unsettled}"


def _short_of(result: Result, run: Run) -> str:
    """Only a validation shows worse than a guess: cross-validation leans that way wherever there is nothing to find."""
    lead, p = result.outcome.against_guess(result.scored(run))
    return "does worse than" if result.development and lead < 0 and p < ALPHA else "is not shown to do better than"


def _handicap(result: Result, runs: list[Run]) -> str:
    """Without this, a learner that makes only calls would seem to rank patients worse than it does."""
    unfair = [run for run in runs[1:] if result.main_measure is auc and result.scored(run).gives_no_risks]
    return f"; {'each of ' if unfair[1:] else ''}{_names(unfair)} {ONLY_CALLS}" if unfair else ""


def _names(runs: list[Run], word: str = "and") -> str:
    if len(runs) > NAMES_LISTED:  # the plain regression is the one that a reader looks for
        runs = sorted(runs, key=lambda run: not run.family.endswith(REGRESSIONS))
        return f" {word} ".join(listing(map(learner_in_sentence, runs), NAMES_LISTED).rsplit(" and ", 1))
    *others, last = map(learner_in_sentence, runs)  # a name may itself hold an "and"
    return f"{', '.join(others)} {word} {last}" if others else last


def _gap(difference: Difference, measure: Measure, best: Run, rival: Run) -> str:
    value, low, high, _ = difference.estimate.cells()
    if difference.a != best.name:
        value, low, high = -value, -high, -low
    shown = partial(figure, decimals=decimals_for(measure, max(abs(value), abs(low), abs(high))))
    text = f"difference from {learner_in_sentence(rival)} {shown(value)}"
    if isnan(low):
        return f"({text})"
    # An interval that leaves out 0 beside "cannot tell" would read as a contradiction without the corrected p.
    contradicts = low * high > 0 and difference.p >= ALPHA
    corrected = f", uncorrected; {p_stated(difference.p)} after correcting for all the pairs" if contradicts else ""
    corrected += ", but neither is shown to beat chance" if NO_SKILL in difference.estimate.reason else ""
    return f"({text}, 95% interval {shown(low)} to {shown(high)}{corrected})"
