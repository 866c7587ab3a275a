from playwright.sync_api import expect


def test_somebody_who_only_presses_buttons_gets_a_risk_by_a_horizon(app):
    page = app.tab()
    for label in ("Survival in primary biliary", "Predict the risk by 1,825 days", "'transplant' is a competing event"):
        app.settle(page).get_by_role("button", name=label).first.click()
    expect(page.get_by_text("May inflate")).to_have_count(0)
    horizon = app.settle(page).get_by_role("textbox", name="Horizon")
    horizon.fill("1095")
    horizon.press("Enter")
    expect(page.get_by_text("by 1,095 days").first).to_be_visible()
    page.reload()
    expect(app.settle(page).get_by_role("textbox", name="Horizon")).to_have_value("1095")

    app.compare(page)
    expect(page.get_by_role("heading", name="by 1,095 days")).to_be_visible()
    expect(page.get_by_text("C-index").first).to_be_visible()
    page.get_by_role("radio", name="Survival").click()
    expect(page.locator('button[aria-label="Fullscreen: Survival by risk group"]')).to_be_attached()
    expect(page.locator('button[aria-label="Download as PNG: Survival by risk group"]')).to_be_hidden()
    assert app.download(app.settle(page), "Save as PNG").read_bytes().startswith(b"\x89PNG")

    app.choose(app.visit(page, "Data"), "Follow-up time", "(none)")
    expect(page.get_by_role("button", name="Predict the risk by 1,825 days")).to_be_visible()
