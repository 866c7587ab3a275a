"""Looking inside one model, fitted on all rows: each view is a table, its chart and how to read them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api.tables import Table, as_dataset
from workbench.data.result_csv import csv_bytes
from workbench.disk.outputs import DOCUMENT
from workbench.errors import WorkbenchError, unknown
from workbench.explain import margin, network, regions
from workbench.explain.centres import centres
from workbench.explain.fitted_model import FittedModel
from workbench.explain.network import Wiring
from workbench.explain.tree import branches, laid_out
from workbench.explain.weights import wiring_of
from workbench.learners.learner import Learner
from workbench.learners.mlp import Mlp, MlpModel
from workbench.learners.rbf import RbfModel
from workbench.learners.search import Search, Searched
from workbench.learners.svm import SvmModel
from workbench.learners.tree import TreeModel
from workbench.options import spell
from workbench.steps.missing import Blanking
from workbench.study.planning import plan_for
from workbench.study.refitting import Refit, candidate_in, cohort_of, refit, threshold_of
from workbench.study.result import Result
from workbench.study.withholding import with_identifiers_unnamed
from workbench.threads import one_blas_thread

TITLES = {
    "regions": "Decision regions",
    "margin": "Margin and support vectors",
    "weights": "Weights",
    "network": "Network",
    "loss": "Loss by epoch",
    "descent": "Gradient descent",
    "centres": "Centres",
    "tree": "Tree",
}
TREE_DEPTH = 4
ENDINGS = ("csv", "svg", "png", "pdf")


@dataclass(frozen=True, eq=False)
class View:
    title: str
    reading: str
    table: pd.DataFrame
    chart: Any

    def to_bytes(self, ending: str) -> bytes:
        """The table as csv, or the chart as svg, png or pdf."""
        from workbench.charts.picture import Picture

        if ending not in ENDINGS:
            raise unknown("format for a view called", ending, ENDINGS)
        if ending == "csv":
            return csv_bytes(self.table)
        picture = Picture(self.chart.to_json(validate=False, indent=None, ensure_ascii=False))
        return picture.svg.encode("utf-8") if ending == "svg" else getattr(picture, ending)

    def save(self, path: str | Path, inputs: Iterable[str | Path] = (), *, overwrite: bool = False) -> None:
        DOCUMENT.write(path, self.to_bytes(Path(path).suffix[1:].casefold()), inputs, overwrite)


class Inside:
    """A fitted model and its views. `views` names those that it has; each is a method of that name."""

    def __init__(self, fit: Refit, moved_threshold: float | None = None) -> None:
        self.name = fit.candidate.name
        self.specimen = FittedModel.of(fit.model, fit.cohort, Blanking.of(fit.training.prepared()[0]))
        self.threshold = threshold_of(fit, moved_threshold)
        self.pair = regions.telling_pair(self.specimen)
        self._wiring = wiring_of(self.specimen)
        learner = _winner(fit)
        self._epsilon = getattr(learner, "epsilon", 0.0)
        # The path needs the training rows, which are not kept.
        with one_blas_thread():  # as in the fit, which the path must repeat exactly
            path = learner.weight_path(fit.training) if isinstance(learner, Mlp) and self.specimen.core else None
            self._surface = path and network.error_surface(path)

    @property
    def predictors(self) -> list[str]:
        return self.specimen.sample.predictors.names

    @property
    def views(self) -> list[str]:
        core, layers = self.specimen.core, len(self._wiring.layers) if self._wiring else 0
        has = {"regions": True, "margin": isinstance(core, SvmModel), "weights": layers == 1, "network": layers > 1}
        has |= dict.fromkeys(("loss", "descent"), isinstance(core, MlpModel))
        has |= {"centres": isinstance(core, RbfModel), "tree": isinstance(core, TreeModel)}
        return [name for name in TITLES if has[name]]

    def view(self, name: str) -> View:
        self._core_for(name)
        method: Callable[[], View] = getattr(self, name)
        return method()

    def regions(self, x: str | None = None, y: str | None = None, components: bool = False) -> View:
        """Over two predictors, by default the most telling, or over the first two principal components."""
        from workbench.charts.inside_planes import regions_chart

        if (x is None) != (y is None) or (components and x is not None):
            raise WorkbenchError("Name a predictor for each of the two axes, or ask for components, or do neither.")
        specimen, threshold = self.specimen, self.threshold or 0
        pair = None if components else self.pair if x is None or y is None else (x, y)
        if pair:
            found = regions.over_predictors(specimen, *pair, threshold)
            text = "The shading is the prediction as these two predictors vary and any others stay at typical values."
        else:
            found = regions.over_components(specimen, threshold)
            text = "The shading is the prediction over the flat slice that passes closest to the patients."
        positive = None if specimen.positive is None else specimen.labels[specimen.positive]
        rows = f"{specimen.total:,} training rows"
        sentences = [
            text,
            f"The solid line is the threshold, {threshold:.3g}." * bool((found.lines["kind"] == "boundary").any()),
            "Dashed lines are the edges of the margin." * bool((found.lines["kind"] == "margin").any()),
            f"The marks are {f'{len(found.points):,} of ' * (len(found.points) < specimen.total)}the {rows}.",
            "Ringed ones are support vectors." * bool(found.points["support"].any()),
            "A patient's own prediction depends on all their values, so it can differ from the shade beneath them.",
        ]
        chart = regions_chart(found, specimen.outcome, positive)
        return View(TITLES["regions"], " ".join(filter(None, sentences)), found.cells, chart)

    def margin(self) -> View:
        from workbench.charts.inside_parts import margin_chart

        core, specimen = self._core_for("margin"), self.specimen
        table = margin.margins(specimen, core)
        edges: tuple[float, ...] = (1,)
        title = "Score towards the patient's own class"
        text = "Rows right of the dashed line are clear of the margin. Those left of zero are on the wrong side."
        if not specimen.labels:
            edges, title = (-self._epsilon, self._epsilon), "Error, in standard deviations of the outcome"
            text = "Errors between the dashed lines cost the machine nothing."
        kept = f"The machine keeps {len(core.vectors):,} of the {specimen.total:,} rows as its support vectors."
        if len(specimen.outputs) > 1:
            kept += " There is a machine for each class, so a row can be clear of its own margin and support another."
        if core.landmarks:
            kept = f"On a table this large it keeps no support vectors. {len(table):,} of the rows are counted here."
        return View(TITLES["margin"], f"{text} {kept}", table, margin_chart(margin.margin_counts(table), edges, title))

    def weights(self) -> View:
        from workbench.charts.inside_parts import MOST_WEIGHTS, weights_chart

        wiring = self._wiring_for("weights")
        table = network.linear_weights(wiring)
        text = (
            f"The score for {_whose(wiring.outputs)} is a weighted sum. Numbers are rescaled first, so their weights "
            "can be compared. Related predictors share their weight, and a weight does not show a cause."
        )
        cut = f" The strongest {MOST_WEIGHTS} are drawn." * (table["predictor"].nunique() > MOST_WEIGHTS)
        cut += f" Only the first {MOST_WEIGHTS} outputs are drawn." * (len(wiring.outputs) > MOST_WEIGHTS)
        return View(TITLES["weights"], text + cut, table, weights_chart(table))

    def network(self) -> View:
        from workbench.charts.inside_parts import network_chart

        found, core = network.network(self._wiring_for("network")), self.specimen.core
        text = (
            "Each line is a weight: the thicker, the larger within its layer. Where a layer has many units, the most "
            "strongly linked are drawn."
        )
        if isinstance(core, MlpModel):
            text = f"The model averages {len(core.nets)} nets, and this is the first. {text}"
        return View(TITLES["network"], text, found.weights, network_chart(found))

    def loss(self) -> View:
        from workbench.charts.inside_parts import loss_chart

        core = self._core_for("loss")
        text = (
            "An epoch is one pass over the training rows. Validation loss is measured on rows that a net did not learn "
            f"from; when it rises, the net is learning noise. The weights of epoch {core.epochs} (dashed) were kept."
        )
        return View(TITLES["loss"], text, table := network.losses(core), loss_chart(table))

    def descent(self) -> View:
        from workbench.charts.inside_planes import surface_chart

        self._core_for("descent")
        assert self._surface
        text = (
            "The first net's weights, epoch by epoch, on their way down the training error. The surface is a slice "
            f"through the kept weights, which holds {self._surface.share:.0%} of their movement. Paler is lower."
        )
        return View(TITLES["descent"], text, self._surface.path, surface_chart(self._surface))

    def centres(self) -> View:
        from workbench.charts.inside_parts import centres_chart

        core, outputs = self._core_for("centres"), _whose(self.specimen.outputs)
        found = centres(self.specimen, core)
        text = (
            f"The network has {len(core.centres):,} centres, each shown as the median of the rows nearest to it. Being "
            f"like a centre adds its weight to the score for {outputs}. Likeness fades over a width of "
            f"{core.width:.3g} standard deviations. The centres with the strongest weights are drawn."
        )
        return View(TITLES["centres"], text, found.table, centres_chart(found.portraits))

    def tree(self, depth: int = TREE_DEPTH) -> View:
        from workbench.charts.inside_parts import tree_chart

        specimen = self.specimen
        table = branches(specimen, self._core_for("tree"))
        nodes = laid_out(table, max(depth, 0))
        text = "Start at the left, and follow the answers that fit the patient. A missing number counts as the median."
        text += f" The risk is that of {_whose(specimen.outputs)}." * (specimen.positive is not None)
        text += " Boxes that end in … have more branches, which the table lists." * bool(nodes["more"].any())
        text += " Values are as the preprocessing steps left them." * (len(specimen.chain.transforms) > 1)
        chart = tree_chart(nodes, bool(specimen.labels), specimen.positive is not None or not specimen.labels)
        return View(TITLES["tree"], text, table, chart)

    def _core_for(self, view: str) -> Any:
        if view not in self.views:
            raise unknown(f"view of {self.name} called", view, self.views)
        return self.specimen.core

    def _wiring_for(self, view: str) -> Wiring:
        self._core_for(view)
        assert self._wiring
        return self._wiring


def _whose(outputs: list[str]) -> str:
    return f"'{outputs[0]}'" if len(outputs) == 1 else "each output"


def _winner(fit: Refit) -> Learner:
    """The learner that made the model: for a search, the rival that won."""
    learner, model = fit.candidate.learner, fit.model
    if not (isinstance(learner, Search) and isinstance(model, Searched)):
        return learner
    won = {key: spell(value) for key, value in model.winner.items()}
    return next(each for each in learner.rivals if won == {key: spell(getattr(each, key)) for key in won})


def inside(data: Table, learner: str, **choices: Any) -> Inside:
    """Fit one learner on all rows, with no cross-validation, and open it. `choices` are those of `compare`."""
    dataset = as_dataset(data)
    plan = plan_for(dataset, learners=learner, **choices)
    return Inside(refit(with_identifiers_unnamed(plan.cohort), plan.candidates[0]))


def inside_from(result: Result, data: Table, learner: str) -> Inside:
    """Fit one learner of a comparison on all rows, and open it."""
    cohort = with_identifiers_unnamed(cohort_of(result, as_dataset(data)))
    return Inside(refit(cohort, candidate_in(result, learner)), result.moved_threshold)
