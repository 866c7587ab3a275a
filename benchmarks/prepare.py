"""Joining laboratory rows to patients, beside plain pandas. A number after the file's name scales the tables."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from timing import SCRATCH, seconds, show

import workbench as wb
from workbench.data.prepare.join import join_tables
from workbench.data.prepare.join_options import Join

PATIENTS, ROWS = 100_000, 5_000_000
TESTS = {f"test{at}": 10.0 * (at + 1) for at in range(20)}
PEOPLE, LABS = SCRATCH / "people.csv", SCRATCH / "labs.csv"
LINE = f"'{LABS}' on=id take=last order=taken until=admitted"


def write_tables(patients: int, rows: int, is_long: bool) -> None:
    rng = np.random.default_rng(0)
    ids = pd.Series(np.arange(patients)).astype("str").str.zfill(7)
    admitted = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365 * 1440, patients), unit="min")
    pd.DataFrame({"id": ids, "admitted": admitted, "age": rng.integers(18, 95, patients)}).to_csv(PEOPLE, index=False)
    whose, test = rng.integers(0, patients, rows), rng.integers(0, len(TESTS), rows)
    taken = admitted[whose] + pd.to_timedelta(rng.integers(-30 * 1440, 30 * 1440, rows), unit="min")
    labs = pd.DataFrame({"id": ids.array.take(whose), "taken": taken})
    if is_long:
        value = (np.array(list(TESTS.values()))[test] * rng.uniform(0.8, 1.2, rows)).round(1)
        labs = labs.assign(test=pd.Categorical.from_codes(test, list(TESTS)), value=value, unit="mg/L")
    else:
        labs = labs.assign(crp=rng.gamma(3, 4, rows).round(1), sodium=rng.normal(140, 4, rows).round())
    labs.to_csv(LABS, index=False)


def pandas_tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    read = partial(pd.read_csv, dtype={"id": "str"})
    return read(PEOPLE, parse_dates=["admitted"]), read(LABS, parse_dates=["taken"])


def pandas_join(people: pd.DataFrame, labs: pd.DataFrame) -> pd.DataFrame:
    rows = labs.merge(people[["id", "admitted"]], on="id")
    rows = rows[rows["taken"] <= rows["admitted"]].drop(columns="admitted").sort_values("taken", kind="stable")
    last = rows.pivot_table("value", "id", "test", "last") if "test" in rows else rows.groupby("id").last()
    return people.merge(last, on="id", how="left")


def compare(work: str, ours: Callable[[], wb.Dataset], theirs: Callable[[], pd.DataFrame]) -> None:
    expected = theirs().select_dtypes("number")
    np.testing.assert_allclose(ours().frame[expected.columns], expected)
    show(work, seconds(ours, tries=2), "pandas", seconds(theirs, tries=2))


def join(patients: int, rows: int, is_long: bool) -> None:
    write_tables(patients, rows, is_long)
    work = f"joining {rows:,} rows {'of a test each ' if is_long else ''}to {patients:,} patients"
    compare(f"{work}, with reading", lambda: wb.load(PEOPLE, join=LINE), lambda: pandas_join(*pandas_tables()))
    tables, frames = (wb.load(PEOPLE), wb.load(LABS)), pandas_tables()
    compare(f"{work}, in memory", lambda: join_tables(*tables, Join.parse(LINE))[0], lambda: pandas_join(*frames))


def main() -> None:
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    for is_long in (False, True):
        join(int(PATIENTS * scale), int(ROWS * scale), is_long)


if __name__ == "__main__":
    main()
