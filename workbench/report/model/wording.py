"""The facts of a saved model as phrases."""

from workbench.errors import counted, listing
from workbench.numerals import plain
from workbench.outcomes.classes import class_name
from workbench.outcomes.outcome import Outcome
from workbench.study.development import Recalibration
from workbench.study.refitting import candidate_of
from workbench.study.study import Study
from workbench.study.trained import Trained
from workbench.views.kit.wording import filters_in_words, quoted, sentences

CLASSES_NAMED = 8


def learner_title(trained: Trained) -> str:
    return candidate_of(trained.study.learners[0], trained.study.steps).title


def predicts(outcome: Outcome, title: str) -> str:
    """What a model gives, to follow a verb. `title` is what a reader knows the outcome's column as."""
    if outcome.positive is not None:
        return f"the risk of {class_name(title, outcome.positive)}"
    if outcome.labels:
        return f"the probability of each class of {title} ({listing(quoted(outcome.labels), CLASSES_NAMED)})"
    return title


def outcome_coding(study: Study) -> str:
    merged: dict[str, list[str]] = {}
    for old, new in study.merge.items():
        merged.setdefault(new, []).append(old)
    recoded = listing(f"{listing(quoted(old))} as '{new}'" for new, old in merged.items())
    cut = "" if study.cut is None else f", cut at {study.cut:g}"
    return sentences(f"The outcome was the column '{study.target}'{cut}", recoded and f"It counted {recoded}")


def eligibility(study: Study) -> str:
    conditions, _ = filters_in_words(study.filters)
    return f"Participants were eligible if they met {listing(quoted(conditions), 50)}." if conditions else ""


def participants(patients: int, rows: int) -> str:
    return counted(patients, "participant") + (f" ({rows:,} records)" if rows != patients else "")


def developed_in(trained: Trained) -> str:
    return participants(trained.account.patients, trained.rows) if trained.account else counted(trained.rows, "record")


def threshold(trained: Trained) -> str:
    if trained.threshold is None:
        return "It names the most probable class." if trained.labels else ""
    return f"It calls a patient positive from a risk of {trained.threshold:.3g}, {trained.threshold_basis}."


def recalibrated(done: Recalibration, has_classes: bool) -> str:
    """The methods text of one recalibration."""
    added = listing((plain(each, 4) for each in done.intercepts), CLASSES_NAMED)
    what = "log odds" if len(done.intercepts) == 1 else "log probabilities of the classes, in turn,"
    what, how = (what, "maximum likelihood") if has_classes else ("predictions", "least squares")
    change = f"shifted by {added}, with the slope held at 1"
    if done.slope is not None:
        change = f"multiplied by {plain(done.slope, 4)} and shifted by {added}"
    return (
        f"On {done.created[:10]} the model was recalibrated by {how} to {counted(done.rows, 'record')} of "
        f"'{done.table}': its {what} were {change}."
    )
