"""Inside an RBF network: its centres, as typical patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.explain.fitted_model import FittedModel, typical_row
from workbench.learners.parts import Centres
from workbench.neighbours import squared_distances
from workbench.numerals import predictor_value

MOST_CENTRES, MOST_PREDICTORS = 12, 10


@dataclass(frozen=True, eq=False)
class CentreTables:
    """`table` has a row a centre, highest weight first: centre, rows, width, its weights, and each predictor.

    `portraits` is a long table of the strongest centres and the predictors in which they differ most: centre,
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
    typical = np.stack([typical_row(raw.take(rows if len(rows) else stand_ins[at])) for at, rows in enumerate(members)])
    weights = model.as_shown(centres.weights)
    strongest = weights.argmax(axis=1)
    weight = weights.max(axis=1)
    order = np.argsort(-weight, kind="stable")

    facts = {"centre": np.arange(len(members)) + 1, "rows nearest": list(map(len, members)), "width": centres.width}
    facts |= {f"weight for {output}": weights[:, at] for at, output in enumerate(model.outputs)}
    for column, values in zip(raw.columns, typical.T, strict=True):
        plain = column.labels is None and not column.date
        name = f"{column.name} (predictor)" if column.name in facts else column.name
        facts[name] = values if plain else [predictor_value(column, value) for value in values]

    shown = order
    if len(order) > MOST_CENTRES:
        half = MOST_CENTRES // 2
        shown = order[:MOST_CENTRES] if weights.shape[1] > 1 else np.concatenate([order[:half], order[-half:]])
    centiles = np.stack([_centiles(raw.values, typical[at]) for at in shown])
    differs = np.where(raw.is_category, (typical[shown] != model.typical).std(axis=0) / 2, centiles.std(axis=0))
    towards = [f" for {model.outputs[at]}" if weights.shape[1] > 1 else "" for at in strongest]
    portraits = [
        (
            f"Centre {at + 1}: {weight[at]:+.2g}{towards[at]}",
            raw.columns[index].name,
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


def _centiles(values: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Where each of a row's values lies among the column's, with ties split evenly."""
    known = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return 0.5 + ((values < row).sum(axis=0) - (values > row).sum(axis=0)) / (2 * known)
