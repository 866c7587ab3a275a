"""What sets each cluster apart, in the predictors' own units."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.sample import Column, Predictors

MOST_LABELS = 12
BRANCHES = 30


def profiles(predictors: Predictors, cluster: np.ndarray) -> pd.DataFrame:
    """A row for each cluster and trait: a number, a label, or a missing value. Telling traits come first.

    `value` is the cluster's median, between the quartiles `low` and `high`, or the share of it that has the label.
    `overall` is the same for everyone. `difference` is the cluster's mean less everyone's, in standard deviations.
    """
    traits = _traits(predictors)
    values, is_share = traits.values, traits.is_category
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a cluster may have no value at all
        mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        overall = np.where(is_share, mean, np.nanmedian(values, axis=0))
        tables = []
        for number in np.unique(cluster):
            own = values[cluster == number]
            low, median, high = (np.nanquantile if np.isnan(own).any() else np.quantile)(own, [0.25, 0.5, 0.75], axis=0)
            own_mean = np.nanmean(own, axis=0)
            table = {
                "cluster": number + 1,
                "trait": traits.names,
                "kind": ["share" if c.labels is not None else "date" if c.date else "median" for c in traits.columns],
                "value": np.where(is_share, own_mean, median),
                "low": np.where(is_share, np.nan, low),
                "high": np.where(is_share, np.nan, high),
                "overall": overall,
                "difference": (own_mean - mean) / np.where(spread > 0, spread, np.inf),
            }
            tables.append(pd.DataFrame(table | {"explained": len(own) * table["difference"] ** 2}))
    whole = pd.concat(tables)
    telling = whole.pop("explained").groupby(level=0).sum().sort_values(ascending=False, kind="stable")
    return whole.loc[telling.index].reset_index(drop=True)


def _traits(predictors: Predictors) -> Predictors:
    """Numbers as they are, and a 0-or-1 column for each common label. One of two labels says it all."""
    columns, values = [], []
    for column, known in zip(predictors.columns, predictors.values.T, strict=True):
        missing = np.isnan(known)
        if missing.any():  # whole clusters can be the patients who skipped a test
            columns.append(Column(f"{column.name} is missing", ()))
            values.append(missing)
        if column.labels is None and not missing.all() and np.isin(known[~missing], (0, 1)).all():
            column = replace(column, labels=("0", "1"))  # a share says more than a median of 0
        if column.labels is None:
            columns.append(column)
            values.append(known)
            continue
        codes, counts = np.unique(known[~missing], return_counts=True)
        for code in codes[1:] if len(codes) == 2 else np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_LABELS]]):
            columns.append(replace(column, name=f"{column.name} = {column.labels[int(code)]}"))
            values.append(np.where(missing, np.nan, known == code))
    return Predictors(np.column_stack(values).astype(float), tuple(columns))


def branches(tree: np.ndarray) -> pd.DataFrame:
    """The top of a dendrogram: the four corners of each join. `patients` is set at the foot of each branch."""
    from scipy.cluster.hierarchy import dendrogram

    drawn = dendrogram(tree, BRANCHES, "lastp", no_plot=True)
    sizes = np.concatenate([np.ones(len(tree) + 1), tree[:, 3]])[drawn["leaves"]]
    # SciPy stands its branches at 5, 15, 25 and so on.
    place, height = (np.ravel(drawn["icoord"]) - 5) / 10, np.ravel(drawn["dcoord"])
    join, corner = np.divmod(np.arange(len(place)), 4)
    patients = np.where((height == 0) & (place % 1 == 0), sizes[place.astype(int)], np.nan)
    return pd.DataFrame({"join": join, "corner": corner, "place": place, "height": height, "patients": patients})
