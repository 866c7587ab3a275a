"""Opening and converting tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from workbench.data import read
from workbench.data.dataset import Dataset, Reading

Table = Dataset | pd.DataFrame | str | Path


def load(path: str | Path | pd.DataFrame, **reading: Any) -> Dataset:
    """Open a file or a DataFrame. The keywords are the fields of `Reading`, such as `sheet="2024"`."""
    asked = Reading.checked(reading, "the reader")
    return read.from_frame(path) if isinstance(path, pd.DataFrame) else read.load(path, asked)


def as_dataset(data: Table) -> Dataset:
    return data if isinstance(data, Dataset) else load(data)
