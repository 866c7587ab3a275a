import pytest

from tests.followed import dated, followed
from workbench.ui.setup import adopt, current_plan

BY_A_YEAR = "Predict the risk by 365 days (outcome: status)"


@pytest.fixture
def opened(page_test, tmp_path):
    def open_table(frame):
        frame.to_csv(path := tmp_path / "table.csv", index=False)
        return page_test("data", path)

    return open_table


def study(tab):
    return current_plan(tab.space).study


def test_two_presses_make_an_event_by_a_horizon_with_its_own_learners(opened):
    tab = opened(followed(competing=1 / 1500)[0]).press(BY_A_YEAR)
    assert tab.find("button", "Compare").disabled
    tab.press("'transplant' is a competing event")
    made = study(tab)
    assert (made.follow_up, made.horizon, made.positive, made.competing) == ("days", 365, "died", ("transplant",))
    assert made.learners == ("svm", "mlp", "rbf", "cox", "kaplan-meier") and not tab.html("notice error")
    assert tab.find("text_input", "Horizon (days)").value == "365" and tab.find("selectbox", "Event").value == "died"
    assert study(tab.set("multiselect", "Censoring", ["transplant"])).censored == ("transplant", "alive")
    adopt(tab.space, made)
    assert study(tab.run()) == made
    assert "logistic" in study(tab.set("selectbox", "Role of days", "left out")).learners


def test_dates_are_asked_for_in_turn_and_a_bad_horizon_offers_a_good_one(opened):
    tab = opened(dated(followed()[0])).set("selectbox", "Role of last_seen", "follow-up").press("It began on enrolled")
    tab.set("text_input", "Horizon (days)", "90000")
    assert "no patient is still followed" in tab.html("notice warning") and "--horizon" not in tab.html()
    assert study(tab.press("Predict the risk by 365 days")).horizon == 365
    assert tab.find("text_input", "Horizon (days)").value == "365"


def test_the_remedy_works_from_a_result_and_from_wekas_numbers(opened):
    tab = opened(followed(400)[0]).set("toggle", "Give Weka's numbers", True).press(BY_A_YEAR)
    assert study(tab).preset is None and "cox" in study(tab).learners
    tab.set("selectbox", "Role of days", "left out").set("text_input", "Repeats", "1").press("Compare").visit("result")
    tab.finish().press(BY_A_YEAR).finish()
    assert tab.space.comparison.result.study.horizon == 365 and not tab.html("notice error")
    for view in tab.find("button_group", "View").options:
        tab.space.choices["view"] = view
        assert not tab.run().html("notice error") and view != "Weka's text"


def test_one_of_several_tables_takes_the_remedy(page_test):
    files = [(f"{seed}.csv", followed(seed=seed)[0].to_csv(index=False).encode()) for seed in (0, 1)]
    tab = page_test("experiment", choices={"experiment-files": files, "experiment-learners": ["cox"]})
    tab.press(BY_A_YEAR).press(BY_A_YEAR).set("text_input", "Horizon", "200")
    tab.press("Run them all").finish()
    assert [each.study.horizon for each in tab.space.jobs["experiment"].result.results.values()] == [200, 365]


def test_one_press_makes_death_compete_and_a_horizon_in_words_gets_a_hint(opened):
    table = followed(competing=1 / 500)[0]
    table = table.assign(status=1 * (table.status == "died"), death=1 * (table.status == "transplant"))
    tab = opened(table).set("selectbox", "Role of status", "outcome").set("selectbox", "Role of days", "follow-up")
    tab.set("text_input", "Horizon (days)", "1 year")
    assert tab.html("notice error").count("in days. A year is 365 days.") == 1
    assert "First mend the box above" in tab.press("Compare").html("notice error")
    tab.set("text_input", "Horizon (days)", "365").press("death = 1 is a competing event")
    assert study(tab.run()).competing == ("death=1",) and not tab.find("button", "Compare").disabled
