from playwright.sync_api import expect


def test_options_with_no_form_of_their_own_reach_the_study(app, ward_csv):
    page = app.open_options(app.choose(app.upload(ward_csv), "Role of pulse", "left out"), "Validation")
    seed = page.get_by_role("textbox", name="Seed")
    seed.fill("7")
    seed.press("Enter")
    app.settle(page)
    app.compare(page).get_by_text("Export", exact=True).click()
    command = page.get_by_text("workbench compare")
    expect(command).to_contain_text("--ignore pulse")
    expect(command).to_contain_text("--seed 7")
