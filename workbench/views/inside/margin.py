"""Each row's score against a support vector machine's margin."""

from functools import partial

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.inside import DASHED, HEIGHT, WIDTH, rules
from workbench.charts.theme import Chart, Series, themed
from workbench.explain.fitted_model import FittedModel
from workbench.explain.margin import margins
from workbench.views.model_view import ModelView
from workbench.views.view import Shown

BINS = 40


class MarginScores(ModelView):
    name = "margin"
    title = "Margin and support vectors"
    help = "Each row's score against the margin, and which rows are support vectors."
    shows_patients = True

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.margin is not None

    def show(self, model: FittedModel) -> Shown:
        margin, table = model.parts.margin, margins(model)
        assert margin
        if not model.outcome.in_units:
            edges, title = [1.0], "Score towards the patient's own class"
            notes = ["Rows right of the dashed line are clear of the margin. Those left of zero are on the wrong side."]
        else:
            edges, title = [-margin.free_error, margin.free_error], "Error, in standard deviations of the outcome"
            notes = ["Errors between the dashed lines cost the machine nothing."]
        if (kept := margin.support_vectors) is None:
            notes.append(
                f"On a table this large it keeps no support vectors. {len(table):,} of the rows are counted here."
            )
        else:
            notes.append(f"The machine keeps {len(kept):,} of the {model.total:,} rows as its support vectors.")
            if len(model.outputs) > 1:
                notes.append(
                    "There is a machine for each class, so a row can be clear of its own margin and support another."
                )
        return Shown(self.title, table, notes, partial(_chart, _counts(table), edges, title))


def _counts(table: pd.DataFrame) -> pd.DataFrame:
    """A histogram of `margins`: from, to, kind and rows."""
    edges = np.histogram_bin_edges(table["margin"], BINS)
    kinds = {"Support vectors": table["support vector"], "Other rows": ~table["support vector"]}
    parts = [
        pd.DataFrame({"from": edges[:-1], "to": edges[1:], "kind": kind, "rows": np.histogram(margin, edges)[0]})
        for kind, rows in kinds.items()
        if len(margin := table["margin"][rows])
    ]
    return pd.concat(parts, ignore_index=True)


def _chart(counts: pd.DataFrame, edges: list[float], title: str) -> Chart:
    """A histogram with a line at zero and a dashed one at each of `edges`."""
    top = counts.groupby("from")["rows"].cumsum()
    kinds = Series(counts.assign(top=top, bottom=top - counts["rows"]), "kind")
    bars = alt.Chart(kinds.table).mark_rect(x2Offset=-1)
    bars = bars.encode(
        alt.X("from:Q", title=title, axis=alt.Axis(grid=False)),
        alt.X2("to"),
        alt.Y("bottom:Q", title="Rows"),
        alt.Y2("top"),
        color=kinds.colour(legend=len(kinds.labels) > 1),
    )
    chart = bars + rules([0], strokeWidth=2) + rules(edges, strokeDash=DASHED, strokeWidth=1.5)
    return themed(chart.properties(width=WIDTH, height=HEIGHT))
