import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tests.data.files.reading import codes, opened
from tests.data.files.test_excel import workbook


def patients(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"P{number:03}" for number in range(rows)],
            "age": rng.integers(30, 85, rows),
            "crp": rng.gamma(3, 4, rows).round(1),
            "sbp": rng.integers(95, 190, rows),
            "ill": rng.integers(0, 2, rows),
        }
    )


def foot(table, statistics, decimals=2):
    numbers = table.select_dtypes("number")
    rows = [{"id": label, **numbers.agg(how).round(decimals)} for label, how in statistics]
    return pd.DataFrame(rows, columns=table.columns).to_csv(index=False, header=False, float_format="%.12g")


def read(table, rest):
    dataset = opened(table.to_csv(index=False) + rest)
    return len(dataset.frame), codes(dataset)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("decimals", [0, 2, 9])
@pytest.mark.parametrize(
    "statistics",
    [
        [("", "sum")],
        [("Total (n=60)", "sum")],
        [("Μέσος όρος", "mean")],
        [("合計", "sum"), ("平均", "mean")],
        [("Mittelwert", "mean"), ("Streuung", "std"), ("Kleinster", "min"), ("Größter", "max")],
        [("lowest", "min"), ("highest", "max"), ("middle", "median"), ("n", "count")],
        [("", "mean"), ("", "std"), ("", "median")],
        [("Médiane", "median")],
    ],
)
def test_statistics_of_the_rows_above_are_no_patients(statistics, decimals, gap):
    table = patients()
    assert read(table, gap + foot(table, statistics, decimals)) == (60, ["footer-rows"])


@pytest.mark.parametrize("rows", [8, 60, 5000])
@pytest.mark.parametrize("how", ["sum", "mean"])
def test_they_need_no_column_of_names(rows, how):
    table = patients(rows).drop(columns="id")
    assert read(table, foot(table, [("", how)])) == (rows, ["footer-rows"])


def test_they_may_be_written_as_in_a_paper():
    table = patients().assign(sex=["F", "M", "F"] * 20)
    cells = [f"{table[name].mean():.1f} ± {table[name].std():.1f}" for name in ("age", "crp", "sbp")]
    row = ",".join(["All", *cells, f"{table.ill.sum()} ({table.ill.mean():.0%})", "40 (67%)"])
    assert read(table, f"{row}\n") == (60, ["footer-rows"])


def test_they_may_have_decimal_commas_a_heading_and_notes():
    table = patients()
    rest = "\nKennzahlen,,,,\n" + foot(table, [("Mittel", "mean")]) + "p,0.03,0.2,0.51,\n\nQuelle: Register,,,,\n"
    dataset = opened((table.to_csv(index=False) + rest).replace(",", ";").replace(".", ","))
    assert (len(dataset.frame), codes(dataset)) == (60, ["footer-rows"])


def test_patients_added_under_the_totals_are_kept():
    table = patients()
    dataset = opened(table.to_csv(index=False) + foot(table, [("All", "sum")]) + "P060,44,3.5,120,0\nP061,71,,150,1\n")
    assert dataset.frame["id"].tolist() == [*table.id, "P060", "P061"]


def test_a_patient_who_is_the_oldest_or_quite_average_is_a_patient():
    table = patients()
    for how in ("max", "min", "median"):
        assert read(table, foot(table, [("P060", how)])) == (61, [])
    assert read(table, foot(table, [("P060", "mean")], 0)) == (61, [])


def test_a_row_that_looks_like_statistics_of_other_patients_is_kept_with_a_warning():
    table = patients()
    assert read(table, "\n" + foot(table[:20], [("Women", "mean")])) == (61, ["doubtful-rows"])


def test_the_last_patient_of_an_ordinary_table_is_never_doubted():
    for seed in range(4, 120, 2):
        table = patients(seed, seed).drop(columns="id")
        rare = pd.DataFrame(np.random.default_rng(seed).random((len(table), 30)) < 0.03).astype(int).add_prefix("gene_")
        for each in (table, table.sort_values("age"), table[["age", "ill"]], rare):
            assert read(each, "") == (len(each), [])


def test_formulas_over_the_rows_above_are_no_patients_whatever_is_stored_for_them():
    table = patients(30)
    rows = [list(table), *table.to_numpy().tolist(), ["Foot", *(f"=TRIMMEAN({c}2:{c}31,0.2)" for c in "BCDE")]]
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    for content in (out.getvalue(), workbook(ward=rows)):
        dataset = opened(content, "ward.xlsx")
        assert (len(dataset.frame), codes(dataset)) == (30, ["footer-rows"])


def test_a_patient_with_a_running_number_or_a_filled_in_mean_is_a_patient():
    rows = [["n", "age", "crp"], *([f"=MAX(A$1:A{at + 1})+1", 40 + at % 7, at % 5 + 0.5] for at in range(30))]
    rows[-1][2] = "=AVERAGE(C2:C30)"
    assert len(opened(workbook(ward=rows), "ward.xlsx").frame) == 30


def test_a_small_last_group_with_an_average_patient_is_not_doubted():
    table = patients().assign(id=["arm A"] * 30 + ["arm B"] * 30)
    others = "control,44,3.5,120,0\ncontrol,71,20.1,150,1\n"
    assert read(table, foot(table, [("control", "median")], 0) + others) == (63, [])


@pytest.mark.parametrize("classes", [(0, 1), ("No", "Yes")])
@pytest.mark.parametrize("how", ["mean", "median"])
def test_the_means_of_each_group_are_no_patients(classes, how):
    table = patients(200).assign(ill=lambda table: np.take(classes, table.ill))
    means = table.drop(columns="id").groupby("ill", as_index=False).agg(how).round(1)
    rest = means.assign(id=["Controls", "Cases"])[table.columns].to_csv(index=False, header=False)
    count, found = read(table, rest)
    assert (count, found) == (200, ["footer-rows"])
