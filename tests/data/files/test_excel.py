import io
from datetime import date, datetime
from functools import partial

import openpyxl
import pandas as pd
from python_calamine import CalamineWorkbook

from tests.data.files.reading import codes, opened, refusal, values

ROWS = [["age", "dx"], [61, "gout"], [47.5, "flu"], [None, "flu"]]
CLEAN = {"age": [61, 47.5, None], "dx": ["gout", "flu", "flu"]}


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def test_cells_keep_their_types():
    rows = [
        ["id", "seen", "sg", "smoker", "nhs"],
        ["007", date(2024, 3, 9), 1.025, True, 94347659190],
        ["012", datetime(2023, 11, 28, 8, 15), "#N/A", False, 94347659191],
    ]
    assert values(opened(workbook(ward=rows), "ward.xlsx")) == {
        "id": ["007", "012"],
        "seen": [pd.Timestamp("2024-03-09"), pd.Timestamp("2023-11-28 08:15")],
        "sg": [1.025, None],
        "smoker": ["TRUE", "FALSE"],
        "nhs": [94347659190, 94347659191],
    }


def test_a_stored_number_is_never_taken_for_thousands_beside_typed_commas():
    dataset = opened(workbook(ward=[["tsh", "dx"], [1.234, "a"], ["<0,5", "b"], ["2,75", "a"]]), "ward.xlsx")
    assert (values(dataset)["tsh"], codes(dataset)) == ([1.234, 0.5, 2.75], ["beyond-limits"])


def test_the_table_is_found_under_a_title_and_above_its_totals():
    rows = [[], [None, "Gout clinic"], [], *([None, *row] for row in ROWS), [], [None, "Mean", 54.25]]
    dataset = opened(workbook(ward=rows), "ward.xlsx")
    assert (values(dataset), dataset.guessed.header_row) == (CLEAN, 4)
    assert "row 9" in dataset.findings[-1].text


def test_the_first_large_visible_sheet_is_read_unless_another_is_chosen():
    def hide(book):
        book["old"].sheet_state = "hidden"

    content = workbook(hide, notes=[["read"], ["me"]], old=ROWS * 3, ward=ROWS, empty=[])
    dataset = opened(content, "ward.xlsx")
    assert (values(dataset), dataset.guessed.sheet, codes(dataset)) == (CLEAN, "ward", ["several-sheets"])
    assert dataset.sheets == ("notes", "old", "ward", "empty")
    assert values(opened(content, "ward.xlsx", sheet="notes")) == {"read": ["me"]}
    assert "Did you mean 'ward'?" in refusal(content, "ward.xlsx", sheet="wards")
    assert "no rows" in refusal(content, "ward.xlsx", sheet="empty")


def test_a_patients_number_merged_over_visits_goes_to_each_visit():
    rows = [["patient", "pulse"], ["A1", 70], [None, 75], ["B2", 90]]
    dataset = opened(workbook(lambda book: book["ward"].merge_cells("A2:A3"), ward=rows), "ward.xlsx")
    assert (values(dataset)["patient"], codes(dataset)) == (["A1", "A1", "B2"], ["merged-cells"])


def test_a_stray_cell_far_beside_a_long_table_is_refused_before_the_sheet_is_laid_out(monkeypatch):
    monkeypatch.delattr(CalamineWorkbook, "get_sheet_by_name")
    content = workbook(lambda book: book["ward"].cell(1, 16_000, "x"), ward=ROWS * 500)
    assert "stray cell" in refusal(content, "ward.xlsx")


def test_a_stray_space_far_below_the_table_changes_nothing():
    def change(book, stray=True):
        book["ward"].merge_cells("A5:A6")
        book["ward"].row_dimensions[8].hidden = True
        for cell in book["ward"]["B"][4:]:
            cell.number_format = "0%"
        book["ward"].cell(900_000, 16_000).number_format = "0%"
        book["ward"].cell(1_048_576, 90, " " if stray else None)

    rows = [
        [],
        [],
        ["patient", "share"],
        [],
        ["A1", 0.7],
        [None, 0.75],
        [],
        ["B2", 0.9],
        ['C r="A1">', 0.8],
        ["D4", 0.6],
    ]
    plain, strayed = (opened(workbook(each, ward=rows), "ward.xlsx") for each in (partial(change, stray=False), change))
    assert values(strayed) == {"patient": ["A1", "A1", "B2", 'C r="A1">', "D4"], "share": [70, 75, 90, 80, 60]}
    assert strayed.findings == plain.findings
    assert "(row 8)" in next(each.seen for each in strayed.findings if each.code == "hidden-rows")


def test_a_workbook_is_known_by_its_content():
    assert values(opened(workbook(ward=ROWS), "ward.csv")) == CLEAN
    assert values(opened("age\tdx\n61\tgout\n47.5\tflu\n\tflu\n", "ward.xls")) == CLEAN
