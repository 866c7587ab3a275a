"""Sheets of small images, each with a caption."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.theme import COLOURS, GUIDE, Chart, short_label, themed
from workbench.maps.images import address, in_colour, rgb

SIDE, GAP, LINE = 88, 14, 14
ACROSS = 8
STRONGEST_TINT = 0.75


def gallery(images: np.ndarray, captions: Sequence[Sequence[str]], tinted: np.ndarray | None = None) -> Chart:
    """Each image over the lines of its caption, and beside its `tinted` copy if there is one."""
    scale, copies = SIDE / max(images.shape[1:3]), [images] if tinted is None else [images, tinted]
    height, width = (round(each * scale) for each in images.shape[1:3])
    across, pitch = ACROSS // len(copies), (SIDE + 2) * len(copies) + GAP
    rise = height + LINE * len(captions[0]) + GAP
    down, right = np.divmod(np.arange(len(images)), across)
    tiles = pd.DataFrame(
        (x * pitch + copy * (width + 2), y * rise, address(each[at], 2 * SIDE))
        for copy, each in enumerate(copies)
        for at, (x, y) in enumerate(zip(right, down, strict=True))
    ).set_axis(["x", "y", "image"], axis=1)
    lines = pd.DataFrame(
        (x * pitch, y * rise + height + 3 + LINE * at, short_label(text, 60))
        for caption, x, y in zip(captions, right, down, strict=True)
        for at, text in enumerate(caption)
    ).set_axis(["x", "y", "text"], axis=1)
    place = (alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None))
    corner = {"align": "left", "baseline": "top"}
    frames = alt.Chart(tiles[["x", "y"]].assign(x2=tiles["x"] + width, y2=tiles["y"] + height))
    layers = [
        alt.Chart(tiles).mark_image(width=width, height=height, **corner).encode(*place, url="image:N"),  # type: ignore[arg-type]
        frames.mark_rect(filled=False, stroke=GUIDE, strokeWidth=0.5).encode(*place, x2="x2", y2="y2"),
        alt.Chart(lines).mark_text(limit=pitch - 4, **corner).encode(*place, text="text:N"),  # type: ignore[arg-type]
    ]
    size = {"width": pitch * min(across, len(images)) - GAP, "height": rise * (int(down[-1]) + 1) - GAP}
    return themed(alt.layer(*layers).properties(**size))


def tinted(image: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The image in grey, turning orange where the heat is above zero and blue where it is below."""
    grey = in_colour(image).mean(axis=2, keepdims=True)
    strength = STRONGEST_TINT * np.abs(heat)[..., None] / (np.abs(heat).max() or 1)
    tint = np.where(heat[..., None] > 0, rgb(COLOURS[1]), rgb(COLOURS[0]))
    return (grey * (1 - strength) + tint * strength).round().astype(np.uint8)
