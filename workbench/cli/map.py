"""`workbench map`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import workbench as wb
from workbench.api.keywords import VECTOR_OPTIONS
from workbench.api.outputs import CSV, DOCUMENT, check_outputs, save_csv
from workbench.cli.arguments import File, Flags, Overwrite, ReadingOptions, TableOptions
from workbench.cli.printing import paragraph, print_findings, print_table
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    import pandas as pd

    from workbench import Dataset
    from workbench.api.maps import MapProgress, PatientMap

ROWS_PRINTED = 12
COLUMNS_PRINTED = 10

Dimensions = Annotated[int | None, Option(metavar="2|3", help="2 for a flat map, 3 for one that can be rotated.")]
ChartFile = Annotated[Path | None, Option(metavar="OUT.png", help="Draw the map: PNG, SVG or PDF, or in 3-D HTML.")]


class VectorOptions(Flags, options=VECTOR_OPTIONS.values()):
    def opened(self, file: Path, reading: ReadingOptions) -> tuple["Dataset", dict[str, Any]]:
        """The table and these keywords. A saved network is opened first, since it says how to read the table."""
        from workbench.api.maps import saved_network

        fields = self.fields()
        if (model := saved_network(fields.get("network"))) is None:
            return reading.load(file), fields
        return model.opened(file, reading.checked()), fields | {"network": model}


@dataclass
class ColourOptions:
    colour: Annotated[str | None, Option(metavar="COL", help="Colour the chart by it, not by the outcome.")] = None
    risk: Annotated[Path | None, Option(metavar="STUDY", help="Colour by a saved study's predictions.")] = None
    error: Annotated[Path | None, Option(metavar="STUDY", help="Colour by a saved study's errors.")] = None
    learner: Annotated[str | None, Option(metavar="NAME", help="Whose. By default, the first learner's.")] = None

    def chosen(self, dataset: "Dataset") -> "str | pd.Series | None":
        if sum(each is not None for each in (self.colour, self.risk, self.error)) > 1:
            raise WorkbenchError("A chart has one colouring. Give only one of --colour, --risk and --error.")
        if saved := self.risk or self.error:
            from workbench.api.maps import saved_colouring

            return saved_colouring(saved, dataset, self.error is not None, self.learner)
        if self.learner:
            raise WorkbenchError("--learner says whose predictions colour the chart, so it needs --risk or --error.")
        return None if self.colour is None else str(dataset.column(self.colour).name)


def map(
    file: File,
    table: TableOptions,
    vectors: VectorOptions,
    colours: ColourOptions,
    reading: ReadingOptions,
    method: Annotated[str, Option(metavar="SPEC", help="pca, tsne or umap: 'tsne perplexity=50'.")] = "tsne",
    dimensions: Dimensions = None,
    out: Annotated[Path | None, Option(metavar="OUT.csv", help="Write the coordinates: row, x, y and z.")] = None,
    chart: ChartFile = None,
    projector: Annotated[Path | None, Option(metavar="FOLDER", help="Write TensorBoard's projector files.")] = None,
    loadings: Annotated[Path | None, Option(metavar="OUT.csv", help="Write all of PCA's loadings.")] = None,
    training: Annotated[bool, Option("--training", help="Include a supervised map's training rows.")] = False,
    place: Annotated[Path | None, Option(metavar="FILE", help="New patients; --out then gets their places.")] = None,
    near: Annotated[int | None, Option(metavar="ROW", help="List this patient's nearest neighbours.")] = None,
    region: Annotated[
        tuple[float, float, float, float] | None, Option(metavar="X X Y Y", help="List the patients in a rectangle.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Map the patients in two or three dimensions."""
    from workbench.api.maps import check_map_files, parse_map

    projection, inputs = parse_map(method, dimensions), [file, place, colours.risk, colours.error]
    check_outputs([(CSV, out), (CSV, loadings), (DOCUMENT, chart)], inputs, overwrite)
    check_map_files(projection.dimensions, chart, projector, inputs, overwrite)
    if loadings and projection.name != "pca":
        raise WorkbenchError("Only PCA has loadings. Add --method pca.")
    dataset, described = vectors.opened(file, reading)
    colour = colours.chosen(dataset)
    made = wb.map(dataset, projection, watch=show_progress, **described, **table.fields())
    new = None if place is None else made.placing(place)
    placed = None if new is None else new.table
    neighbours = None if near is None else made.neighbours(near)
    coordinates = made.coordinates(training) if placed is None else placed
    if out:
        save_csv(coordinates, out, overwrite)
    if loadings:
        save_csv(made.loadings(), loadings, overwrite)
    if chart:
        ringed = () if neighbours is None else neighbours["row"]
        print_findings(
            made.save_chart(
                chart, colour, training=training, ringed=ringed, placed=placed, thumbnails=True, overwrite=overwrite
            )
        )
    if projector:
        made.save_projector(projector, training, overwrite=overwrite)
    _describe(made)
    if new is not None:
        print_findings(new.findings)
    if neighbours is not None:
        print_table(neighbours.iloc[:, :COLUMNS_PRINTED], f"Row {near} and its nearest neighbours")
    if region:
        print_table(made.within(region[:2], region[2:], training).iloc[:, :COLUMNS_PRINTED], "In the rectangle")
    if not (out or chart or projector):
        print_table(
            coordinates.iloc[:ROWS_PRINTED, :COLUMNS_PRINTED],
            "The first coordinates (--out writes them all, --chart draws them)",
        )


def show_progress(progress: "MapProgress") -> None:
    """One line that rewrites itself, where somebody is watching."""
    if sys.stderr.isatty():
        divergence = "" if progress.divergence is None else f", KL divergence {progress.divergence:.3f}"
        line = f"{progress.stage}: {progress.done / progress.total:.0%}{divergence}"
        print(f"{'' if progress.done == progress.total else line:<64}", end="\r", file=sys.stderr, flush=True)


def _describe(made: "PatientMap") -> None:
    paragraph(made.summary())
    paragraph(made.methods())
    print_findings(made.findings)
    if made.projection.name == "pca":
        print_table(made.explained_variance(), "Explained variance")
        print_table(made.loadings().iloc[:ROWS_PRINTED, :COLUMNS_PRINTED], "Largest loadings")
    elif made.projection.name == "tsne":
        first, last = made.divergence()["divergence"].iloc[[0, -1]]
        paragraph(f"The KL divergence went from {first:.3f} to {last:.3f}.")
