"""Formats, hidden parts, errors and formulas. `workbooks/` has one invented sheet, saved by LibreOffice and SheetJS."""

import io
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from tests.data.files.reading import codes, opened, refusal, values
from tests.data.files.test_excel import workbook
from workbench.data.files import xlsx_state

SHARES = [7, 14, 28, 29, 55, 57.5]
ROWS = [
    ["age", "ef", "dx"],
    *([age, share / 100, "flu"] for age, share in zip([61, 47, 55, 70, 38, 52], SHARES, strict=True)),
]


def formatted(code, cells=("B2", "B3", "B4", "B5", "B6", "B7"), rows=ROWS):
    def change(book):
        for cell in cells:
            book["ward"][cell].number_format = code

    return workbook(change, ward=rows)


def written(finish):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(ROWS):
            sheet.write_row(at, 0, row)
        finish(sheet)
    return opened(out.getvalue(), "ward.xlsx")


def rewritten(content, part, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(part) else old.read(name))
    return out.getvalue()


def warned(dataset):
    return {finding.code: finding.columns for finding in dataset.findings if finding.level == "warning"}


@pytest.mark.parametrize("code", ["0%", "0.00%", "0.0 %", "[Blue]0.0%;[Red]-0.0%"])
def test_a_percentage_is_read_as_it_is_shown_and_as_from_csv(code):
    dataset = opened(formatted(code), "ward.xlsx")
    text = opened("age,ef\n" + "".join(f"50,{share}%\n" for share in SHARES))
    assert values(dataset)["ef"] == values(text)["ef"] == SHARES
    assert (dataset.codebook.entry("ef").unit, dataset.codebook.entry("ef").stored_as_fraction) == ("%", True)


@pytest.mark.parametrize("code", ['0.00"%"', r"0.00\%", "0.00_%"])
def test_a_percent_sign_that_is_only_a_letter_scales_nothing(code):
    dataset = opened(formatted(code), "ward.xlsx")
    assert values(dataset)["ef"] == [share / 100 for share in SHARES]
    assert not dataset.codebook.entry("ef").stored_as_fraction


def test_percentages_typed_as_text_are_on_the_scale_of_those_formatted():
    dataset = opened(formatted("0%", rows=[*ROWS, [44, "31%", "flu"]]), "ward.xlsx")
    assert values(dataset)["ef"] == [*SHARES, 31]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb'<c (r="\w+") (s="\d+")', rb"\n <c \2 \1", xml).replace(b'"', b"'"),
    ],
)
def test_the_xml_may_be_written_in_any_way_and_come_in_pieces(change, monkeypatch):
    monkeypatch.setattr(xlsx_state, "CHUNK", 150)
    assert values(opened(rewritten(formatted("0%"), "sheet1.xml", change), "ward.xlsx"))["ef"] == SHARES


@pytest.mark.parametrize("ending", ["xlsx", "xls", "xlsb", "ods"])
def test_every_kind_of_workbook_gives_its_percentages_hidden_parts_and_errors(ending):
    if ending == "xls":
        pytest.importorskip("olefile")
    dataset = opened((Path(__file__).parent / "workbooks" / f"echo.{ending}").read_bytes(), f"echo.{ending}")
    assert (values(dataset)["ef"], values(dataset)["lit"]) == (list(range(7, 17)), list(range(2, 12)))
    assert warned(dataset) == {"error-cells": ("ratio",), "hidden-rows": (), "hidden-columns": ("hid",)}
    assert "2 in all, from row 5" in dataset.findings[codes(dataset).index("hidden-rows")].text
    assert dataset.codebook.entry("ef").label == "Echo ef"


def test_filtered_rows_are_read_and_the_filters_column_is_named():
    def finish(sheet):
        sheet.autofilter(0, 0, 6, 2)
        sheet.filter_column(0, "x > 50")
        sheet.set_row(2, options={"hidden": True})

    dataset = written(finish)
    assert (len(dataset.frame), warned(dataset)) == (6, {"hidden-rows": ("age",)})


def test_what_is_hidden_outside_the_table_is_not_mentioned():
    def finish(sheet):
        sheet.autofilter(0, 0, 6, 2)
        sheet.set_row(20, options={"hidden": True})
        sheet.set_column("F:XFD", None, None, {"hidden": True})

    assert codes(written(finish)) == []


@pytest.mark.parametrize("stored", ["", 0])
def test_formulas_that_were_never_worked_out_are_missing_and_named(stored):
    dataset = written(
        lambda sheet: [sheet.write_formula(row, 1, f"=A{row + 1}/2", None, stored) for row in range(1, 7)]
    )
    assert (values(dataset)["ef"], warned(dataset)) == ([None] * 6, {"uncalculated-formulas": ("ef",)})


def test_a_formula_may_come_to_zero():
    dataset = written(lambda sheet: [sheet.write_formula(row, 1, f"={row}-1", None, row - 1) for row in range(1, 7)])
    assert (values(dataset)["ef"], codes(dataset)) == ([0, 1, 2, 3, 4, 5], [])


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#SPILL!", "#WERT!", "#¡VALOR!", "#ΤΙΜΗ!", "Err:502", "#####"])
def test_errors_in_a_text_file_are_missing_and_named(error):
    dataset = opened(f"age,bmi,bed\n61,{error},#4\n47,24.5,#A\n55,{error},#4\n,{error},\n")
    assert values(dataset) == {"age": [61, 47, 55], "bmi": [None, 24.5, None], "bed": ["#4", "#A", "#4"]}
    assert warned(dataset) == {"error-cells": ("bmi",)}


def test_formats_that_cannot_be_read_are_owned_up_to():
    content = rewritten(formatted("0%"), "styles.xml", lambda xml: xml.replace(b"</styleSheet>", b"</styleSheet><"))
    assert "unread-formats" in warned(opened(content, "ward.xlsx"))


def test_a_binary_sheet_that_is_cut_short_is_refused_as_damaged():
    content = (Path(__file__).parent / "workbooks" / "echo.xlsb").read_bytes()
    assert "damaged" in refusal(rewritten(content, "sheet1.bin", lambda sheet: sheet[:-400]), "echo.xlsb")


def test_hidden_rows_are_left_out_on_request_and_a_merged_cell_keeps_its_value():
    def change(book):
        book["ward"].merge_cells("A2:A3")
        for row in (2, 5):
            book["ward"].row_dimensions[row].hidden = True

    dataset = opened(workbook(change, ward=ROWS), "ward.xlsx", hidden_rows="leave-out")
    assert values(dataset) == {"age": [61, 55, 38, 52], "ef": [0.14, 0.28, 0.55, 0.575], "dx": ["flu"] * 4}
    assert dataset.written("ef").tolist() == ["0.14", "0.28", "0.55", "0.575"] and not warned(dataset)


def test_a_sheet_that_hides_every_row_is_refused_if_those_are_left_out():
    def change(book):
        book["ward"].row_dimensions.group(2, 7, hidden=True)

    assert "all its rows are hidden" in refusal(workbook(change, ward=ROWS), "ward.xlsx", hidden_rows="leave-out")
