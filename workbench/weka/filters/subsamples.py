"""The filters that draw or weigh rows class by class."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.steps.step import Drawn, Resampler
from workbench.weka.filters.filter import WekaFilter
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Seed

MOST_CELLS = 200_000_000
SHIFTED_RISKS = (
    "Held-out patients were left as they were, so predicted risks follow the new shares of the classes, unless a "
    "learner corrects for that."
)


class RowFilter(WekaFilter, Resampler):
    takes_weights = False
    takes_seed = True

    seed: Seed = Field(1, description="Fixes its draws, in place of the study's seed.")

    def check_size(self, rows: int, sample: Sample, flag: str) -> None:
        if rows > len(sample) and rows * len(sample.predictors.columns) > MOST_CELLS:
            raise WorkbenchError(f"{self.short_name()} would make {rows:,} rows, too many to hold. Lower {flag}.")


def rows_by_class(sample: Sample) -> list[np.ndarray]:
    return [np.flatnonzero(sample.y == label) for label in range(sample.classes)]


class Resample(RowFilter):
    title = "Weka's Resample"
    java_class = "weka.filters.supervised.instance.Resample"
    flags: ClassVar[dict[str, str]] = {
        "-B": "bias",
        "-S": "seed",
        "-Z": "percent",
        "-no-replacement": "no_replacement",
        "-V": "invert",
    }

    bias: float = Field(0.0, ge=0, le=1, description="0 keeps the classes' shares, and 1 makes them equal.")
    percent: float = Field(100.0, gt=0, le=1e5, description="How many rows to draw, as a percentage of those given.")
    no_replacement: bool = Field(False, description="Draw no row twice.")
    invert: bool = Field(False, description="With no replacement, keep the rows that were not drawn.")

    @property
    def skews_risks(self) -> bool:
        return self.bias > 0

    def resample(self, sample: Sample, seed: int) -> Drawn:
        random, classes = JavaRandom(self.seed), [rows for rows in rows_by_class(sample) if len(rows)]
        even = self.bias * sum(map(len, classes)) / len(classes)
        sizes = [int(self.percent / 100 * ((1 - self.bias) * len(rows) + even)) for rows in classes]
        self.check_size(sum(sizes), sample, "-Z")
        return Drawn(np.concatenate([self._drawn(*each, random) for each in zip(classes, sizes, strict=True)]))

    def _drawn(self, rows: np.ndarray, size: int, random: JavaRandom) -> np.ndarray:
        if not self.no_replacement:
            return rows[[random.below(len(rows)) for _ in range(size)]]
        left = max(len(rows) - size, 0)
        for last in range(len(rows) - 1, left - 1, -1):
            other = random.below(last + 1)
            rows[last], rows[other] = rows[other], rows[last]
        return rows[:left] if self.invert else rows[left:]

    def recipe(self) -> str:
        kept = "less a" if self.invert and self.no_replacement else "replaced by a"
        shares = f"moved {self.bias:.0%} of the way to equality" if self.bias else "kept"
        return (
            f"Each training set was {kept} random sample of {self.percent:g}% of its size, drawn "
            f"{'without' if self.no_replacement else 'with'} replacement, with the classes' shares {shares}."
            + (f" {SHIFTED_RISKS}" if self.skews_risks else "")
        )


class SpreadSubsample(RowFilter):
    title = "Weka's SpreadSubsample"
    java_class = "weka.filters.supervised.instance.SpreadSubsample"
    flags: ClassVar[dict[str, str]] = {"-M": "spread", "-X": "most_rows", "-S": "seed", "-W": "adjust_weights"}

    spread: float = Field(0.0, ge=0, le=1e9, description="The most that a class may be of the smallest; 0 is no limit.")
    most_rows: float = Field(0.0, ge=0, le=1e9, description="The most rows that a class keeps; 0 is no limit.")
    adjust_weights: bool = Field(False, description="Weigh the kept rows so that each class keeps its total weight.")

    @property
    def skews_risks(self) -> bool:
        return bool(self.spread or self.most_rows) and not self.adjust_weights

    def resample(self, sample: Sample, seed: int) -> Drawn:
        random, classes = JavaRandom(self.seed), [rows for rows in rows_by_class(sample) if len(rows)]
        smallest, kept, weights = min(classes, key=len), [], []
        for rows in classes:
            limit = int(self.spread * len(smallest)) if self.spread and rows is not smallest else len(rows)
            size = min(len(rows), limit, int(self.most_rows) or limit)
            drawn: dict[int, None] = {}
            while len(drawn) < size:
                drawn[random.below(len(rows))] = None
            kept.append(rows[list(drawn)])
            weights.append(np.full(size, sample.row_weights[rows].sum() / max(size, 1)))
        return Drawn(np.concatenate(kept), weights=np.concatenate(weights) if self.adjust_weights else None)

    def recipe(self) -> str:
        limits = [f"{self.spread:g} times the smallest class"] if self.spread else []
        limits += [f"{self.most_rows:,.0f} rows"] if self.most_rows else []
        if not limits:
            return "The training rows were shuffled within each class, and all were kept."
        after = "The kept rows were weighted to restore each class's total." if self.adjust_weights else SHIFTED_RISKS
        return f"In each training set, each class was thinned at random to at most {' and '.join(limits)}. {after}"


class ClassBalancer(WekaFilter):
    title = "Weka's ClassBalancer"
    java_class = "weka.filters.supervised.instance.ClassBalancer"
    flags: ClassVar[dict[str, str]] = {"-num-intervals": "intervals"}

    intervals: int = Field(10, ge=1, description="Weka's bins for a numeric outcome. It changes nothing for classes.")

    @property
    def skews_risks(self) -> bool:
        return True

    def weigh(self, sample: Sample, seed: int) -> np.ndarray:
        weights, known = sample.row_weights, sample.y >= 0
        totals = np.bincount(sample.y[known], weights[known], sample.classes)
        share = np.cumsum(totals)[-1] / sample.classes
        return np.where(known, share * weights / np.where(totals > 0, totals, 1)[sample.y], weights)

    def recipe(self) -> str:
        return f"The training rows were weighted so that every class had the same total. {SHIFTED_RISKS}"
