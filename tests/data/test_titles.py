from dataclasses import replace

import pandas as pd

import workbench as wb
from workbench.data.codebook import Codebook, Entry
from workbench.data.titles import Titles


def titles(**entries):
    table = wb.load(pd.DataFrame({name: [1.0, 2.0] for name in [*entries, "Age"]}))
    return Titles.of(replace(table, codebook=Codebook(entries)))


def test_a_title_has_the_label_and_the_unit_once():
    known = titles(
        wt=Entry(label="Body\nweight", unit="kg"), ht=Entry(label="Height (cm)", unit="cm"), k=Entry(unit="%")
    )
    assert [known.title(name) for name in ("wt", "ht", "k", "Age")] == [
        "Body weight (kg)",
        "Height (cm)",
        "k (%)",
        "Age",
    ]
    assert known.label("wt") == "Body weight"


def test_columns_with_one_label_can_be_told_apart():
    known = titles(a=Entry(label="Pain"), b=Entry(label="Pain"), years=Entry(label="Age"))
    assert [known.label(name) for name in ("a", "b", "years", "Age")] == ["Pain [a]", "Pain [b]", "Age [years]", "Age"]


def test_marks_are_worded_by_their_column_and_a_picker_also_gives_its_name():
    known = titles(sex=Entry(label="Sex"), wt=Entry(label="Weight", unit="kg"), a=Entry(label="Age"))
    terms = ["sex = a = b", "wt is missing", "wt", "PC1"]
    assert list(map(known.term, terms)) == ["Sex = a = b", "Weight is missing", "Weight (kg)", "PC1"]
    assert list(map(known.with_name, ["wt", "a", "Age"])) == ["Weight (kg) [wt]", "Age [a]", "Age"]
