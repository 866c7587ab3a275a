"""Writing a map's picture and the projector's files."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.atomic import check_writable, write_bytes
from workbench.errors import WorkbenchError

ENDINGS = {2: (".png", ".svg", ".pdf"), 3: (".html",)}


def chart_ending(path: str | Path, dimensions: int) -> str:
    ending, allowed = Path(path).suffix.lower(), ENDINGS[dimensions]
    if ending not in allowed:
        raise WorkbenchError(f"Cannot write {path}: a {dimensions}-D chart's name ends in {' or '.join(allowed)}.")
    return ending


def chart_bytes(chart: Any, ending: str) -> bytes:
    if ending == ".html":
        from workbench.charts.maps_3d import CONTROLS

        return chart.to_html(config=CONTROLS, include_plotlyjs=True).encode()
    from workbench.report.pictures import Picture

    picture = Picture(chart.to_json(validate=False))
    return picture.svg.encode() if ending == ".svg" else getattr(picture, ending[1:])


def save_chart(chart: Any, path: str | Path, dimensions: int, source: str | None) -> None:
    write_bytes(path, chart_bytes(chart, chart_ending(path, dimensions)), [source])


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def save_files(files: Mapping[str, bytes], path: str | Path, source: str | None) -> None:
    path = Path(path)
    if path.suffix.lower() == ".zip":
        write_bytes(path, zipped(files), [source])
        return
    try:
        path.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot make the folder {path}: {error.strerror or error}.") from error
    for name in files:
        check_writable(path / name, [source])
    for name, content in files.items():
        write_bytes(path / name, content)
