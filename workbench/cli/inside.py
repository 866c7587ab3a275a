"""`workbench inside`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import workbench as wb
from workbench.cli.arguments import File, Overwrite, ReadingOptions, TableOptions
from workbench.cli.printing import paragraph, say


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
    preset: Annotated[Literal["weka"] | None, Option(help="Take the table's columns and classes as Weka does.")] = None,
    ending: Annotated[Literal["svg", "png", "pdf"], Option("--format", help="The figures' format.")] = "svg",
    overwrite: Overwrite = False,
) -> None:
    """Fit one learner on all rows, and draw what is inside it."""
    from workbench.api.inside import check_views, save_views

    options = check_views(views or (), out, ending, [file], overwrite)
    opened = wb.inside(reading.load(file), learner, threshold=threshold, preset=preset, **table.fields())
    flags: dict[str, dict[str, str | float | bool | None]] = {"regions": {"x": x, "y": y, "components": components}}
    shown = {name: opened.view(name, **flags.get(name, {}) | options.get(name, {})) for name in options or opened.views}
    save_views(shown, out, ending, [file], overwrite)
    for name, view in shown.items():
        say(f"{view.title}: {out / name}.{' and .'.join(view.endings(ending))}")
        paragraph(view.reading)
        say()
