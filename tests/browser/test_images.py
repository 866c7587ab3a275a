from playwright.sync_api import expect

import workbench as wb
from tests.pictures import class_folders, idx, two_classes, write, zip_of


def test_an_idx_pair_opens_together_and_two_tables_do_not(app, ward_csv, tmp_path):
    images, labels = two_classes(40)
    files = {"images-idx3-ubyte": idx(images), "labels-idx1-ubyte": idx(labels == "ill"), "b.csv": b"a,b\n1,2"}
    write(tmp_path, files)
    page = app.settle(app.tab())
    page.locator("input[type=file]").set_input_files([ward_csv, tmp_path / "b.csv"])
    expect(page.get_by_text("Several files can be opened together only if they hold images")).to_be_visible()
    page = app.settle(app.tab())
    page.locator("input[type=file]").set_input_files([tmp_path / name for name in list(files)[:2]])
    expect(page.get_by_text("40 grey images of 16 × 16 pixels (20 '0' and 20 '1') go to")).to_be_visible()
    thumbnail = page.get_by_role("img", name="Row 2: 1", exact=True)
    expect(thumbnail).to_have_js_property("naturalWidth", 128)


def test_a_study_of_a_folder_takes_its_zip(app, tmp_path):
    folder = class_folders(tmp_path / "xrays")
    wb.compare(folder, learners="logistic penalty=1").save(tmp_path / "xrays.wbstudy")
    page = app.visit(app.tab(), "History")
    page.get_by_role("button", name="Open a saved study").click()
    app.settle(page).locator("input[type=file]").set_input_files(tmp_path / "xrays.wbstudy")
    page.get_by_text("Open its table").click()
    app.settle(page).locator("input[type=file]").set_input_files(zip_of(folder))
    expect(page.get_by_text("Open its table")).to_have_count(0)
    expect(app.visit(app.settle(page), "Data").get_by_role("img", name="Row 1: healthy", exact=True)).to_be_visible()
