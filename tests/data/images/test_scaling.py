import numpy as np
import pytest
from PIL import Image, ImageOps

import workbench as wb
from tests.pictures import blobs, deep_colour_png, deep_colour_tiff, encoded, pixels_of, write
from workbench.data.images import limits


def opened(folder, images, ending="png", **reading):
    return wb.load(write(folder, {f"{at:02}.{ending}": each for at, each in enumerate(images)}), **reading)


def correlation(one, other):
    return np.corrcoef(np.ravel(one), np.ravel(other))[0, 1]


@pytest.mark.parametrize("form", ["PNG", "TIFF", "BMP"])
def test_small_images_that_are_alike_keep_their_size_and_values(tmp_path, form):
    images = blobs(3, 20)[:, :12]
    dataset = opened(tmp_path, [encoded(each, form) for each in images], form)
    assert (pixels_of(dataset) == images).all()
    assert dataset.frame.columns[[0, 1, 20]].tolist() == ["pixel_1_1", "pixel_1_2", "pixel_2_1"]
    assert set(dataset.frame.dtypes[:240]) == {np.dtype("uint8")}


def test_images_of_several_sizes_are_scaled_to_one(tmp_path):
    image = Image.fromarray(blobs(1, 32)[0])
    files = [encoded(image.resize(size), "JPEG", quality=95) for size in ((20, 20), (700, 600), (32, 32))]
    dataset = opened(tmp_path, files, "JPG")
    assert all(correlation(each, np.asarray(image)) > 0.98 for each in pixels_of(dataset))
    assert "scaled to 32 × 32" in dataset.findings[0].text
    assert pixels_of(wb.load(tmp_path, image_size="12x8")).shape == (3, 8, 12)
    with pytest.raises(wb.WorkbenchError, match="from 4 to 128 pixels a side"):
        wb.load(tmp_path, image_size=500)


def test_colour_is_kept_unless_it_is_only_how_grey_was_stored(tmp_path):
    colour = np.stack([blobs(2, seed=seed) for seed in range(3)], axis=3)
    assert (pixels_of(opened(tmp_path / "colour", colour)) == colour).all()
    assert (pixels_of(opened(tmp_path / "grey", colour[..., [0, 0, 0]])) == colour[..., 0]).all()
    greyed = pixels_of(wb.load(tmp_path / "colour", image_colour="grey"))[0]
    assert np.abs(greyed - np.asarray(Image.fromarray(colour[0]).convert("L"), int)).max() <= 1


def test_palettes_and_transparency_look_as_in_a_viewer(tmp_path):
    clear = np.zeros((8, 8, 4), np.uint8)
    clear[:4] = 200, 0, 0, 255
    palette = Image.new("RGB", (8, 8), (0, 0, 255)).convert("P")
    values = pixels_of(opened(tmp_path, [clear, encoded(palette)]))
    assert [values[0, 0, 0].tolist(), values[0, 7, 0].tolist()] == [[200, 0, 0], [255, 255, 255]]
    assert values[1, 0, 0].tolist() == [0, 0, 255]


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG"])
def test_exif_rotation_is_obeyed(tmp_path, form):
    upright, exif = blobs(1, 24)[0, :16], Image.Exif()
    exif[ImageOps.ExifTags.Base.Orientation] = 6  # to be turned clockwise
    dataset = opened(tmp_path, [encoded(np.rot90(upright), form, exif=exif)], form)
    assert pixels_of(dataset).shape == upright.shape
    assert correlation(pixels_of(dataset), upright) > 0.99


@pytest.mark.parametrize(("form", "offset"), [("PNG", 0), ("TIFF", 0), ("PNG", 32_768)])
def test_16_bits_keep_their_contrast_and_which_image_is_brighter(tmp_path, form, offset):
    images = blobs(4).astype(np.uint16) * np.uint16([8, 8, 16, 16])[:, None, None] + np.uint16(offset)
    values = pixels_of(opened(tmp_path, [encoded(each, form) for each in images], form))
    assert correlation(values, images) > 0.999
    assert np.ptp(values) > 200


def test_images_of_12_and_of_16_bits_each_get_their_own_range(tmp_path):
    images = blobs(4).astype(np.uint16) * np.uint16([16, 16, 300, 300])[:, None, None]
    assert np.ptp(pixels_of(opened(tmp_path, images)), axis=(1, 2)).tolist() == [255] * 4
    assert pixels_of(wb.load(tmp_path, image_window="0 to 65535"))[0].max() < 16


@pytest.mark.parametrize(
    "encode", [deep_colour_png, lambda each: deep_colour_tiff(each, False), lambda each: deep_colour_tiff(each, True)]
)
def test_16_bit_colour_keeps_its_low_bits(tmp_path, encode):
    images = np.stack([blobs(2, seed=seed) for seed in range(3)], axis=3).astype(np.uint16) * 3
    assert correlation(pixels_of(opened(tmp_path, list(map(encode, images)))), images) > 0.999


def test_damaged_images_are_named_or_left_out(tmp_path):
    good = list(map(encoded, blobs(3)))
    with pytest.raises(wb.WorkbenchError) as error:
        opened(tmp_path, [b"", good[0], good[1][:90], b"<html>", good[2]])
    assert "3 images cannot be read: 00.png (empty), 02.png (damaged or cut short) and 03.png (not a" in str(
        error.value
    )
    dataset = wb.load(tmp_path, damaged_images="leave-out")
    assert (wb.inspect(dataset).cohort.rows + 1).tolist() == [2, 5]
    assert ".png" not in str(dataset.findings)


def test_only_the_first_page_of_a_tiff_is_used_and_that_is_said(tmp_path):
    first, second = blobs(2)
    dataset = opened(tmp_path, [encoded(first, "TIFF", save_all=True, append_images=[Image.fromarray(second)])], "tif")
    assert (pixels_of(dataset) == first).all()
    assert [each.code for each in dataset.findings] == ["image-pages"]


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_IMAGES", 2, "it has 3 images, and the limit is 2"),
        ("MAX_VALUES", 700, "3 grey images of 16 × 16 pixels are more than the limit of 700 values"),
        ("MAX_PIXELS", 200, r"00.png \(over the limit of 200 pixels\)"),
        ("MAX_FILE_BYTES", 10, r"00.png \(over the limit"),
        ("MAX_ENTRIES", 2, "more than the limit of 2 files"),
    ],
)
def test_each_limit_is_held(tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(wb.WorkbenchError, match=message):
        opened(tmp_path, blobs(3))
