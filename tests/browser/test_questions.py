from playwright.sync_api import expect

from tests.data.audit.invented import markers
from tests.data.audit.test_keys import unsettled


def test_questions_and_a_guessed_class_are_answered_with_buttons(app, tmp_path):
    table = unsettled()[0].rename(columns={"outcome": "survived"}).assign(form_complete=lambda table: table.index % 3)
    table.to_csv(tmp_path / "export.csv", index=False)
    page = app.tab()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "export.csv")
    compare = page.get_by_role("button", name="Compare", exact=True)

    def press(label):
        app.settle(page).get_by_role("button", name=label).click()

    expect(page.get_by_text("is named like an outcome")).to_be_visible()
    expect(compare).to_be_disabled()
    press("Predict survived")
    press("Keep rows together by zq")
    expect(compare).to_be_enabled()
    expect(page.get_by_text("known at the time of prediction")).to_be_visible()
    press("Make '0' the positive class")
    expect(page.get_by_text("was taken to be")).to_have_count(0)
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("0")


def test_a_guessed_class_can_be_confirmed(app, tmp_path):
    markers(120).assign(outcome=[1, 1, 2] * 40).to_csv(tmp_path / "coded.csv", index=False)
    page = app.upload(tmp_path / "coded.csv")
    page.get_by_role("button", name="It is right").click()
    expect(page.get_by_role("button", name="the positive class")).to_have_count(0)
    expect(page.get_by_role("combobox", name="Positive class")).to_have_value("2")
