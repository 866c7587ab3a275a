"""The searches that BayesNet takes after -Q. Each gives every predictor its parents besides the class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from workbench.weka.flags import Flagged, one_of

Score = Literal["BAYES", "BDeu", "MDL", "ENTROPY", "AIC"]
SCORE_PRIOR = 0.5  # the estimator's -A does not reach the search
_log_gamma = np.frompyfunc(math.lgamma, 1, 1)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Training rows as whole numbers with no gaps. `labels` has a row for each predictor."""

    labels: np.ndarray
    widths: Sequence[int]
    y: np.ndarray
    classes: int

    def score(self, column: int, parents: Sequence[int], kind: Score) -> float:
        """How well the class and these parents explain a predictor (Bouckaert, 2004). Row weights have no say."""
        context, contexts, width = self.y, self.classes, self.widths[column]
        for parent in parents:  # contexts with no rows add nothing, so only the others are numbered
            context = np.unique(context * self.widths[parent] + self.labels[parent], return_inverse=True)[1]
            contexts *= self.widths[parent]
        cells = np.unique(context * width + self.labels[column], return_counts=True)[1]
        totals = np.unique(context, return_counts=True)[1]
        if kind in ("BAYES", "BDeu"):
            prior = SCORE_PRIOR if kind == "BAYES" else 1 / (width * contexts)
            return _gains(cells, prior) - _gains(totals, prior * width)
        price = {"ENTROPY": 0, "AIC": 1, "MDL": math.log(len(self.y)) / 2}[kind]
        return math.fsum([*cells * np.log(cells), *-totals * np.log(totals)]) - price * contexts * (width - 1)


def _gains(counts: np.ndarray, prior: float) -> float:
    return math.fsum(_log_gamma(counts + prior) - math.lgamma(prior))


class NetworkSearch(Flagged):
    lacking: ClassVar[dict[str, str]] = {"-mbc": "the Markov blanket correction"}

    score: Score = Field("BAYES", description="What a better network has more of.")

    def parents(self, rows: Labelled) -> list[list[int]]:
        raise NotImplementedError

    def in_words(self) -> str:
        raise NotImplementedError


class K2(NetworkSearch):
    java_class = "weka.classifiers.bayes.net.search.local.K2"
    flags: ClassVar[dict[str, str]] = {"-P": "most_parents", "-S": "score"}
    lacking: ClassVar[dict[str, str]] = NetworkSearch.lacking | {
        "-N": "a start from no arcs",
        "-R": "a random order of columns",
    }

    most_parents: int = Field(100_000, ge=0, lt=2**31, description="The most parents of a predictor, with the class.")

    def parents(self, rows: Labelled) -> list[list[int]]:
        return [self._parents_of(column, rows) for column in range(len(rows.widths))]

    def _parents_of(self, column: int, rows: Labelled) -> list[int]:
        """Cooper and Herskovits (1992): add the best earlier column, while that helps."""
        parents: list[int] = []
        while len(parents) + 1 < self.most_parents and rows.widths[column] > 1:
            others = [other for other in range(column) if other not in parents and rows.widths[other] > 1]
            scores = [rows.score(column, [*parents, other], self.score) for other in others]
            if not others or max(scores) <= rows.score(column, parents, self.score):
                break
            parents.append(others[int(np.argmax(scores))])
        return parents

    def in_words(self) -> str:
        if self.most_parents <= 1:
            return "The class was each predictor's only parent."
        limit = f", up to {self.most_parents} in all," if self.most_parents < 100_000 else ""
        return f"Besides the class, each predictor's parents{limit} were chosen by K2 with the {self.score} score."


class Tan(NetworkSearch):
    java_class = "weka.classifiers.bayes.net.search.local.TAN"
    flags: ClassVar[dict[str, str]] = {"-S": "score"}

    def parents(self, rows: Labelled) -> list[list[int]]:
        """Friedman, Geiger and Goldszmidt (1997): the tree of links that gain the most, grown from the best link."""
        count = len(rows.widths)
        gains = np.full((count, count), -np.inf)
        for column in range(count):
            alone = rows.score(column, [], self.score)
            for other in (*range(column), *range(column + 1, count)):
                gains[column, other] = rows.score(column, [other], self.score) - alone
        parents: list[list[int]] = [[] for _ in range(count)]
        linked = np.zeros(count, dtype=bool)
        for _ in range(count - 1):
            allowed = np.where(linked[:, None] != linked, gains, -np.inf) if linked.any() else gains
            parent, child = divmod(int(allowed.argmax()), count)
            if parents[child]:
                child, parent = parent, child
            parents[child].append(parent)
            linked[[child, parent]] = True
        return parents

    def in_words(self) -> str:
        return f"Besides the class, the predictors were linked in a tree (TAN), chosen by the {self.score} score."


def parse_search(line: str) -> Flagged:
    return one_of((K2, Tan), line, "BayesNet -Q: the search", "local.K2 and local.TAN")
