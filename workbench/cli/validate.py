"""`workbench validate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.api.keywords import STUDY_OPTIONS
from workbench.api.outputs import MODEL, check_outputs
from workbench.cli.arguments import File, Jobs, ModelFile, ReadingOptions, Texts
from workbench.cli.outputs import OutputOptions
from workbench.cli.printing import note
from workbench.cli.show import Studies
from workbench.errors import WorkbenchError


def validate(
    model: ModelFile,
    file: File,
    outputs: OutputOptions,
    reading: ReadingOptions,
    target: Annotated[str | None, Option(metavar="COL", help="The outcome's column, if it has another name.")] = None,
    follow_up: Annotated[
        str | None, Option(metavar="COL", help="The follow-up time or its last date, if it has another name.")
    ] = None,
    follow_up_from: Annotated[str | None, Option(metavar="COL", help="The date on which follow-up began.")] = None,
    use: Annotated[
        Texts, Option(metavar="PREDICTOR=COL", help="Take a predictor from another column, such as a derived one.")
    ] = None,
    merge: Annotated[Texts, Option(metavar="LABEL=CLASS", help="The model's class for a label of this file.")] = None,
    filters: Annotated[Texts, Option("--filter", metavar="EXPR", help="A condition besides the model's own.")] = None,
    lift: Annotated[Texts, Option(metavar="COL", help="Do not apply the model's filters on this column.")] = None,
    group: Annotated[str | None, Option(metavar="COL", help="Tells which rows are one patient's.")] = None,
    accept: Annotated[Texts, Option(metavar="COL", help="It is right, however unlike development it is.")] = None,
    developed_on: Annotated[
        Path | None, Option(metavar="FILE", help="The model's own table, to look for its patients in the new one.")
    ] = None,
    recalibrate: Annotated[
        Path | None, Option(metavar="OUT.wbmodel", help="Save a model that is recalibrated to this cohort.")
    ] = None,
    slope: Annotated[
        bool | None,
        Option("--slope/--no-slope", help="Recalibrate the slope too. By default, with 100 patients in each class."),
    ] = None,
    joint_reports: Annotated[
        list[Path] | None,
        Option("--joint-report", metavar="OUT.html", help="Write one report of the model and this validation."),
    ] = None,
    studies: Studies = None,
    jobs: Jobs = None,
) -> None:
    """Score a saved model on a new cohort, with no refit, and recalibrate it if asked."""
    import workbench as wb
    from workbench.api.models import HOLDS_PATIENTS

    if slope is not None and not recalibrate:
        raise WorkbenchError("--slope and --no-slope say how to recalibrate. Add --recalibrate OUT.wbmodel.")
    if studies and not joint_reports:
        raise WorkbenchError("--with names a study for the joint report. Add --joint-report OUT.html.")
    if outputs.weka_text:
        raise WorkbenchError("Weka's text needs the training rows, which a validation lacks. Leave out --weka-text.")
    if not all("=" in each for each in use or ()):
        raise WorkbenchError("--use takes a predictor and the column that stands for it, as in: --use age=age_years")
    inputs, overwrite = (model, file, developed_on, *(studies or ())), outputs.overwrite
    outputs.check(*inputs)
    check_outputs([(MODEL, recalibrate)], inputs, overwrite, [*(joint_reports or ()), *(outputs.reports or ())])
    opened, others = wb.open_model(model), [wb.open_study(each) for each in studies or ()]
    validation = wb.validate(
        opened,
        file,
        target=target,
        follow_up=follow_up,
        follow_up_from=follow_up_from,
        use=dict(each.split("=", 1) for each in use or ()),
        merge=STUDY_OPTIONS["merge"].parsed(merge or []),
        filters=filters or (),
        lift=lift or (),
        group=group,
        accept=accept or (),
        developed_on=developed_on,
        reading=reading.checked(),
    )
    final = wb.recalibrate(opened, validation, slope=slope) if recalibrate else opened
    delivered = outputs.deliver(validation, jobs)
    if recalibrate:
        final.save(recalibrate, overwrite=overwrite)
        note(f"Saved {recalibrate}. {final.recalibration()}")
        if final.holds_patients:
            note(HOLDS_PATIENTS)
    for path in joint_reports or ():
        final.report(path, [*others, delivered], overwrite=overwrite, title=outputs.title)
