import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.titles import Titles

DOWNLOAD = (
    '"Variable / Field Name","Form Name","Section Header","Field Type","Field Label",'
    '"Choices, Calculations, OR Slider Labels","Field Note","Text Validation Type OR Show Slider Number",Identifier?'
)
API = (
    "field_name,form_name,section_header,field_type,field_label,select_choices_or_calculations,field_note,"
    "text_validation_type_or_show_slider_number,identifier"
)
FIELDS = """
record_id,entry,,text,Record ID,,,,
area,entry,,dropdown,Postal area,"1, North | 2, South",,,y
intro,entry,,descriptive,Read this aloud,,,,
seen,entry,,text,Date seen,,D-M-Y,date_dmy,
wt,entry,,text,"<div class=""rich-text""><p>Weight of [area]&nbsp;<b>patient</b>:</p></div>",,in kilograms,number,
crp,entry,,text,CRP <5 or >5 [serum],,Ask the laboratory,number,
bmi,entry,,calc,BMI,"round([wt]/2, 1)",kg/m2,,
sex,entry,,radio,Sex,"1, Male | 2, Female, or other {sex_other}",,,
pain,entry,,radio,Pain,"0, None | 1, 1 | 2, 2 | 3, 3",,,
mood,entry,,slider,Mood,"1, sad | 2, glad",,number,
meds,entry,,checkbox,Medicines? (check all that apply),"1, Statin | AB, Antibiotic | -9, None",,,
chemo_complete,entry,,truefalse,Chemotherapy completed,,,,
relapse,end,,yesno,Relapse,,,,
"""


@pytest.fixture
def export():
    rng = np.random.default_rng(1)
    flags = ["meds___1", "meds___ab", "meds____9", "chemo_complete"]
    return pd.DataFrame(
        {
            "record_id": range(1, 61),
            "redcap_data_access_group": rng.choice(["a", "b"], 60),
            "entry_timestamp": rng.choice(["2024-01-02 10:00:00", "[not completed]"], 60),
            "area": rng.integers(1, 3, 60),
            "seen": rng.choice(["01/02/2024", "03/04/2024"], 60),
            **{name: rng.normal(50, 9, 60).round(1) for name in ("wt", "crp", "bmi", "mood")},
            "sex": rng.integers(1, 3, 60),
            "pain": rng.integers(0, 4, 60),
            **{name: rng.integers(0, 2, 60) for name in flags},
            "entry_complete": rng.integers(0, 3, 60),
            "relapse": rng.integers(0, 2, 60),
            "end_complete": rng.integers(1, 3, 60),
        }
    )


def predictors(seen):
    return [name for name, role in seen.cohort.roles.items() if role == "predictor"]


@pytest.mark.parametrize("header", [DOWNLOAD, API])
def test_a_dictionary_labels_its_export(header, export, written):
    table = wb.load(export, codebook=written("dictionary.csv", header + FIELDS))
    titles, frame = Titles.of(table), table.frame
    assert [titles.title(name) for name in ("wt", "crp", "bmi", "seen", "meds___ab", "meds____9")] == [
        "Weight of … patient (kilograms)",
        "CRP <5 or >5 [serum]",
        "BMI (kg/m2)",
        "Date seen",
        "Medicines: Antibiotic",
        "Medicines: None",
    ]
    for name, labels in {
        "sex": {1: "Male", 2: "Female, or other"},
        "meds___1": {0: "no", 1: "yes"},
        "chemo_complete": {0: "False", 1: "True"},
        "relapse": {0: "No", 1: "Yes"},
        "seen": {"01/02/2024": pd.Timestamp("2024-02-01"), "03/04/2024": pd.Timestamp("2024-04-03")},
    }.items():
        assert frame[name].tolist() == export[name].map(labels).tolist()
    assert frame[["pain", "mood", "bmi"]].equals(export[["pain", "mood", "bmi"]].astype(float))
    assert "codebook-unused" not in [each.code for each in table.findings]
    seen = wb.inspect(table)
    assert (seen.study.target, seen.study.positive) == ("relapse", "Yes")
    assert predictors(seen) == export.columns[5:15].tolist()
    assert "area" in seen.cohort.identifiers


def test_redcaps_own_columns_are_set_aside_without_a_dictionary(export):
    seen = wb.inspect(export)
    assert seen.study.target == "relapse"
    [finding] = [each for each in seen.findings if each.code == "bookkeeping"]
    assert finding.columns == ("redcap_data_access_group", "entry_timestamp", "entry_complete", "end_complete")
    assert "chemo_complete" in predictors(seen)
    assert seen.titles.title("meds____9") == "meds: choice -9"
    assert "entry_complete" in predictors(wb.inspect(export, keep=["entry_complete"]))


def test_a_label_export_opens_the_same(export, written):
    states = {0: "Incomplete", 1: "Unverified", 2: "Complete"}
    columns = [
        export["record_id"].rename("Record ID"),
        export["redcap_data_access_group"].rename("Data Access Group"),
        export["entry_timestamp"].rename("Survey Timestamp"),
        export["bmi"].rename("BMI"),
        export["meds___1"].map({0: "Unchecked", 1: "Checked"}).rename("Medicines? (choice=Statin)"),
        export["entry_complete"].map(states).rename("Complete?"),
        export["relapse"].map({0: "No", 1: "Yes"}).rename("Relapse"),
        export["end_complete"].map(states).rename("Complete?"),
    ]
    path = written("labels.csv", pd.concat(columns, axis=1).to_csv(index=False))
    for dictionary, bmi in ((None, "BMI"), (written("dictionary.csv", API + FIELDS), "BMI (kg/m2)")):
        seen = wb.inspect(wb.load(path, codebook=dictionary))
        assert seen.study.target == "Relapse"
        assert list(map(seen.titles.title, predictors(seen))) == [bmi, "Medicines: Statin"]


def test_names_alone_make_no_redcap_export(export):
    table = export[["wt", "chemo_complete", "end_complete", "relapse"]].assign(pct_complete=export["crp"])
    assert len(predictors(wb.inspect(table, target="relapse"))) == 4


def test_a_study_of_the_first_format_keeps_its_predictors(export):
    table = wb.load(export)
    earlier = table.as_read_for(table.source.changed(edition=1))
    assert "entry_complete" in predictors(wb.inspect(earlier, target="relapse"))


def test_the_codebook_of_folded_events_is_edited_and_read_back(written, tmp_path):
    events = pd.DataFrame({"record_id": [1, 1, 2, 2], "redcap_event_name": ["day_1_arm_1", "day_9_arm_1"] * 2})
    events = events.assign(wt=[70, 71, 80, 82], crp=[3, 4, 5, 6])
    table = wb.load(events, codebook=written("dictionary.csv", API + FIELDS), describe="wt label=Weight")
    labels = [table.codebook.entry(name).label for name in ("wt", "wt_day_9", "crp")]
    assert labels == ["Weight", "Weight, day_9", "CRP <5 or >5 [serum], day_1"]
    wb.codebook(table).save(tmp_path / "saved.csv")
    assert wb.load(events, codebook=tmp_path / "saved.csv").codebook.entries == table.codebook.entries
