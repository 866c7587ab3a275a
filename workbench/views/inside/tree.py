"""The top of a decision tree, as boxes."""

from functools import partial

from pydantic import Field

from workbench.explain.fitted_model import FittedModel
from workbench.explain.tree import branches
from workbench.views.kit.tree_boxes import boxes_of, labelled, reading, tree_chart
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


class TreeDiagram(ModelView):
    name = "tree"
    title = "Tree"
    help = "The tree's questions, with the rows and the prediction at each node."

    depth: int | None = Field(
        None, ge=0, title="Levels drawn", description="A small tree whole, or else up to four. The table has all."
    )

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.tree is not None

    def show(self, model: FittedModel) -> Shown:
        table = branches(model)
        nodes = boxes_of(model, table, self.depth)
        notes = reading(model, table, nodes)
        if nodes["more"].any():
            notes.append("Boxes that end in … have more branches, which the table lists.")
        return Shown(self.title, table, notes, partial(tree_chart, labelled(nodes, model.titles)))
