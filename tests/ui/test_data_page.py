import re

import numpy as np
import pandas as pd
import pytest

from tests.data.audit.test_keys import unsettled
from workbench.api.setup import Setup, learners_for
from workbench.registry import FILTERS, SCHEMES, STEPS
from workbench.ui.setup import adopt, current_plan


@pytest.fixture
def opened(page_test, tmp_path):
    def open_table(frame, **options):
        frame.to_csv(path := tmp_path / "table.csv", index=False, **options)
        return page_test("data", path)

    return open_table


def study(tab):
    return current_plan(tab.space).study


def warnings(tab):
    plan = current_plan(tab.space)
    return {each.code for each in plan.cohort.findings + plan.scored.findings if each.level in ("warning", "inflates")}


def cards(tab):
    return re.findall(r'<b title="(.*?)">', tab.html("glance"))


def refusal(tab):
    tab.press("Compare")
    assert tab.page == "data" and not tab.space.comparing
    return tab.html("notice error")


def test_each_column_shows_its_counts_by_outcome(opened, ward):
    tab = opened(ward)
    assert cards(tab) == list(ward.columns)
    for unit, counts in pd.crosstab(ward.unit, ward.outcome).iterrows():
        assert f"{unit}&#10;ill: {counts.ill}&#10;well: {counts.well}" in tab.html("glance")
    assert f"{ward.temperature.isna().sum()} missing" in tab.html("glance")
    for view in ("Rows", "Summary", "Missing values", "Convert"):
        tab.space.choices["look"] = view
        assert not tab.run().html("notice error")


def test_roles_are_changed_in_place(opened, ward):
    tab = opened(
        ward.assign(record_id=[f"R{n}" for n in range(160)], bed=np.arange(160) % 40)[
            [*ward.columns[::-1], "bed", "record_id"]
        ]
    )
    tab.set("selectbox", "Role of pulse", "left out").set("selectbox", "Role of bed", "patient")
    assert (study(tab).ignore, study(tab).group) == (("pulse",), "bed")
    tab.set("selectbox", "Role of pulse", "predictor").set("selectbox", "Role of record_id", "predictor")
    assert (study(tab).ignore, study(tab).keep) == ((), ("record_id",))
    tab.set("selectbox", "Role of unit", "outcome")
    assert study(tab).target == tab.find("selectbox", "Outcome").value == "unit"
    assert tab.find("selectbox", "Role of outcome").value == "predictor"


def test_types_are_changed_in_place_and_back(opened, ward):
    tab = opened(ward.assign(stage=np.resize([1, 2, 3], 160)))
    first = study(tab)
    assert study(tab.set("selectbox", "Type of stage", "category")).categories == ("stage",)
    assert study(tab.set("selectbox", "Type of unit", "text")).source.reading.kinds == {"unit": "text"}
    assert study(tab.set("selectbox", "Type of unit", "category").set("selectbox", "Type of stage", "number")) == first


def test_a_wide_table_is_paged_and_searched(opened, ward):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(160, 300)).round(2)).add_prefix("gene")
    tab = opened(pd.concat([genes, ward], axis=1))
    assert cards(tab) == list(genes.columns[:16])
    assert cards(tab.press("Next")) == list(genes.columns[16:32])
    found = ["gene29", *(f"gene{n}" for n in range(290, 300))]
    assert cards(tab.set("text_input", "Find a column", "GENE29")) == found
    assert list(study(tab.press("Leave out these 11")).ignore) == found


def test_the_columns_show_beside_questions_that_name_no_flag(opened):
    table = unsettled()[0].rename(columns={"outcome": "survived"}).assign(form_complete=lambda table: table.index % 3)
    tab = opened(table)
    for answer in ("Predict survived", "Keep rows together by zq"):
        assert cards(tab) == list(table.columns[:16]) and tab.find("button", "Compare").disabled
        assert "--" not in tab.html("notice warning")
        tab.press(answer)
    assert (study(tab).target, study(tab).group) == ("survived", "zq")


def test_an_answer_that_is_a_filter_is_applied(opened, ward):
    tab = opened(ward.assign(outcome=["ill"] * 20 + ["well"] * 138 + ["moved", "left"]))
    assert len(current_plan(tab.press("Leave those rows out").space).cohort.rows) == 158


@pytest.mark.parametrize("role", ["left out", "patient", "predictor"])
def test_no_column_takes_the_place_of_an_outcome_that_is_given_up(opened, ward, role):
    tab = opened(ward.assign(status=np.resize(["a", "b"], 160))).set("selectbox", "Role of outcome", role)
    assert tab.find("selectbox", "Outcome").value is None and tab.find("button", "Compare").disabled
    assert "No column is the outcome" in tab.html("notice warning")
    assert study(tab.press("Predict status")).target == "status"


def test_a_guessed_outcome_among_the_columns_left_out_is_not_guessed_again(page_test, ward_csv):
    tab = page_test("data", ward_csv, asked={"ignore": ["outcome"]})
    assert tab.find("selectbox", "Outcome").value is None and tab.find("button", "Compare").disabled


def test_every_learner_that_suits_is_offered_and_is_ticked_with_its_options(opened, ward):
    tab = opened(ward)
    offered = {each.label.replace("\\", "") for each in tab.app.checkbox}
    assert offered == {kind.title for kind in learners_for("classes", weka=True).values()}
    assert offered >= {kind.title for kind in SCHEMES.classes().values() if "two classes" in kind.abilities.outcomes}
    tab.set("checkbox", "Support vector machine", False).set("text_input", "Find a learner", "j48")
    assert len(tab.app.checkbox) == 1
    tab.set("checkbox", "Weka's J48", True).set("text_input", "Flags of Weka's J48", "-M 7")
    tab.set("text_area", "More learners, one a line", "knn")
    assert study(tab).learners[-2:] == ("weka.classifiers.trees.J48 -C 0.25 -M 7", "knn")
    assert "svm" not in study(tab).learners
    tab.set("text_input", "Flags of Weka's J48", "-M seven")
    assert "Under Options, Learners: Weka" in refusal(tab)


@pytest.mark.parametrize(
    ("choices", "ticks"),
    [
        ({"learners": ["J48 -M 7", "svm kernel=linear C=1/10", "mlp hidden=4", "SMO -K 'RBFKernel -G 0.5'"]}, 4),
        ({"learners": ["rbf", "log | logistic", "majority"], "steps": "SMOTE -P 50", "design": "split train=60"}, 1),
        ({"learners": ["svm C=1.125", "svm C=1/2 kernel=linear/rbf"], "threshold": 0.125, "seed": 4}, 0),
        ({"preset": "weka", "learners": ["Logistic", "logistic"], "ignore": "unit", "filters": "pulse > 60"}, 2),
        ({"target": "pulse", "cut": 80.125, "learners": ["tree", "tree"], "threshold": "sensitivity=0.8"}, 1),
    ],
)
def test_a_studys_settings_come_back_exactly(page_test, ward_csv, choices, ticks):
    tab = page_test("data", ward_csv).set("selectbox", "New step", "log").set("checkbox", "Random forest", True)
    saved = Setup(tab.space.dataset, choices).plan().study
    adopt(tab.space, saved)
    assert study(tab.run().run()) == saved
    assert sum(each.value for each in tab.app.checkbox) == ticks


def test_wekas_filters_are_offered_and_a_pasted_one_is_added_by_one_press(opened, ward):
    tab = opened(ward)
    assert {kind.title for kind in FILTERS.classes().values()} <= set(tab.find("selectbox", "New step").options)
    tab.set("selectbox", "New step", "weka.filters.supervised.instance.SMOTE")
    tab.find("text_input", "Flags of Weka's SMOTE").set_value("-P 50")
    tab.press("Add this step").set("selectbox", "New step", "paste")
    tab.find("text_input", "The step's line").set_value("weka.filters.unsupervised.attribute.Normalize -S 2.0 -T 0.0")
    first, second = study(tab.press("Add this step")).steps
    assert "SMOTE" in first and "-P 50.0" in first and "Normalize -S 2.0" in second


def test_a_half_made_step_or_filter_stops_compare(opened, ward):
    tab = opened(ward).set("selectbox", "New step", "log")
    assert "Under Options, Preprocessing: The new step is not added yet" in refusal(tab)
    tab.press("Discard it").set("selectbox", "Column", "pulse").set("text_input", "Value", "70")
    assert "The filter on pulse is not added yet" in refusal(tab)


def test_a_cut_takes_a_decimal_comma_and_a_mistyped_one_stops_compare(opened, ward):
    tab = opened(ward).set("selectbox", "Outcome", "temperature").set("text_input", "Outcome cut at", "37,5")
    assert study(tab).cut == 37.5
    tab.find("text_input", "Outcome cut at").set_value("37,5x")
    assert "Under Options, Outcome: Outcome cut at" in refusal(tab)
    assert cards(tab) == list(ward.columns)


def test_a_filters_values_are_given_one_by_one_and_one_press_adds_it(opened, ward):
    table = ward.assign(dose=np.resize([0, 0.005, 1.125, 5], 160))
    tab = opened(table).set("selectbox", "Column", "dose").set("selectbox", "Condition", "not in")
    assert "Give a value" in tab.press("Add this filter").html("notice error")
    tab.find("text_input", "Value").set_value("0,005")
    tab.press("And another value").find("text_input", "Value").set_value("1,1250")
    rows = current_plan(tab.press("Add this filter").space).cohort.rows
    assert rows.tolist() == np.flatnonzero(table.dose.isin([0, 5])).tolist()


def test_a_removed_test_file_is_no_longer_used(opened, ward):
    tab = opened(ward[:100]).set("selectbox", "Design", "external")
    tab.space.choices["test-file"] = [("later.csv", ward[100:].to_csv(index=False).encode())]
    assert study(tab.run()).test.name == "later.csv"
    assert "Add the test file" in refusal(tab.press("Remove"))
    assert study(tab.set("selectbox", "Design", "kfold")).test is None


@pytest.mark.parametrize(
    ("cells", "code", "button"),
    [
        ([*map(str, range(10, 49)), "inf"], "infinite-values", "Leave out lab"),
        ([*map(str, range(10, 16)), "high", "low", "clotted"], "mixed-column", "Read the other values as missing"),
        (["01/02/2020", "03/04/2021", "05/06/2020"], "ambiguous-dates", "Read them with the day first"),
    ],
)
def test_a_warning_about_the_file_goes_with_one_click(opened, ward, cells, code, button):
    tab = opened(ward.assign(lab=np.resize(cells, 160)))
    assert code in warnings(tab)
    assert code not in warnings(tab.press(button)) and not tab.html("notice error")


def test_values_beyond_a_limit_are_halved_with_one_click_and_can_then_stand(opened, ward):
    tab = opened(ward.assign(lab=np.resize(["<5", *map(str, range(6, 30))], 160)))
    assert tab.press("Read those below as half the limit").space.dataset.frame.lab[0] == 2.5
    assert "beyond-limits" in warnings(tab)
    assert "beyond-limits" not in warnings(tab.press("Leave out lab"))


def test_leaving_wekas_folds_keeps_the_learners(opened, ward):
    ward = ward.assign(sodium=np.random.default_rng(1).normal(140, 4, 160))
    tab = opened(pd.concat([ward, ward])).set("toggle", "Give Weka's numbers", True)
    learners = study(tab).learners
    tab.press("Keep them together, without Weka's folds")
    assert (study(tab).preset, study(tab).learners) == (None, learners) and "copies" not in warnings(tab)


def test_a_warning_that_nothing_here_can_mend_can_be_let_stand(opened, ward):
    tab = opened(ward[:30])
    assert "few-events" in warnings(tab) and "few-events" not in warnings(tab.press("Go on as it is"))


def test_the_form_of_every_learner_and_step_can_be_shown(opened, ward):
    tab = opened(ward)
    tab.space.choices["learners:classes"] = list(learners_for("classes", weka=True))
    for name in STEPS:
        assert cards(tab.set("selectbox", "New step", name))


def test_a_card_leaves_out_what_a_step_treats_as_missing(opened, ward):
    tab = opened(ward.assign(pulse=ward.pulse.mask(ward.index < 23, 0)))
    assert "23 missing" not in tab.html("glance") and "<span>0</span>" in tab.html(">pulse<")
    tab.space.asked["steps"] = ["missing values=0 columns=pulse", "missing values=icu columns=unit"]
    assert "23 missing" in tab.run().html(">pulse<") and "<span>0</span>" not in tab.html(">pulse<")
    assert f"{(ward.unit == 'icu').sum()} missing" in tab.html(">unit<") and "icu" not in tab.html(">unit<")


@pytest.mark.parametrize(("part", "month"), [("day", 2), ("month", 1)])
def test_dates_can_be_read_either_way(opened, ward, part, month):
    tab = opened(ward.assign(seen=np.resize(["01/02/2020", "03/04/2021", "05/06/2020"], 160)))
    assert tab.press(f"Read them with the {part} first").space.dataset.frame.seen[0].month == month


def another(tab, frame):
    tab.app.file_uploader[0].set_value(("next.csv", frame.to_csv(index=False).encode(), "text/csv"))
    assert not tab.run().html("notice error")
    return study(tab)


def test_another_table_keeps_the_learners_and_nothing_that_names_a_column(opened, ward):
    tab = opened(ward).set("checkbox", "Multilayer perceptron", False).set("checkbox", "Weka's J48", True)
    tab.set("text_input", "Flags of Weka's J48", "-M 7").set("text_input", "C", "3")
    by_place = 'FilteredClassifier -F "supervised.attribute.Discretize -R 1" -W NaiveBayes'
    tab.set("text_area", "More learners, one a line", f"log columns=pulse | tree\n{by_place}\nOneR\nknn")
    before = study(tab.set("selectbox", "Role of unit", "left out")).learners
    renamed = ward.rename(columns={"pulse": "rate"})
    after = another(tab, renamed)
    assert after.learners == (*before[:-4], *before[-2:]) and "svm C=3" in after.learners and not after.ignore
    assert another(tab, renamed.drop(columns="outcome").rename(columns={"rate": "outcome"})).learners == (
        "svm C=3",
        "rbf",
        "knn",
    )
    assert another(tab, ward).learners == after.learners


def test_another_table_keeps_the_weka_switch(opened, ward):
    tab = opened(ward).set("toggle", "Give Weka's numbers", True).set("checkbox", "Weka's J48", True)
    before, after = study(tab), another(tab, ward[:120])
    assert (after.preset, after.learners) == ("weka", before.learners)
    assert tab.find("toggle", "Give Weka's numbers").value
    assert "linear" in another(tab, ward.drop(columns="outcome").rename(columns={"pulse": "outcome"})).learners
