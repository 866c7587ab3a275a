"""The files that TensorBoard's embedding projector reads."""

import csv
import io

import numpy as np
import pandas as pd

from workbench.data.result_csv import csv_bytes
from workbench.errors import WorkbenchError
from workbench.maps.images import png, sprite_sheet

LARGEST_SHEET = 8_192  # the projector's own limit, in pixels a side
NAMES = ("vectors.tsv", "metadata.tsv", "sprite.png", "projector_config.pbtxt")


def projector_files(vectors: np.ndarray, metadata: pd.DataFrame, images: np.ndarray | None) -> dict[str, bytes]:
    """Each file's name and content. There is a sprite sheet only where there are images."""
    out = io.BytesIO()
    np.savetxt(out, vectors, fmt="%.9g", delimiter="\t")  # the projector holds single precision
    files = {"vectors.tsv": out.getvalue(), "metadata.tsv": _metadata(metadata)}
    config = ['tensor_name: "patients"', 'tensor_path: "vectors.tsv"', 'metadata_path: "metadata.tsv"']
    if images is not None:
        sheet = sprite_sheet(images)
        if max(sheet.shape) > LARGEST_SHEET:
            raise WorkbenchError(
                f"These {len(images):,} images need a sprite sheet {max(sheet.shape):,} pixels across, but the "
                f"projector reads at most {LARGEST_SHEET:,}. Filter the rows."
            )
        files["sprite.png"] = png(sheet)
        height, width = images.shape[1:3]
        config.append(f'sprite {{ image_path: "sprite.png" single_image_dim: {width} single_image_dim: {height} }}')
    files["projector_config.pbtxt"] = "\n  ".join(["embeddings {", *config]).encode() + b"\n}\n"
    return files


def _metadata(table: pd.DataFrame) -> bytes:
    """The projector splits at every tab and line break, knows no quotes, and expects no header over one column."""
    lines = csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"), newline=""))
    if table.shape[1] == 1:
        next(lines)
    return "".join("\t".join(" ".join(cell.split()) for cell in line) + "\n" for line in lines).encode()
