"""The .wbmodel file: a fitted model as JSON and plain arrays, which proves its own predictions when it opens."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.conventions import Conventions
from workbench.data.dataset import Reading
from workbench.data.ranges import invented_rows
from workbench.data.sample import Predictors
from workbench.disk.archive import Format, Saved, reading, require, write_archive
from workbench.errors import WorkbenchError
from workbench.fitted import parts
from workbench.learners import recalibrated  # noqa: F401 - no line names its kind
from workbench.store.plain import checked, flattened, revived
from workbench.study.development import DEPENDENCE, FIGURES, KEYS, Development
from workbench.study.trained import SCORE_COLUMNS, Trained

MODEL = Format("model", 2)
# Single-precision sums differ by about 1e-6 between processors, so this is well clear of rounding.
TOLERANCE = 1e-4
MOST_PROBES = 1000
HIGHEST_DEGREE = 100
# These hand their arrays to compiled loops, which check no index. Every other kind has its indices checked.
UNCHECKED_KINDS = ("space", "tsne", "umap")


@dataclass(frozen=True, eq=False)
class _Content:
    trained: Trained
    probes: np.ndarray
    answers: np.ndarray


@dataclass(frozen=True)
class _Recipe:
    learner: str
    steps: tuple[str, ...]


def model_bytes(trained: Trained) -> bytes:
    probes = invented_rows(trained.ranges)
    content = _Content(trained, probes, _answers(trained, probes))
    recipe = _Recipe(trained.study.learners[0], trained.study.steps)
    out = io.BytesIO()
    write_archive(out, MODEL, flattened(recipe)[0], *flattened(content))
    return out.getvalue()


def read_model(saved: Saved, make_known: Callable[[str, tuple[str, ...]], object]) -> Trained:
    """The model in a file. `make_known` gets its learner's and steps' lines, and must register their kinds."""
    with reading(saved, MODEL) as (archive, about):
        recipe = checked(_Recipe, about)
        try:
            make_known(recipe.learner, recipe.steps)
        except WorkbenchError as error:
            raise WorkbenchError(f"This model needs something that this release lacks. {error}") from None
        content = checked(_Content, revived(archive))
        if not content.trained.ranges.rows.size:
            content = replace(content, trained=_from_version_1(content.trained))
        _check_description(content.trained)
        _check_account(content.trained)
        _check_parts(content.trained)
        _check_answers(content)
        return content.trained


def _from_version_1(trained: Trained) -> Trained:
    """It knows no units or codes, and its ranges count the values that its steps treat as missing."""
    used = Reading(beyond_limits=trained.study.source.reading.beyond_limits)
    ranges = replace(trained.ranges, rows=np.full(len(trained.columns), trained.rows))
    return replace(trained, ranges=ranges, conventions=Conventions(used=used, knows_units=False))


def _answers(trained: Trained, probes: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray(trained.model.predict(Predictors(probes, trained.columns)), dtype=float)


def _check_description(trained: Trained) -> None:
    labels, ranges, columns, scores = trained.labels, trained.ranges, trained.columns, trained.scores
    require(len(trained.study.learners) == 1 and trained.study.target, "it does not name one learner and its outcome")
    require(len(set(labels)) == len(labels) != 1, "its classes are not distinct")
    require(trained.study.positive in (None, *labels), "its positive class is not one of its classes")
    require((trained.threshold is None) == (trained.study.positive is None), "its threshold does not suit its classes")
    require(not trained.study.timing or (trained.study.horizon or 0) > 0, "it has follow-up, but no horizon")
    require(trained.threshold is None or 0 <= trained.threshold <= 1, "its threshold is not a risk")
    require(len({column.name for column in columns}) == len(columns) > 0, "its predictors have no distinct names")
    for array, dtype in ((ranges.low, float), (ranges.high, float), (ranges.signed, bool), (ranges.gaps, bool)):
        require(array.shape == (len(columns),) and array.dtype == dtype, "its ranges do not match its predictors")
    require(ranges.rows.shape == (len(columns),) and ranges.rows.dtype.kind == "i", "its ranges have no counts")
    require(ranges.rows.min() >= 0 and set(ranges.codes) <= set(range(len(columns))), "its ranges are impossible")
    for column, seen in zip(columns, ranges.seen, strict=True):
        require(all(0 <= code < len(column.labels or ()) for code in seen), "it has seen a label that it lacks")
    if (invented := trained.background) is not None:
        fits = invented.dtype == float and invented.shape[1:] == (len(columns),) and 0 < len(invented) <= MOST_PROBES
        require(fits, "its summary of the training rows does not match its predictors")
        for column, values in zip(columns, invented.T, strict=True):
            codes = values[~np.isnan(values)] if column.labels else []
            require(np.isin(codes, range(len(column.labels or ()))).all(), "its summary has a label that it lacks")
    require(list(scores.columns) == SCORE_COLUMNS and (scores.dtypes.iloc[1:] == np.float64).all(), "it has no scores")
    require(scores["measure"].dtype == "str" and scores["measure"].notna().all(), "its scores have no names")


def check_development(development: Development) -> None:
    """For what a saved validation keeps of its model."""
    kinds = {part.kind for part in parts(development.reference.blanking)}
    require(kinds.isdisjoint(UNCHECKED_KINDS), "it has a part that no saved model has")
    require(list(development.scores.columns) == SCORE_COLUMNS, "its model has no scores")
    _check_profiles(development.profile, *(each.profile for each in development.recalibrations))


def _check_account(trained: Trained) -> None:
    account = trained.account
    require(len(trained.methods) > 1, "it has no methods")
    require(account is None or list(account.dependence.columns) == DEPENDENCE, "its dependence curves are impossible")
    _check_profiles(account.profile if account else None, *(each.profile for each in trained.recalibrations))


def _check_profiles(*tables: pd.DataFrame | None) -> None:
    for table in (each for each in tables if each is not None):
        figures = FIGURES if "decimals" in table else FIGURES[:-1]  # without them, it is printed as it stands
        fits = list(table.columns) == [*KEYS, *figures] and (table[figures].dtypes == np.float64).all()
        require(fits and len(table), "its table of characteristics is impossible")


def _check_parts(trained: Trained) -> None:
    """numpy checks every index and shape itself. It cannot check a count that sizes an array or ends a loop."""
    for part in parts((trained.model, trained.blanking)):
        require(part.kind not in UNCHECKED_KINDS, f"it has a part that no saved model has, '{part.kind}'")
        require(getattr(part, "degree", 1) <= HIGHEST_DEGREE, "its kernel has an impossible degree")
        classes = getattr(part, "classes", None)
        require(not isinstance(classes, int) or classes == len(trained.labels), "its parts differ about its classes")


def _check_answers(content: _Content) -> None:
    trained, probes, stored = content.trained, content.probes, content.answers
    require(probes.dtype == stored.dtype == float and 0 < len(probes) <= MOST_PROBES, "it has no probe rows")
    require(probes.shape == (len(stored), len(trained.columns)), "its probe rows do not match its predictors")
    found = _answers(trained, probes)
    trained.blanking.apply(Predictors(probes, trained.columns))
    require(found.shape == stored.shape == (len(probes), len(trained.labels) or 1), "it gives the wrong outputs")
    require(np.isfinite(stored).any(), "it gives no predictions")
    # An array that happens to fit the number of probes would spread over any other number of patients.
    require(_answers(trained, probes[:1]).shape == stored[:1].shape, "it gives the wrong outputs")
    scale = 1 if trained.labels else np.abs(stored[np.isfinite(stored)]).max()
    if not np.allclose(found, stored, rtol=0, atol=TOLERANCE * scale, equal_nan=True):
        made_with = ", ".join(f"{name} {version}" for name, version in trained.versions.items())
        raise WorkbenchError(
            "This model no longer gives the predictions that it gave when it was saved, so it will not be used. "
            f"Train it again, or open it with the versions that made it: {made_with[:300]}."
        )
