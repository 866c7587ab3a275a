import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.pictures import blobs, class_folders, encoded, idx, pixels_of, two_classes, write, zip_of
from workbench.api.tables import Upload
from workbench.data.images import limits


def test_a_folder_and_its_zip_are_one_table_whatever_else_lies_in_them(tmp_path):
    folder = class_folders(tmp_path / "xrays", 6)
    clean = wb.load(folder)
    litter = ["Thumbs.db", "ill/.DS_Store", "ill/._001.png", "__MACOSX/ill/._003.png", "README.txt"]
    packed = zip_of(write(folder, dict.fromkeys(litter, b"litter")), "export/")
    assert clean.frame["file"].tolist()[2:4] == ["healthy/004.png", "ill/001.png"]
    assert clean.frame["class"].tolist() == ["healthy"] * 3 + ["ill"] * 3
    assert (pixels_of(clean) == two_classes(6)[0][[0, 2, 4, 1, 3, 5]]).all()
    for other in (wb.load(folder), wb.load(packed), Upload(packed.name, packed.read_bytes()).load()):
        pd.testing.assert_frame_equal(other.frame, clean.frame)
        assert other.source.sha256 == clean.source.sha256


def test_a_zip_is_held_to_the_limits_before_any_of_it_is_unpacked(tmp_path, monkeypatch):
    packed = zip_of(class_folders(tmp_path / "xrays", 6))
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 100)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(wb.WorkbenchError, match=r"xrays\.zip: it would unpack to more than the limit"):
        wb.load(packed)


def test_a_link_back_to_the_folder_is_not_followed(tmp_path):
    folder = class_folders(tmp_path / "xrays", 4)
    (folder / "ill" / "again").symlink_to(folder)
    assert len(wb.load(folder).frame) == 4


def test_what_cannot_be_opened_is_explained(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="Export them as PNG"):
        wb.load(write(tmp_path / "pacs", {"ill/1.dcm": b"DICM"}))
    with pytest.raises(wb.WorkbenchError, match=r"have no labels\. Put each class in a subfolder"):
        wb.compare(write(tmp_path / "flat", {f"{at}.png": each for at, each in enumerate(blobs(9))}))


@pytest.fixture
def listed(tmp_path):
    """A table that names its images in another order than theirs."""
    images, labels = two_classes(20)
    write(tmp_path / "set", {f"images_{at % 3}/scan{at}.png": each for at, each in enumerate(images)})
    table = pd.DataFrame({"xray": [f"scan{at}.png" for at in range(20)], "age": 40 + np.arange(20) % 7, "dx": labels})
    table[::-1].to_csv(tmp_path / "set" / "labels.csv", index=False)
    return tmp_path / "set" / "labels.csv"


def test_a_table_brings_the_images_that_it_names(listed):
    for path in (listed, listed.parent, zip_of(listed.parent)):
        dataset = wb.load(path)
        assert (pixels_of(dataset) == two_classes(20)[0][::-1]).all()
        roles = wb.inspect(dataset).columns().set_index("column")["role"].to_dict()
        assert roles == {"xray": "ignored", "age": "ignored", "dx": "outcome"}
    assert wb.inspect(listed, keep="age").cohort.sample.predictors.names[-2:] == ["pixel_16_16", "age"]
    assert wb.load(listed, image_column="none").frame.shape == (20, 3)


@pytest.mark.parametrize("spelling", ["scan{}", r"C:\Users\me\SCAN{}.PNG", "../elsewhere/scan{}.png"])
def test_a_files_name_may_be_spelled_in_other_ways(listed, spelling):
    pd.DataFrame({"image_id": [spelling.format(at) for at in (3, 1)], "dx": ["a", "b"]}).to_csv(listed, index=False)
    assert (pixels_of(wb.load(listed)) == two_classes(20)[0][[3, 1]]).all()


@pytest.mark.parametrize("spelling", ["{:03}.png", "{:03}"])
def test_names_that_look_like_numbers_are_names(tmp_path, spelling):
    images = blobs(20)
    write(tmp_path, {f"{at:03}.png": each for at, each in enumerate(images)})
    names = [spelling.format(at) for at in range(19, -1, -1)]
    pd.DataFrame({"grade": [1, 2] * 10, "id": names}).to_csv(tmp_path / "labels.csv", index=False)
    for dataset in (
        wb.load(tmp_path),
        wb.load(tmp_path / "labels.csv", image_column=None if "." in spelling else "id"),
    ):
        assert (pixels_of(dataset) == images[::-1]).all()
        assert (dataset.frame["id"].tolist(), dataset.findings) == (names, ())


def test_a_name_that_fits_two_files_is_refused(listed):
    write(listed.parent, {"other/scan4.png": blobs(1)[0]})
    with pytest.raises(wb.WorkbenchError, match=r"row 16, xray is 'scan4\.png', which fits images_1/scan4\.png and"):
        wb.load(listed)


def test_a_row_whose_image_is_missing_is_named_or_left_out(listed):
    (listed.parent / "images_1" / "scan19.png").unlink()
    with pytest.raises(wb.WorkbenchError, match=r"1 image that cannot be found: scan19\.png"):
        wb.load(listed)
    assert wb.inspect(wb.load(listed, damaged_images="leave-out")).cohort.rows.tolist() == list(range(1, 20))


def test_an_uploaded_table_says_how_to_bring_its_images(listed):
    dataset = Upload(listed.name, listed.read_bytes()).load()
    assert dataset.source.images is None
    assert "zip them together" in dataset.findings[0].text


def test_a_table_beside_class_folders_adds_its_columns(tmp_path):
    folder = class_folders(tmp_path / "xrays", 24)
    pd.DataFrame({"file": [f"{at:03}.png" for at in range(24)], "patient_id": np.arange(24) // 4}).to_csv(
        folder / "patients.csv", index=False
    )
    summary = wb.inspect(folder).summary()
    assert (summary["target"], summary["labels"], summary["patients"]) == ("class", ["healthy", "ill"], 6)


def test_a_table_can_be_joined_to_a_folder(tmp_path):
    folder = class_folders(tmp_path / "xrays", 24)
    sites = pd.DataFrame({"file": wb.load(folder).frame["file"], "site": ["north", "south"] * 12})
    dataset = wb.load(folder, join="sites on=file", files={"sites": sites})
    assert wb.inspect(dataset).cohort.sample.predictors.held.dtype == np.uint8
    assert dataset.frame["site"].tolist() == sites["site"].tolist()


def test_an_idx_file_finds_its_partner(tmp_path):
    images, labels = blobs(12), np.arange(12) % 3
    files = {"train-images-idx3-ubyte.gz": gzip.compress(idx(images)), "train-labels-idx1-ubyte": idx(labels)}
    write(tmp_path, files)
    together = Upload.together(list(files.items())).load()
    for dataset in (*(wb.load(tmp_path / name) for name in files), wb.load(tmp_path), together):
        assert (pixels_of(dataset) == images).all()
        assert dataset.frame["class"].tolist() == list(map(str, labels))
    write(tmp_path, {"t10k-images-idx3-ubyte": idx(images[:3]), "t10k-labels-idx1-ubyte": idx(labels[:3])})
    assert wb.load(tmp_path).frame["split"].tolist() == ["train"] * 12 + ["test"] * 3


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (idx(blobs(4))[:-1], idx(np.arange(4)), "is not a whole IDX file"),
        (idx(blobs(4)), idx(np.arange(3)), "3 labels"),
    ],
    ids=["short", "unequal"],
)
def test_a_faulty_idx_pair_is_refused(tmp_path, images, labels, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load(write(tmp_path, {"images.idx3-ubyte": images, "labels.idx1-ubyte": labels}))


def test_medmnists_parts_follow_one_another(tmp_path):
    images, labels = np.stack([blobs(12, seed=seed) for seed in range(3)], axis=3), np.arange(12)[:, None]
    parts = {"test": slice(9, 12), "train": slice(6), "val": slice(6, 9)}
    arrays = {f"{part}_images": images[rows] for part, rows in parts.items()}
    np.savez_compressed(tmp_path / "skin.npz", **arrays, **{f"{part}_labels": labels[at] for part, at in parts.items()})
    dataset = wb.load(tmp_path / "skin.npz")
    assert (pixels_of(dataset) == images).all()
    assert (
        dataset.frame["class"].cat.categories.tolist() == dataset.frame["class"].tolist() == list(map(str, range(12)))
    )
    assert dataset.frame["split"].tolist() == ["train"] * 6 + ["validation"] * 3 + ["test"] * 3


def test_other_arrays_are_understood(tmp_path):
    images = blobs(4)
    np.savez(tmp_path / "one-hot.npz", x=images[:, None] / 255, y=np.eye(2)[[0, 1, 1, 0]])
    dataset = wb.load(tmp_path / "one-hot.npz")
    assert dataset.frame["class"].tolist() == ["0", "1", "1", "0"]
    assert np.corrcoef(pixels_of(dataset).ravel(), images.ravel())[0, 1] > 0.999
    np.savez(tmp_path / "chest.npz", images=images, labels=[[0, 0], [0, 1], [1, 1], [1, 0]])
    assert wb.load(tmp_path / "chest.npz").frame["label_2"].tolist() == ["0", "1", "1", "0"]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"images": np.array([{}, {}])}, "Python objects, which are never loaded"),
        ({"images": np.zeros((2, 8, 8, 8))}, "Of a volume, save one slice"),
        ({"weights": np.zeros(3)}, "no array of images, only weights"),
    ],
)
def test_an_npz_file_of_other_things_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "other.npz", **arrays)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load(tmp_path / "other.npz")


def test_a_workbook_with_a_logo_is_still_a_table(tmp_path):
    pd.DataFrame({"age": [50, 60], "dx": ["a", "b"]}).to_excel(tmp_path / "ward.xlsx", index=False)
    with zipfile.ZipFile(tmp_path / "ward.xlsx", "a") as book:
        book.writestr("xl/media/image1.png", encoded(blobs(1)[0]))
    assert wb.load(tmp_path / "ward.xlsx").frame.shape == (2, 2)
