"""`workbench cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import workbench as wb
from workbench.api.outputs import CSV, DOCUMENT, check_outputs, save_csv
from workbench.cli.arguments import AsJson, File, Overwrite, ReadingOptions, TableOptions
from workbench.cli.map import ROWS_PRINTED, ChartFile, Dimensions, VectorOptions, show_progress
from workbench.cli.printing import paragraph, print_findings, print_json, print_table


def cluster(
    file: File,
    table: TableOptions,
    vectors: VectorOptions,
    reading: ReadingOptions,
    method: Annotated[str, Option(metavar="SPEC", help="kmeans, mixture or hierarchical, with options.")] = "kmeans",
    k: Annotated[int | None, Option("--k", metavar="K", help="How many. By default, the silhouette chooses.")] = None,
    out: Annotated[Path | None, Option(metavar="OUT.csv", help="Write each row's cluster.")] = None,
    profiles: Annotated[Path | None, Option(metavar="OUT.csv", help="Write every cluster's profile.")] = None,
    chart: ChartFile = None,
    on_map: Annotated[str, Option("--map", metavar="SPEC", help="The chart's map: pca, tsne or umap.")] = "pca",
    dimensions: Dimensions = None,
    dendrogram: Annotated[Path | None, Option(metavar="OUT.png", help="Draw a hierarchy: PNG, SVG or PDF.")] = None,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Find groups of alike patients."""
    from workbench.api.maps import check_map_files, parse_map

    projection = parse_map(on_map, dimensions)
    check_outputs([(CSV, out), (CSV, profiles), (DOCUMENT, chart), (DOCUMENT, dendrogram)], [file], overwrite)
    check_map_files(2, dendrogram)
    check_map_files(projection.dimensions, chart)
    dataset, described = vectors.opened(file, reading)
    found = wb.cluster(dataset, method, k=k, watch=show_progress, **described, **table.fields())
    findings = found.findings
    if dendrogram:
        findings += found.save_dendrogram(dendrogram, overwrite=overwrite)
    if out:
        save_csv(found.assignments(), out, overwrite)
    if profiles:
        save_csv(found.profiles(), profiles, overwrite)
    if chart:
        findings += found.map(projection, watch=show_progress).save_chart(chart, found.labels(), overwrite=overwrite)
    crossed = None if found.vectors.outcome is None else found.against_classes()
    if as_json:
        print_json(
            {
                "sizes": found.sizes().to_dict("records"),
                "silhouettes": found.silhouettes().to_dict("records"),
                "chance_silhouette": found.partition.chance,
                "stability": found.partition.stability.agreement,
                "chance_stability": found.partition.stability.chance,
                "separate_groups": found.partition.stability.shows_groups,
                "against_classes": None if crossed is None else crossed.to_dict("records"),
                "adjusted_rand": None if crossed is None else found.agreement(),
                "methods": found.methods(),
            }
        )
        return
    paragraph(found.summary())
    paragraph(found.methods())
    print_findings(findings)
    print_table(found.silhouettes(), "Silhouettes")
    print_table(found.sizes(), "Sizes")
    print_table(found.profile_table(ROWS_PRINTED), "What sets them apart: median (quartiles), or share")
    if crossed is not None:
        print_table(crossed, f"Against the outcome (adjusted Rand index {found.agreement():.3f})")
