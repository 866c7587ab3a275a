"""Which patients a map's chart and the projector show, and which of their values."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from workbench.data.patient_lists import with_columns
from workbench.maps.projector import projector_files
from workbench.study.fitted_map import AXES, FittedMap
from workbench.study.vectors import Vectors

if TYPE_CHECKING:
    from workbench.charts.maps import Drawing

MOST_DRAWN = 5_000
MOST_HOVERED = 12
MOST_METADATA = 100


def drawing_of(
    made: FittedMap,
    shade: pd.Series | None,
    training: bool,
    ringed: Collection[int],
    placed: pd.DataFrame | None,
    hover: bool,
    images: bool,
) -> "Drawing":
    from workbench.charts.maps import Drawing

    vectors, table = made.vectors, made.points(training)
    if placed is not None:
        placed = placed[["row", *AXES[: made.projection.dimensions]]].dropna()
        placed = placed.sample(min(len(placed), MOST_DRAWN), random_state=vectors.seed)
    table["ringed"] = table["row"].isin(ringed)
    lots = np.random.default_rng(vectors.seed).permutation(len(table))
    table = table.iloc[np.lexsort((lots, table["ringed"]))[-MOST_DRAWN:]]
    rows = table["row"].to_numpy()
    return Drawing(
        table.reset_index(drop=True),
        made.axis_titles(),
        None
        if shade is None
        else shade.reindex(rows).rename(vectors.titles.title(str(shade.name)) if shade.name else None),
        vectors.drawn(rows, _telling(vectors, MOST_HOVERED)).rename(columns=vectors.titles.title) if hover else None,
        vectors.images(rows) if images else None,
        len(lots),
        placed,
        made.region is not None,
        vectors.flattering,
    )


def for_projector(made: FittedMap, training: bool) -> dict[str, bytes]:
    vectors, shown = made.vectors, made.shown(training)
    rows = vectors.rows[shown]
    metadata = with_columns({"row": rows}, vectors.drawn(rows, _telling(vectors, MOST_METADATA)))
    return projector_files(vectors.encoded.values[shown], metadata, vectors.images(rows))


def _telling(vectors: Vectors, most: int) -> list[str]:
    """The outcome and some predictors, but no pixels or identifiers. Those that outlast the steps come first."""
    hidden = {*(vectors.pixels.columns if vectors.pixels else ()), *vectors.identifiers}
    used = set(vectors.encoded.names)
    used |= {name.partition(" = ")[0] for name in used}
    names = sorted((name for name in vectors.predictors.names if name not in hidden), key=lambda n: n not in used)
    return ([] if vectors.outcome is None else [str(vectors.outcome.name)]) + names[: most - 1]
