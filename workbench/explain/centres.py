"""Inside an RBF network: its centres, as typical patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.errors import counted
from workbench.explain.fitted_model import FittedModel, typical_row
from workbench.learners.parts import Centres
from workbench.neighbours import squared_distances
from workbench.numerals import predictor_value

MOST_CENTRES, MOST_PREDICTORS = 12, 10
FEWEST_DRAWN = 5  # the median of fewer patients is all but one of them


@dataclass(frozen=True, eq=False)
class CentreTables:
    """`table` has a row a centre, highest prediction first: centre, rows, that, width, weights, and each predictor.

    `portraits` is a long table of the centres at both ends and the predictors in which they differ most: centre,
    predictor, text, and for a number its `centile` among the patients.
    """

    table: pd.DataFrame
    portraits: pd.DataFrame


def centre_tables(model: FittedModel, centres: Centres) -> CentreTables:
    """A centre is a mean on the encoded scale. The median of its rows gives it in the file's units, after any steps."""
    raw, distances = model.measured, squared_distances(model.encoded.values, centres.points)
    nearest = distances.argmin(axis=1)
    members = [np.flatnonzero(nearest == at) for at in range(len(centres.points))]
    stand_ins = distances.argmin(axis=0)[:, None]
    described = [rows if len(rows) else stand_ins[at] for at, rows in enumerate(members)]
    typical = np.stack([typical_row(raw.take(rows)) for rows in described])
    # Centres overlap, so a weight's sign says little of the patients near it. Their predictions do.
    predicted = model.predict(model.sample.predictors)
    said, texts, order = _predictions(model, np.stack([predicted[rows].mean(axis=0) for rows in described]))
    sizes, weights = np.array([len(rows) for rows in members]), model.as_shown(centres.weights)

    facts = {"centre": np.arange(len(members)) + 1, "rows nearest": sizes, **said, "width": centres.width}
    facts |= {f"weight for {output}": weights[:, at] for at, output in enumerate(model.outputs)}
    for column, values in zip(raw.columns, typical.T, strict=True):
        is_number = column.labels is None and not column.date
        name = f"{column.name} (predictor)" if column.name in facts else column.name
        facts[name] = values if is_number else [predictor_value(column, value) for value in values]

    large = order[sizes[order] >= FEWEST_DRAWN]
    shown = large if len(large) > 1 else order
    if len(shown) > MOST_CENTRES:
        half = MOST_CENTRES // 2
        shown = shown[:MOST_CENTRES] if model.outcome.leading is None else np.append(shown[:half], shown[-half:])
    centiles = np.stack([_centiles(raw.values, typical[at]) for at in shown])
    differs = np.where(raw.is_category, (typical[shown] != model.typical).std(axis=0) / 2, centiles.std(axis=0))
    noun = "patient" if model.sample.groups is None else "row"
    portraits = [
        (
            f"Centre {at + 1}: {texts[at]}, {counted(sizes[at], noun)}",
            model.titles.title(raw.columns[index].name),
            predictor_value(raw.columns[index], typical[at, index]),
            0.5 if raw.columns[index].labels is not None else centiles[place, index],
        )
        for place, at in enumerate(shown)
        for index in np.argsort(-differs, kind="stable")[:MOST_PREDICTORS]
    ]
    return CentreTables(
        pd.DataFrame(facts).take(order).reset_index(drop=True),
        pd.DataFrame(portraits, columns=["centre", "predictor", "text", "centile"]),
    )


def _predictions(model: FittedModel, means: np.ndarray) -> tuple[dict[str, np.ndarray], list[str], np.ndarray]:
    """Each centre's mean prediction as columns and in words, and the order in which to list the centres."""
    outcome = model.outcome
    if outcome.leading is not None:
        values = means[:, outcome.leading]
        return {outcome.value_name: values}, list(map(outcome.in_brief, values)), np.argsort(-values, kind="stable")
    likeliest, chances = means.argmax(axis=1), means.max(axis=1)
    labels = np.array(outcome.labels, dtype=object)[likeliest]
    texts = [f"{chance:.0%} '{label}'" for chance, label in zip(chances, labels, strict=True)]
    # Each class's surest centre comes before any class's second.
    places = pd.Series(chances).groupby(likeliest).rank(method="first", ascending=False)
    return {"likeliest class": labels, "probability": chances}, texts, np.lexsort((-chances, places))


def _centiles(values: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Where each of a row's values lies among the column's, with ties split evenly."""
    known = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return 0.5 + ((values < row).sum(axis=0) - (values > row).sum(axis=0)) / (2 * known)
