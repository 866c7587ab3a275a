import workbench as wb
from tests.pictures import class_folders, write, zip_of


def test_the_data_page_shows_images_of_each_class_and_no_pixel(page_test, tmp_path):
    for seed, part in enumerate(("train", "test")):
        class_folders(tmp_path / "xrays" / part, 20, seed=seed)
    tab = page_test("data", zip_of(tmp_path / "xrays"))
    assert tab.html("class-images").count("<img") == 28
    assert tab.find("selectbox", "Outcome").options == ["split", "file", "class"]
    assert tab.find("selectbox", "Design").value == "given"
    for view in ("Rows", "Summary", "Missing values", "Codebook", "Columns"):
        tab.space.choices["look"] = view
        assert "pixel_" not in tab.run().html()
    assert not tab.html("notice error")
    assert tab.set("text_input", "Image size", "8").space.dataset.source.images.width == 8


def test_one_press_leaves_out_a_damaged_image(page_test, tmp_path):
    tab = page_test("data", zip_of(write(class_folders(tmp_path / "xrays"), {"ill/cut.png": b"\x89PNG"})))
    assert "cut.png" in tab.html("notice error") and "--damaged" not in tab.html()
    assert "No image could be read for 1 row of 41" in tab.press("Leave them out").html()
    assert "never vary" not in tab.html() and not tab.html("notice error")


def test_a_damaged_image_does_not_stop_the_others_being_scored(page_test, tmp_path):
    compared = wb.compare(class_folders(tmp_path / "xrays"), learners="logistic penalty=1", folds=2)
    tab = page_test("predict", comparison=compared).press("Train the model").finish()
    assert tab.app.tabs[0].label == "A file of patients"
    new = zip_of(write(class_folders(tmp_path / "new", 4), {"ill/cut.png": b"\x89PNG"}))
    tab.app.file_uploader[0].set_value(("new.zip", new.read_bytes(), "application/zip"))
    assert "Scored 4 of 5 rows" in tab.run().html() and "unlike the training" not in tab.html()
