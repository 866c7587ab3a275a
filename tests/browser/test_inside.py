from playwright.sync_api import expect


def test_a_model_is_opened_and_does_not_show_under_another_learner(app, ward_csv):
    page = app.visit(app.upload(ward_csv), "Inside a model")
    page.get_by_role("button", name="Look inside").click()
    expect(page.get_by_text("Ringed ones are support vectors")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart").locator(".marks")).to_be_visible()
    app.choose(page, "Up", "unit").get_by_text("The table behind it").click()
    figure = app.download(page, "SVG").read_text(encoding="utf-8")
    assert "Risk of ill" in figure and "clinic" in figure

    app.choose(page, "Learner", "Multilayer perceptron")
    expect(page.get_by_text("Ringed ones are support vectors")).to_be_hidden()
    page.get_by_role("button", name="Look inside").click()
    page.get_by_text("Gradient descent").click()
    expect(page.get_by_text("on their way down the training error")).to_be_visible()
    expect(app.settle(page).get_by_test_id("stVegaLiteChart").locator(".marks").last).to_be_visible()
