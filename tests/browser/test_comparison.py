import http.client
import re
import subprocess

import docx
import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import workbench as wb

VIEWS = ["Scores", "ROC", "Calibration", "Threshold", "Subgroups", "Predictors", "Sample", "Details", "Export"]
SLOW = "MultilayerPerceptron -N 20000"


def press(app, page, name):
    app.settle(page).get_by_role("button", name=name).first.click()
    return app.settle(page)


def look_at(app, page, view):
    page.get_by_role("radio", name=view, exact=True).click()
    return app.settle(page)


def type_in(app, page, label, text):
    app.settle(page).get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Tab")
    return app.settle(page)


def answer(page):
    return page.locator(".notice.answer")


def word_text(path):
    document = docx.Document(path)
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join(part.text for part in [*document.paragraphs, *cells])


def test_from_upload_to_a_downloaded_report_with_the_librarys_figures(app, ward_csv):
    expected = wb.compare(ward_csv)
    page = app.compare(app.upload(ward_csv))
    expect(answer(page)).to_have_text(expected.headline())
    report = app.download(page, "Download report").read_text(encoding="utf-8")
    assert "<svg" in report
    assert f"{expected.summary()['learners'][0]['scores']['auc']['value']:.3f}" in report
    for view in VIEWS:
        expect(look_at(app, page, view).locator(".notice.error")).to_have_count(0)
    pd.testing.assert_series_equal(pd.read_csv(app.download(page, "Predictions")).p_ill, expected.predictions().p_ill)
    page.reload()
    expect(answer(page)).to_have_text(expected.headline())
    assert len(wb.History(app.folder / "home" / "history").entries()) == 1


def test_a_saved_study_brings_its_settings_back_with_its_table(app, ward_csv, tmp_path):
    choices = {"learners": ["rbf", "svm C=2", "logistic"], "design": "split train=60", "threshold": "youden", "seed": 3}
    saved = wb.compare(ward_csv, ignore="temperature", filters="pulse > 55", steps="log columns=pulse", **choices)
    saved.save(tmp_path / "ward.wbstudy")
    page = press(app, app.visit(app.tab(), "History"), "Open a saved study")
    page.locator("input[type=file]").set_input_files(tmp_path / "ward.wbstudy")
    page.get_by_text("Open its table").click()
    page.locator("input[type=file]").set_input_files(ward_csv)
    expect(page.get_by_text("Open its table")).to_have_count(0)
    type_in(app, app.open_options(app.visit(page, "Data"), "Learners"), "More learners", "majority")
    press(app, app.visit(page, "Result"), "Go back to its settings")
    look_at(app, app.compare(app.visit(page, "Data")), "Export")
    expect(page.locator("code").first).to_have_text(saved.command_line().replace(str(ward_csv), "ward.csv"))
    expect(answer(page)).to_have_text(saved.headline())


def test_an_example_gives_a_report_by_keyboard_alone(app):
    page = app.settle(app.tab())

    def reach(text):
        expect(page.get_by_role("button", name=text).first).to_be_enabled()
        app.settle(page)
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.locator("button:focus", has_text=text).count():
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    reach("Breast tumours")
    reach("Compare")
    with page.expect_download() as started:
        reach("Download report")
    assert started.value.suggested_filename == "breast-tumours report.html"


def test_wekas_result_and_then_ours_with_zeros_as_missing_each_go_to_word(app, ward, weka_jar, tmp_path):
    ward["pulse"] = ward.pulse.mask(ward.index % 8 == 0, 0)
    wb.convert(ward, source := tmp_path / "ward.arff")
    command = ["java", "-cp", weka_jar, "weka.classifiers.functions.MultilayerPerceptron", "-t", source, "-o", "-v"]
    correct = re.search(r"Correctly Classified Instances +\d+", subprocess.check_output(command, text=True))[0].split()

    page = app.upload(source)
    page.get_by_text("Give Weka's numbers").click()
    look_at(app, app.compare(page), "Weka's text")
    expect(page.locator("code")).to_contain_text(re.compile(r"\s+".join(correct)))
    app.choose(page, "Format of the report", "Word")
    assert "MultilayerPerceptron" in word_text(app.download(page, "Download report"))

    app.visit(page, "Data").get_by_text("Give Weka's numbers").click()
    press(app, app.settle(page), "Treat the zeros as missing")
    expect(app.visit(page, "Result").get_by_text("have changed since this result")).to_be_visible()
    app.compare(app.visit(page, "Data"))
    expected = wb.compare(source, steps="missing values=0 columns=pulse")
    expect(answer(page)).to_have_text(expected.headline())
    assert expected.answer().partition(" (")[0] in word_text(app.download(page, "Download report"))


def test_a_papers_inflated_figure_and_its_model_are_worked_out(app, ward_csv):
    page = app.upload(ward_csv)
    type_in(app, app.open_options(page, "Learners"), "More learners", "SMOTE | Logistic")
    app.compare(page).get_by_text("Show the inflated figure").click()
    expect(page.get_by_role("columnheader", name="Inflated: steps on the whole table")).to_be_visible()
    expect(page.get_by_text("where the honest one is")).to_be_visible()
    look_at(app, page, "Weka's text")
    press(app, page, "Work it out")
    expect(page.locator("code")).to_contain_text("Odds Ratios...")


def test_a_give_away_is_dropped_and_a_model_at_90_percent_sensitivity_scores_a_patient(app, ward, tmp_path):
    died = (ward.pop("outcome") == "ill").to_numpy()
    days = np.random.default_rng(0).uniform(np.where(died, 1, 60), np.where(died, 90, 280)).round()
    ward.assign(time=days, death_event=died.astype(int)).to_csv(source := tmp_path / "heart.csv", index=False)
    page = app.open_options(app.upload(source), "Validation")
    app.choose(page, "Threshold", "A required sensitivity")
    type_in(app, page, "Repeats", "1")
    expect(answer(app.compare(page))).to_contain_text("may be inflated")
    page.get_by_role("button", name=re.compile("Leave|Drop|Ignore")).first.click()
    expected = wb.compare(source, ignore="time", threshold="sensitivity=0.9", repeats=1)
    expect(answer(page)).to_have_text(expected.headline())
    assert "inflated" not in expected.answer()

    press(app, app.visit(page, "Predict"), "Train the model")
    model = wb.open_model(app.download(page, "Download the model"))
    assert model.threshold < 0.5
    for name, value in (("pulse", "97"), ("temperature", "37")):
        app.settle(page).get_by_role("textbox", name=name).fill(value)
        page.keyboard.press("Enter")
    app.choose(app.settle(page), "unit", "icu")
    risk = model.predict({"pulse": 97, "temperature": 37, "unit": "icu"})["p_1"][0]
    expect(page.get_by_text(f"Risk that death_event is '1': {risk:.1%}")).to_be_visible()


def test_a_long_run_shows_its_first_repeat_and_cancel_stops_it_after_a_refresh(app, ward_csv):
    page = type_in(app, app.open_options(app.upload(ward_csv), "Learners"), "More learners", SLOW)
    type_in(app, app.open_options(page, "Validation"), "Repeats", "100")
    worker = app.worker(page)
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("first repeat only")).to_be_visible()
    with app.job_paused(page):
        page.reload()
        expect(page.get_by_text("first repeat only")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Cancelled.")).to_be_visible()
        worker.wait(60)
    app.open_options(press(app, page, "Back to the settings"), "Learners")
    expect(page.get_by_role("textbox", name="More learners")).to_have_value(SLOW)
    app.open_options(type_in(app, page, "More learners", ""), "Validation")
    app.compare(type_in(app, page, "Repeats", "1"))


def test_a_refresh_in_mid_run_loses_nothing(app, ward_csv):
    page = app.upload(ward_csv)
    with app.job_paused(page):
        press(app, page, "Compare").reload()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_role("button", name="Download report")).to_be_visible()
    assert len(wb.History(app.folder / "home" / "history").entries()) == 1


def test_tabs_keep_apart_and_a_second_upload_leaves_a_run_going(app, ward, ward_csv, tmp_path):
    ward.rename(columns={"pulse": "lactate"}).to_csv(other := tmp_path / "other.csv", index=False)
    first = app.upload(ward_csv)
    copy = app.settle(app.tab(first.url))
    with app.job_paused(copy):
        copy.get_by_role("button", name="Compare", exact=True).click()
        expect(copy.get_by_role("heading", name="Comparing")).to_be_visible()
        copy.get_by_role("link", name="Data", exact=True).click()
        copy.get_by_role("button", name="Open another table").click()
        copy.get_by_test_id("stPopoverBody").locator("input[type=file]").first.set_input_files(other)
        expect(copy.get_by_role("heading", name="other.csv")).to_be_visible()
        expect(copy.get_by_text("in ward.csv")).to_have_count(1)
        press(app, copy, "Cancel")
    first.reload()
    expect(first.get_by_role("heading", name="ward.csv")).to_be_visible()
    expect(first.locator("body")).not_to_contain_text("lactate")
    expect(app.visit(app.settle(app.tab()), "Result").get_by_text("no result yet")).to_be_visible()


def test_a_files_text_stays_text_on_every_view(app, ward, tmp_path):
    odd = f'![x]({app.url}/canary.png) <img src={app.url}/canary.png> **b** :smile: $x$ www.a.org a@a.org "+q+" \\'
    ward.rename(columns={"unit": odd, "outcome": f"class {odd}"}).replace("ill", f"ill {odd}").to_csv(
        source := tmp_path / "odd.csv", index=False
    )
    page = app.upload(source)
    markup = page.locator("[data-testid=stMain]").locator(
        "img, .katex, a[href*='a.org'], a[href*=canary], strong:text-is('b')"
    )
    for view in ("Columns", "Summary", "Missing values"):
        expect(look_at(app, page, view).locator(".notice.error")).to_have_count(0)
        expect(markup).to_have_count(0)
    app.compare(page)
    assert odd in page.get_by_role("heading").first.inner_text().replace("\u2060", "")
    for view in VIEWS:
        expect(look_at(app, page, view).locator(".notice.error")).to_have_count(0)
        expect(markup).to_have_count(0)
    assert not any("canary" in url for url in app.asked)


def test_a_bad_file_is_explained_and_its_reading_can_be_changed(app, ward, tmp_path):
    (empty := tmp_path / "empty.csv").touch()
    page = app.tab()
    page.locator("input[type=file]").set_input_files(empty)
    expect(page.get_by_role("alert").filter(has_text="empty")).to_be_visible()
    ward.drop(columns="temperature").assign(pulse=[f"1.{n}" for n in range(200, 360)]).to_csv(
        lab := tmp_path / "lab.csv", sep=";", index=False
    )
    page = app.tab()
    page.locator("input[type=file]").set_input_files(lab)
    expect(page.get_by_role("alert").filter(has_text="1.200")).to_be_visible()
    app.choose(page, "Decimal mark", ".")
    expect(page.get_by_role("button", name="Compare", exact=True)).to_be_enabled()


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 101), ("clinic.example", 403)])
def test_the_app_answers_only_to_this_computers_names(app, host, status):
    connection = http.client.HTTPConnection("127.0.0.1", app.port)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    connection.request(
        "GET", "/_stcore/stream", headers={"Host": host, "Sec-WebSocket-Key": "A" * 22 + "==", **upgrade}
    )
    assert connection.getresponse().status == status
    connection.close()
    listening = [each for each in psutil.Process(app.process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_several_tables_are_ranked(app, ward, ward_csv, tmp_path):
    ward[:120].to_csv(fewer := tmp_path / "fewer.csv", index=False)
    page = app.visit(app.settle(app.tab()), "Several tables")
    page.locator("input[type=file]").set_input_files([ward_csv, fewer])
    expect(page.get_by_role("button", name="Remove", exact=True)).to_have_count(2)
    type_in(app, page, "More learners, one a line", "logistic\nrbf")
    page.get_by_role("button", name="Run them all").click()
    expect(page.locator(".printed").first).to_contain_text(re.compile(r"ward\.csv.*fewer\.csv.*rank", re.S | re.I))
    expect(page.get_by_role("columnheader", name="Losses")).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert "fewer.csv" in app.download(page, "Download report").read_text(encoding="utf-8")
