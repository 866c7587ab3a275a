import io

import numpy as np
import pytest
from PIL import Image

from tests.pictures import blobs, encoded
from workbench.data.audit import image_copies
from workbench.data.audit.image_copies import image_kinds

CHANGES = {
    "equal": lambda image: image,
    "recompressed": lambda image: Image.open(io.BytesIO(encoded(image, "JPEG", quality=60))),
    "enlarged": lambda image: image.resize((75, 90)).resize(image.size, Image.Resampling.BILINEAR),
    "shrunk": lambda image: image.resize((20, 20)).resize(image.size),
    "brightened": lambda image: image.point(lambda value: 1.1 * value + 20),
    "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "turned": lambda image: image.rotate(90),
}


def with_copies(change):
    images = blobs(300, 28)
    return np.concatenate([images, [change(Image.fromarray(each)) for each in images[:40]]])[..., None]


@pytest.mark.parametrize("change", CHANGES)
def test_copies_are_found_and_nothing_else(change):
    assert image_kinds(with_copies(CHANGES[change])).tolist() == [*range(300), *range(40)]


def test_copies_are_found_among_too_many_images_to_compare_all(monkeypatch):
    monkeypatch.setattr(image_copies, "LEAF", 60)
    assert image_kinds(with_copies(CHANGES["recompressed"])).tolist() == [*range(300), *range(40)]


def test_images_that_all_look_alike_are_no_copies():
    noise = np.random.default_rng(0).normal(0, 3, (300, 28, 28))
    assert image_kinds((blobs(1, 28) + noise).astype(np.uint8)[..., None]).max() == 299


def test_blank_images_are_no_copies_of_each_other():
    assert image_kinds(np.zeros((3, 16, 16, 1), np.uint8)).tolist() == [0, 1, 2]
