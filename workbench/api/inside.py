"""Looking inside one model, fitted on all rows: each view is a table, its chart and how to read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.tables import Table, as_dataset
from workbench.disk.outputs import Inputs, check_folder, make_folder
from workbench.errors import WorkbenchError, unknown
from workbench.explain.fitted_model import FittedModel
from workbench.registry import LEARNERS, MODEL_VIEWS
from workbench.study.lines import LearnerChoice
from workbench.study.planning import plan_for
from workbench.study.refitting import candidate_in, cohort_of, refit
from workbench.study.result import Result
from workbench.study.winner import contenders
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

    def highlights(self, rows: Sequence[int] | None = None, label: str | None = None) -> Shown:
        """The parts of some images that raise or lower their predictions."""
        return self.kind("highlights").checked({"rows": rows, "label": label}, "highlights").show(self.model)

    def tree(self, depth: int | None = None) -> Shown:
        """A tree's questions. By default, four levels are drawn."""
        return self.view("tree", depth=depth)


def worth_opening(result: Result | None, others: bool = True, images: bool = False) -> dict[str, str]:
    """Titles by name: a result's learners and then the `others`. Those that ignore the predictors are a last resort."""
    ranked = [*contenders(result), *result.runs] if result else []
    able = {run.name: candidate_in(result, run.name).learner.abilities for run in ranked if result and not run.is_score}
    titles = {run.name: run.called for run in result.runs} if result else {}
    if others:
        kinds = sorted(LEARNERS.classes().items(), key=lambda pair: not pair[1].abilities.needs_images)
        able |= {name: kind.abilities for name, kind in kinds if name not in able and kind.abilities.suit(images)}
    names = [name for name, abilities in able.items() if not abilities.ignores_predictors] or list(able)
    return {name: titles.get(name) or LEARNERS.look_up(name).title for name in names}


def check_views(
    lines: Iterable[str], folder: Path, ending: str, inputs: Inputs, overwrite: bool
) -> dict[str, dict[str, str | float | bool | None]]:
    """Refuse views, or a folder for them, that cannot work, before anything is fitted. Gives each view's options."""
    asked = [MODEL_VIEWS.look_up("".join(line.split()[:1])).parse(line) for line in lines]
    options = {view.name: view.model_dump(exclude_unset=True) for view in asked}
    if len(options) < len(asked):
        raise WorkbenchError("A view is named twice, so one would replace the other's files. Use a folder for each.")
    check_folder(
        folder,
        [f"{name}.{each}" for name in options or MODEL_VIEWS for each in (ending, "csv", "txt")],
        inputs,
        overwrite,
    )
    return options


def save_views(views: Mapping[str, Shown], folder: Path, ending: str, inputs: list[Path], overwrite: bool) -> None:
    """Write each view's table, and its figure or text if it has one."""
    make_folder(folder)
    for name, view in views.items():
        for each in view.endings(ending):
            view.save(folder / f"{name}.{each}", inputs, overwrite=overwrite)


@spelled_out
def inside(data: Table, learner: LearnerChoice, **choices: Unpack[StudyChoices]) -> Inside:
    """Fit one learner on all rows, with no cross-validation, and open it.

    data: A Dataset, a DataFrame or a file.
    learner: A line such as 'mlp hidden=8', or a scikit-learn estimator.
    """
    dataset = as_dataset(data)
    plan = plan_for(dataset, learners=learner, **choices)
    return Inside(FittedModel.of(refit(with_identifiers_unnamed(plan.cohort), plan.candidates[0])))


def inside_from(result: Result, data: Table, learner: str) -> Inside:
    """Fit one learner of a comparison on all rows, and open it.

    result: The comparison's `result`.
    data: The table that it was made from.
    learner: The learner's name in it.
    """
    cohort = with_identifiers_unnamed(cohort_of(result, as_dataset(data)))
    return Inside(FittedModel.of(refit(cohort, candidate_in(result, learner)), result.moved_threshold))
