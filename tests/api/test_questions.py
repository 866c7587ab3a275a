"""What a file leaves open is asked wherever it would be scored, and each answer does what it says."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.data.files.test_excel import workbook
from workbench.errors import Question

ROWS, HIDDEN = 90, 20
QUICK = {"learners": "logistic", "target": "outcome", "jobs": 1}
FOLDS = {"folds": 2, "repeats": 1}


def people(seed=0):
    rng = np.random.default_rng(seed)
    ids = [f"P{seed}{row:03}" for row in range(ROWS)]
    return pd.DataFrame(
        {"id": ids, "age": rng.normal(60, 9, ROWS).round(2), "outcome": rng.choice(["ill", "well"], ROWS)}
    )


def hiding(table, path):
    def change(book):
        book["ward"].row_dimensions.group(2, HIDDEN + 1, hidden=True)

    path.write_bytes(workbook(change, ward=[list(table), *table.to_numpy().tolist()]))
    return path


def answers(asking):
    with pytest.raises(Question) as asked:
        asking()
    return [dict(each.reading) for each in asked.value.answers]


@pytest.mark.parametrize("road", ["table", "test file", "validation"])
def test_rows_that_a_sheet_hides_are_scored_only_if_the_analyst_says_so(road, tmp_path):
    sheet, other = hiding(people(), tmp_path / "ward.xlsx"), people(1)

    def scored(**reading):
        if road == "table":
            return wb.compare(wb.load(sheet, **reading), **QUICK, **FOLDS)
        if road == "test file":
            return wb.compare(wb.load(other, **reading), test=sheet, **QUICK)
        model = wb.train(other, "logistic", target="outcome", **FOLDS)
        return wb.validate(model, sheet, reading=wb.Reading(**reading))

    without, with_them = (scored(**each).predictions().sort_values("row") for each in answers(scored))
    assert without.actual.tolist() == people().outcome[HIDDEN:].tolist()
    assert with_them.actual.tolist() == people().outcome.tolist()


def test_rows_that_a_joined_sheet_hides_are_asked_about(tmp_path):
    labs = hiding(people()[["id"]].assign(crp=np.arange(ROWS) % 13), tmp_path / "labs.xlsx")
    joining = {"join": "labs on=id", "files": {"labs": labs}}
    asked = answers(lambda: wb.compare(wb.load(people(), **joining), **QUICK))
    assert [wb.load(people(), **joining, **each).frame.crp.count() for each in asked] == [ROWS - HIDDEN, ROWS]


@pytest.mark.parametrize("hour", ["", " 15:00"])
@pytest.mark.parametrize("how", ["join", "one_row"])
def test_results_of_the_very_day_are_scored_only_if_the_analyst_says_so(how, hour):
    table = people().assign(admitted="2024-01-10")
    before, that_day = np.arange(ROWS) % 13 + 1.5, np.where(table.outcome == "ill", 200, 2)
    days = {"2024-01-08": before, "2024-01-10": that_day}
    labs = pd.concat(table[["id"]].assign(taken=day + hour, crp=crp) for day, crp in days.items())
    line = "on=id take=last order=taken until=admitted"

    def loaded(**reading):
        if how == "join":
            return wb.load(table, files={"labs": labs}, **{"join": f"labs {line}"} | reading)
        return wb.load(table.merge(labs), **{"one_row": line} | reading)

    without, with_them = (loaded(**each) for each in answers(lambda: wb.compare(loaded(), **QUICK)))
    assert without.frame.crp.tolist() == before.tolist() and with_them.frame.crp.tolist() == that_day.tolist()
    assert not wb.compare(without, **QUICK, **FOLDS).result.inflating


@pytest.mark.parametrize("take", ["mean", "max", "first,last"])
def test_a_patients_images_are_never_blended(take):
    pixels = np.random.default_rng(0).integers(0, 256, (6, 64))
    table = pd.DataFrame(pixels).add_prefix("pixel").assign(id=list("aabbcc"), visit=[1, 2] * 3, age=np.arange(60, 66))
    asked = answers(lambda: wb.load(table, one_row=f"on=id order=visit take={take} mean=age"))
    first, last = (wb.load(table, **each).frame for each in asked)
    assert (first.filter(like="pixel").to_numpy() == pixels[::2]).all()
    assert (last.filter(like="pixel").to_numpy() == pixels[1::2]).all()
    assert last.age.tolist() == [60.5, 62.5, 64.5]
