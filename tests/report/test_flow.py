"""Small counts in the flow of rows."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import workbench as wb

QUICK = {"learners": "logistic", "target": "outcome", "filters": ["hiv = no", "age >= 18"], "jobs": 1}
KEPT, CHILDREN = 613, 20


def ward(positive, seed=0):
    """The same patients are analysed, however many are `positive`."""
    rng = np.random.default_rng(seed)
    kept = pd.DataFrame({"age": rng.integers(18, 90, KEPT), "hiv": "no", "outcome": rng.choice(["ill", "well"], KEPT)})
    table = pd.concat([kept, kept[:CHILDREN].assign(age=9), kept[:positive].assign(hiv="yes")], ignore_index=True)
    return table.assign(id=[f"P{seed}{row:04}" for row in range(len(table))])


def compared(road, positive):
    table = ward(positive)
    if road == "test file":
        return wb.compare(ward(5, seed=1), test=table, **QUICK)
    if road == "join":
        table = wb.load(table, join="labs on=id", files={"labs": table[["id"]].assign(crp=table.index % 17)})
    if road == "one row":
        table = wb.load(pd.concat([table, table[:150]]), one_row="on=id")
    return wb.compare(table, folds=2, repeats=1, **QUICK)


def cells(report):
    return [cell for sheet in openpyxl.load_workbook(io.BytesIO(report)) for row in sheet.values for cell in row]


@pytest.mark.parametrize("road", ["table", "test file", "join", "one row"])
def test_a_small_exclusion_is_a_range_and_no_total_gives_it_away(road):
    comparison = compared(road, 2)
    text = comparison.report_bytes(".html").decode().replace("\xa0", " ")
    assert "hiv = no (n = 1 to 4)" in text and "age ≥ 18 (n = 20)" in text
    assert "634 to 637 participants" in text and "613 were" in text and "21 to 24 excluded" in text
    words = {word for cell in cells(comparison.report_bytes(".xlsx")) for word in str(cell).split()}
    assert "613" in words and "635" not in words
    assert ">635 " not in text and "became 635" not in text and "= 635" not in text


def test_the_flow_has_small_counts_when_the_table_of_characteristics_has():
    comparison = compared("table", 2)
    comparison.add_to_report("characteristics", small_counts=True)
    assert "Of the 635 participants, 613 were analysed and 22 excluded" in comparison.methods()
    assert 635 in cells(comparison.report_bytes(".xlsx"))


def test_exclusions_of_five_are_exact():
    assert "Of the 638 participants, 613 were analysed and 25 excluded" in compared("table", 5).methods()


def test_a_report_of_several_tables_hides_a_small_exclusion(tmp_path):
    tables = [tmp_path / "north.csv", tmp_path / "south.csv"]
    for path, positive in zip(tables, (2, 5), strict=True):
        ward(positive).to_csv(path, index=False)
    found = cells(wb.experiment(tables, folds=2, repeats=1, **QUICK).report_bytes(".xlsx"))
    assert "21 to 24" in found and 25 in found
