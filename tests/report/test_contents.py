"""What a report says about each kind of result."""

import gc
import io
import re
import weakref
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import workbench as wb
from workbench.errors import Finding, WorkbenchError
from workbench.report.contents import result_document
from workbench.report.methods import methods_text
from workbench.report.write import FORMATS, experiment_bytes, report_bytes
from workbench.study.report import SECTIONS, Report
from workbench.study.result import Failure
from workbench.views.kit.blocks import Figure, Paragraph

ROW_FILTERS, NAIVE_BAYES = "weka.filters.supervised.instance", "weka.classifiers.bayes.NaiveBayes"
QUICK = {"learners": ["logistic", "majority"], "folds": 4, "repeats": 1}
ESSENTIALS = {"roc", "calibration", "decision", "risks"}


def patients(rows=200, labels=("ill", "well"), seed=0):
    rng = np.random.default_rng(seed)
    outcome = rng.permutation(np.arange(rows) % len(labels))
    return pd.DataFrame(
        {
            "patient_id": [f"ZQ{number:05}" for number in range(rows)],
            "πίεση": (outcome + rng.normal(size=rows)).round(3),
            "age": rng.integers(10, 90, rows),
            "unit": rng.choice(["north", "south", "east"], rows),
            "outcome": np.take(labels, outcome),
        }
    )


def compared(table, **choices):
    return wb.compare(table, **({"learners": QUICK["learners"]} if "design" in choices else QUICK) | choices).result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dr_private")


@pytest.fixture(scope="module")
def comparison(folder):
    table = patients()
    table.loc[:2, "outcome"] = None
    table.to_csv(folder / "ward.csv", index=False)
    return wb.compare(folder / "ward.csv", filters=["patient_id != ZQ00107", "age >= 18"], **QUICK)


@pytest.fixture(scope="module")
def result(comparison, folder):
    return replace(comparison.result, failures=(Failure("svm", f"No room for {folder / 'cache.bin'}"),))


def document_of(result, **settings):
    return result_document(replace(result, report=result.report.changed(**settings)))


def said(result, **settings):
    texts = []
    document_of(result, **settings).reworded(lambda text: texts.append(text) or text)
    return " ".join(" ".join(texts).split())


def exhibit(result, key):
    return next(each for each in result_document(result).exhibits() if each.key == key)


def figure_keys(result, **settings):
    return [figure.key for figure in document_of(result, **settings).figures()]


def mean_auc(result):
    rows = result.predictions().query("learner == 'logistic'")
    return np.mean([roc_auc_score(fold.actual == "ill", fold.p_ill) for _, fold in rows.groupby("fold")])


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_holds_the_auc_the_predictors_the_checklist_and_the_digest(result, ending, read_back):
    text = read_back(report_bytes(result, ending), ending)
    for expected in (f"{mean_auc(result):.3f}", "πίεση, age and unit", "TRIPOD+AI", "svm could not be fitted"):
        assert expected in text
    assert result.study.source.sha256 in text.replace(" ", "")
    assert "complian" not in text


@pytest.mark.parametrize("ending", FORMATS)
def test_no_format_names_a_patient_or_the_analysts_folder(result, ending, read_back):
    text = read_back(report_bytes(result, ending), ending)
    assert "ZQ00" not in text
    assert "dr_private" not in text
    assert "cache.bin" in text


def test_a_filter_on_a_common_value_is_printed_and_one_on_a_rare_unused_value_is_not():
    table = patients().assign(bed=[f"b{number // 2}" for number in range(200)])
    text = methods_text(compared(table, ignore=["unit", "bed"], filters=["unit != east", "bed not in b7,b8"]))
    assert "unit ≠ east" in text
    assert "bed not in [withheld]" in text
    assert "b7" not in text


def test_the_flow_with_small_counts_accounts_for_every_row(result):
    result = replace(result, report=result.report.changed(views=["characteristics small_counts=yes"]))
    table = patients()
    adults = table[(table.patient_id != "ZQ00107") & (table.age >= 18)]
    rows = dict(exhibit(result, "flow").data.to_numpy())
    assert rows["in the table"] == 200
    assert rows["analysed"] == rows["scored"] == (adults.index > 2).sum()
    assert sum(count for stage, count in rows.items() if stage.startswith("left out")) == 200 - rows["analysed"]


def test_excel_has_the_unrounded_auc(result):
    book = openpyxl.load_workbook(io.BytesIO(report_bytes(result, ".xlsx")))
    header, first, *_ = list(next(sheet for sheet in book if sheet.title.endswith("scores")).values)[3:]
    assert (header[1], first[0]) == ("Logistic regression", "AUC")
    assert first[1] == pytest.approx(mean_auc(result), abs=1e-12)


def test_the_drawn_confusion_matrix_is_scikit_learns_and_follows_the_scores(result):
    rows = result.predictions().query("learner == 'logistic'")
    expected = confusion_matrix(rows.actual, rows.predicted, labels=result.labels)
    [drawn] = exhibit(result, "confusion").draw().to_dict()["datasets"].values()
    assert [int(cell["count"]) for cell in drawn] == expected.ravel().tolist()
    assert figure_keys(result)[:2] == ["flow", "confusion"]


def test_two_classes_get_the_four_essential_figures_and_one_that_repeats_a_table_only_if_asked():
    result = compared(patients(), learners=["logistic", "tree"])
    assert set(figure_keys(result)) == {*ESSENTIALS, "flow", "confusion", "precision-recall"}
    assert {"forest", "differences"} <= set(figure_keys(result, views=("scores", "differences")))


def test_the_analyst_sets_the_title_the_sections_and_the_notes(result):
    document = document_of(result, title="Our ward", sections=("scores", "answer"), notes="First.\r\n\r\nSecond.")
    assert document.title == "Our ward"
    assert [section.key for section in document.sections] == ["answer", "notes", "scores", "scores-appendix"]
    assert [block.text for block in document.sections[1].blocks] == ["First.", "Second."]
    assert document.exhibits()[0].label == "Table 1"


def test_a_misspelt_section_is_named():
    with pytest.raises(WorkbenchError, match="Did you mean 'methods'"):
        Report(sections=("method",))


@pytest.mark.parametrize("sections", [tuple(SECTIONS), ("scores",)])
def test_a_give_away_opens_the_report_whatever_sections_are_chosen(result, sections):
    suspect = replace(result, findings=(Finding("leak", "inflates", "Days in bed gives the outcome away."),))
    first = next(document_of(suspect, sections=sections).blocks())
    assert isinstance(first, Paragraph)
    assert f"{first.lead} {first.text}".strip().startswith("These scores may be inflated")


@pytest.mark.parametrize("section", ["answer", "methods", "scores", "confusion", "tripod"])
def test_a_moved_threshold_is_labelled_wherever_it_counts(result, section):
    assert "after seeing the results" in said(result.at_threshold(0.3), sections=(section,))
    assert "after seeing the results" not in said(result, sections=(section,))


def test_the_checklist_has_the_published_52_items_and_points_only_to_what_is_printed(result):
    parts = {
        3: "abc",
        5: "ab",
        6: "abc",
        8: "abc",
        9: "abc",
        12: "abcdefg",
        18: "abcdef",
        20: "abc",
        23: "ab",
        27: "abc",
    }
    numbers = [f"{number}{part}" for number in range(1, 28) for part in parts.get(number, [""])]
    items = exhibit(result, "tripod").data.set_index("item")
    assert list(items.index) == numbers and len(numbers) == 52
    assert items.loc["17", "status"] == "author"
    assert items.loc["21", "status"] == "supplied"
    assert "See " not in said(result, sections=("tripod",))


def test_the_methods_state_the_design_the_steps_the_missing_values_and_the_seed():
    result = compared(patients(), steps=["select k=2", "balance"], seed=41)
    text = methods_text(result)
    for expected in ("4-fold", "selected afresh", "had missing values", "Logistic regression", "seed was 41"):
        assert expected in text
    assert "rebalanced in the training data" in said(result, sections=("tripod",))


@pytest.mark.parametrize(
    ("learner", "steps", "rebalances"),
    [
        ("logistic", [f"{ROW_FILTERS}.SMOTE"], True),
        ("logistic", [f"{ROW_FILTERS}.Resample -B 1"], True),
        ("logistic", [f"{ROW_FILTERS}.Resample -B 0"], False),
        (f"{ROW_FILTERS}.SpreadSubsample -M 1 | logistic", [], True),
        (f"weka.classifiers.meta.FilteredClassifier -F {ROW_FILTERS}.ClassBalancer -W {NAIVE_BAYES}", [], True),
    ],
)
def test_the_checklist_knows_which_of_wekas_filters_rebalance(learner, steps, rebalances):
    result = compared(patients(), learners=learner, steps=steps)
    assert ("rebalanced in the training data" in said(result, sections=("tripod",))) == rebalances


def test_twenty_classes_get_whole_matrices_and_figures_for_the_classes_asked_for():
    labels = [f"a long name for the tumour of type {number}" for number in range(20)]
    result = compared(patients(400, labels))
    matrix = exhibit(result, "confusion")
    assert isinstance(matrix, Figure)
    assert matrix.data.iloc[:, 1:].to_numpy().sum() == 400
    assert matrix.data.shape == (20, 21)
    assert figure_keys(result).count("roc") == 3
    assert f"ROC curves for '{labels[17]}'" in said(result, classes=(labels[17],))
    with pytest.raises(WorkbenchError, match="no class called 'lung'"):
        said(result, classes=("lung",))


def test_a_numeric_outcome_gets_its_own_measures_and_figures(read_back):
    result = compared(patients(), target="πίεση", learners=["linear", "mean"])
    rows = result.predictions().query("learner == 'linear'")
    text = read_back(report_bytes(result, ".pdf"), ".pdf")
    assert f"{np.sqrt(np.mean((rows.actual - rows.predicted) ** 2)):.3f}" in text
    assert "Confusion" not in text and f"its median was {rows.actual.median():.3g} (" in text
    assert {"observed", "residuals"} <= set(figure_keys(result))


def test_leave_one_out_says_why_it_has_no_roc_curve():
    result = compared(patients(40), design="loo")
    assert "roc" not in figure_keys(result)
    assert re.search(r"ROC curves for 'ill'\. .*leave-one-out", said(result, sections=("figures",)), re.IGNORECASE)


def test_leaving_sites_out_gives_each_sites_score():
    table = patients()
    sites = exhibit(compared(table, design="site column=unit"), "sites").data
    sizes = table.unit.value_counts().to_dict() | {"All sites": len(table)}
    assert dict(zip(sites["site"], sites["rows"], strict=True)) == sizes


def test_a_split_and_a_test_file_say_which_rows_were_scored():
    assert "on 140 participants (70 events) and evaluated on 60" in said(compared(patients(), design="split"))
    external = compared(patients(), test=patients(80, seed=1), design="external")
    assert "fitted on 200 participants (100 events) and evaluated on 80 participants (40" in said(external)


def test_the_weka_preset_adds_wekas_text_and_its_notes(result):
    text = said(compared(patients().drop(columns="patient_id"), preset="weka", learners=["SMO", "ZeroR"]))
    assert "Correctly Classified Instances" in text
    assert "Add -M" in said(compared(patients(), learners=["SMO"]), sections=("scores",))
    assert "Correctly Classified" not in said(result)


def test_thousands_of_predictors_are_sampled_on_the_page_and_all_named_in_excel(result, read_back):
    wide = replace(result, roles={f"gene_{number}": "predictor" for number in range(7000)})
    assert "gene_29 and 6,970 more, ending with gene_6999" in said(wide)
    assert len(set(re.findall(r"gene_\d+", read_back(report_bytes(wide, ".xlsx"), ".xlsx")))) == 7000


def test_a_reported_result_is_not_kept_alive():
    result = compared(patients(60))
    report_bytes(result, ".xlsx")
    watched = weakref.ref(result)
    del result
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize("ending", FORMATS)
def test_several_tables_are_reported_side_by_side(result, ending, read_back):
    other = compared(patients(seed=3))
    text = read_back(experiment_bytes({"north": result, "south": other}, ending), ending)
    for expected in (f"{mean_auc(result):.3f}", f"{mean_auc(other):.3f}", "Mean rank", "south"):
        assert expected in text
    assert "dr_private" not in text


def test_several_tables_are_compared_on_the_measure_and_against_the_baseline_asked_for(read_back):
    results = {f"table {seed}": compared(patients(seed=seed), learners=["logistic", "tree"]) for seed in (3, 4)}
    content = experiment_bytes(results, ".xlsx", measure="accuracy", baseline="tree")
    text = read_back(content, ".xlsx")
    assert "By accuracy, Logistic regression and Decision tree had the best mean rank" in text
    assert "against Decision tree" in text


def test_captions_come_from_a_views_table_and_not_from_its_key():
    comparison = wb.compare(patients(labels=("0", "1")), **QUICK)
    comparison.view("subgroups", column="age", cuts=[50, 70])
    comparison.view("importance")
    comparison.view("importance", learner="logistic")
    text = said(comparison.completed())
    assert "Performance by 'age', cut at 50 and 70." in text
    assert text.count("The predictors that logistic regression relies on") == 1
    assert "ROC curves for outcome = 1." in text and "outcome = 0 (n = 100)" in text


def test_the_rows_left_out_of_a_test_file_are_counted():
    test = patients(60, seed=1).assign(patient_id=lambda table: "T" + table.patient_id)
    test.loc[:6, "outcome"] = None
    result = wb.compare(patients(), test=test, learners="logistic").result
    assert "Of the 60 participants in the test set, 53 were evaluated and 7 excluded" in methods_text(result)
    assert "The scores rest on 53 participants" in said(result, sections=("answer",))
    assert exhibit(result, "flow").data["rows"].tolist()[-3:] == [60, 7, 53]


def test_the_methods_give_the_encoding_that_the_study_was_run_with():
    result = compared(patients(), learners=["rbf"])
    assert "As it was done then." in methods_text(replace(result, encoding="As it was done then."))


def test_wekas_votes_are_explained_once_beside_the_scores():
    result = wb.compare(patients().drop(columns="patient_id"), preset="weka", learners=["SMO"]).result
    assert said(result).count("in place of risks") == 1


def test_a_site_of_three_patients_is_not_named():
    table = patients()
    table.loc[[*table.index[table.outcome == "ill"][:2], table.index[table.outcome == "well"][0]], "unit"] = "isle"
    visits = table.loc[table.index.repeat(2)]
    text = said(compared(visits, group="patient_id", design="site column=unit"), sections=("scores",))
    assert "north" in text and "isle" not in text


def test_a_class_of_two_patients_has_no_scores_of_its_own_on_the_page():
    table = patients(labels=("lung", "liver", "skin"))
    table.loc[:1, "outcome"] = "testis"
    classes = exhibit(compared(table), "classes")
    assert [row[0] for row in classes.rows] == ["liver", "lung", "skin"] and "too small to score alone" in classes.note
