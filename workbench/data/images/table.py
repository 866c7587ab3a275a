"""Scaled images as a Dataset: one block of 8-bit columns, before the columns that tell of each image."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.codebook import Entry
from workbench.data.dataset import CLASS, FAULT, PATIENT, Dataset, Reading
from workbench.data.images.scaling import COLOURED_SHARE, Scaled
from workbench.data.pixels import Pixels
from workbench.errors import Finding, Remedy, WorkbenchError, counted, listing


def described(columns: Mapping[str, Sequence[str | None] | None]) -> dict[str, pd.Series]:
    """Those that there are, as categories. The label 2 comes before 10."""
    made = {}
    for name, cells in columns.items():
        if cells is not None:
            labels = sorted(set(filter(None, cells)), key=_naturally)
            made[name] = pd.Series(pd.Categorical(cells, pd.Index(labels, dtype="str")))
    return made


def with_images(table: Dataset, scaled: Scaled, added: Mapping[str, pd.Series], file: str | None = None) -> Dataset:
    """The table with its rows' images, and with the `added` columns that it lacks. `file` names the images."""
    imaging, frame = scaled.imaging, table.frame
    names = Pixels.of_shape(imaging.height, imaging.width, imaging.channels).columns
    if taken := frame.columns.intersection([*names, FAULT]).tolist():
        raise WorkbenchError(f"it has columns named {listing(taken, 3)}, as the images' own are. Rename them.")
    present = {name.casefold() for name in frame.columns.tolist()}
    added = {name: column for name, column in added.items() if name not in present}
    if scaled.faults:
        added |= described({FAULT: [scaled.faults.get(at) for at in range(len(frame))]})
    pixels = pd.DataFrame(scaled.values, columns=names, copy=False)
    last = {CLASS: added.pop(CLASS)} if CLASS in added else {}
    frame = pd.concat([pixels, *(pd.DataFrame(part) for part in (added, frame, last) if len(part))], axis=1)
    book = table.codebook
    entries = {**book.entries, **({CLASS: Entry(role="outcome")} if last else {})}
    imaging = imaging.changed(file=file, guessed_patient=PATIENT in added)
    how = {**imaging.reading, "image_column": table.guessed and file, "damaged_images": "refuse" if file else None}
    guessed = (table.guessed or Reading()).changed(**how)
    return replace(
        table,
        frame=frame,
        source=table.source.changed(images=imaging),
        findings=(*table.findings, *_findings(scaled)),
        guessed=guessed,
        codebook=replace(book, entries=entries),
    )


def _findings(scaled: Scaled) -> list[Finding]:
    """They give counts alone, since a file's name may be a patient's."""
    findings, imaging = [], scaled.imaging
    if imaging.method:
        findings.append(Finding("images", "note", imaging.method))
    if count := len(scaled.faults):
        seen = f"No image could be read for {counted(count, 'row')} of {len(scaled.values):,}."
        findings.append(Finding("no-image", "warning", seen, f"Those rows are left out. The column {FAULT} says why."))
    if scaled.with_pages:
        seen = f"Several pages or slices were found in {counted(scaled.with_pages, 'file')}."
        findings.append(Finding("image-pages", "warning", seen, "Only the first of each is used."))
    read = len(scaled.values) - len(scaled.faults)
    seen = f"There is colour in {scaled.coloured:,} of the {counted(read, 'image')}."
    if scaled.coloured and imaging.channels == 1:
        findings.append(Finding("image-colour", "acted", seen, "All are taken as grey."))
    elif 0 < scaled.coloured < (1 - COLOURED_SHARE) * read:
        done = "The rest are grey. A model may go by that alone, so check that it does not follow the outcome."
        remedy = Remedy("Take all as grey", reading=(("image_colour", "grey"),))
        findings.append(Finding("image-colour", "warning", seen, done, remedy=remedy))
    return findings


def labels_as_text(labels: np.ndarray) -> list[str | None]:
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="replace")
    return [
        None if each != each else f"{each:.15g}" if isinstance(each, float) else str(each) for each in labels.tolist()
    ]


def _naturally(label: str) -> list[tuple[int, str]]:
    return [(len(part), part) if part.isdigit() else (0, part) for part in re.split(r"(\d+)", label)]
