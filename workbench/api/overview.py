"""A table's columns at a glance: each one's role, type and distribution by outcome."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.api.setup import Role
from workbench.data.audit.distributions import MISSING, MOST_LABELS, Strata, distribution
from workbench.data.dataset import Dataset, Kind, kind_of
from workbench.data.matching import to_predictors
from workbench.data.pixels import Pixels, beside_pixels
from workbench.data.sample import Predictors
from workbench.data.titles import Titles
from workbench.errors import WorkbenchError
from workbench.maps.images import address
from workbench.steps.missing import Blanking
from workbench.study.cohort import Cohort
from workbench.study.gather import ALL_ROWS
from workbench.study.lines import parse_step
from workbench.study.own_columns import SCORE
from workbench.study.study import Study


@dataclass(frozen=True, eq=False)
class Glance:
    """`counts` has a row for each of the `bands` and a column a class. Missing values are in no band.

    Bands `on_a_scale` are of one width. There are none where nearly every row has a label of its own.
    """

    name: str
    kind: Kind
    missing: int
    distinct: int
    bands: list[str]
    counts: np.ndarray
    on_a_scale: bool = False


@dataclass(frozen=True)
class Strip:
    """Some of a class's `count` images: their rows, from 1, and their pictures as addresses for a page."""

    label: str
    count: int
    rows: list[int]
    addresses: list[str]


@dataclass(frozen=True, eq=False)
class Overview:
    """Without a `cohort`, the choices cannot be applied as they stand, and every row is shown as of one class."""

    dataset: Dataset
    study: Study
    cohort: Cohort | None
    target: str | None

    @cached_property
    def roles(self) -> dict[str, Role]:
        roles: dict[str, Role] = dict.fromkeys(beside_pixels(self.dataset), "predictor")
        found = self.cohort.roles if self.cohort else dict.fromkeys(self.study.ignore, "ignored")
        others = {name: role for name, role in found.items() if role != "predictor" and name in roles}
        roles.update((name, "score" if role == SCORE else "left out") for name, role in others.items())
        if patient := self.cohort.linking if self.cohort else None:
            roles[patient] = "patient"
        if self.study.group:
            roles[self.study.group] = "patient"
        if self.study.follow_up in roles:
            roles[self.study.follow_up] = "follow-up"
        if self.target:
            roles[self.target] = "outcome"
        return roles

    @cached_property
    def titles(self) -> Titles:
        return Titles.of(self.dataset)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._strata.labels

    @cached_property
    def pixels(self) -> Pixels | None:
        return Pixels.of(self.dataset)

    def thumbnails(self, images: int, classes: int, side: int) -> list[Strip]:
        """For the first so many classes, images from evenly spaced rows."""
        assert self.pixels
        rows, strips = self.cohort.rows if self.cohort else np.arange(len(self.dataset.frame)), []
        for at, label in enumerate(self.classes[:classes]):
            if len(own := rows[self._strata.of_row == at]):
                some = own[np.linspace(0, len(own) - 1, min(images, len(own))).astype(int)]
                pictures = [address(each, 2 * side) for each in self.pixels.images(self.dataset.frame, some)]
                strips.append(Strip(label, len(own), (some + 1).tolist(), pictures))
        return strips

    def matching(self, text: str) -> list[str]:
        """The columns with this text in their name or label, or with this role."""
        wanted = text.strip().casefold()
        texts = ((name, role, f"{name}\n{self.titles.label(name)}".casefold()) for name, role in self.roles.items())
        return [name for name, role, text in texts if wanted in text or wanted == role]

    def glances(self, names: Sequence[str]) -> list[Glance]:
        """Only the columns that are asked for are looked at, so the table's width costs nothing."""
        return [self._glance(name) for name in names]

    def _glance(self, name: str) -> Glance:
        frame = self.dataset.frame[[name]]
        frame = frame.iloc[self.cohort.rows] if self.cohort else frame
        kind = "category" if name in self.study.categories else kind_of(frame[name].dtype)
        frame = self._without_blanked(frame[name]).to_frame()
        present, distinct = int(frame[name].count()), frame[name].nunique()
        bare = Glance(name, kind, len(frame) - present, distinct, [], np.zeros((0, len(self.classes))))
        if not present or (kind in ("category", "text") and distinct > max(MOST_LABELS, present / 2)):
            return bare
        try:
            table = distribution(to_predictors(frame, [name], set(self.study.categories)), self._strata, name)
        except WorkbenchError:
            return bare
        bands = table["band"].tolist()[:: len(self.classes)]
        counts = table["rows"].to_numpy().reshape(len(bands), -1)
        shown = len(bands) - (bare.missing > 0 and bands[-1] == MISSING)
        return Glance(name, kind, bare.missing, distinct, bands[:shown], counts[:shown], table["low"].notna().any())

    def _without_blanked(self, cells: pd.Series) -> pd.Series:
        if self._blanked is None or cells.name not in self._blanked.names:
            return cells
        gaps = np.isnan(self._blanked.values[:, self._blanked.names.index(str(cells.name))])
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return cells.cat.remove_categories(cells[gaps].dropna().unique())
        return cells.mask(gaps)

    @cached_property
    def _blanked(self) -> Predictors | None:
        """The predictors without what a step treats as missing, if one does."""
        with suppress(WorkbenchError):  # the page says what is wrong with the step
            if cohort := self.cohort:
                blanking = Blanking.fitted(list(map(parse_step, cohort.study.steps)), cohort.sample, self.study.seed)
                return blanking.apply(cohort.sample.predictors) if blanking.transforms else None
        return None

    @cached_property
    def _strata(self) -> Strata:
        if self.cohort is None:
            return Strata(np.zeros(len(self.dataset.frame), dtype=np.intp), (ALL_ROWS,))
        return Strata.of(*self.cohort.states)
