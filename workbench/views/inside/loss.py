"""A network's loss by epoch."""

from functools import partial

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.inside import DASHED, HEIGHT, WIDTH, rules
from workbench.charts.theme import Chart, Series, themed
from workbench.explain.fitted_model import FittedModel
from workbench.views.model_view import ModelView
from workbench.views.view import Shown

MOST_EPOCHS = 1_000


class LossByEpoch(ModelView):
    name = "loss"
    title = "Loss by epoch"
    help = "Training and validation loss by epoch, and the epoch that was kept."

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.losses is not None

    def show(self, model: FittedModel) -> Shown:
        losses = model.parts.losses
        assert losses
        epoch = np.arange(1, len(losses.training) + 1)
        table = pd.DataFrame(
            {"epoch": epoch, "training": losses.training, "validation": losses.validation, "kept": epoch == losses.kept}
        )
        note = (
            "An epoch is one pass over the training rows. Validation loss is measured on rows that a net did not learn "
            f"from; when it rises, the net is learning noise. The weights of epoch {losses.kept} (dashed) were kept."
        )
        return Shown(self.title, table, [note], partial(_chart, table))


def _chart(losses: pd.DataFrame) -> Chart:
    drawn = losses[:: -(-len(losses) // MOST_EPOCHS)].rename(columns=str.capitalize)
    series = Series(drawn.melt("Epoch", ["Training", "Validation"], "rows", "loss"), "rows")
    lines = alt.Chart(series.table).mark_line(point=len(losses) == 1)
    lines = lines.encode(
        alt.X("Epoch:Q", axis=alt.Axis(title="Epoch", tickMinStep=1, format="d", tickCount=min(len(losses), 10))),
        alt.Y("loss:Q", title="Loss", scale=alt.Scale(zero=False)),
        **series.lines(),
    )
    kept = rules(losses.loc[losses["kept"], "epoch"].tolist(), strokeDash=DASHED, strokeWidth=1.5)
    return themed((lines + kept).properties(width=WIDTH, height=HEIGHT))
