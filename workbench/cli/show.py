"""`workbench show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.api.outputs import MODEL
from workbench.cli.arguments import Jobs
from workbench.cli.outputs import OutputOptions
from workbench.cli.printing import note, paragraph, print_findings, print_json, print_table, print_with_notes, say
from workbench.cli.run import Data, Test
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench import TrainedModel

Saved = Annotated[Path, Argument(metavar="STUDY|MODEL", help="A .wbstudy or a .wbmodel file.")]
Studies = Annotated[
    list[Path] | None,
    Option("--with", metavar="STUDY", help="The model's comparison, or a validation of it, to share its report."),
]
Workbook = Annotated[Path | None, Option(metavar="OUT.xlsx", help="Write a regression as a workbook that calculates.")]
Nomogram = Annotated[Path | None, Option(metavar="OUT.svg", help="Draw a regression's nomogram: .svg, .png or .pdf.")]


def show(
    saved: Saved,
    outputs: OutputOptions,
    data: Data = None,
    test: Test = None,
    studies: Studies = None,
    workbook: Workbook = None,
    nomogram: Nomogram = None,
    jobs: Jobs = None,
) -> None:
    """Print or export a saved study or model without refitting. Some views of a study need --data."""
    from workbench.api.studies import open_study

    outputs.check(saved, data, test, *(studies or ()))
    is_model = saved.suffix.casefold() in MODEL.endings or MODEL.is_archive(saved)
    if studies and not (is_model and outputs.reports):
        raise WorkbenchError("--with adds a study to a model's report, as in: show MODEL --with STUDY --report OUT.pdf")
    if (workbook or nomogram) and not is_model:
        raise WorkbenchError("--workbook and --nomogram are for a saved model. Make one with `workbench train`.")
    if not is_model:
        outputs.deliver(open_study(saved, data, test), jobs, new=False)
        return
    from workbench.api.equations import save_files
    from workbench.api.models import HOLDS_PATIENTS, open_model

    own = OutputOptions(outputs.as_json, reports=outputs.reports, title=outputs.title, notes=outputs.notes)
    if data or test or vars(outputs) | {"overwrite": False} != vars(own):
        raise WorkbenchError(
            f"{saved.name} is a model, which takes --json, --report, --with, --workbook, --nomogram, --title and "
            "--notes. The other options are for a study. To score the model on a table, use `workbench validate`."
        )
    model, others = open_model(saved), [open_study(each) for each in studies or ()]
    if workbook or nomogram:
        save_files(model.equation(), workbook, nomogram, outputs.reports or (), outputs.overwrite)
    for path in outputs.reports or ():
        model.report(path, others, overwrite=outputs.overwrite, title=outputs.title, notes=outputs.notes or "")
    if outputs.as_json:
        print_json(model.summary())
        if model.holds_patients:
            note(HOLDS_PATIENTS)
    else:
        print_model(model)
        print_table(model.printed_inputs(), "What it needs")
        print_equation(model)


def print_equation(model: "TrainedModel") -> None:
    try:
        equation = model.equation()
    except WorkbenchError as error:
        paragraph(str(error))
        return
    paragraph(equation.describe())
    for caption, printed in equation.printed().items():
        say()
        print_with_notes(printed, caption)


def print_model(model: "TrainedModel") -> None:
    from workbench.api.models import HOLDS_PATIENTS

    paragraph(model.describe())
    say()
    print_table(model.printed_scores())
    say()
    print_findings(model.trained.findings)
    if model.holds_patients:
        paragraph(HOLDS_PATIENTS)
