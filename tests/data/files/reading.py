"""Opening a few lines of text as a file, and looking at what came of it."""

import pandas as pd
import pytest

from workbench.data.dataset import Reading
from workbench.data.read import load_bytes
from workbench.errors import WorkbenchError


def opened(content, name="clinic.csv", **reading):
    return load_bytes(name, content.encode() if isinstance(content, str) else content, Reading(**reading))


def refusal(content, name="clinic.csv", **reading):
    with pytest.raises(WorkbenchError) as caught:
        opened(content, name, **reading)
    return str(caught.value)


def values(dataset):
    """Each column as a list, with None for what is missing."""
    return {name: [None if pd.isna(cell) else cell for cell in column] for name, column in dataset.frame.items()}


def codes(dataset):
    return [finding.code for finding in dataset.findings]
