import io

import numpy as np
import pandas as pd
from PIL import Image

from workbench.maps.images import spread_out
from workbench.maps.projector import projector_files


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
