"""A table with a column that names each row's image file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from workbench.data.dataset import NO_IMAGES, Dataset
from workbench.data.images.files import IMAGE_ENDINGS
from workbench.data.pixels import Pixels
from workbench.errors import WorkbenchError, listing

NAMED_FOR_IMAGES = re.compile(r"image|img|file|photo|picture|path$", re.IGNORECASE)
CELLS_JUDGED, COLUMNS_JUDGED = 20, 200


def image_columns(table: Dataset) -> list[str]:
    """Those whose cells end as images' names do, and then those that are named as if they might leave that out."""
    if (asked := table.source.reading.image_column) is not None:
        return [] if asked == NO_IMAGES else [str(table.column(asked).name)]
    if Pixels.of(table):
        return []
    worded = table.frame.select_dtypes(["category", "str"]).iloc[: 10 * CELLS_JUDGED]
    # 17.png passes for a number with a unit.
    ending = [name for name, entry in table.codebook.entries.items() if f".{entry.unit.lower()}" in IMAGE_ENDINGS]
    named = []
    for name in worded.columns[:COLUMNS_JUDGED].tolist():
        cells = [str(cell) for cell in worded[name].tolist() if cell == cell][:CELLS_JUDGED]
        if 2 * sum(cell.lower().endswith(IMAGE_ENDINGS) for cell in cells) > len(cells):
            ending.append(name)
        elif NAMED_FOR_IMAGES.search(name) and len(set(cells)) == len(cells) > 0:
            named.append(name)
    return ending + named


class Finder:
    """Finds a file among those at hand, so a cell can never lead anywhere else. Its ending may be left out."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._by_name = defaultdict(list)
        for path in paths:
            name = path.rpartition("/")[2].casefold()
            self._by_name[name].append(path)
            self._by_name[name.rpartition(".")[0]].append(path)

    def candidates(self, cell: str) -> list[str]:
        """The files of that name whose folders agree best with the cell's. One with the very path comes alone."""
        *folders, name = cell.strip().replace("\\", "/").removeprefix("./").casefold().split("/")
        found = self._by_name.get(name, [])
        if len(found) < 2:
            return found
        own = [path.casefold().split("/")[:-1] for path in found]
        fits = [(len(commonprefix([each[::-1], folders[::-1]])), each == folders) for each in own]  # noqa: RUF071
        best = max(fits)
        return [path for path, fit in zip(found, fits, strict=True) if fit == best]

    def column(self, table: Dataset, names: Sequence[str]) -> str | None:
        """The first of these columns that names files which are here."""
        for name in names:
            cells = table.written(name).dropna()
            cells = cells.iloc[:: len(cells) // (10 * CELLS_JUDGED) + 1]
            found = {cell for cell in cells.tolist() if self.candidates(cell)}
            # Without an ending, a class or an age could be some file's name too.
            is_plain = all(cell.lower().endswith(IMAGE_ENDINGS) for cell in found)
            if len(found) > (0.1 * cells.nunique() if is_plain else 0.7 * len(cells)):
                return name
        return None

    def paths(self, table: Dataset, column: str) -> list[str | None]:
        """Each row's file, or None where it has none."""
        found: list[str | None] = []
        for row, cell in enumerate(table.written(column).fillna("").tolist(), 1):
            paths = self.candidates(cell) if cell else []
            if paths[1:]:
                raise WorkbenchError(
                    f"in row {row:,}, {column} is '{cell}', which fits {listing(paths, 3)}. "
                    "Write the folder and the ending too."
                )
            found.append(paths[0] if paths else None)
        return found
