import numpy as np
import pandas as pd
from playwright.sync_api import expect

import workbench as wb

DICTIONARY = """\
"Variable / Field Name","Form Name","Field Type","Field Label","Choices, Calculations, OR Slider Labels","Field Note"
id,entry,text,Record,,
admitted,entry,text,Date of admission,,
sex,entry,radio,<b>Sex at birth</b>,"1, Male | 2, Female",
wt,entry,text,Weight,,kg
died,entry,radio,Vital status at discharge,"0, Alive | 1, Dead",
crp,labs,text,C-reactive protein,,mg/L
"""


def hospital_files(folder):
    rng, count = np.random.default_rng(0), 150
    admitted = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, count), unit="D")
    crp = rng.gamma(3, 4, (count, 3)).round(1)
    patients = pd.DataFrame({"id": [f"{n:04}" for n in range(count)], "admitted": admitted})
    patients = patients.assign(sex=rng.integers(1, 3, count), wt=rng.normal(80, 9, count).round(1))
    patients = patients.assign(died=(crp[:, 1] + rng.normal(0, 5, count) > 13).astype(int), entry_complete=2)
    patients.loc[:9, "entry_complete"] = 0
    taken = admitted.repeat(3) + pd.to_timedelta(np.tile([-9, -2, 3], count), unit="D")
    labs = pd.DataFrame({"id": patients["id"].repeat(3).to_numpy(), "taken": taken, "crp": crp.ravel()})
    patients.to_csv(folder / "patients.csv", index=False)
    labs.to_csv(folder / "labs.csv", index=False)
    (folder / "dictionary.csv").write_text(DICTIONARY, encoding="utf-8")
    return crp[:, 1]


def add_file(app, page, tab, path, button):
    page.get_by_role("tab", name=tab, exact=True).click()
    app.settle(page).get_by_role("tabpanel", name=tab).locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name=button).click()
    app.settle(page)


def test_two_files_and_a_dictionary_give_a_labelled_report(app, tmp_path):
    last_before_admission = hospital_files(tmp_path)
    page = app.upload(tmp_path / "patients.csv")
    page.get_by_text("Prepare the table").click()
    add_file(app, page, "Join", tmp_path / "labs.csv", "Join it")
    add_file(app, page, "Codebook", tmp_path / "dictionary.csv", "Use this codebook")
    expect(page.locator(".glance", has_text="C-reactive protein (mg/L)").locator("code")).to_have_text("crp")

    page.get_by_role("radio", name="Codebook").click()
    app.settle(page).get_by_role("textbox", name="Label of wt").fill("Dry *weight*")
    page.keyboard.press("Tab")
    app.settle(page).reload()
    expect(page.get_by_role("textbox", name="Label of wt")).to_have_value("Dry *weight*")
    saved = app.download(app.settle(page), "Save the codebook")

    join = "labs.csv on=id take=last order=taken until=admitted"
    table = wb.load(tmp_path / "patients.csv", join=join, codebook=saved)
    assert table.frame["crp"].tolist() == last_before_admission.tolist()
    expected = wb.compare(table)
    assert (expected.result.study.target, expected.result.study.positive) == ("died", "Dead")
    expect(app.compare(page).locator(".notice.answer")).to_have_text(expected.headline())
    report = app.download(page, "Download report").read_text(encoding="utf-8")
    for words in ("Sex at birth", "Female", "Dry *weight* (kg)", "C-reactive protein (mg/L)", "Vital status at disch"):
        assert words in report
