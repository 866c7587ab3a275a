"""How the risks are spread among the patients with the outcome, and among those without."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.evaluation.patients import FEWEST_SHOWN, patients
from workbench.evaluation.tables import learner_rows, outcome_of, scored_labels
from workbench.study.result import Result

POINTS = 50
NARROWEST = 0.015


def risks_by_outcome(result: Result, label: str | None = None) -> pd.DataFrame:
    """Smoothed densities, so that no patient has a mark: learner, outcome, risk, density. The cases come first."""
    grid = np.linspace(0, 1, POINTS + 1)
    fine = (np.arange(10 * POINTS) + 0.5) / (10 * POINTS)
    rows = []
    for name, outcome, risk, count in _groups(result, label):
        shares = np.histogram(risk, len(fine), (0, 1))[0] / len(risk)
        # Silverman's bandwidth, with what would spill past 0 or 1 folded back.
        width = max(0.9 * risk.std() * count**-0.2, NARROWEST)
        bumps = sum(np.exp(-0.5 * np.square((grid[:, None] - centres) / width)) for centres in (fine, -fine, 2 - fine))
        density = (bumps @ shares / (width * np.sqrt(2 * np.pi))).round(4)
        rows += [(name, outcome, *point) for point in zip(grid, density, strict=True)]
    return learner_rows(result, rows, ["outcome", "risk", "density"])


def _groups(result: Result, label: str | None) -> Iterator[tuple[str, str, np.ndarray, int]]:
    focus, case = outcome_of(result, label)
    name, people = result.labels[focus], patients(result.held_out)
    others = [each for each in scored_labels(result) if each != name]
    sides = {name: case, others[0] if len(others) == 1 else f"not {name}": ~case}
    counts = {outcome: people.among(rows) for outcome, rows in sides.items()}
    for run in result.runs:
        for outcome, rows in sides.items():
            if counts[outcome] >= FEWEST_SHOWN:
                yield run.name, outcome, run.values[rows, focus].clip(0, 1), counts[outcome]
