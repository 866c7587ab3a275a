"""Weka's two Discretize filters: by the outcome, and into equal bins."""

import re
from itertools import pairwise
from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator, Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.steps.discretise import Banded
from workbench.weka.filters.cuts import entropy_cuts, frequency_cuts, width_cuts
from workbench.weka.filters.filter import WekaFilter
from workbench.weka.row_text import number_text
from workbench.weka.sampling import labelled

ALL = "first-last"
MOST_BINS = 1000
_PLACE = r"(?:first|last|[1-9]\d{0,8})"
_SPAN = rf"{_PLACE}(?:-{_PLACE})?"


def _checked_range(text: str) -> str:
    text = text.replace(" ", "")
    if not re.fullmatch(rf"{_SPAN}(?:,{_SPAN})*", text):
        raise ValueError("it must list columns by number, as in 1,3-5,last")
    return text


class Binning(WekaFilter):
    lacking: ClassVar[dict[str, str]] = {
        "-D": "a yes-or-no column for each cut",
        "-spread-attribute-weight": "weights for such columns",
    }

    range: Annotated[str, AfterValidator(_checked_range)] = Field(
        ALL, description="The columns to cut, such as 1,3-5. The outcome has a number too, and ignored columns do not."
    )
    invert: bool = Field(False, description="Cut the columns that the range does not list.")
    numbered: bool = Field(False, description="Name the bins by number, not by their ends.")
    precision: int = Field(6, ge=0, le=100, description="The decimals in the bins' names.")

    def fit(self, sample: Sample, seed: int) -> Banded:
        indices = np.flatnonzero(self._listed(sample) & ~sample.predictors.is_category)
        cuts = self.cuts(sample, indices)
        labels = tuple(self._labels([cut for cut in row if cut == cut]) for row in cuts.tolist())
        # Weka puts a value on a cut below it, and Banded above.
        return Banded(indices, np.nextafter(cuts, np.inf), labels)

    def cuts(self, sample: Sample, indices: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @property
    def subject(self) -> str:
        if self.range == ALL and not self.invert:
            return "Numeric predictors"
        return f"Numeric predictors {'outside' if self.invert else 'in'} columns {self.range}"

    def _listed(self, sample: Sample) -> np.ndarray:
        width = len(sample.predictors.columns) + 1
        listed = np.zeros(width, dtype=bool)
        for span in self.range.replace("first", "1").replace("last", str(width)).split(","):
            ends = [int(end) for end in span.split("-")]
            if max(ends) > width:
                raise WorkbenchError(
                    f"{self.short_name()} -R names column {max(ends)}, but it is given {width} columns, counting "
                    "the outcome. Ignored columns have no number."
                )
            listed[ends[0] - 1 : ends[-1]] = True
        return np.delete(listed, max(width - 1 - sample.after_outcome, 0)) != self.invert

    def _labels(self, cuts: list[float]) -> tuple[str, ...]:
        if not cuts:
            return ("'All'",)
        if self.numbered:
            return tuple(f"'B{number}of{len(cuts) + 1}'" for number in range(1, len(cuts) + 2))
        # Weka stops where two bins would have one name. We give more digits.
        for ends in ([number_text(cut, self.precision) for cut in cuts], map(repr, cuts)):
            bins = pairwise(["-inf", *ends, "inf"])
            labels = tuple(f"'({low}-{high}{')' if high == 'inf' else ']'}'" for low, high in bins)
            if len(set(labels)) == len(labels):
                return labels
        return self.changed(numbered=True)._labels(cuts)


class SupervisedDiscretize(Binning):
    title = "Weka's Discretize, by the outcome"
    java_class = "weka.filters.supervised.attribute.Discretize"
    flags: ClassVar[dict[str, str]] = {
        "-Y": "numbered",
        "-E": "better_encoding",
        "-V": "invert",
        "-R": "range",
        "-precision": "precision",
    }
    lacking: ClassVar[dict[str, str]] = Binning.lacking | {"-K": "Kononenko's criterion"}

    better_encoding: bool = Field(False, description="Price a cut by the number of possible cuts, not of rows.")

    def cuts(self, sample: Sample, indices: np.ndarray) -> np.ndarray:
        return entropy_cuts(labelled(sample), indices, self.better_encoding)

    def recipe(self) -> str:
        return (
            f"{self.subject} were cut into bins by Fayyad and Irani's (1993) minimum description length method, "
            "afresh in every training set."
        )


class Discretize(Binning):
    title = "Weka's Discretize, into equal bins"
    java_class = "weka.filters.unsupervised.attribute.Discretize"
    flags: ClassVar[dict[str, str]] = {
        "-Y": "numbered",
        "-F": "equal_frequency",
        "-V": "invert",
        "-B": "bins",
        "-M": "bin_weight",
        "-R": "range",
        "-precision": "precision",
    }
    lacking: ClassVar[dict[str, str]] = Binning.lacking | {
        "-O": "a search for the number of bins",
        "-unset-class-temporarily": "cutting the outcome too",
    }

    bins: int = Field(10, ge=1, le=MOST_BINS, description="How many bins.")
    equal_frequency: bool = Field(False, description="Bins with equal numbers of patients, not of equal width.")
    bin_weight: float = Field(-1.0, description="Weka's rows for each bin. Only -1, which leaves it to bins, is taken.")

    def check_together(self, settings: object) -> None:
        if self.equal_frequency and self.bin_weight > 0:
            raise WorkbenchError(f"{self.short_name()} -M (the rows for each bin) is not available here. Use -B.")

    def cuts(self, sample: Sample, indices: np.ndarray) -> np.ndarray:
        return (frequency_cuts if self.equal_frequency else width_cuts)(sample, indices, self.bins)

    def recipe(self) -> str:
        equal = "with equal numbers of patients" if self.equal_frequency else "of equal width"
        return f"{self.subject} were cut into {self.bins} bins {equal} in the training set."
