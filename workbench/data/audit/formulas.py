"""Outcomes that were worked out from a few predictors: by a sum, a ratio, conditions, criteria, or a column a class.

In a table that is merely easy, one column does nearly as well as the rule, or the classes lie apart in any case.
Under a formula, rows crowd up to the cut from both sides and still do not cross it.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.data.association import associate, probe_rows, ranked
from workbench.data.audit.criteria import criteria
from workbench.data.audit.mistakes import guessing, log_choices, mistakes, too_few
from workbench.data.audit.sizes import patients_by_class
from workbench.data.audit.sums import FEWEST_ROWS, sums, unexplained
from workbench.data.audit.survey import Survey

ROWS_TRIED = 1_500
MOST_COLUMNS, PARTNERS, WIDE = 40, 8, 500
MOST_LABELS, MOST_CRITERIA = 5, 10
MOSTLY = 0.75
MOST_WEIGHTED, MOST_FREE, MOST_CONDITIONS, MOST_SPLITS = 12, 6, 3, 5
# So many rows must be expected on the wrong side of a cut before it is odd that none is.
CROWD = 5.5
# A rule makes at most this share of the mistakes of its best column.
GAIN = 0.15
# It leaves at most this share of a number's variance, which allows for rounding.
EXACT = 0.004


@dataclass(frozen=True, eq=False)
class _Terms:
    """Some rows of some predictors as numbers, a column a term. `source` is the predictor that each came from.

    `thinned` is how many times less of the commonest class was drawn than of the others.
    """

    values: np.ndarray
    source: np.ndarray
    y: np.ndarray
    patients: np.ndarray
    among: int
    thinned: float

    def is_telling(self, wrong: int, used: np.ndarray, rows: np.ndarray, log_rules: float) -> bool:
        """Whether a rule on these terms, with so many mistakes in these rows, is more than luck and than its parts."""
        y, columns = self.y[rows], len(set(self.source[used]))
        patients = np.ceil(np.minimum(np.bincount(y, minlength=len(self.patients)), self.patients)).astype(np.intp)
        in_full = round(wrong * (1 + self.thinned) / 2)
        if columns < 2 or not too_few(in_full, y, patients, log_rules + log_choices(self.among, columns)):
            return False
        alone = (values for values in self.values[np.ix_(rows, used)].T if not np.isnan(values).all())
        return wrong + 1 <= GAIN * min(mistakes(values, y) for values in alone)


def find_formula(survey: Survey, named: Collection[str]) -> tuple[str, list[str]]:
    """How the outcome follows from some columns, and which, if it does. Those already `named` are passed over."""
    classes = survey.sample.classes
    free = [at for at in np.argsort(-survey.association.z, kind="stable").tolist() if survey.names[at] not in named]
    if classes == 1 or len(free) < 2 or len(survey.sample) < FEWEST_ROWS:
        return "", []
    terms = _terms(survey, free)
    if not terms.values.shape[1] or (classes and not guessing(terms.y)):
        return "", []
    found = (
        (_one_hot(terms) or _cut_sum(terms) or _conditions(terms) or _criteria(terms)) if classes else _number(terms)
    )
    how, used = found or ("", [])
    return how, [survey.names[at] for at in np.unique(terms.source[used])]


def _terms(survey: Survey, free: list[int]) -> _Terms:
    sample = survey.sample
    within = probe_rows(sample.y[survey.probe], sample.classes, most=ROWS_TRIED)
    rows, most = survey.probe[within], min(MOST_COLUMNS, len(within) // 4)
    chosen = free[:most]
    if most < len(free) <= WIDE:
        chosen = free[: most - min(PARTNERS, most // 2)]
        chosen += _partners(survey, within, chosen[:3], free[len(chosen) :])[: most - len(chosen)]
    columns, source = [], []
    for index in chosen:
        values = survey.values(index)[rows]
        if survey.distinct[index] == 1:  # a box that is ticked or blank
            made = [np.isfinite(values) * 1.0]
        elif survey.is_category[index] or not survey.present[index]:
            levels = survey.levels(index)[1:] if survey.distinct[index] <= MOST_LABELS else np.zeros(0)
            made = [np.where(np.isnan(values), np.nan, values == level) for level in levels]
        else:
            made = [values / max(np.abs(survey.sorted(index)[[0, -1]]).max() / 1e50, 1)]  # so that it can be squared
        made = [each for each in made if np.count_nonzero(~np.isnan(each)) >= FEWEST_ROWS]
        columns += made
        source += [index] * len(made)
    patients = np.zeros(0) if sample.response.numeric else patients_by_class(sample)
    values = np.array(columns).reshape(-1, len(rows)).T
    y, thinned = sample.y[rows], 1.0
    if not sample.response.numeric and guessing(sample.y):
        thinned = (len(sample) / guessing(sample.y) - 1) / (len(y) / guessing(y) - 1)
    return _Terms(values, np.array(source, dtype=np.intp), y, patients, len(survey.names), max(thinned, 1))


def _partners(survey: Survey, within: np.ndarray, best: list[int], rest: list[int]) -> list[int]:
    """The rest, by how they go with what the best leave unexplained. Height tells little of obesity without weight."""
    y = ranked(survey.sample.y[survey.probe[within]][None].astype(float))[0]
    design = np.column_stack([np.ones(len(y)), np.nan_to_num(survey.ranks[best][:, within].T, nan=0.5)])
    left = y - design @ np.linalg.lstsq(design, y)[0]
    z = associate(survey.ranks[np.ix_(np.array(rest), within)], survey.is_category[rest], left, 0).z
    return [rest[at] for at in np.argsort(-z, kind="stable")]


def _scales(terms: _Terms) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The terms as they are, and then the logarithms of the positive ones, in which a ratio is a sum."""
    yield "A sum", np.arange(len(terms.source)), terms.values
    with np.errstate(divide="ignore", invalid="ignore"):
        positive = np.flatnonzero((np.nanmin(terms.values, axis=0) >= 0) & ((terms.values == 0).mean(axis=0) < 0.1))
        logs = np.log(np.where(terms.values > 0, terms.values, np.nan)[:, positive])
    if len(positive) >= 2:
        yield "A product or ratio", positive, logs


def _number(terms: _Terms) -> tuple[str, np.ndarray] | None:
    for how, places, values in _scales(terms):
        y, found = terms.y, None
        if values is not terms.values:
            if np.mean(y > 0) < 0.9:
                break
            y, values = np.log(y[y > 0]), values[y > 0]
        for used, weights in sums(values, y, 5 * EXACT):
            score = values[:, used] @ weights
            rows = ~np.isnan(score)
            if rows.sum() < max(FEWEST_ROWS, 4 * len(used)) or len(set(terms.source[places[used]])) < 2:
                continue
            short = len(used) <= MOST_WEIGHTED or np.abs(weights).max() <= 5 * np.abs(weights).min()
            if short and unexplained(y[rows] - score[rows], y[rows]) <= EXACT:
                found = f"{how} of these columns all but equals the outcome", places[used]
        if found:
            return found
    return None


def _cut_sum(terms: _Terms) -> tuple[str, np.ndarray] | None:
    """With several classes, as with the bands of a score, the sum is sought between the lower and the upper ones."""
    best, found, upper = math.inf, None, _upper(terms)
    for how, places, values in _scales(terms):
        crowding = 1.0
        for used, fitted in sums(values, upper, 0.25):
            rows = np.flatnonzero(~np.isnan(values[:, used]).any(axis=1))
            y, table = terms.y[rows], values[np.ix_(rows, used)]
            if len(rows) < FEWEST_ROWS or not guessing(y):
                continue
            # More columns draw honest classes further apart, but not the two sides of a cut.
            crowding = min(crowding, _overlap(table @ fitted, y))
            # Rows with no gap in some chosen columns are often the plain cases, which free weights would part.
            may_be_free = len(used) <= MOST_FREE and len(rows) >= MOSTLY * len(values)
            may_be_points = len(used) <= MOST_CONDITIONS or bool((table == np.rint(table)).all())
            for weights, free in _weightings(fitted, may_be_points, may_be_free):
                wrong = _at_best_cuts((table @ weights).round(9), y)
                cost = math.log((wrong + 2 + free / 2) / guessing(y)) + 0.25 * len(used)
                # Cover (1965) counts the ways in which a plane can part so many rows.
                log_rules = free * math.log(math.e * len(rows) / free) if free else len(used) * math.log(3)
                sharp = crowding * len(rows) >= 2 * (wrong + free) + CROWD
                if sharp and cost < best and terms.is_telling(wrong, places[used], rows, log_rules):
                    best, found = cost, (_sorts(f"{how} of these columns", wrong, rows), places[used])
    return found


def _upper(terms: _Terms) -> np.ndarray:
    """Parts the classes into two sides of about equal size, along the line on which they differ most."""
    used, y = np.unique(terms.y, return_inverse=True)
    if len(used) == 2:
        return np.asarray(y == 1)
    ranks, sizes = np.nan_to_num(ranked(terms.values.T) - 0.5), np.bincount(y)
    means = ranks @ np.eye(len(used))[y] / sizes
    order = np.argsort(np.linalg.svd(means * np.sqrt(sizes), full_matrices=False)[2][0] / np.sqrt(sizes))
    return np.isin(y, order[np.abs(np.cumsum(sizes[order])[:-1] - len(y) / 2).argmin() + 1 :])


def _weightings(fitted: np.ndarray, may_be_points: bool, may_be_free: bool) -> Iterator[tuple[np.ndarray, int]]:
    """Equal weights, whole points and the fitted weights, each with how many of its numbers were free."""
    sizes = np.abs(fitted)
    if may_be_points:
        yield np.sign(fitted), 0
        if 0 < 1.5 * sizes.min() < sizes.max() < 6 * sizes.min():
            yield np.rint(fitted / sizes[sizes < 1.5 * sizes.min()].mean()), 0
    if may_be_free and sizes.any():
        yield fitted / sizes.max(), len(fitted)


def _at_best_cuts(score: np.ndarray, y: np.ndarray) -> int:
    """Many rows share a sum, so a few slips can move the cut that the classes' sizes suggest by a whole point."""
    return min(mistakes(score, y), mistakes(-score, y))


def _overlap(score: np.ndarray, y: np.ndarray) -> float:
    """The share of rows that would be wrong if each class's scores were normal, with their own mean and spread."""
    classes = sorted((score[y == label] for label in np.unique(y)), key=np.mean)
    total = 0.0
    for low, high in pairwise(classes):
        apart = (high.mean() - low.mean()) / max(low.std() + high.std(), 1e-12)
        total += (len(low) + len(high)) * math.erfc(apart / math.sqrt(2)) / 2
    return total / len(y)


def _one_hot(terms: _Terms) -> tuple[str, np.ndarray] | None:
    """A column for each class, or for each but one."""
    member = terms.y[:, None] == np.unique(terms.y)
    if member.shape[1] < 3:
        return None
    high = terms.values == np.nanmax(terms.values, axis=0)
    differ = high.T * 1.0 @ ~member + ~high.T * 1.0 @ member
    differ = np.minimum(differ, len(high) - differ)
    matched = differ.min(axis=0) <= 0.1 * member.sum(axis=0)
    used = np.unique(differ.argmin(axis=0)[matched])
    cells = np.unique(high[:, used], axis=0, return_inverse=True)[1].ravel() * 1.0
    rows, wrong = np.arange(len(cells)), mistakes(cells, terms.y, np.unique(cells))
    patients = np.minimum(np.bincount(terms.y, minlength=len(terms.patients)), terms.patients)
    if len(used) < 2 or not too_few(wrong, terms.y, patients, len(used) * math.log(2 * terms.among)):
        return None
    return _sorts("These columns mark one class each, which", wrong, rows), used


def _conditions(terms: _Terms) -> tuple[str, np.ndarray] | None:
    """A very small tree, as for `systolic >= 140 or diastolic >= 90`."""
    ranks = np.nan_to_num(ranked(terms.values.T), nan=-1)
    order, rows = np.argsort(ranks, axis=1, kind="stable"), np.arange(len(terms.y))
    # Two columns can tell the class together though neither does alone, which a greedy first split would miss.
    centred, side = np.where(ranks < 0, 0, ranks - 0.5), terms.y == np.bincount(terms.y).argmax()
    together = np.abs(np.triu((centred * (side - side.mean())) @ centred.T, 1))
    first = int(together.max(axis=1).argmax())
    starts: list[tuple[np.ndarray, list[int]]] = [(np.zeros_like(rows), [])]
    if together.max() > 0.25 * side.std() * (centred[first] ** 2).sum():
        starts.append(((centred[first] > 0).astype(np.intp), [first]))
    for leaves, used in starts:
        for splits in range(len(used) + 1, MOST_SPLITS + 1):
            allowed = np.arange(len(ranks)) if len(set(used)) < MOST_CONDITIONS else np.unique(used)
            if (split := _best_split(ranks[allowed], order[allowed], leaves, terms.y)) is None:
                break
            leaves[split[1]] = splits
            used.append(int(allowed[split[0]]))
            wrong = mistakes(leaves * 1.0, terms.y, np.arange(splits + 1))
            if wrong > guessing(terms.y) * (1, 1, 0.8, 0.5, 0.3, 1)[splits]:
                break
            choices = sum(math.log(2 * len(np.unique(ranks[at]))) for at in used)
            if terms.is_telling(wrong + splits // 2, np.unique(used), rows, choices):
                return _sorts("A few conditions on these columns", wrong, rows, "sort"), np.unique(used)
    return None


def _criteria(terms: _Terms) -> tuple[str, np.ndarray] | None:
    """As for a syndrome that needs three of five findings."""
    values, rows = terms.values[:, :MOST_CRITERIA], np.arange(len(terms.y))
    for used, met in criteria(values, _upper(terms)):
        wrong = mistakes(met * 1.0, terms.y, np.unique(met))
        choices = sum(math.log(2 * len(np.unique(values[:, at]))) for at in used)
        if terms.is_telling(wrong + len(used) // 2, used, rows, choices):
            return _sorts("A count of criteria, each a cut on one of these columns,", wrong, rows), used
    return None


def _best_split(
    ranks: np.ndarray, order: np.ndarray, leaves: np.ndarray, y: np.ndarray
) -> tuple[int, np.ndarray] | None:
    """The term and the rows of the split of any leaf that most lowers Gini's impurity."""
    best, found = 1e-9, None
    for leaf in np.unique(leaves):
        if not guessing(y[leaves == leaf]):
            continue
        rows = order[leaves[order] == leaf].reshape(len(order), -1)
        count, below = rows.shape[1], np.arange(1, rows.shape[1])
        sizes = np.bincount(y[rows[0]])
        gain = np.zeros((len(rows), count - 1))
        for label in np.argsort(-sizes)[: min(np.count_nonzero(sizes) - 1, MOST_SPLITS)]:
            gain += (np.cumsum(y[rows] == label, axis=1)[:, :-1] - below * sizes[label] / count) ** 2
        gain *= (np.diff(np.take_along_axis(ranks, rows, axis=1), axis=1) > 0) * count / (below * (count - below))
        term, place = np.unravel_index(gain.argmax(), gain.shape)
        if gain[term, place] > best:
            best, found = gain[term, place], (int(term), rows[term, : place + 1])
    return found


def _sorts(rule: str, wrong: int, rows: np.ndarray, verb: str = "sorts") -> str:
    return f"{rule} {verb} {len(rows) - wrong:,} of {len(rows):,} rows that were tried into their class"
