"""Thumbnails on a 3-D map. Plotly cannot place a picture there, so each is a flat mesh with a vertex for each pixel."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from workbench.maps.images import in_colour, resized, rgb, spread_out

ACROSS = 11
MOST_PIXELS, FRAME = 24, 2
SIZE = 0.09  # of the cube's side


def thumbnails_mesh(points: np.ndarray, images: np.ndarray, frames: Sequence[str], eye: np.ndarray) -> go.Mesh3d:
    """Some of the images, each in a frame of its colour. They face the camera's first place, and lie apart."""
    span = np.maximum(np.ptp(points, axis=0), 1e-9)
    towards = eye / np.linalg.norm(eye)
    right = np.array([-towards[1], towards[0], 0]) / np.hypot(*towards[:2])
    up = np.cross(towards, right)
    nearest = np.argsort(-(points / span) @ towards, kind="stable")
    chosen = nearest[spread_out(points[nearest] / span @ np.array([right, up]).T, ACROSS)]
    tiles = np.array([_framed(images[at], frames[at]) for at in chosen])
    height, width = tiles.shape[1:3]
    down, across = (np.indices((height, width)).reshape(2, -1).T - [(height - 1) / 2, (width - 1) / 2]).T
    flat = (across[:, None] * right - down[:, None] * up) / max(height, width) + towards / 4  # before its own mark
    vertices = (points[chosen, None] + flat * SIZE * span).reshape(-1, 3).astype(np.float32)
    corners = np.arange(len(vertices), dtype=np.int32).reshape(tiles.shape[:3])[:, :-1, :-1].ravel()
    return go.Mesh3d(
        **dict(zip("xyz", vertices.T, strict=True)),
        i=np.concatenate([corners, corners + width + 1]),
        j=np.concatenate([corners + 1, corners + width]),
        k=np.concatenate([corners + width, corners + 1]),
        vertexcolor=[f"#{each.tobytes().hex()}" for each in tiles.reshape(-1, 3)],
        lighting={"ambient": 1, "diffuse": 0, "specular": 0, "fresnel": 0},
        hoverinfo="skip",
        name="thumbnails",
    )


def _framed(image: np.ndarray, colour: str) -> np.ndarray:
    small = in_colour(resized(image, MOST_PIXELS))
    tile = np.full((len(small) + 2 * FRAME, small.shape[1] + 2 * FRAME, 3), rgb(colour), np.uint8)
    tile[FRAME:-FRAME, FRAME:-FRAME] = small
    return tile
