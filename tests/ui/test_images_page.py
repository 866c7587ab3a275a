from tests.pictures import class_folders, zip_of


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
