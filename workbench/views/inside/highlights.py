"""What part of an image drove its score."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.explain.fitted_model import FittedModel
from workbench.views.kit.pictures import HIGHLIGHTS, USUAL_HIGHLIGHTS, check_count, highlights
from workbench.views.model_view import ModelView
from workbench.views.view import Offer, Shown


class Highlights(ModelView):
    name = "highlights"
    title = HIGHLIGHTS
    help = "The parts of an image that raise or lower its prediction."
    shows_patients = True

    rows: tuple[int, ...] | None = Field(
        None, min_length=1, description="The images, counted from 1. By default, some of each class at random."
    )
    label: Annotated[str | None, Offer(lambda model: model.outcome.labels)] = Field(
        None, title="For the risk of", description="By default the positive class, or each image's likeliest."
    )

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.images is not None

    def show(self, model: FittedModel) -> Shown:
        assert model.images is not None
        at = self._asked(model, self.rows) if self.rows else _of_each_class(model)
        patients = model.sample.predictors.take(at)
        return highlights(model.predict, patients, model.images[at], model.row[at], model.outcome, self.label)

    def _asked(self, model: FittedModel, rows: tuple[int, ...]) -> np.ndarray:
        check_count(rows)
        at = pd.Index(model.row).get_indexer(list(rows))
        if (at < 0).any():
            raise WorkbenchError(
                f"Row {rows[at.argmin()]} is not among the {len(model.row):,} training images that are at hand here. "
                "A saved model can show any image, where it scores new patients."
            )
        return at


def _of_each_class(model: FittedModel) -> np.ndarray:
    """The sample is shuffled already, so the classes take turns to give their next."""
    strata = model.sample.strata
    chosen = np.argsort(pd.Series(strata).groupby(strata).cumcount().to_numpy(), kind="stable")[:USUAL_HIGHLIGHTS]
    return chosen[np.argsort(model.sample.y[chosen], kind="stable")]
