"""`workbench predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.api.outputs import CSV, save_csv
from workbench.cli.arguments import File, ModelFile, Overwrite, ReadingOptions, Texts
from workbench.cli.printing import paragraph, print_findings
from workbench.errors import WorkbenchError


def predict(
    model: ModelFile,
    file: File,
    reading: ReadingOptions,
    out: Annotated[Path, Option(metavar="OUT.csv", help="Where to write the predictions.")],
    carry: Annotated[Texts, Option(metavar="COL", help="A predictor to copy over, besides the other columns.")] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add `base` and a `why_` for each predictor, which add up to the risk.")
    ] = False,
    explain_class: Annotated[
        str | None, Option(metavar="LABEL", help="Explain this class's risk, not the positive or the likeliest one's.")
    ] = None,
    highlights: Annotated[
        Path | None, Option(metavar="OUT.png", help="Draw what part of each image drove its score: PNG, SVG or PDF.")
    ] = None,
    rows: Annotated[
        list[int] | None, Option("--highlight-row", metavar="ROW", help="An image to draw. By default, the first 12.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score new patients with a saved model."""
    from workbench.api.images import check_picture
    from workbench.api.models import RESEARCH_ONLY, flag_summary, open_model
    from workbench.api.reasons import NOT_CAUSES

    CSV.check(out, [model, file], overwrite)
    check_picture(highlights, [model, file], overwrite)
    if rows and not highlights:
        raise WorkbenchError("--highlight-row says which images to draw, so it needs --highlights OUT.png.")
    opened = open_model(model)
    dataset = opened.opened(file, reading.checked())
    shown = opened.highlights(dataset, rows or (), explain_class) if highlights else None
    reasons: bool | str = explain
    if explain_class is not None and (explain or not highlights):  # beside --highlights alone, it is for those
        reasons = explain_class
    scored = opened.score(dataset, carry or (), explain=reasons)
    table = scored.table
    save_csv(table, out, overwrite)
    paragraph(opened.describe())
    print_findings([*(each for each in opened.trained.findings if each.level == "inflates"), *scored.findings])
    paragraph(f"{flag_summary(table)} Saved {out}.")
    if scored.reasons:
        paragraph(f"In each row, 'base' and the columns 'why_…' add up to the prediction. {NOT_CAUSES}")
    if shown and highlights:
        shown.save(highlights, [model, file], overwrite=overwrite)
        paragraph(f"Saved {highlights}. {shown.reading}")
    paragraph(RESEARCH_ONLY)
