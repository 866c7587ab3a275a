"""What cells mean: dates under any guise, units, yes and no, and identifiers."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from tests.data.files.reading import codes, opened, refusal, values
from tests.data.files.test_kinds import MEASURED, read, table
from workbench import load
from workbench.data.matching import match, positions
from workbench.data.sample import Column

DAYS = list(pd.Timestamp("2022-03-01") + pd.to_timedelta(np.arange(40) ** 2 // 3 + np.arange(40), unit="D"))
SERIALS = [(day - pd.Timestamp("1899-12-30")).days for day in DAYS]


def first_read(dataset):
    return dataset.as_read_for(dataset.source.changed(edition=1))


@pytest.mark.parametrize(
    "form",
    [
        "{d:02}.{m:02}.{y}", "{d}.{m}.{y}", "{y}.{m:02}.{d:02}", "{m:02}.{d:02}.{y}", "{d:02}.{m:02}.{s}",
        "{d}.{m}.{s}", "{d}. {m}. {y}", "{d:02}.{m:02}.{y}.", "{y}. {m:02}. {d:02}.", "{d:02} {m:02} {y}",
        "{y}年{m}月{d}日",
        "{d:02}.{m:02}.{y} 00.00", "{y}{m:02}{d:02}", "{y}{m:02}{d:02}T000000", "{d}. {german} {y}", "{d}.{name}.{y}",
    ],
)  # fmt: skip
def test_many_dates_are_dates_in_any_form(form):
    german = ["", "Jan", "Feb", "März", "Apr", "Mai", "Juni", "Juli", "Aug", "Sep", "Okt", "Nov", "Dez"]
    cells = [
        form.format(d=day.day, m=day.month, y=day.year, s=day.year % 100, german=german[day.month], name=f"{day:%b}")
        for day in DAYS
    ]
    assert read(*cells)[:2] == (DAYS, "date")


@pytest.mark.parametrize("form", ["%Y-%m", "%m/%Y", "%B %Y", "%b-%y"])
def test_a_month_is_its_first_day(form):
    assert read(*(day.strftime(form) for day in DAYS))[0] == [day.replace(day=1) for day in DAYS]


@pytest.mark.parametrize("cells", [[f"{2005 + n}-{6 + n:02}" for n in range(14)], ["1/64", "1/128", "1/2048"]])
def test_seasons_and_titres_are_no_dates(cells):
    assert read(*cells)[:2] == (cells, "category")


def test_a_spreadsheets_recent_days_are_dates_under_any_name_and_in_any_format():
    assert read(*SERIALS) == (DAYS, "date", ["counted-dates"])
    assert values(load(pd.DataFrame({"x": SERIALS})))["x"] == DAYS
    assert read(*SERIALS, kinds={"x": "number"}) == (SERIALS, "number", [])


@pytest.mark.parametrize("cells", [[n - 20_000 for n in SERIALS], [*SERIALS, 0], [n + 0.37 for n in SERIALS]])
def test_numbers_that_only_may_be_dates_are_warned_of(cells):
    assert read(*cells) == (cells, "number", ["possible-dates"])
    assert read(*cells, kinds={"x": "date"})[1] == "date"


@pytest.mark.parametrize("cells", [range(34_000, 46_000, 500), range(3_001, 90_000, 1_777), range(20230001, 20230060)])
def test_rounded_counts_wide_amounts_and_record_numbers_are_no_dates(cells):
    assert read(*cells) == (list(cells), "number", [])


def test_a_running_number_of_patients_is_not_made_a_date():
    assert read(*np.repeat(np.arange(40_001, 40_030), 3))[1] == "number"


def test_a_model_gets_numbers_or_dates_as_it_knows_them():
    assert match(opened(table(SERIALS)), (Column("x"),)).predictors.values[:, 0].tolist() == SERIALS
    assert match(opened(table([25_570]), header_row=1), (Column("x", date=True),)).predictors.values[0, 0] == 1


SINCE_1960 = (pd.Timestamp("2023-04-01") - pd.Timestamp("1960-01-01")).days
SPSS_SECONDS = (pd.Timestamp("2023-04-01").toordinal() - pd.Timestamp("1582-10-14").toordinal()) * 86_400


@pytest.mark.parametrize(
    ("form", "display", "stored"),
    [
        *(("dta", each, SINCE_1960) for each in ("%tdDD/NN/CCYY", "%-td", "%dM_d,_CY", "%td")),
        *(("dta", each, SINCE_1960 * 86_400_000) for each in ("%tcCCYY-NN-DD_HH:MM", "%tC", "%tcHH:MM")),
        ("dta", "%tm", 63 * 12 + 3),
        ("dta", "%tq", 63 * 4 + 1),
        *(("sav", each, SPSS_SECONDS) for each in ("MOYR8", "QYR8", "WKYR10", "EDATE10", "YMDHMS19")),
        *(
            ("xport", each, SINCE_1960)
            for each in ("MONYY7.", "WORDDATE18.", "YYQ6.", "NLDATE20.", "JULIAN7.", "DATE9.")
        ),
        *(("xport", each, SINCE_1960 * 86_400) for each in ("DTDATE9.", "E8601DT19.", "NLDATM30.", "DATETIME20.")),
    ],
)
def test_dates_of_spss_stata_and_sas_are_dates_in_every_format(form, display, stored, tmp_path):
    write = getattr(pyreadstat, f"write_{form}")
    write(pd.DataFrame({"x": [float(stored), np.nan], "n": [1, 2]}), tmp_path / "w", variable_format={"x": display})
    assert values(load(tmp_path / "w"))["x"] == [pd.Timestamp("2023-04-01"), None]


@pytest.mark.parametrize(("form", "display"), [("sav", "TIME8"), ("sav", "DTIME11"), ("xport", "HHMM5.")])
def test_a_duration_keeps_its_length(form, display, tmp_path):
    write = getattr(pyreadstat, f"write_{form}")
    write(pd.DataFrame({"x": [5400.0, 180_000.0]}), tmp_path / "w", variable_format={"x": display})
    dataset = load(tmp_path / "w")
    assert (values(dataset)["x"], dataset.codebook.entry("x").unit) == ([1.5, 50], "h")
    assert values(first_read(dataset))["x"] == ["01:30:00", "02:00:00"]


def test_spss_gives_labels_and_shows_leading_zeros(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"mrn": [7.0], "sex": [2.0]}), tmp_path / "w", column_labels=["Record", None],
        variable_format={"mrn": "N3"}, variable_value_labels={"sex": {1: "male", 2: "female"}},
    )  # fmt: skip
    dataset = load(tmp_path / "w")
    assert (dataset.codebook.entry("mrn").label, dataset.written("mrn")[0]) == ("Record", "007")
    assert dataset.codebook.value_labels == {"sex": {"1": "male", "2": "female"}}


@pytest.mark.parametrize(
    ("yes", "no", "labels"),
    [
        (["pos", "POS", "positive", "+"], ["neg", "negative", "-"], ("positive", "negative")),
        (["TRUE", "1"], ["FALSE", "0"], ("TRUE", "FALSE")),
        (["1", "1", "1", "yes"], ["0", "0"], ("1", "0")),
        (["Y", "yes", "1"], ["N", "no", "0"], ("yes", "no")),
        (["+ve", "Pos."], ["-ve", "Neg"], ("Pos.", "Neg")),
        (["Detected", "positive"], ["Not detected"], ("Detected", "Not detected")),
    ],
)
def test_the_ways_to_say_yes_and_no_are_two_labels(yes, no, labels):
    expected = [labels[0]] * len(yes) + [labels[1]] * len(no) + ["unknown"]
    assert read(*yes, *no, "unknown") == (expected, "category", ["merged-answers"])


@pytest.mark.parametrize(
    "cells", [["yes", "no", "-"], ["0", "1", "2", "no"], ["neg", "+", "++", "pos"], ["F", "M", "no", "yes"]]
)
def test_gaps_scales_and_initials_are_not_yes_or_no(cells):
    assert read(*cells)[0] == cells


def test_arff_keeps_its_declared_labels():
    content = "@relation r\n@attribute x {pos,+,neg}\n@data\npos\n+\nneg\n"
    assert values(opened(content, "w.arff"))["x"] == ["pos", "+", "neg"]


def test_another_way_to_say_yes_or_no_matches_known_labels():
    assert positions(["+", "NEG", "1", "TRUE", "n", "maybe"], ["no", "yes"]).tolist() == [1, 0, 1, 1, 0, -1]
    assert positions(["1", "2"], ["no", "yes"]).tolist() == [-1, -1]
    assert positions(["no"], ["F", "M"]).tolist() == [-1]


def test_a_model_that_knows_every_spelling_still_tells_them_apart():
    matched = match(opened(table(["pos", "+", "neg"])), (Column("x", ("+", "neg", "pos")),))
    assert matched.predictors.values[:, 0].tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{centre}.{number}" for centre in (1, 12) for number in range(1, 14)] * 2,
        ["aB3x", "Ab3X"] * 3,
        [f"{letter}{number}" for letter in "aA" for number in range(15)] * 2,
    ],
)
def test_identifiers_that_differ_in_zeros_or_case_stay_apart(cells):
    assert read(*cells)[::2] == (cells, ["kept-apart"])


def test_a_name_tells_identifiers_from_measurements_that_are_typed_two_ways():
    dataset = opened("patient_id,crp\n12.1,12.1\n12.10,12.10\n7.3,7.3\n")
    assert values(dataset) == {"patient_id": ["12.1", "12.10", "7.3"], "crp": [12.1, 12.1, 7.3]}


def test_fractions_among_percentages_are_never_silent():
    assert read("0.4", "31%", "55%") == ([40, 31, 55], "number", ["mixed-percentages"])
    assert read("0.07", "0.4", "0.5", "31%") == ([7, 40, 50, 31], "number", ["mixed-percentages"])
    assert read("0.4", "0.7%", "2%") == ([0.4, 0.7, 2], "number", ["mixed-percentages"])
    assert read("40", "31%", "55%") == ([40, 31, 55], "number", ["units"])


@pytest.mark.parametrize("kinds", [{}, {"x": "number"}])
def test_a_unit_on_a_fifth_of_the_cells_loses_none(kinds):
    cells = [cell if row % 5 else f"{cell} {['mmHg', 'mm Hg', 'mmhg'][row % 3]}" for row, cell in enumerate(MEASURED)]
    assert read(*cells, kinds=kinds) == (list(map(float, MEASURED)), "number", ["some-units"])


@pytest.mark.parametrize("cell", ["160 lb", "60 months"])
def test_a_unit_that_is_not_the_others_is_not_left_off(cell):
    dataset = opened(table([*MEASURED, *[cell] * 8]))
    assert (values(dataset)["x"][-1], "in one unit" in dataset.findings[0].done) == (cell, True)


def test_two_numbers_in_a_cell_are_to_be_given_two_columns():
    cells = ["120/80", "135/90", "110/70"]
    assert read(*cells)[2] == ["paired-numbers"]
    assert "a column of its own" in refusal(table(cells), kinds={"x": "number"})


@pytest.mark.parametrize(
    "cells",
    [
        ["0-2", "5-Mar", "Oct-14", "15-19"],
        ["0-2", "2024-03-05 00:00:00", "15-19"],
        ["0-2", "45356", ">20"],
        ["2024-01-02", "2024-03-05", "2024-06-10"] * 4,
    ],
)
def test_ranges_that_became_dates_are_pointed_out(cells):
    assert read(*cells)[2] == ["ranges-as-dates"]


def test_brackets_read_as_a_minus_are_pointed_out():
    assert read("(37)", "12.5-", "-3") == ([-37, -12.5, -3], "number", ["bracketed-numbers"])
    assert read("(37)", "(2)", "12", "5") == ([-37, -2, 12, 5], "number", ["bracketed-numbers"])


@pytest.mark.parametrize("remark", ["(37.2)", "37.2-"])
@pytest.mark.parametrize("rows", [30, 3000])
def test_a_lone_number_in_brackets_is_no_negative_temperature(remark, rows):
    others = (35 + np.arange(rows) % 500 / 100).round(2).tolist()
    assert read(remark, *map(str, others)) == ([None, *others], "number", ["unreadable-values"])


def test_none_among_counts_without_a_zero_is_pointed_out():
    assert read("none", *range(1, 15))[2] == read("None", "1", "2", "3")[2] == ["none-among-counts"]
    assert read("none", *range(15))[2] == ["missing-words"]


@pytest.mark.parametrize(
    ("cell", "value", "code"),
    [("<5", 5, "beyond-limits"), ("pending", None, "unreadable-values"), ("haemolysed", None, "unreadable-values")],
)
def test_one_patient_is_read_where_a_number_is_asked_for(cell, value, code):
    assert read(cell, kinds={"x": "number"}) == ([value], "number", [code])


def test_a_study_of_the_first_format_gets_the_table_as_it_was_read_then():
    frame = pd.DataFrame({"seen": SERIALS[:12], "ef": ["0.4", "31%", "55%"] * 4, "dx": ["pos", "+", "neg"] * 4})
    earlier = first_read(load(frame))
    assert values(earlier) == {"seen": SERIALS[:12], "ef": [0.4, 31, 55] * 4, "dx": ["pos", "+", "neg"] * 4}
    assert codes(earlier) == ["earlier-reading"]


def test_a_sheets_percentages_go_back_to_what_it_stored(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "w.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0%"})
        sheet.write_row(0, 0, ["all", "some"])
        sheet.write_column(1, 0, [0.07, 0.29, 0.55], percent)
        sheet.write_column(1, 1, [0.31, 0.45], percent)
        sheet.write(3, 1, 40)
    dataset = load(tmp_path / "w.xlsx")
    assert values(dataset) == {"all": [7, 29, 55], "some": [31, 45, 40]}
    assert dataset.written("all").tolist() == ["7%", "29%", "55%"]
    assert values(first_read(dataset)) == {"all": [0.07, 0.29, 0.55], "some": [0.31, 0.45, 40]}


def test_an_age_in_days_is_no_date():
    assert codes(load(pd.DataFrame({"age": [n - 25_000 for n in SERIALS]}))) == []


def test_numbers_that_hold_a_patients_visits_together_are_not_made_dates():
    dataset = load(pd.DataFrame({"k": np.repeat(SERIALS, 3), "age": np.repeat(range(30, 70), 3)}))
    assert (dataset.guessed.kinds["k"], codes(dataset)) == ("number", ["possible-dates"])


def test_following_the_advice_gives_the_numbers():
    mixed = [*MEASURED, *["clotted"] * 9]
    assert "type to number" in opened(table(mixed)).findings[0].done
    assert read(*mixed, kinds={"x": "number"})[0] == [*map(float, MEASURED), *[None] * 9]
    assert "type to category" in opened(table(["pos", "+", "neg"])).findings[0].done
    assert read("pos", "+", "neg", kinds={"x": "category"}) == (["pos", "+", "neg"], "category", [])
    assert read("0.4%", "31%", "55%") == ([0.4, 31, 55], "number", ["units"])
