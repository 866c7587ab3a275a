import numpy as np
import pytest

import workbench as wb


def add(tab, name, frame):
    tab.app.file_uploader[0].set_value([(name, frame.to_csv(index=False).encode(), "text/csv")])
    return tab.run()


def run(tab, learners="logistic"):
    tab.set("text_area", "More learners, one a line", learners).press("Run them all").finish()
    assert not tab.html("notice error")
    return {name: result.study for name, result in tab.space.jobs["experiment"].result.results.items()}


@pytest.mark.parametrize("learners", ["logistic", "logistic\nmajority", "majority", "logistic\nnaive-bayes"])
def test_tables_are_added_across_pages_and_few_learners_are_ranked(page_test, ward, learners):
    tab = add(page_test("experiment"), "a.csv", ward).press("Run them all")
    assert "Add two tables" in tab.html("notice error")
    add(tab.visit("history").visit("experiment"), "b.csv", ward[:120])
    assert list(run(tab, learners)) == ["a.csv", "b.csv"]
    assert "Mean rank" in tab.html("printed") and ">logistic<" not in tab.html("printed")
    assert b"b.csv" in tab.download("Download report")


def test_each_table_has_its_own_outcome_columns_and_remedies(page_test, ward):
    leaky = ward.assign(drug=np.where(ward["outcome"] == "ill", "given", "none"))
    tab = add(add(page_test("experiment"), "a.csv", ward.assign(fever=ward["temperature"] > 37)), "b.csv", leaky)
    tab.set("selectbox", "Outcome", "outcome").set("selectbox", "Positive class", "well")
    tab.set("multiselect", "Leave out", ["fever"])
    assert "drug" in tab.html("notice error")
    a, b = run(tab.press("Leave out drug")).values()
    assert (a.target, a.positive, a.ignore) == ("outcome", "well", ("fever",))
    assert (b.target, b.positive, b.ignore) == ("outcome", "ill", ("drug",))


def test_an_open_question_is_answered_for_its_table(page_test, ward):
    unclear = ward.rename(columns={"outcome": "died"}).assign(outcome=np.arange(160) % 2, relapse=np.arange(160) // 80)
    unclear = unclear.rename(columns={"outcome": "stroke"}).assign(weight=np.linspace(50, 90, 160) % 7)
    [answer, *_] = wb.inspect(unclear).answers
    tab = add(add(page_test("experiment"), "a.csv", unclear), "b.csv", ward).press("Run them all")
    assert "about a.csv" in tab.html("notice error") and not tab.space.jobs
    assert "--" not in tab.html("notice")
    assert tab.press(answer.label).find("selectbox", "Outcome").value == answer.target


def test_a_remedy_can_read_its_table_anew(page_test, ward):
    ward["crp"] = ["<5" if row % 4 == 0 else str(6 + row % 23) for row in range(160)]
    tab = add(add(page_test("experiment"), "a.csv", ward.iloc[:, [0, 4, 3]]), "b.csv", ward.iloc[:, :4])
    a, b = run(tab.press("Read those below as half the limit")).values()
    assert (a.source.reading.beyond_limits, b.source.reading.beyond_limits) == ("half", None)


def test_choices_for_each_table_must_match_the_tables(ward):
    with pytest.raises(wb.WorkbenchError, match="2 tables, but each has choices for 1"):
        wb.experiment([ward, ward], each=[{}])
