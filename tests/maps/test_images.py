import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from workbench.errors import WorkbenchError
from workbench.maps.images import Pixels, spread_out
from workbench.maps.projector import projector_files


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


def test_one_thumbnail_is_kept_of_those_that_would_overlap():
    assert sorted(spread_out(np.array([[0, 0], [0.01, 0.01], [1, 1]]), 10)) == [0, 2]


def test_the_sprite_sheet_is_a_square_grid_filled_line_by_line():
    images = np.arange(3, dtype=np.uint8)[:, None, None] * np.ones((1, 2), np.uint8)
    files = projector_files(np.eye(3), pd.DataFrame({"row": [1, 2, 3]}), images)
    assert np.asarray(Image.open(io.BytesIO(files["sprite.png"]))).tolist() == [[0, 0, 1, 1], [2, 2, 255, 255]]
    assert b"single_image_dim: 2 single_image_dim: 1" in files["projector_config.pbtxt"]
    assert files["metadata.tsv"] == b"1\n2\n3\n"


def test_tabs_line_breaks_and_formulas_in_labels_stay_in_their_cell():
    metadata = pd.DataFrame({"row": [1, 2], "a\tb": ['say "x"\r\ny', "=1+1"]})
    files = projector_files(np.array([[0.5, 1], [2, -3]]), metadata, None)
    assert files["metadata.tsv"] == b'row\ta b\n1\tsay "x" y\n2\t\'=1+1\n'
    assert files["vectors.tsv"] == b"0.5\t1\n2\t-3\n"
    assert "sprite.png" not in files
