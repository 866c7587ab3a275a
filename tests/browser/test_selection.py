from playwright.sync_api import expect


def test_a_selection_of_wekas_is_picked_from_the_list_and_its_predictors_are_shown(app, ward_csv):
    page = app.open_options(app.upload(ward_csv), "Preprocessing")
    flags = app.choose(page, "New step", "Weka's AttributeSelection").get_by_role("textbox", name="Flags of")
    flags.fill('-E InfoGainAttributeEval -S "Ranker -N 2"')
    flags.press("Enter")
    expect(page.get_by_text("The best 2 predictors by information gain")).to_be_visible()
    page.get_by_role("button", name="Add this step").click()
    app.compare(page).get_by_role("radio", name="Predictors", exact=True).click()
    expect(page.get_by_text("Its score is information gain")).to_be_visible()
    expect(page.get_by_text("Training sets that chose it").first).to_be_visible()
