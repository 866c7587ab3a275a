"""From a folder, a zip or a file of images to a Dataset."""

import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_patient
from workbench.data.dataset import CLASS, FILE, NO_IMAGES, PATIENT, SPLIT, Dataset, Source
from workbench.data.files.packing import ZIP
from workbench.data.images.arrays import Part, idx_partner, read_idx, read_npz
from workbench.data.images.files import IMAGE_ENDINGS, FileSet
from workbench.data.images.layout import Layout, shared_top, split_of, without_masks
from workbench.data.images.listed import Finder, image_columns
from workbench.data.images.scaling import LEAVE_OUT, scaled_arrays, scaled_files
from workbench.data.images.sniffing import IDX_NAME, OTHER_IMAGES
from workbench.data.images.table import described, labels_as_text, with_images
from workbench.errors import Finding, Question, WorkbenchError, counted, listing

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".arff", ".sav", ".dta", ".parquet")
STORAGE = re.compile(r"image|img|photo|scan|batch|part|data|folder|jpe?g|png|tif", re.IGNORECASE)
MOST_TABLES = 10
LEVELS_SEARCHED = 4
MOST_LABEL_COLUMNS = 100

# Opens a table from its name and bytes.
TableReader = Callable[[str, bytes], Dataset]


@dataclass(frozen=True)
class _Listing:
    table: Dataset
    column: str


def open_files(files: FileSet, source: Source, read_table: TableReader) -> Dataset:
    """A folder or a zip. `source` lacks its digest, which is the same for both."""
    images = files.images
    if not images:
        return _without_image_files(files, source)
    paths = without_masks(images)
    findings = _passed_over(files, len(images) - len(paths))
    listings = _listings(files, Finder(images), source, read_table)
    top = shared_top(paths)
    layout = Layout.of(paths)
    if listings[1:] and not (layout.classes and _are_classes(layout.classes)):
        tables = listing(each.table.source.name for each in listings)
        raise WorkbenchError(f"several tables in it name its images: {tables}. Open one of them, or zip only that one.")
    if len(listings) == 1:
        table = listings[0].table
        table = replace(table, source=source.changed(sha256=table.source.sha256), findings=(*table.findings, *findings))
        return _listed(table, listings[0].column, files, is_all_meant=True)
    if unused := len(_tables(files)) if source.reading.image_column != NO_IMAGES else 0:
        seen = f"Beside the images {'is a table' if unused == 1 else 'are tables'}, from which nothing was taken."
        findings.append(Finding("images", "note", seen, "If one has their labels or patients, open that table itself."))
    scaled, digest = scaled_files(files, paths, source.reading)
    names = [path.removeprefix(top).encode(errors="replace").decode() for path in paths]
    source = source.changed(sha256=_digest([digest, *(name.encode() for name in names)]))
    table = Dataset(pd.DataFrame({FILE: pd.Series(names, dtype="str")}), source, findings=tuple(findings))
    return with_images(
        table, scaled, described({SPLIT: layout.splits, PATIENT: layout.patients, CLASS: layout.classes}), FILE
    )


def open_content(content: bytes, source: Source, read_table: TableReader) -> Dataset:
    """A file that `holds_images`."""
    name = source.name
    if content.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if all(each.endswith(".npy") for each in archive.namelist()):
                return _npz(content, source)
            return open_files(FileSet.of_zip(archive), source, read_table)
    if name.lower().endswith(IMAGE_ENDINGS):
        return open_files(FileSet([name], lambda _: content), source, read_table)
    given = {name: content}
    if source.path and (partner := idx_partner(name)) != name:
        beside = FileSet.of_folder(Path(source.path).parent, depth=0)
        found = [each for each in beside.paths if each.removesuffix(".gz") == partner.removesuffix(".gz")]
        given |= {each: beside.content(each) for each in found[:1]}
    return _idx(given, source)


def beside_table(table: Dataset) -> Dataset:
    """A table with the images that it names, where those lie in its folder or below. Otherwise it stays as it is."""
    asked, path = table.source.reading.image_column, table.source.path
    columns = image_columns(table)
    if not columns:
        return table
    files = FileSet.of_folder(Path(path).parent, LEVELS_SEARCHED) if path else None
    if files and (column := Finder(files.images).column(table, columns)):
        return _listed(table, column, files, is_all_meant=False)
    advice = "Put the images in the table's folder or below it or, in the app, zip them together with it."
    if asked:
        raise WorkbenchError(f"the images that {asked} names are not beside it. {advice}")
    if not table.written(columns[0]).str.lower().str.endswith(IMAGE_ENDINGS).any():
        return table
    seen = f"{columns[0]} names images, which are not beside the table."
    return replace(table, findings=(*table.findings, Finding("images", "note", seen, f"To learn from them: {advice}")))


def _tables(files: FileSet) -> list[str]:
    """Those nearest the top come first."""
    return sorted((path for path in files.paths if path.lower().endswith(TABLE_ENDINGS)), key=lambda at: at.count("/"))


def _listings(files: FileSet, finder: Finder, source: Source, read_table: TableReader) -> list[_Listing]:
    """The tables among the files that name the images. Our own lists of rows, saved there, are not among them."""
    found, asked = [], source.reading.image_column
    tables = [] if asked == NO_IMAGES else _tables(files)
    for path in tables[:MOST_TABLES]:
        with suppress(WorkbenchError):
            table = read_table(path.rpartition("/")[2], files.content(path))
            others = table.frame.columns[:3].tolist() if asked is None else []
            is_ours = table.frame.columns[0] == "row"
            if not is_ours and (column := finder.column(table, [*image_columns(table), *others])):
                found.append(_Listing(table, column))
    if asked and tables and not found:
        raise WorkbenchError(f"no table in it has a column {asked} that names its images.")
    return found


def _listed(table: Dataset, column: str, files: FileSet, is_all_meant: bool) -> Dataset:
    """A table that was opened by itself may well name only some of the images around it."""
    table, reading, images = _as_text(table, column), table.source.reading, files.images
    paths = Finder(images).paths(table, column)
    cells = table.written(column).fillna("").tolist()
    absent = [cell for cell, path in zip(cells, paths, strict=True) if cell and not path]
    if absent and reading.damaged_images != "leave-out":
        raise Question(
            f"{column} names {counted(len(absent), 'image')} that cannot be found: {listing(absent, 5)}. Add the "
            "files, empty those cells, or choose to leave out damaged images (--damaged-images). For the table alone, "
            "set the image column (--image-column) to none.",
            [LEAVE_OUT],
        )
    there = set(without_masks(images))
    if unnamed := len(there.difference(paths)):
        seen = f"No row of the table names {unnamed:,} of the {counted(len(there), 'image')} beside it."
        done = f"They are left out. To use them, add their names to the column {column}."
        finding = Finding("unlisted-images", "warning" if is_all_meant else "note", seen, done)
        table = replace(table, findings=(*table.findings, finding))
    scaled, digest = scaled_files(files, paths, reading)
    layout, has_file = Layout.of(list(filter(None, paths))), np.flatnonzero(list(map(bool, paths)))
    has_patient = any(names_patient(name) for name in table.frame.columns.tolist() if name != column)
    classes = layout.classes if layout.classes and _are_classes(layout.classes) else None
    told = described({SPLIT: layout.splits, PATIENT: None if has_patient else layout.patients, CLASS: classes})
    added = {name: each.set_axis(has_file).reindex(table.frame.index) for name, each in told.items()}
    if CLASS in added and any(_same_classes(added[CLASS], each) for _, each in table.frame.items()):
        del added[CLASS]
    source = table.source.changed(sha256=_digest([digest, table.source.sha256.encode()]))
    return with_images(replace(table, source=source), scaled, added, column)


def _as_text(table: Dataset, column: str) -> Dataset:
    """Without what the reader made of names that look like numbers."""
    frame, book = table.frame.copy(deep=False), table.codebook
    frame[column] = table.written(column)
    entries = {name: entry.changed(unit="") if name == column else entry for name, entry in book.entries.items()}
    findings = tuple(each for each in table.findings if each.columns != (column,))
    return replace(table, frame=frame, findings=findings, codebook=replace(book, entries=entries))


def _are_classes(folders: list[str | None]) -> bool:
    """Beside a table, folders may only be where the files are kept."""
    names = set(filter(None, folders))
    return len(names) > 1 and not all(STORAGE.search(name) or split_of(name) for name in names)


def _same_classes(folders: pd.Series, column: pd.Series) -> bool:
    return column.nunique() == folders.nunique() == len(pd.MultiIndex.from_arrays([folders, column]).dropna().unique())


def _passed_over(files: FileSet, masks: int) -> list[Finding]:
    findings = []
    if masks:
        seen = f"Judging by their names, {masks:,} of the files are masks of other images."
        findings.append(Finding("masks", "acted", seen, "They are left out."))
    if others := sum(path.lower().endswith(OTHER_IMAGES) for path in files.paths):
        seen = f"Images in a format that cannot be opened, such as DICOM, were found: {counted(others, 'file')}."
        findings.append(Finding("other-images", "warning", seen, "They are left out. Export them as PNG or TIFF."))
    return findings


def _without_image_files(files: FileSet, source: Source) -> Dataset:
    if idx := [path for path in files.paths if IDX_NAME.fullmatch(path)]:
        # One that was unpacked may still lie beside its .gz.
        return _idx(
            {path: files.content(path) for path in idx if not (path.endswith(".gz") and path[:-3] in idx)}, source
        )
    if len(npz := [path for path in files.paths if path.lower().endswith(".npz")]) == 1:
        return _npz(files.content(npz[0]), source)
    if any(path.lower().endswith(OTHER_IMAGES) for path in files.paths):
        raise WorkbenchError("its images are in a format that cannot be opened. Export them as PNG, JPEG or TIFF.")
    raise WorkbenchError("it is a folder with no PNG, JPEG or TIFF image in it. For a table, give a file in it.")


def _npz(content: bytes, source: Source) -> Dataset:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise WorkbenchError("its .npz file is damaged or cut short. Copy or save it again.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return _of_parts(read_npz(archive), source.changed(sha256=hashlib.sha256(content).hexdigest()))


def _idx(files: dict[str, bytes], source: Source) -> Dataset:
    return _of_parts(read_idx(files), source.changed(sha256=_digest(files[name] for name in sorted(files))))


def _of_parts(parts: list[Part], source: Source) -> Dataset:
    scaled = scaled_arrays([image for part in parts for image in part.images], source.reading)
    widths = {part.labels.shape[1] for part in parts if part.labels is not None}
    if len(widths) > 1 or max(widths, default=0) > MOST_LABEL_COLUMNS:
        raise WorkbenchError(f"its labels must have one number of columns, which is at most {MOST_LABEL_COLUMNS}.")
    given = [part.labels for part in parts if part.labels is not None]
    if widths - {1} and all(each.dtype.kind in "buif" and ((each == 1).sum(axis=1) == 1).all() for each in given):
        widths, given = {1}, [each.argmax(axis=1)[:, None] for each in given]  # a column a class
    labelled = np.concatenate([np.full(len(part.images), part.labels is not None) for part in parts])
    splits = [part.split for part in parts for _ in part.images]
    columns = described({SPLIT: splits if parts[1:] else None})
    for at in range(max(widths, default=0)):
        cells = described({CLASS: [text for each in given for text in labels_as_text(each[:, at])]})[CLASS]
        name = CLASS if widths == {1} else f"label_{at + 1}"
        columns[name] = cells.set_axis(np.flatnonzero(labelled)).reindex(range(len(labelled)))
    return with_images(Dataset(pd.DataFrame(index=range(len(labelled))), source), scaled, columns)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
