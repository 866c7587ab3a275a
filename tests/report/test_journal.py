"""A report is in a journal's words, and needs no retyping."""

import io
import re
from dataclasses import replace
from zipfile import ZipFile

import docx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

import workbench as wb
from tests.results import invented, result_of
from workbench.numerals import p_stated, p_value
from workbench.report.contents import result_document
from workbench.report.journal import journal_words
from workbench.report.references import REFERENCES, cited_in, citing
from workbench.report.usefulness import calibration, simplest, usefulness
from workbench.report.verdict import headline, verdict
from workbench.report.write import FORMATS
from workbench.views.kit.blocks import INDENT

SHOP_TALK = re.compile(r"\b(svm|mlp|rbf|[Rr]ows?|[Pp]atients?|Right calls|Time|p = 1\.000|zq_\w+)\b|male: 1")
CODEBOOK = """name,label,unit,values
zq_age,Age,years,
zq_male,Male,,
zq_stage,Tumour stage,,
zq_died,Death in hospital,,
"""


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(5)
    age, male = rng.normal(60, 10, 240).round(), rng.integers(2, size=240)
    stage = np.array(["IV"] * 3 + [*rng.choice(["I", "II", "III"], 237)])
    died = (age - 64) / 8 + male + rng.logistic(size=240) > 0.5
    return pd.DataFrame({"zq_age": age, "zq_male": male, "zq_stage": stage, "zq_died": died.astype(int)})


@pytest.fixture(scope="module")
def files(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    table.to_csv(folder / "cohort.csv", index=False)
    (folder / "codebook.csv").write_text(CODEBOOK)
    return folder / "cohort.csv", folder / "codebook.csv"


def compared(files, **choices):
    choices = {"learners": ["svm", "logistic", "majority"], "folds": 4, "repeats": 1} | choices
    return wb.compare(wb.load(files[0], codebook=files[1]), target="zq_died", **choices)


@pytest.fixture(scope="module")
def comparison(files):
    made = compared(files, filters="zq_age >= 35", steps="log columns=zq_age")
    made.add_to_report("subgroups column=zq_male")
    return made


def exhibit(comparison, key):
    return next(each for each in result_document(comparison.completed()).exhibits() if each.key == key)


def table_one(comparison, key="characteristics"):
    return {row[0]: row[1:] for row in exhibit(comparison, key).rows}


def test_no_text_before_the_settings_has_shop_talk_or_a_columns_name(comparison):
    text = " ".join(result_document(comparison.completed()).texts(apart_from="provenance"))
    assert not SHOP_TALK.findall(f"{text} {comparison.methods()}")
    assert "Age ≥ 35" in text and "the support vector machine" in text


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_has_the_labels_the_references_and_the_appendix(comparison, ending, read_back):
    text = read_back(comparison.report_bytes(ending), ending)
    for expected in ("Predicting Death in hospital", "Age (years)", "Vickers AJ, Elkin EB.", "Appendix: TRIPOD+AI"):
        assert expected in text
    assert not re.search(r"\bsvm\b|Right calls|p = 1\.000", text)


def test_the_appendix_is_last_and_counts_from_a1_in_word_and_latex(comparison):
    document = result_document(comparison.completed())
    places = [section.appendix for section in document.sections]
    assert places == sorted(places) and document.sections[places.index(True) - 1].key == "references"
    fields = docx.Document(io.BytesIO(comparison.report_bytes(".docx"))).element.xpath("//w:fldSimple/@w:instr")
    in_appendix = [each for each in document.exhibits() if each.label.startswith("Table A")]
    assert fields.count(r"SEQ Table_A \* ARABIC") == len(in_appendix) == in_appendix[-1].number
    bundle = ZipFile(io.BytesIO(comparison.report_bytes(".zip")))
    assert len(set(bundle.namelist())) == len(bundle.namelist()) and rb"A\arabic{table}" in bundle.read("report.tex")


def test_a_long_table_goes_to_the_appendix_and_is_pointed_to():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 55))).add_prefix("gene").assign(y=["a", "b"] * 40)
    comparison = wb.compare(wide, learners="naive-bayes", folds=2, repeats=1)
    assert exhibit(comparison, "characteristics").label == "Table A1"
    assert any(text.startswith("Table A1: Char") for text in result_document(comparison.result).texts())


def test_table_one_gives_a_yes_or_no_one_row_and_standardised_differences(files, table):
    rows, groups = table_one(compared(files, learners="logistic")), table.groupby("zq_died")
    assert list(rows)[:3] == ["Age (years)", "Male", "Tumour stage"]
    assert rows["Male"][0] == f"{table.zq_male.sum()} ({table.zq_male.mean():.1%})"
    ages, men = groups.zq_age, groups.zq_male.mean()
    assert rows["Age (years)"][-1] == f"{np.ptp(ages.mean()) / np.sqrt(ages.var().mean()):.2f}"
    assert rows["Male"][-1] == f"{np.ptp(men) / np.sqrt((men * (1 - men)).mean()):.2f}"
    assert rows["Tumour stage"][-1] == "–"  # it would give away the count of stage IV


def test_a_sex_that_is_coded_0_and_1_is_no_yes_or_no(table):
    rows = table_one(wb.compare(table.rename(columns={"zq_male": "sex"}), learners="logistic", folds=2, repeats=1))
    assert not rows["sex"][0] and rows[f"{INDENT}1"][0].startswith(str(table.zq_male.sum()))


def test_small_counts_are_reported_only_while_the_analyst_asks_for_them(files):
    comparison = compared(files, learners="logistic")
    assert f"{INDENT}IV" not in table_one(comparison)
    comparison.add_to_report("characteristics", small_counts=True)
    assert table_one(comparison)[f"{INDENT}IV"][0] == "3 (1.2%)"
    assert [view.name for view in comparison.report_views()].count("characteristics") == 1
    comparison.remove_from_report("characteristics small_counts=yes")
    assert f"{INDENT}IV" not in table_one(comparison)
    assert not any("IV" in set(each.frame.get("level", ())) for each in comparison.completed().kept.values())


def test_the_command_reports_small_counts(files, cli, tmp_path, read_back):
    view, out = "characteristics small_counts=yes", tmp_path / "a.xlsx"
    assert cli("compare", files[0], "--learner", "logistic", "--repeats", 1, "--view", view, "--report", out)[0] == 0
    assert "zq_stage IV count (all) 240 3" in read_back(out.read_bytes(), ".xlsx")


def test_a_test_set_is_set_beside_the_development_set(table):
    old, new = table[:140], table[140:].assign(zq_age=lambda rows: rows.zq_age + 5)
    rows = table_one(wb.compare(old, test=new, learners="logistic"), "test-characteristics")
    shift = abs(new.zq_age.mean() - old.zq_age.mean()) / np.sqrt((new.zq_age.var() + old.zq_age.var()) / 2)
    assert rows["zq_age"][-1] == f"{shift:.2f}" and rows["zq_stage"][-1] == "–"


def test_each_subgroup_has_its_events(comparison, table):
    men = table.query("zq_age >= 35 and zq_male == 1")
    heading = f"Male: Yes (participants: {len(men)}; events: {men.zq_died.sum()})"
    assert [heading] in exhibit(comparison, "subgroups").rows


def test_the_events_of_a_small_subgroup_cannot_be_worked_out(files):
    events = compared(files, learners="logistic").view("subgroups", column="zq_stage").groupby("subgroup").events.max()
    assert np.isnan(events["(other)"]) and events.isna().sum() > 1


def test_the_calibration_figure_has_a_smooth_curve_for_each_learner(comparison):
    drawn = exhibit(comparison, "calibration").data.query("kind == 'smooth'")
    assert set(drawn.learner) == {"Support vector machine", "Logistic regression"}


def test_several_rows_a_patient_are_records_of_participants(table):
    visits = table.assign(chart=range(500, 740)).loc[np.repeat(table.index, 2)]
    result = wb.compare(visits, target="zq_died", group="chart", learners="logistic", folds=2, repeats=1).result
    text = " ".join(result_document(result).texts())
    assert "480 records from 240 participants" in text and "480 participants" not in text


def test_the_analysts_own_words_are_not_reworded():
    reworded = journal_words(["Rows of stitches", "patient weight", "age"])
    said = "Patients had Rows of stitches, patient weight and 'patient' in 3 rows of patient_id (95% interval 1 to 2)."
    assert reworded(said) == (
        "Participants had Rows of stitches, patient weight and 'patient' in 3 records of patient_id (95% CI 1 to 2)."
    )


def test_the_notes_and_the_classes_keep_their_words(table):
    named = table.assign(zq_died=table.zq_died.map({0: "control", 1: "patient"}))
    comparison = wb.compare(named, positive="patient", learners="logistic", folds=2, repeats=1)
    comparison.edit_report(notes="Our patients, in rows (Holm, 1979).")
    texts = result_document(comparison.result).texts()
    assert "Our patients, in rows (Holm, 1979)." in texts and not any("Holm S." in text for text in texts)
    assert exhibit(comparison, "characteristics").header[3].startswith("patient")


def test_the_references_are_those_of_the_methods_that_were_used(comparison, table):
    folds, external = comparison.methods(), wb.compare(table[:140], test=table[140:], learners="logistic").methods()
    assert all(name in folds for name in ("Nadeau C,", "Cortes C,", "Platt J.", "Tsamardinos I,"))
    assert "DeLong ER" not in folds and "Holm S." not in folds and "Breiman" not in folds
    assert "DeLong ER" in external and "Nadeau" not in external and "Cortes" not in external


def test_a_source_is_cited_once_and_each_is_found_by_its_own_citation():
    assert citing(["A lasso was used.", "So was a lasso."]) == [
        "A lasso (Tibshirani, 1996) was used.",
        "So was a lasso.",
    ]
    assert citing(["A random forest (scikit-learn)."]) == ["A random forest (Breiman, 2001; scikit-learn)."]
    for source in REFERENCES:
        assert cited_in([f"({source.authors}, {source.year})"]) == [source.entry]


def test_a_p_value_is_never_0_or_1():
    assert [p_value(p) for p in (0.0004, 0.0496, 0.361, 1)] == ["<0.001", "0.050", "0.36", ">0.99"]
    assert [p_stated(p) for p in (0, 0.5, 1)] == ["p < 0.001", "p = 0.50", "p > 0.99"]


def test_no_winner_is_named_on_a_difference_that_prints_as_zero():
    plain = invented(3000, folds=1, skills={"svm": 1})
    risk = plain.runs[0].values[:, 1]
    result = result_of(plain.held_out.y, {"svm": risk + 1e-4 * plain.held_out.y, "mlp": risk})
    assert wb.Comparison(result).differences()["p"][0] < 0.05
    assert "shared by svm and mlp" in verdict(result) and "to be better than" not in verdict(result)
    assert headline(result).startswith("svm and mlp are level")


@pytest.mark.parametrize(
    ("rows", "skills", "words"),
    [
        (5000, {"svm": 1.2, "logistic": 1.2}, "The simplest model, logistic, will do"),
        (100, {"svm": 1.2, "logistic": 1.1}, "is not ruled out"),
        (1000, {"svm": 1.5, "logistic": 0.8}, None),
        (300, {"svm": 0.01, "logistic": 0.01}, None),
    ],
)
def test_the_simplest_model_will_do_only_where_a_gain_is_ruled_out(rows, skills, words):
    said = simplest(invented(rows, skills=skills))
    assert words in said if words else not said


def test_the_summary_says_how_the_risks_are_off():
    result = invented(2000, folds=1, skills={"svm": 1})
    y, risk = result.held_out.y, result.runs[0].values[:, 1]
    assert calibration(result).endswith("; neither is shown to differ from the ideal of 1.")
    halved = calibration(result_of(y, {"svm": risk / 2}))
    assert f"was {2 * y.sum() / risk.sum():.3f}" in halved and "too low on average" in halved


def test_a_number_has_the_slope_of_the_observed_on_the_predicted():
    result = invented(shares=(), skills={"svm": 1})
    result = replace(result, runs=(replace(result.runs[0], values=result.runs[0].values * 2),))
    assert f"was {linregress(result.runs[0].values[:, 0], result.held_out.y).slope:.3f} (" in calibration(result)
    assert calibration(result).endswith("so its predictions were too extreme.")


def test_the_summary_gives_the_thresholds_at_which_the_risks_are_of_use():
    # Risks of 20% and 60% that are right: under 20% all are treated, and over 60% none.
    y, risk = np.concatenate([np.arange(500) < 100, np.arange(500) < 300]), np.repeat([0.2, 0.6], 500)
    said = usefulness(result_of(y, {"svm": risk}))
    assert "from 21% to 59%" in said and "At 50% it was 0.100" in said and "-0.200 for treating all" in said
    assert "no clear net benefit" in usefulness(invented(skills={"svm": 0.01}))
