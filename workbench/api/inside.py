"""Looking inside one model, fitted on all rows: each view is a table, its chart and how to read them."""

from dataclasses import dataclass
from typing import Any

from workbench.api.tables import Table, as_dataset
from workbench.errors import unknown
from workbench.explain.fitted_model import FittedModel
from workbench.registry import MODEL_VIEWS
from workbench.study.planning import plan_for
from workbench.study.refitting import candidate_in, cohort_of, refit
from workbench.study.result import Result
from workbench.study.withholding import with_identifiers_unnamed
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


@dataclass(frozen=True, eq=False, repr=False)
class Inside:
    """A fitted model and its views."""

    model: FittedModel

    def __repr__(self) -> str:
        return f"<Inside {self.model.name}: {', '.join(self.views)}>"

    @property
    def views(self) -> list[str]:
        """The names of those that this model has."""
        return [name for name, kind in MODEL_VIEWS.classes().items() if kind.applies(self.model)]

    def view(self, name: str, **options: str | float | bool | None) -> Shown:
        """Any view by its name. None leaves an option alone."""
        given = {key: value for key, value in options.items() if value is not None}
        return self.kind(name).checked(given, name).show(self.model)

    def kind(self, name: str) -> type[ModelView]:
        """The class of one of `views`, whose fields are its options."""
        if name not in self.views:
            raise unknown(f"view of {self.model.name} called", name, self.views)
        return MODEL_VIEWS.look_up(name)

    def regions(self, x: str | None = None, y: str | None = None, components: bool = False) -> Shown:
        """Over two predictors, by default the most telling, or over the first two principal components."""
        return self.view("regions", x=x, y=y, components=components)

    def margin(self) -> Shown:
        """Each row's score against an SVM's margin."""
        return self.view("margin")

    def weights(self) -> Shown:
        """The weight of each encoded predictor."""
        return self.view("weights")

    def network(self) -> Shown:
        """A network's units and weights."""
        return self.view("network")

    def loss(self) -> Shown:
        """A network's training and validation loss by epoch."""
        return self.view("loss")

    def descent(self) -> Shown:
        """A network's path down its error surface."""
        return self.view("descent")

    def centres(self) -> Shown:
        """An RBF network's centres, as typical patients."""
        return self.view("centres")

    def tree(self, depth: int | None = None) -> Shown:
        """A tree's questions. By default, four levels are drawn."""
        return self.view("tree", depth=depth)


def inside(data: Table, learner: str, **choices: Any) -> Inside:
    """Fit one learner on all rows, with no cross-validation, and open it. `choices` are those of `compare`."""
    dataset = as_dataset(data)
    plan = plan_for(dataset, learners=learner, **choices)
    return Inside(FittedModel.of(refit(with_identifiers_unnamed(plan.cohort), plan.candidates[0])))


def inside_from(result: Result, data: Table, learner: str) -> Inside:
    """Fit one learner of a comparison on all rows, and open it."""
    cohort = with_identifiers_unnamed(cohort_of(result, as_dataset(data)))
    return Inside(FittedModel.of(refit(cohort, candidate_in(result, learner)), result.moved_threshold))
