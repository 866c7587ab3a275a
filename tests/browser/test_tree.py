from playwright.sync_api import expect


def test_wekas_tree_is_drawn_for_the_report_and_printed(app, ward_csv):
    page = app.open_options(app.upload(ward_csv), "Learners")
    page.get_by_text("Weka's J48", exact=True).click()
    app.settle(page)
    app.compare(page).get_by_role("radio", name="Predictors", exact=True).click()
    app.settle(page).get_by_role("button", name="Work it out").first.click()
    expect(page.get_by_text("All rows", exact=True)).to_be_visible()
    app.settle(page).get_by_role("button", name="Add to the report").first.click()
    expect(page.get_by_role("button", name="Remove from the report")).to_be_visible()
    page.get_by_role("radio", name="Weka's text", exact=True).click()
    app.settle(page).get_by_role("button", name="Work it out").click()
    expect(page.get_by_text("J48 pruned tree")).to_be_visible()
