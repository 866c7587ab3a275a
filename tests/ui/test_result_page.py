import html

import pytest

import workbench as wb

QUICK = {"learners": ["logistic", "rbf", "majority"], "folds": 3, "repeats": 2}


@pytest.fixture
def compared(ward_csv):
    return wb.compare(ward_csv, **QUICK)


def test_the_first_screen_has_the_answer_proper_names_and_a_quiet_baseline(page_test, compared):
    tab = page_test("result", comparison=compared)
    assert html.escape(compared.headline()) in tab.html("notice answer")
    table = tab.html("printed").split("\n")[0]
    assert "Logistic regression" in table and ">rbf<" not in table
    assert table.count('class="quiet"') == 1
    auc = compared.scores().query("measure == 'auc'").value.max()
    assert f">{auc:.3f}</mark>" in table
    assert "160 " in tab.app.text[0].value


def test_compare_leads_to_the_result_and_its_report(page_test, ward_csv):
    tab = page_test("data", ward_csv).press("Compare").finish()
    assert tab.page == "result" and not tab.html("notice error")
    assert b"<svg" in tab.download("Download report")
