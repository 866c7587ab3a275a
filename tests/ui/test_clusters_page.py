def test_clusters_are_judged_and_outlive_another_page(page_test, ward_csv):
    tab = page_test("clusters", ward_csv).set("text_input", "Number of clusters", "3").press("Find clusters").finish()
    said = tab.visit("history").visit("clusters").html("notice answer")
    assert "3 clusters among 160 rows" in said and "a table with no groups gets" in said


def test_a_mistyped_number_starts_nothing(page_test, ward_csv):
    tab = page_test("clusters", ward_csv).set("text_input", "Number of clusters", "2,5").press("Find clusters")
    assert not tab.space.jobs and "Number of clusters" in tab.html("notice error")
