import numpy as np
import pandas as pd
import pytest

from workbench.data.pixels import Pixels
from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError


def table(names):
    return pd.DataFrame(np.arange(2.0 * len(names)).reshape(2, -1), columns=names)


def test_pixels_are_found_by_their_names_and_put_in_order():
    names = [f"pixel{number}" for number in range(1, 17)]
    assert Pixels.find(table(sorted(names))) == Pixels(tuple(names), 4)
    assert Pixels.find(table([f"px_{line}_{at}" for line in range(3) for at in range(6)])).width == 6


def test_other_columns_are_an_image_only_when_a_width_is_given():
    names = tuple(f"gene{number}" for number in range(16))
    assert Pixels.find(table(names), None, names) is None
    assert Pixels.find(table(names), 8, names) == Pixels(names, 8)
    with pytest.raises(WorkbenchError, match="16 numeric columns do not make images 5 pixels wide"):
        Pixels.find(table(names), 5, names)


def test_ink_is_dark_and_a_missing_pixel_is_white():
    frame = pd.DataFrame({"a": [0, 8], "b": [np.nan, 2]})
    assert Pixels(("a", "b"), 2).images(frame, np.array([1, 0])).tolist() == [[[0, 191]], [[255, 255]]]


def test_a_colour_image_is_found_from_its_names_in_any_order_and_among_others():
    made = Pixels.of_shape(3, 4, 3)
    assert made.columns[:4] == ("pixel_1_1_r", "pixel_1_1_g", "pixel_1_1_b", "pixel_1_2_r")
    assert Pixels.named(["age", *sorted(made.columns)]) == made
    assert (made.shape, made.words) == ((3, 4, 3), "colour images of 4 × 3 pixels")
    assert Pixels.named(made.columns[:-1]) is None


def test_predictors_are_stacked_by_line_place_and_channel():
    made, images = Pixels.of_shape(3, 4, 3), np.arange(72.0).reshape(2, 3, 4, 3)
    predictors = Predictors(images.reshape(2, -1)[:, ::-1], tuple(map(Column, made.columns[::-1])))
    assert (made.stack(predictors) == images).all()


def test_images_of_8_bits_look_as_they_did():
    made, images = Pixels.of_shape(4, 4, 1), np.arange(32, dtype=np.uint8).reshape(2, 4, 4)
    frame = pd.DataFrame(images.reshape(2, -1), columns=made.columns)
    assert (made.images(frame, np.array([1])) == images[1:]).all()
