"""Taking a codebook from a file."""

from workbench import Dataset
from workbench.ui.display import footnote
from workbench.ui.inputs import kept_files
from workbench.ui.prepare.preview import offer
from workbench.ui.workspace import Workspace

FORM = "dictionary:"


def codebook_form(space: Workspace, dataset: Dataset) -> str | None:
    files = kept_files(
        "A table with the columns name, label, unit and values; a REDCap data dictionary; or a file of SPSS, Stata "
        "or SAS",
        key=f"{FORM}file",
    )
    if not files:
        footnote("To type or change labels yourself, or to save them, choose Codebook under the options below.")
        return None
    [(name, content)] = files
    if (used := dataset.source.reading.codebook) not in (None, name):
        footnote(f"It will replace {used}. What you have typed yourself stays.")
    return offer(space, FORM, "Use this codebook", {name: content}, codebook=name)
