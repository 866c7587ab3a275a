"""The model on all rows, as Weka prints it."""

import re

import pytest

import workbench as wb

HEADING = "=== Classifier model (full training set) ===\n\n"


@pytest.mark.parametrize(
    ("scheme", "table"),
    [
        ("Logistic -R 30", {"classes": 3, "weighted": True, "unlabelled": 0.1}),
        ("Logistic -M 5", {}),
        ("ZeroR", {"classes": 3, "weighted": True}),
    ],
)
def test_it_is_wekas_to_the_letter_inside_a_model_and_in_wekas_text(weka39, clinic, scheme, table):
    path = clinic(**table)
    comparison = wb.compare(path, preset="weka", learners=scheme, folds=2)
    printed = weka39(comparison.result.runs[0].line, "-t", path, "-no-cv")
    theirs = printed[printed.index(HEADING.strip()) if HEADING in printed else 0 : printed.index("Time taken")]
    theirs = theirs.removeprefix(HEADING).strip()
    assert wb.inside(path, scheme, preset="weka").view("text").text.strip() == theirs
    assert HEADING not in comparison.weka_text()
    comparison.view("weka-model")
    assert f"{HEADING}{theirs}\n\n\n=== Stratified cross-validation" in comparison.weka_text()


def test_the_commands_print_it_and_write_it(cli, ward_csv, tmp_path):
    learners = ["--learner", "Logistic", "--learner", "SMO", "--folds", 2, "--view", "weka-model"]
    for preset in ([], ["--preset", "weka"]):
        out = cli("compare", ward_csv, *learners, *preset)[1]
        assert out.count("Odds Ratios...") == 1
        assert "no printed form here for SMO" in " ".join(out.split())
    assert cli("inside", ward_csv, "--learner", "Logistic", "--view", "text", "--out", tmp_path / "in")[0] == 0
    assert "unit=icu" in (tmp_path / "in" / "text.txt").read_text("utf-8")


def test_it_names_the_columns_that_the_steps_leave(ward):
    comparison = wb.compare(ward, learners="select k=1 | Logistic", folds=2, repeats=1)
    text = "\n".join(comparison.view("weka-model")["line"])
    assert "pulse" in text and "temperature" not in text


def test_a_label_that_one_patient_has_is_not_printed(ward):
    ward.loc[3, "unit"] = "Smith's room"
    comparison = wb.compare(ward, preset="weka", learners="Logistic -R 1", folds=2)
    comparison.view("weka-model")
    assert "unit=icu" in comparison.weka_text() and "Smith" not in comparison.weka_text()


def test_learners_with_no_printed_form_are_refused(ward):
    with pytest.raises(wb.WorkbenchError, match="has a printed form"):
        wb.compare(ward, preset="weka", learners="SMO", folds=2).view("weka-model")


@pytest.mark.parametrize("scheme", ["J48 -U -M 1", "REPTree -P -M 1", "RandomTree"])
def test_a_small_leafs_count_is_on_the_screen_but_is_not_saved_or_reported(clinic, tmp_path, scheme):
    small = re.compile(r": type\d \([1-4][./)]")
    comparison = wb.compare(clinic(), preset="weka", learners=scheme, folds=2)
    comparison.view("weka-model")
    comparison.save(tmp_path / "a.wbstudy")
    assert small.search(comparison.weka_text(own_screen=True))
    saved = wb.open_study(tmp_path / "a.wbstudy").weka_text(own_screen=True)
    for text in (saved, comparison.weka_text(), comparison.report_bytes(".html").decode()):
        assert "(under 5)" in text and not small.search(text)


@pytest.mark.parametrize("options", ["", "-E InfoGainAttributeEval -S Ranker"])
def test_the_selected_attributes_are_listed_as_weka_lists_them(weka39, clinic, options):
    path, line = clinic(), f"AttributeSelectedClassifier {options} -W NaiveBayes"
    comparison = wb.compare(path, preset="weka", learners=line, folds=2)
    printed = weka39(comparison.result.runs[0].line, "-t", path, "-no-cv")
    theirs = printed[printed.index("Selected attributes:") : printed.index("Header of reduced")].strip()
    assert theirs in "\n".join(comparison.view("weka-model")["line"])
    assert theirs in wb.inside(path, line, preset="weka").view("text").text


def test_a_model_of_a_withheld_table_says_that_it_is_not_wekas(ward):
    ward.loc[3, "unit"] = "Smith's room"
    comparison = wb.compare(ward, preset="weka", learners="Logistic -R 1", folds=2)
    comparison.view("weka-model")
    assert "this model can differ" in " ".join(comparison.weka_text().split())
    assert "this model can differ" not in " ".join(comparison.weka_text(own_screen=True).split())


def test_the_terminal_has_wekas_own_odds_ratios_and_no_file_has_a_lone_label(weka39, clinic, cli, tmp_path):
    path = clinic()
    head, _, data = path.read_text("utf-8").replace("{2,0,3,1}", "{2,0,Smith,1}").partition("@data\n")
    path.write_text(f"{head}@data\n40,41,42,0,Smith,0.1,?,type0\n{data}", "utf-8")
    printed = weka39("weka.classifiers.functions.Logistic -R 30", "-t", path, "-no-cv")
    theirs = printed[printed.index("Odds Ratios...") : printed.index("Time taken")].strip()
    asked = ["compare", path, "--preset", "weka", "--learner", "Logistic -R 30", "--folds", 2, "--view", "weka-model"]
    text, study, report = (tmp_path / f"a.{ending}" for ending in ("txt", "wbstudy", "html"))
    assert "Smith" in theirs and theirs in cli(*asked, "--weka-text", text, "--save", study, "--report", report)[1]
    for kept in (text.read_text("utf-8"), report.read_text("utf-8"), cli("show", study)[1], cli(*asked, "--json")[1]):
        assert "Odds Ratios..." in kept and "Smith" not in kept


def test_the_scheme_stands_apart_from_its_steps(ward):
    text = wb.compare(ward, preset="weka", learners="Normalize | ZeroR", steps="Standardize", folds=2).weka_text()
    assert re.search(r"Scheme: +weka.classifiers.rules.ZeroR\nSteps: +\S*Standardize \| \S*Normalize", text)


def test_a_vote_with_no_members_is_refused_with_a_line_that_works(ward):
    with pytest.raises(wb.WorkbenchError, match="Vote needs") as refusal:
        wb.train(ward, "Vote", folds=2)
    example = str(refusal.value).partition("as in: ")[2]
    assert len(wb.compare(ward, preset="weka", learners=example, folds=2).result.runs) >= 1
