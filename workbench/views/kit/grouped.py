"""The figure of one measure, group by group."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from workbench.measures.measure import measure
from workbench.views.kit.blocks import Block, Figure

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

MOST_BARS = 60  # what a page has room for


def grouped_chart(table: pd.DataFrame, by: str) -> "Chart":
    from workbench.charts import forest

    return forest.grouped_chart(table, by)


def grouped(key: str, long: pd.DataFrame, by: str, where: str, best: str) -> Iterator[Block]:
    """The first measure that is defined, group by group: of every learner or, if a page is too short, of the best."""
    defined = long["measure"][long["value"].notna()]
    if defined.empty:
        return
    shown, whose = measure(defined.iloc[0]), "each learner"
    table = long[long["measure"] == shown.key]
    if len(table) > MOST_BARS:
        table, whose = table[table["learner"] == best], best
    if len(table) <= MOST_BARS and table["value"].notna().any():
        caption = f"The {shown.in_sentence} of {whose} {where}, with 95% intervals."
        yield Figure(key, caption, partial(grouped_chart, table, by), table)
