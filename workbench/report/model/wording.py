"""The facts of a saved model as phrases."""

from workbench.errors import counted, listing
from workbench.fitted import parts
from workbench.measures.patients import FEWEST_SHOWN
from workbench.numerals import plain, predictor_value
from workbench.steps.encode import Encoding
from workbench.steps.terms import Expanded
from workbench.study.development import Recalibration
from workbench.study.refitting import candidate_of
from workbench.study.trained import Trained
from workbench.views.kit.names import class_called, outcome_in_sentence
from workbench.views.kit.wording import merges_in_words, quoted, sentences

CLASSES_NAMED = 8
FEWEST_BEYOND = 2 * FEWEST_SHOWN  # twice, since the number beyond a cut-off is known only from its share of the rows
RESEARCH_ONLY = "This is a research tool, not a medical device. Do not base a patient's care on it."


def learner_title(trained: Trained) -> str:
    """It names no spline for a number that was kept straight, such as one that is only ever 0 or 1."""
    candidate = candidate_of(trained.study.learners[0], trained.study.steps)
    asked = candidate.learner
    named, straight = dict(asked).get("splines"), _by_knots(trained).get(0)
    if not (named and straight):
        return candidate.title
    curved = tuple(name for name in named if name not in straight)
    fitted = asked.changed(splines=curved, **({} if curved else {"knots": type(asked).model_fields["knots"].default}))
    return candidate.title.replace(asked.proper_name(), fitted.proper_name())


def predicts(trained: Trained) -> str:
    """What a model gives, to follow a verb."""
    if (positive := trained.study.positive) is not None:
        return f"the risk of {class_called(trained, positive)}"
    classes = f"the probability of each class ({listing(quoted(trained.labels), CLASSES_NAMED)}) of "
    return (classes if trained.labels else "") + outcome_in_sentence(trained)


def outcome_coding(trained: Trained) -> str:
    study = trained.study
    recoded = merges_in_words(study.merge)
    cut = "" if study.cut is None else f", cut at {study.cut:g}"
    return sentences(f"The outcome was {outcome_in_sentence(trained)}{cut}", recoded and f"It counted {recoded}")


def _by_knots(trained: Trained) -> dict[int, list[str]]:
    """The numbers with a spline, by the knots that were placed. Tied values can leave fewer than were asked for."""
    names: dict[int, list[str]] = {}
    for terms in (part for part in parts(trained.model) if isinstance(part, Expanded)):
        knots = {terms.columns[curve.column].name: len(curve.knots) for curve in terms.curves}
        for name, count in (knots | dict.fromkeys(terms.straight, 0)).items():
            names.setdefault(count, []).append(name)
    return names


def splines(trained: Trained) -> str:
    said = [
        f"{f'{count} knots' if count else 'a straight line'} for {listing(dict.fromkeys(some), len(some))}"
        for count, some in sorted(_by_knots(trained).items(), reverse=True)
    ]
    return f"It has {', and '.join(said)}." if said else ""


def cutoffs(trained: Trained) -> str:
    """A value is withheld beside a few patients, and after steps, which may change its units or copy those patients."""
    patients = trained.account.patients if trained.account else 0
    is_plain = not candidate_of(trained.study.learners[0], trained.study.steps).steps
    values: dict[str, list[str]] = {}
    for encoding in parts(trained.model):
        if isinstance(encoding, Encoding) and (cuts := encoding.cutoffs):
            for at, value, share in sorted(zip(cuts.source, cuts.value, cuts.share, strict=True)):
                column, is_common = encoding.inputs[at], min(share, 1 - share) * patients >= FEWEST_BEYOND
                text = predictor_value(column, value) if is_common else "a value that few patients pass"
                text = "a record number" if column.name in trained.identifiers else text
                values.setdefault(trained.titles.title(column.name), []).append(text)
    if not values:
        return ""
    if not is_plain:
        return f"It uses cut-offs in {listing(values, len(values))}."
    said = "; ".join(f"{name} at {listing(dict.fromkeys(some), len(some))}" for name, some in values.items())
    return f"It uses cut-offs, which come from the data and are not clinical limits: {said}."


def participants(patients: int | None, rows: int) -> str:
    if patients is None:
        return counted(rows, "record")
    return counted(patients, "participant") + (f" ({rows:,} records)" if rows != patients else "")


def developed_in(trained: Trained) -> str:
    return participants(trained.account.patients if trained.account else None, trained.rows)


def threshold(risk: float | None, basis: str, labels: tuple[str, ...]) -> str:
    if risk is None:
        return "The model names the most probable class." if labels else ""
    return f"The model's threshold is a risk of {risk:.4g}, {basis}."


def recalibrated(done: Recalibration, has_classes: bool) -> str:
    """The methods text of one recalibration."""
    added = listing((plain(each, 4) for each in done.intercepts), CLASSES_NAMED)
    what = "log odds" if len(done.intercepts) == 1 else "log probabilities of the classes, in turn,"
    likelihood = "maximum likelihood, weighted for censoring," if done.study.timing else "maximum likelihood"
    what, how = (what, likelihood) if has_classes else ("predictions", "least squares")
    change = f"shifted by {added}, with the slope held at 1"
    if done.slope is not None:
        change = f"multiplied by {plain(done.slope, 4)} and shifted by {added}"
    return (
        f"On {done.created[:10]} the model was recalibrated by {how} to {counted(done.rows, 'record')} of "
        f"'{done.study.source.name}': its {what} were {change}."
    )
