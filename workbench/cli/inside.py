"""`workbench inside`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from workbench.cli.arguments import File, Overwrite, ReadingOptions, TableOptions
from workbench.cli.printing import paragraph, say
from workbench.errors import WorkbenchError


def inside(
    file: File,
    table: TableOptions,
    reading: ReadingOptions,
    learner: Annotated[str, Option(metavar="SPEC", help="'svm', 'mlp hidden=8', 'tree', or any other learner.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write a figure and a table for each view.")],
    x: Annotated[str | None, Option(metavar="COL", help="The predictor across the decision regions.")] = None,
    y: Annotated[str | None, Option(metavar="COL", help="The predictor up the decision regions.")] = None,
    components: Annotated[bool, Option("--components", help="Draw the regions over two principal components.")] = False,
    views: Annotated[
        list[str] | None, Option("--view", metavar="SPEC", help="Only this view, with any options: 'tree depth=6'.")
    ] = None,
    threshold: Annotated[str | None, Option(metavar="RULE", help="Where the boundary lies. By default, 0.5.")] = None,
    ending: Annotated[Literal["svg", "png", "pdf"], Option("--format", help="The figures' format.")] = "svg",
    overwrite: Overwrite = False,
) -> None:
    """Fit one learner on all rows, and draw what is inside it."""
    from workbench.api.inside import inside as look_inside
    from workbench.disk.outputs import check_folder, make_folder
    from workbench.registry import MODEL_VIEWS

    asked = [MODEL_VIEWS.look_up("".join(line.split()[:1])).parse(line) for line in views or ()]
    options = {view.name: view.model_dump(exclude_unset=True) for view in asked}
    if len(options) < len(asked):
        raise WorkbenchError("A view is named twice, so one would replace the other's files. Use a folder for each.")
    check_folder(
        out, [f"{name}.{each}" for name in options or MODEL_VIEWS for each in (ending, "csv")], [file], overwrite
    )
    opened = look_inside(reading.load(file), learner, threshold=threshold, **table.fields())
    flags = {"regions": {"x": x, "y": y, "components": components}}
    shown = {name: opened.view(name, **flags.get(name, {}) | options.get(name, {})) for name in options or opened.views}
    make_folder(out)
    for name, view in shown.items():
        endings = (ending, "csv") if view.draw else ("csv",)
        for each in endings:
            view.save(out / f"{name}.{each}", [file], overwrite=overwrite)
        say(f"{view.title}: {out / name}.{' and .'.join(endings)}")
        paragraph(view.reading)
        say()
