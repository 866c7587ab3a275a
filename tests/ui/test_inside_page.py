import workbench as wb


def test_an_opened_model_has_its_proper_name_and_stays_with_its_result(page_test, ward_csv):
    first, second = (wb.compare(ward_csv, learners="rbf", folds=2, repeats=1, seed=seed) for seed in (1, 2))
    tab = page_test("inside", comparison=first).press("Look inside").finish().set("radio", "View", "centres")
    assert tab.find("selectbox", "Learner").options == ["RBF network"]
    assert {"risk", "rows nearest"} <= set(tab.app.dataframe[0].value)
    tab.space.show(second)
    assert not tab.run().app.dataframe
