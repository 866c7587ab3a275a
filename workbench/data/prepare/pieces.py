"""Moving columns and rows about, together with all that the Codebook knows of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.codebook import Beyond, Entry
from workbench.data.dataset import Dataset
from workbench.data.files.cells import Cells


@dataclass(frozen=True, eq=False)
class Piece:
    """A column. One that is computed, such as a mean, has only `values` and perhaps an `entry`."""

    values: pd.Series
    entry: Entry | None = None
    value_labels: Mapping[str, str] | None = None
    beyond: Beyond | None = None
    spell: Callable[[], Any] | None = None  # a text file is split again for this, so only when it is wanted

    @classmethod
    def of(cls, dataset: Dataset, name: str) -> Self:
        book = dataset.codebook
        known = book.entries.get(name), book.value_labels.get(name), book.beyond.get(name)
        return cls(dataset.column(name), *known, partial(book.spelled.get, name))

    def at(self, rows: np.ndarray) -> Self:
        """These rows of it, by position. -1 gives a missing cell."""
        gaps = rows < 0
        column = self.values.astype(float) if self.values.dtype.kind in "iub" and gaps.any() else self.values
        beyond = self.beyond and Beyond(
            *(pd.api.extensions.take(each, rows, allow_fill=True, fill_value=gap) for each, gap in _parts(self.beyond))
        )
        spell = self.spell and partial(_spelled_at, self.spell, rows)
        return replace(self, values=pd.Series(column.array.take(rows, allow_fill=True)), beyond=beyond, spell=spell)

    def without(self, codes: Sequence[float]) -> Self:
        """With gaps for these numbers. It is this very piece if it has none of them."""
        if not codes or self.values.dtype.kind not in "fiu" or not (gaps := np.isin(self.values, codes)).any():
            return self
        return self.at(np.where(gaps, -1, np.arange(len(gaps))))


def with_pieces(dataset: Dataset, pieces: Mapping[str, Piece]) -> Dataset:
    """The table with these columns after its own, or in place of those with their names."""
    book, frame = dataset.codebook, dataset.frame.copy(deep=False)
    added = {name: piece.values for name, piece in pieces.items() if name not in frame.columns}
    for name in pieces.keys() - added.keys():
        frame[name] = pieces[name].values
    if added:
        frame = pd.concat([frame, pd.DataFrame(added, copy=False)], axis=1)

    def merged(known: Mapping[str, Any], part: str) -> dict[str, Any]:
        own = {name: each for name, each in known.items() if name not in pieces}
        return own | {name: each for name, piece in pieces.items() if (each := getattr(piece, part)) is not None}

    spelled = book.spelled
    spells = spelled.spells if isinstance(spelled, _Spellings) else {key: partial(spelled.get, key) for key in spelled}
    codebook = replace(
        book,
        entries=merged(book.entries, "entry"),
        value_labels=merged(book.value_labels, "value_labels"),
        beyond=merged(book.beyond, "beyond"),
        spelled=_Spellings(merged(spells, "spell")),
        earlier={name: each for name, each in book.earlier.items() if name not in pieces},
    )
    return replace(dataset, frame=frame, codebook=codebook)


def from_pieces(dataset: Dataset, pieces: Mapping[str, Piece], rows: np.ndarray) -> Dataset:
    """A table of these columns alone. Each of its rows has the weight of one of the old `rows`."""
    book = replace(dataset.codebook, entries={}, value_labels={}, spelled={}, beyond={}, earlier={}, earlier_names={})
    weights = None if dataset.weights is None else dataset.weights[rows]
    empty = replace(dataset, frame=pd.DataFrame(index=pd.RangeIndex(len(rows))), weights=weights, codebook=book)
    return with_pieces(empty, pieces)


def _parts(beyond: Beyond) -> list[tuple[np.ndarray, Any]]:
    return [(beyond.limit, np.nan), (beyond.side, 0), (beyond.inclusive, False)]


def _spelled_at(spell: Callable[[], Any], rows: np.ndarray) -> Any:
    spelled = spell()
    if isinstance(spelled, Cells):
        return replace(spelled, text=spelled.text.take(pa.array(rows, mask=rows < 0)))
    return Piece(spelled).at(rows).values if isinstance(spelled, pd.Series) else None


@dataclass(frozen=True, eq=False, repr=False)
class _Spellings(Mapping[str, Any]):
    spells: Mapping[str, Callable[[], Any]]

    def __getitem__(self, name: str) -> Any:
        return self.spells[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self.spells)

    def __len__(self) -> int:
        return len(self.spells)
