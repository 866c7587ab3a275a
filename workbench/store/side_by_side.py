"""Several runs next to each other: what was different about them, and how each learner scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.choices import STUDY_OPTIONS
from workbench.errors import WorkbenchError, listing
from workbench.options import spell
from workbench.study.result import Result
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.wording import positive_class
from workbench.views.scores import scores

MOST_RUNS = 12


@dataclass(frozen=True, eq=False)
class SideBySide:
    """`settings` has a row for each setting in which the runs differ. `scores` is the long table, with a `run` column.

    `cautions` say how far the scores can be set against each other.
    """

    settings: pd.DataFrame
    scores: pd.DataFrame
    printed: Printed
    cautions: tuple[str, ...]


def side_by_side(runs: Sequence[tuple[str, Result]]) -> SideBySide:
    """Runs, each with its name. They are numbered in the order given, since names may repeat."""
    if not 1 <= len(runs) <= MOST_RUNS:
        raise WorkbenchError(f"Choose from 1 to {MOST_RUNS} runs to set side by side, not {len(runs):,}.")
    named = {f"{number}. {name}": result for number, (name, result) in enumerate(runs, 1)}
    results = list(named.values())
    shared = set.intersection(*(set(result.predictors) for result in results))
    settings = pd.DataFrame({name: _settings(result, shared) for name, result in named.items()})
    differing = settings[settings.nunique(axis=1) > 1].rename_axis("Setting").reset_index()
    tables = {name: scores(result.titled).astype({"learner": "str"}) for name, result in named.items()}
    table = pd.concat(tables, names=["run"]).reset_index("run").reset_index(drop=True)
    measures = list(dict.fromkeys(each.key for result in results for each in result.outcome.headline))
    positives = {name.partition(".")[0]: positive_class(result) for name, result in named.items()}
    alike = len(set(positives.values())) == 1
    notes = [positives["1"]] if alike else [f"Run {number}: {text}" for number, text in positives.items() if text]
    printed = printed_scores(table, ["run", "learner"], measures).noting(*notes)
    return SideBySide(differing, table, printed, _cautions(named))


def _settings(result: Result, shared_predictors: set[str]) -> dict[str, str]:
    study, moved = result.study, result.moved_threshold
    settings = {
        "Table": f"{study.source.name} ({study.source.mark})",
        "Test table": study.test and f"{study.test.name} ({study.test.mark})",
        "Rows": f"{result.included_rows:,}",
        "Classes": listing(result.labels),
        "Extra predictors": listing(name for name in result.predictors if name not in shared_predictors),
        **study.in_words(),
        "Release": result.versions.get("workbench"),
    }
    # These two are as they turned out, and not as they were asked for.
    settings[STUDY_OPTIONS["group"].title] = listing(name for name, role in result.roles.items() if role == "patient")
    if moved is not None:
        settings[STUDY_OPTIONS["threshold"].title] = f"{spell(moved)}, moved afterwards"
    return {name: text or "none" for name, text in settings.items()}


def _cautions(named: dict[str, Result]) -> tuple[str, ...]:
    cautions = [
        f"The scores of '{name.partition('. ')[2]}' may be inflated. {finding.seen}"
        for name, result in named.items()
        for finding in result.inflating
    ]
    first, *others = named.values()
    if not all(_same_folds(first, other) for other in others):
        cautions.append("These runs differ in their patients, outcome or folds, which alone can change the scores.")
    if others:
        cautions.append("The best of several runs tends to look better than it will on new patients. Report them all.")
    return tuple(cautions)


def _same_folds(a: Result, b: Result) -> bool:
    tables = [
        (study.source.sha256, study.source.row_changes, study.test and study.test.sha256)
        for study in (a.study, b.study)
    ]
    arrays = (np.array_equal(getattr(a.held_out, key), getattr(b.held_out, key)) for key in ("row", "fold", "y"))
    return tables[0] == tables[1] and all(arrays)
