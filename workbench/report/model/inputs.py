"""What a model needs to be told of a patient, and what it does where that is missing."""

import pandas as pd

from workbench.data.pixels import Pixels
from workbench.errors import listing
from workbench.fitted import parts
from workbench.report.summary import Json
from workbench.steps.encode import MISSING, Encoding
from workbench.steps.impute import Impute
from workbench.study.refitting import candidate_of
from workbench.study.trained import Trained

MOST_INPUTS, MOST_CATEGORIES = 60, 20
BY_THE_METHODS = "Left to the learner, as the methods describe"


def inputs(trained: Trained) -> list[dict[str, Json]]:
    """A record a predictor: column, label, unit, type, categories, usual and if_missing. An image has one."""
    gaps, records = _gaps(trained), list[dict[str, Json]]()
    pixels = Pixels.in_table([column.name for column in trained.columns], trained.study.source)
    if pixels:
        given = dict.fromkeys(("column", "label"), "image") | {"unit": "", "type": "image"}
        how = BY_THE_METHODS if trained.study.source.images is None else "No prediction is made"
        records.append({**given, "categories": [], "usual": pixels.words.capitalize(), "if_missing": how})
    in_image = set(pixels.columns if pixels else ())
    for at, column in enumerate(trained.columns):
        if column.name in in_image:
            continue
        named = set(column.named_labels)
        seen = [(column.labels or ())[code] for code in trained.ranges.seen[at]]
        records.append(
            {
                "column": column.name,
                "label": trained.titles.label(column.name),
                "unit": trained.conventions.unit(column.name),
                "type": "category" if column.labels is not None else "date" if column.date else "number",
                "categories": [label for label in seen if label in named],
                "usual": trained.ranges.in_words(at, column.date),
                "if_missing": gaps.get(column.name, BY_THE_METHODS),
            }
        )
    return records


def printed_inputs(trained: Trained) -> pd.DataFrame:
    """The first of them, as text for a reader."""
    rows = [
        (
            row.label if row.label == row.column else f"{row.label} [{row.column}]",
            listing(row.categories, MOST_CATEGORIES)
            or f"{'An' if row.type == 'image' else 'A'} {row.type}{row.unit and f' in {row.unit}'}",
            row.usual,
            row.if_missing,
        )
        for row in pd.DataFrame(inputs(trained)[:MOST_INPUTS]).itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["Predictor", "Given as", "Usual values", "If it is missing"])


def _gaps(trained: Trained) -> dict[str, str]:
    """Read from the fitted steps. The first that fills a column's gaps decides."""
    said: dict[str, str] = {}
    for step in candidate_of(trained.study.learners[0], trained.study.steps).steps:
        if isinstance(step, Impute):
            for column in (each for each in trained.columns if not step.columns or each.name in step.columns):
                if step.method in ("median", "mean"):
                    fill = "commonest category" if column.labels else step.method
                    said.setdefault(column.name, f"Taken as the {fill}")
                else:
                    said.setdefault(column.name, "Estimated from the other predictors")
    encodings = [part for part in parts(trained.model) if isinstance(part, Encoding)]
    for encoding in encodings:
        marks, numbers = encoding.indicators, set(encoding.numbers.source.tolist())
        for at, column in enumerate(encoding.inputs):
            own = marks.source == at
            is_marked = (marks.code[own] == MISSING).any()
            if at in numbers:
                text = "Taken as the median" + (", and marked as missing" if is_marked else "")
            elif is_marked or (own.sum() == 1 and marks.otherwise[own][0] == MISSING):
                text = "A category of its own"
            elif (marks.otherwise[own] != MISSING).any():
                text = f"Taken as the {'commoner' if own.sum() == 1 else 'commonest'} category"
            else:
                text = "Taken as none of the categories" if own.any() else "No matter: the model does not use it"
            said.setdefault(column.name, text)
    return said
