"""Writing a map's picture and the projector's files."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.atomic import check_writable, write_bytes
from workbench.errors import Finding, WorkbenchError

ENDINGS = {2: (".png", ".svg", ".pdf"), 3: (".html",)}


def chart_ending(path: str | Path, dimensions: int) -> str:
    ending, allowed = Path(path).suffix.lower(), ENDINGS[dimensions]
    if ending not in allowed:
        raise WorkbenchError(f"Cannot write {path}: a {dimensions}-D chart's name ends in {' or '.join(allowed)}.")
    return ending


def chart_bytes(chart: Any, ending: str) -> bytes:
    return _drawn(chart, ending)[0]


def save_chart(chart: Any, path: str | Path, dimensions: int, source: str | None) -> tuple[Finding, ...]:
    """Gives a warning if the picture has letters that no font here can draw."""
    content, missing = _drawn(chart, chart_ending(path, dimensions))
    write_bytes(path, content, [source])
    seen = f"This computer's fonts could not draw {len(missing):,} of the characters in {Path(path).name}."
    done = "Each stands as its Unicode number. Install a font for that script, or save the picture as SVG."
    return (Finding("missing-font", "warning", seen, done),) if missing else ()


def _drawn(chart: Any, ending: str) -> tuple[bytes, frozenset[str]]:
    """A page and an SVG keep their text as text, for the viewer's own fonts."""
    if ending == ".html":
        from workbench.charts.maps_3d import CONTROLS

        return chart.to_html(config=CONTROLS, include_plotlyjs=True).encode("utf-8"), frozenset()
    from workbench.report.pictures import Picture

    picture = Picture(chart.to_json(validate=False, indent=None, ensure_ascii=False))
    if ending == ".svg":
        return picture.svg.encode("utf-8"), frozenset()
    return getattr(picture, ending[1:]), picture.missing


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
