"""Charts that a notebook shows without the internet.

Altair and Plotly would fetch their scripts from a public host. Their settings for that are global, and so would change
the user's other charts. Ours are subclasses instead, which answer IPython's `_repr_mimebundle_` themselves.
"""

import html
import json
import threading
from functools import cache
from typing import Any

import altair as alt

POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
FIT_HEIGHT = (
    "new ResizeObserver(() => frameElement.style.height = document.body.offsetHeight + 20 + 'px')"
    ".observe(document.body)"
)
_transformer_lock = threading.RLock()


def framed(body: str) -> dict[str, str]:
    """A notebook's output: a frame that may fetch nothing, and whose scripts stay apart from other charts'."""
    page = (
        f'<!DOCTYPE html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<body style="margin: 0">{body}<script>{FIT_HEIGHT}</script></body>'
    )
    frame = f'<iframe title="Chart" style="width: 100%; height: 480px; border: 0" srcdoc="{html.escape(page)}">'
    return {"text/html": f"{frame}</iframe>", "text/plain": "<a chart>"}


@cache
def _vega() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


class Offline:
    def to_dict(self, *arguments: Any, **keywords: Any) -> Any:
        # Each chart bounds its own data, and fifty learners' curves are more than the 5,000 rows that Altair allows.
        # A transformer that the user chose for other charts could also write patients' values to files.
        with _transformer_lock, alt.data_transformers.enable("default", max_rows=None):
            return super().to_dict(*arguments, **keywords)  # type: ignore[misc]

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> Any:
        spec = self.to_dict()
        if alt.renderers.active != "default" and (chosen := alt.renderers.get()):
            return chosen(spec)
        # A label must not end the script. The menu of actions would offer to send the data to an online editor.
        text = json.dumps(spec).replace("<", "\\u003c")
        drawing = f"vegaEmbed('#chart', {text}, {{actions: false, renderer: 'svg'}})"
        return framed(f'<div id="chart"></div><script>{_vega()}</script><script>{drawing}</script>')


# Each is named here, so that it can be pickled on its way from the app's child process.
class Chart(Offline, alt.Chart): ...


class LayerChart(Offline, alt.LayerChart): ...


class FacetChart(Offline, alt.FacetChart): ...


class HConcatChart(Offline, alt.HConcatChart): ...


class VConcatChart(Offline, alt.VConcatChart): ...


class ConcatChart(Offline, alt.ConcatChart): ...


def offline(chart: Any) -> Any:
    """A shallow copy of an Altair chart, in the subclass of its kind."""
    copy = chart.copy(deep=False)
    kinds: tuple[type, ...] = (Chart, LayerChart, FacetChart, HConcatChart, VConcatChart, ConcatChart)
    # Altair takes any ordinary assignment for a property of the chart.
    object.__setattr__(copy, "__class__", next(kind for kind in kinds if issubclass(kind, type(chart))))
    return copy
