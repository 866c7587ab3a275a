"""`workbench inside`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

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
    threshold: Annotated[str | None, Option(metavar="RULE", help="Where the boundary lies. By default, 0.5.")] = None,
    ending: Annotated[Literal["svg", "png", "pdf"], Option("--format", help="The figures' format.")] = "svg",
    overwrite: Overwrite = False,
) -> None:
    """Fit one learner on all rows, and draw what is inside it."""
    from workbench.api.inside import TITLES
    from workbench.api.inside import inside as look_inside
    from workbench.disk.outputs import check_folder, make_folder

    check_folder(out, [f"{name}.{each}" for name in TITLES for each in (ending, "csv")], [file], overwrite)
    opened = look_inside(reading.load(file), learner, threshold=threshold, **table.fields())
    make_folder(out)
    for name in opened.views:
        view = opened.regions(x, y, components) if name == "regions" else opened.view(name)
        for path in (out / f"{name}.{ending}", out / f"{name}.csv"):
            view.save(path, [file], overwrite=overwrite)
        say(f"{view.title}: {out / name}.{ending} and .csv")
        paragraph(view.reading)
        say()
