"""What a chart gains on a screen, and not on paper. These change its Vega-Lite specification."""

import json
import weakref
from typing import Any

from workbench.charts.notebook import Offline, offline
from workbench.charts.theme import Chart, theme

Spec = dict[str, Any]
CELL = "cell"
HEIGHT, LOWEST = 380, 165

_specs: dict[int, Spec] = {}  # by identity, since a chart has no hash


def spec_of(chart: Chart, dark: bool) -> Spec:
    """Written once for a chart, which a page shows again after each click. Neither may be changed afterwards."""
    if (key := id(chart)) not in _specs:
        _specs[key] = (chart if isinstance(chart, Offline) else offline(chart)).to_dict(validate=False)
        weakref.finalize(chart, _specs.pop, key, None)
    return _specs[key] | {"config": theme(dark)}


def panels_of(spec: Spec) -> list[Spec]:
    """Each panel as a chart of its own, so that the page can share out its width."""
    shared = {key: value for key, value in spec.items() if key not in ("concat", "columns", "spacing")}
    return [_without_others_data(shared | panel) for panel in spec["concat"]] if "concat" in spec else [spec]


def _without_others_data(panel: Spec) -> Spec:
    text = json.dumps(panel | {"datasets": None})
    return panel | {"datasets": {name: rows for name, rows in panel.get("datasets", {}).items() if name in text}}


def filling(spec: Spec, alone: bool) -> Spec:
    """As wide as its place on the page. A curve names its nearest point wherever the pointer is."""
    curves = [layer for layer in spec.get("layer", ()) if _mark(layer) == "line" and "tooltip" in layer["encoding"]]
    wide: Spec = {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    wide |= {"height": max(LOWEST, spec["height"])} if spec.get("width", LOWEST) < LOWEST else {}
    if not curves:
        return spec | wide
    taller = {"height": max(HEIGHT, spec.get("height", 0))} if alone else {}
    return spec | wide | taller | {"layer": [*spec["layer"], _nearest(curves[0])]}


def clickable(spec: Spec) -> Spec:
    """A confusion matrix whose cell can be picked, and is then outlined."""
    cells, *texts = spec["layer"]
    picked = {"param": CELL, "empty": False}
    outline = {"stroke": {"condition": picked | {"value": "#D55E00"}, "value": None}, "strokeWidth": {"value": 3}}
    pick = {"name": CELL, "select": {"type": "point", "fields": ["down", "across"], "toggle": False, "clear": False}}
    layers = [
        cells | {"params": [pick], "encoding": cells["encoding"] | outline},
        *texts,
    ]
    return spec | {"layer": [layer | {"mark": {**_style(layer), "cursor": "pointer"}} for layer in layers]}


def _nearest(curve: Spec) -> Spec:
    encoding = {key: curve["encoding"][key] for key in ("x", "y", "tooltip") if key in curve["encoding"]}
    shown = {"condition": {"param": "near", "empty": False, "value": 1}, "value": 0}
    near = {"type": "point", "nearest": True, "on": "pointerover", "clear": "pointerout"}
    return {
        **({"data": curve["data"]} if "data" in curve else {}),
        "mark": {"type": "point", "size": 70, "color": "#8C8C8C", "clip": True},
        "encoding": encoding | {"opacity": shown},
        "params": [{"name": "near", "select": near}],
    }


def _style(layer: Spec) -> Spec:
    return layer["mark"] if isinstance(layer["mark"], dict) else {"type": layer["mark"]}


def _mark(layer: Spec) -> str:
    return _style(layer)["type"] if "mark" in layer else ""
