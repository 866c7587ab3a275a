"""Whether there are enough patients in each class."""

import numpy as np
import pandas as pd

from workbench.data.audit.concern import step_line
from workbench.data.coding import OutcomeCoding
from workbench.data.filters import filter_line
from workbench.data.sample import Sample
from workbench.errors import Finding, Question, Remedy, counted, listing, quoted

RARE, STRAY = 10, 5
FEWEST_EVENTS = 25
# Vittinghoff and McCulloch (2007) found logistic models unreliable under five events a predictor.
EVENTS_A_PREDICTOR = 5
EVENTS_A_SELECTED = 10
FEWEST_SELECTED = 3
# Among hundreds of genes or the like, the signal is spread thinly, so more are kept.
PANEL, FEWEST_OF_A_PANEL = 100, 20


def patients_by_class(sample: Sample) -> np.ndarray:
    if sample.groups is None:
        return np.bincount(sample.y, minlength=sample.classes)
    return np.bincount(
        pd.unique(sample.individuals * sample.classes + sample.y) % sample.classes, minlength=sample.classes
    )


def rare_classes(sample: Sample, labels: tuple[str, ...], target: str, renamed: dict[str, str]) -> list[Finding]:
    """`renamed` gives the class of each label in the file, in whose terms a remedy must speak."""
    counts = np.zeros(0) if sample.response.numeric else patients_by_class(sample)
    rare = {label: int(count) for label, count in zip(labels, counts, strict=True) if 0 < count < RARE}
    used = np.count_nonzero(counts)
    if not rare or used < 3:
        return []
    in_file = [label for label, name in renamed.items() if name in rare]
    remedies = []
    if 1 < len(rare) < used and sum(rare.values()) >= RARE:
        merged = next(name for name in ("other", "other (rare)", "rare classes") if name not in labels or name in rare)
        remedies.append(Remedy(f"Merge them as '{merged}'", merge=tuple((label, merged) for label in in_file)))
    if used - len(rare) >= 2:
        remedies.append(Remedy("Leave their rows out", filters=(filter_line(target, "not in", in_file),)))
    seen = f"Some classes have under {RARE} patients: {listing(f'{label} ({count})' for label, count in rare.items())}."
    done = "They are kept and scored, but a model can hardly learn them and their scores are very uncertain."
    return [Finding("rare-classes", "warning", seen, done, (target,)).offering(*remedies)]


def stray_classes(sample: Sample, target: str, coding: OutcomeCoding, rare_share: float) -> Question | None:
    """Where a few stray cells would turn a rare outcome into one of many classes, which has no threshold."""
    if sample.response.numeric or sample.classes < 3:
        return None
    real = np.flatnonzero(patients_by_class(sample) >= STRAY)
    rows = np.bincount(sample.y)[real]
    if len(real) != 2 or rows.min() >= rare_share * len(sample):
        return None
    classes = [coding.labels[at] for at in real]
    line = filter_line(target, "in", [label for label, name in coding.renamed.items() if name in classes])
    return Question(
        f"Are the other values of {target} classes? Besides {listing(classes)}, it has something else in "
        f"{counted(len(sample) - rows.sum(), 'row')}. With more than two classes each patient is given the most "
        f"probable, so few with '{classes[rows.argmin()]}' would be found. To leave those rows out, use "
        f"--filter {quoted(line)}. To keep them as classes, use --accept rare-classes.",
        [Remedy("Leave those rows out", filters=(line,)), Remedy("Keep them as classes", accept=("rare-classes",))],
    )


def few_events(sample: Sample, labels: tuple[str, ...], reduced: bool) -> list[Finding]:
    """`reduced` says that a step already cuts the number of predictors."""
    if sample.classes == 1:
        return []
    if not sample.response.numeric:
        counts = patients_by_class(sample)
        smaller = [label for label in np.flatnonzero(counts) if label != counts.argmax()]
        events = int(counts[smaller].sum())
        who = (
            f"The class '{labels[smaller[0]]}' has" if len(smaller) == 1 else "All but the largest class have, in all,"
        )
        seen = f"{who} {counted(events, 'patient')}"
    else:
        events = int(sample.individuals.max()) + 1
        seen = f"The table has {counted(events, 'patient')}"
    predictors = len(sample.predictors.columns)
    crowded = events < EVENTS_A_PREDICTOR * predictors
    if events >= FEWEST_EVENTS and not crowded:
        return []
    seen += f". There {'is' if predictors == 1 else 'are'} {counted(predictors, 'predictor')}." if predictors else "."
    if reduced and events >= FEWEST_EVENTS:
        return [Finding("few-events", "note", seen, "A step reduces the predictors inside each fold.")]
    most = max(events // EVENTS_A_SELECTED, FEWEST_OF_A_PANEL if predictors > PANEL else FEWEST_SELECTED)
    remedy = Remedy(f"Select the best {most} predictors inside each fold", steps=(step_line("select", k=most),))
    done = "With so few, expect wide intervals, and a ranking of the learners that may not hold in new patients."
    return [Finding("few-events", "warning", seen, done, remedy=remedy if most < predictors and not reduced else None)]
