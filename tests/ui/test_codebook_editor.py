import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb

MARKUP = "**Weight** <b>[x](http://a.example)</b>"


@pytest.fixture
def coded_csv(tmp_path):
    rng = np.random.default_rng(0)
    sex, wt = rng.integers(1, 3, 80), rng.normal(80, 9, 80).round(1)
    died = (wt + 5 * sex + rng.normal(0, 6, 80) > 88).astype(int)
    pd.DataFrame({"sex": sex, "wt": wt, "died": died}).to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path / "ward.csv"


@pytest.fixture
def editor(page_test, coded_csv):
    return page_test("data", coded_csv, choices={"look": "Codebook"})


def test_what_is_typed_is_part_of_the_study_and_of_the_saved_file(editor, coded_csv, tmp_path):
    assert editor.find("text_input", "Value labels of sex").placeholder == "1=…|2=…"
    editor.set("text_input", "Label of wt", MARKUP).set("text_input", "Unit of wt", "kg")
    editor.set("text_input", "Value labels of sex", "1, male | 2, female")
    assert editor.find("text_input", "Value labels of sex").value == "1=male|2=female"
    assert f"{MARKUP} (kg) [wt]" in editor.find("selectbox", "Outcome").options
    assert "(kg) [wt]" in editor.html("strongest predictor")
    study = editor.space.setup.study()
    assert study.source.reading.describe == (f"wt label='{MARKUP}' unit=kg", "sex values='1=male|2=female'")
    (tmp_path / "book.csv").write_bytes(editor.download("Save the codebook"))
    again = wb.load(coded_csv, codebook=tmp_path / "book.csv")
    assert again.frame.equals(editor.space.dataset.frame)
    assert again.codebook.entries == editor.space.dataset.codebook.entries
    editor.space.choices |= {"look": "Columns", "find-column": "weight"}
    cards = editor.run().html('class="glance')
    assert "**Weight** &lt;b&gt;" in cards
    assert "<code>wt</code>" in cards
    assert "sex" not in cards


def test_mistyped_values_stay_in_their_box_with_the_reason(editor):
    editor.set("text_input", "Value labels of sex", "male female")
    assert "Write codes and labels" in editor.html("notice error")
    assert editor.find("text_input", "Value labels of sex").value == "male female"
    assert not editor.set("text_input", "Value labels of sex", "1=m|2=f").html("notice error")


def test_the_positive_class_and_filters_follow_their_codes(editor):
    editor.set("selectbox", "Positive class", "0")
    editor.set("text_input", "Value labels of sex", "1=m|2=f")
    editor.space.asked["filters"] = ["sex = f"]
    editor.set("text_input", "Value labels of died", "0=no|1=yes").set("text_input", "Value labels of sex", "1=a|2=b")
    study = editor.space.setup.plan().study
    assert (study.positive, study.filters) == ("no", ("sex = b",))


def test_a_column_that_is_ticked_as_an_identifier_is_left_out(editor):
    assert "wt" in editor.set("checkbox", "wt is an identifier", True).space.setup.plan().cohort.identifiers
    assert editor.space.setup.plan().cohort.roles["wt"] == "ignored"
    assert editor.set("checkbox", "wt is an identifier", False).space.setup.plan().cohort.roles["wt"] == "predictor"


def test_a_file_is_previewed_and_then_used(page_test, coded_csv):
    tab = page_test("data", coded_csv, choices={"dictionary:file": [("b.csv", b"name,label\nwt,Weight\nht,Height\n")]})
    assert "lacks: ht" in tab.html("notice")
    assert tab.space.columns["wt"] == "wt"
    assert tab.press("Use this codebook").space.columns["wt"] == "Weight [wt]"


def test_charts_of_maps_clusters_and_models_are_worded(coded_csv):
    table = wb.load(coded_csv, describe=["wt label=Weight unit=kg", "sex label=Sex values=1=m|2=f", "died label=Death"])
    mapped, found = wb.map(table, "pca"), wb.cluster(table, k=2)
    charts = [mapped.chart("wt"), mapped.component_charts()[1], found.chart("profiles")]
    charts += [wb.inspect(table).distribution_chart("wt")]
    for learner, names in {"logistic": "regions weights", "rbf": "centres", "mlp": "network", "tree": "tree"}.items():
        opened = wb.inside(table, learner)
        charts += [opened.view(name).chart for name in names.split()]
    for chart in charts:
        assert "Weight (kg)" in json.dumps(chart.to_dict())
    assert "Weight (kg)" in found.profile_table()["Trait"].tolist()
    assert "(Death)" in mapped.summary()
