"""Writing a map's picture and the projector's files."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from workbench.charts.picture import Picture
from workbench.disk.outputs import DOCUMENT, Inputs, check_folder, make_folder
from workbench.errors import Finding, WorkbenchError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from workbench.charts.theme import Chart

MapChart: TypeAlias = "Chart | Figure"
ENDINGS = {2: (".png", ".svg", ".pdf"), 3: (".html",)}


def chart_ending(path: str | Path, dimensions: int) -> str:
    ending, allowed = Path(path).suffix.lower(), ENDINGS[dimensions]
    if ending not in allowed:
        raise WorkbenchError(f"Cannot write {path}: a {dimensions}-D chart's name ends in {' or '.join(allowed)}.")
    return ending


def chart_bytes(chart: MapChart, ending: str) -> bytes:
    return _drawn(chart, ending)[0]


def save_chart(
    chart: MapChart, path: str | Path, dimensions: int, source: str | None, overwrite: bool = False
) -> tuple[Finding, ...]:
    """Gives a warning if the picture has letters that no font here can draw."""
    content, missing = _drawn(chart, chart_ending(path, dimensions))
    DOCUMENT.write(path, content, [source], overwrite)
    seen = f"This computer's fonts could not draw {len(missing):,} of the characters in {Path(path).name}."
    done = "Each stands as its Unicode number. Install a font for that script, or save the picture as SVG."
    return (Finding("missing-font", "warning", seen, done),) if missing else ()


def _drawn(chart: MapChart, ending: str) -> tuple[bytes, frozenset[str]]:
    """The file, and the letters in it that could not be drawn. A page and an SVG leave that to the viewer."""
    if ending == ".html":
        from workbench.charts.maps_3d import CONTROLS

        return chart.to_html(config=CONTROLS, include_plotlyjs=True).encode("utf-8"), frozenset()
    picture = Picture.of(chart)
    return picture.to_bytes(ending[1:]), frozenset() if ending == ".svg" else picture.missing


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def check_files(names: Iterable[str], path: Path, inputs: Inputs, overwrite: bool) -> None:
    if path.suffix.lower() == ".zip":
        DOCUMENT.check(path, inputs, overwrite)
    else:
        check_folder(path, names, inputs, overwrite)


def save_files(files: Mapping[str, bytes], path: str | Path, source: str | None, overwrite: bool = False) -> None:
    path = Path(path)
    check_files(files, path, [source], overwrite)
    if path.suffix.lower() == ".zip":
        DOCUMENT.write(path, zipped(files), overwrite=overwrite)
        return
    make_folder(path)
    for name, content in files.items():
        DOCUMENT.write(path / name, content, overwrite=overwrite)
