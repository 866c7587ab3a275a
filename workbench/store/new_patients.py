"""Scoring new patients with a trained model, and saying which of them it is least fit to judge."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import parse_filter
from workbench.data.matching import Matched, find_columns, match
from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError, listing
from workbench.store.model_file import Trained
from workbench.study.parallel import in_threads
from workbench.study.result import decide

BLOCK_CELLS = 2**19
MOST_FLAGS = 5
FINE, RAISED, MISSING, UNSEEN, LOW, HIGH = range(6)
LAST_DAY = 2_900_000  # in the year 9909


def scored(trained: Trained, dataset: Dataset, carry: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each of the table's: row, identifiers, predicted, a column p_<label> a class, and flags."""
    if not len(dataset.frame):
        raise WorkbenchError(f"{dataset.source.name} has no rows to score.")
    matched = match(dataset, trained.columns)
    values = _predicted(trained, matched.predictors)
    failed = ~np.isfinite(values).all(axis=1)
    values[failed] = np.nan
    results: dict[str, object] = {"predicted": values[:, 0]}
    if trained.labels:
        classes = decide(values, trained.positive, trained.threshold or 0)
        results["predicted"] = pd.Categorical.from_codes(np.where(failed, -1, classes), trained.labels)
        results |= {f"p_{label}": values[:, at] for at, label in enumerate(trained.labels)}
    whole_rows = {
        "its values are too extreme to score": failed,
        "no predictor has a value": np.isnan(matched.predictors.values).all(axis=1),
        **_filtered_out(trained, dataset),
    }
    results["flags"] = _flags(trained, matched, whole_rows)
    table: dict[str, object] = {"row": np.arange(1, len(values) + 1)}
    for name in dict.fromkeys([*_identifiers(trained, dataset), *carry]):
        table[f"{name} (in the file)" if name in ("row", *results) else name] = dataset.column(name)
    return pd.DataFrame(table | results)


def usual_range(trained: Trained, at: int) -> str:
    """A numeric or date predictor's usual range in words, or nothing if it never had a value."""
    bounds = trained.ranges.low[at], trained.ranges.high[at]
    if not np.isfinite(bounds).all():
        return ""
    if trained.columns[at].date:
        return " to ".join(str(np.datetime64(int(day), "D")) for day in np.clip(bounds, -LAST_DAY, LAST_DAY))
    return " to ".join(f"{bound + 0:.10g}" for bound in bounds)


def _predicted(trained: Trained, predictors: Predictors) -> np.ndarray:
    step = max(1, BLOCK_CELLS // len(predictors.columns))

    def block(start: int) -> np.ndarray:
        with np.errstate(all="ignore"):
            return trained.model.predict(Predictors(predictors.values[start : start + step], predictors.columns))

    try:
        return np.concatenate(in_threads(block, range(0, len(predictors), step)), dtype=float)
    except (LookupError, ValueError, TypeError) as error:  # in a part that the probe rows did not reach
        raise WorkbenchError("This model is damaged: its parts do not fit together. Train it again.") from error


def _identifiers(trained: Trained, dataset: Dataset) -> list[str]:
    """The columns that tell patients apart: by what they were in training, by name, or as text that never repeats."""
    predictors = set(find_columns(dataset, [column.name for column in trained.columns]))

    def identifies(name: str) -> bool:
        if name in trained.identifiers:
            return True
        if name in predictors or name == trained.study.target:
            return False
        column = dataset.frame[name]
        worded = kind_of(column.dtype) in ("text", "category")
        return names_identifier(name) or (worded and name not in trained.study.ignore and _distinct(column))

    return list(filter(identifies, dataset.frame.columns))


def _distinct(column: pd.Series) -> bool:
    return column.notna().all() and column.is_unique


def _filtered_out(trained: Trained, dataset: Dataset) -> dict[str, np.ndarray]:
    """The rows that the study's filters would have left out, for each filter whose column the table has."""
    failing = {}
    for line in trained.study.filters:
        with suppress(WorkbenchError):
            rule = parse_filter(line, dataset.frame.columns)
            if rule.column != trained.study.target:
                failing[f"the model was trained only where {line}"] = ~rule.holds(dataset, is_new=True)
    return failing


def _cell_codes(trained: Trained, matched: Matched) -> np.ndarray:
    values, ranges = matched.predictors.values, trained.ranges
    codes = np.zeros(values.shape, np.int8)
    lowest, highest = ranges.fences(np.array([column.date for column in trained.columns]))
    codes[np.isnan(values) & ~ranges.gaps] = MISSING
    codes[values < lowest] = LOW
    codes[values > highest] = HIGH
    codes[matched.unseen] = UNSEEN
    for at, (column, seen) in enumerate(zip(trained.columns, ranges.seen, strict=True)):
        if len(seen) < len(column.labels or ()):  # declared in the file, but no training row had it
            codes[~np.isin(values[:, at], seen) & ~np.isnan(values[:, at]), at] = UNSEEN
    return codes


def _flags(trained: Trained, matched: Matched, whole_rows: dict[str, np.ndarray]) -> pd.Categorical:
    """Each row's warnings. Rows share few patterns of them, so each pattern is worded once."""
    codes = np.column_stack([*whole_rows.values(), _cell_codes(trained, matched)]).astype(np.int8, order="C")
    flagged, width = np.flatnonzero(codes.any(axis=1)), codes.shape[1]
    patterns, pattern_of = np.unique(codes[flagged].view(f"V{width}").ravel(), return_inverse=True)
    sentences, names = list(whole_rows), [*whole_rows, *(column.name for column in trained.columns)]

    @cache
    def strange(at: int, code: int) -> str:
        if code == RAISED:
            return sentences[at]
        if code == UNSEEN:
            return f"{names[at]} has a category that was not seen in training"
        usual = usual_range(trained, at - len(sentences))
        return f"{names[at]} is far {'below' if code == LOW else 'above'} its usual range in training ({usual})"

    def worded(pattern: np.ndarray) -> str:
        places = pattern.nonzero()[0]
        cells = list(zip(places.tolist(), pattern[places].tolist(), strict=True))
        texts = [strange(at, code) for at, code in cells if code != MISSING]
        if len(texts) > MOST_FLAGS:
            texts[MOST_FLAGS:] = [f"and {len(texts) - MOST_FLAGS:,} more"]
        if gaps := [names[at] for at, code in cells if code == MISSING]:
            texts.append(f"{listing(gaps, MOST_FLAGS)} {'are' if gaps[1:] else 'is'} missing, unlike in training")
        return "; ".join(texts)

    texts = ["", *map(worded, patterns.view(np.int8).reshape(len(patterns), width))]
    text_of, distinct = pd.factorize(pd.Series(texts, dtype="str"))
    rows = np.zeros(len(codes), np.intp)
    rows[flagged] = text_of[pattern_of + 1]
    return pd.Categorical.from_codes(rows, distinct)
