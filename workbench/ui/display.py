"""Showing text, tables and charts. Streamlit reads most strings as Markdown, so a user's text goes through here."""

import html
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from workbench.api.declarations import MEASURES, Printed
from workbench.api.outputs import as_csv, chart_spec, screen_specs
from workbench.api.setup import without_flags
from workbench.errors import WorkbenchError
from workbench.ui.workspace import Download, workspace

Tone = Literal["answer", "note", "warning", "error"]
# All but the apostrophe, which means nothing in Markdown, and whose backslash a screen reader would say.
PUNCTUATION = re.compile(r"[!-&(-/:-@\[-`{-~]")
# Streamlit makes links, emoji and arrows of these even when they are escaped. A word joiner parts them unseen.
REWRITTEN = re.compile(r"(:(?=\S)|@|w(?=w\.)|[<>~-](?=[-=>]))", re.IGNORECASE)
OUR_NAME = re.compile("[a-z]+(_[a-z]+)*")
TITLES = {"p": "p"} | {key: each.title for key, each in MEASURES.items()}
MEASURE_HELP = {each.title: each.help for each in MEASURES.values()}
MOST_ROWS_SHOWN = 2000
MOST_COLUMNS_SHOWN = 200
ROWS_JUDGED = 20
ROW_PIXELS = 33
PANELS_IN_A_ROW = 4
COLUMNS_AT_EASE = 7


def plain(text: object) -> str:
    """Text that stays itself in a label, a heading, a caption or a tooltip."""
    parted = REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return PUNCTUATION.sub(r"\\\g<0>", parted)


def say(text: str, **options: Any) -> None:
    """A paragraph of any text."""
    st.text(text, **options)


def footnote(*sentences: str) -> None:
    """Small print of any text."""
    if text := " ".join(filter(None, sentences)):
        st.caption(plain(text))


def notice(text: str, tone: Tone = "note") -> None:
    """A box of any text."""
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="notice {tone}" role="{role}">{html.escape(text)}</div>')


@contextmanager
def explained() -> Iterator[None]:
    """Show a user's mistake in place, and go on with the rest of the page."""
    try:
        yield
    except WorkbenchError as error:
        notice(without_flags(str(error)), "error")


def table(frame: pd.DataFrame, name: str | None = None, index: bool = False, **options: Any) -> Any:
    """A table, cut to what a page can bear. With a `name`, the whole of it can be downloaded.

    The option `headings` has what to show above columns in place of their names.
    """
    shown = frame.iloc[:MOST_ROWS_SHOWN, :MOST_COLUMNS_SHOWN]
    height = min(len(shown) + 1, 12) * ROW_PIXELS + 3
    options = {"hide_index": not index, "placeholder": "–", "row_height": ROW_PIXELS, "height": height, **options}
    given = options.pop("column_config", {})
    config, headings = _in_full(shown) | given, options.pop("headings", {})
    for column in (each for each in shown.columns if headings.get(each, each) != each):
        config[column] = config.get(column, {}) | {"label": headings[column]}
    event = st.dataframe(shown, column_config=config, **options)
    _under_table(frame, shown.shape, name, index)
    return event


def _in_full(frame: pd.DataFrame) -> dict[str, Any]:
    """Streamlit rounds to four places. A recorded number keeps every digit, and a computed one six."""
    config = {}
    for name, column in frame.select_dtypes("floating").items():
        first = column.dropna().head(ROWS_JUDGED).tolist()
        computed = 2 * sum(float(f"{value:.12g}") != value and abs(value) < 1e6 for value in first) > len(first)
        config[str(name)] = st.column_config.NumberColumn(format="%.6g" if computed else "%.15g")
    return config


def text_table(cells: pd.DataFrame | Printed, name: str | None = None, notes: Sequence[str] = ()) -> None:
    """A table of printed figures, whose first column names its rows. Unlike `table`, it wraps and can be read aloud."""
    printed = cells if isinstance(cells, Printed) else Printed(cells, ())
    cells, rows = printed.cells, []
    head = "".join(_heading("col", title) for title in cells.columns)
    for row, (first, *rest) in enumerate(cells.head(MOST_ROWS_SHOWN).itertuples(index=False)):
        figures = "".join(_cell(text, (row, column) in printed.best) for column, text in enumerate(rest, 1))
        rows.append(f'<tr class="{"quiet" if row in printed.quiet else ""}">{_heading("row", first)}{figures}</tr>')
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    look = "printed crowded" if cells.shape[1] > COLUMNS_AT_EASE else "printed"
    st.html(f'<div class="{look}" tabindex="0"><table>{body}</table></div>')
    footnote(*notes)
    _under_table(cells, (min(len(cells), MOST_ROWS_SHOWN), cells.shape[1]), name)


def _heading(scope: str, title: object) -> str:
    return f'<th scope="{scope}" title="{html.escape(MEASURE_HELP.get(str(title), ""))}">{html.escape(str(title))}</th>'


def _cell(text: object, best: bool) -> str:
    value, bracket, interval = html.escape(str(text)).partition(" (")
    if best:
        value = f'<mark title="The best in this column">{value}</mark>'
    return f"<td>{value} <small>({interval}</small></td>" if bracket else f"<td>{value}</td>"


def _under_table(frame: pd.DataFrame, shown: tuple[int, int], name: str | None, index: bool = False) -> None:
    if shown != frame.shape:
        st.caption(f"Showing {shown[0]:,} of {len(frame):,} rows and {shown[1]:,} of {frame.shape[1]:,} columns.")
    if name:
        whole = frame.reset_index(allow_duplicates=True) if index else frame
        download("Save as CSV", lambda: as_csv(whole), f"{name}.csv", type="tertiary")


def figures(frame: pd.DataFrame, name: str | None = None, **options: Any) -> Any:
    """A table of results, with its fractions to three decimals."""
    config = {}
    for column, dtype in frame.dtypes.items():
        title = TITLES.get(column, column.replace("_", " ").capitalize()) if OUR_NAME.fullmatch(str(column)) else None
        if pd.api.types.is_float_dtype(dtype):
            config[str(column)] = st.column_config.NumberColumn(title, format="%.0f" if column == "rows" else "%.3f")
        else:
            config[str(column)] = st.column_config.Column(title)
    return table(frame, name, column_config=config | options.pop("column_config", {}), **options)


def is_dark() -> bool:
    return st.context.theme.type == "dark"


def chart(figure: Any, **options: Any) -> Any:
    """An Altair chart in the workbench's own theme."""
    return _draw(chart_spec(figure, is_dark()), **options)


def wide_chart(figure: Any, alt: str) -> None:
    """A chart that fills the page's width, which its panels share."""
    panels = screen_specs(figure, is_dark())
    across = min(len(panels), PANELS_IN_A_ROW)
    for start in range(0, len(panels), across):
        for cell, panel in zip(st.columns(across), panels[start:], strict=False):
            with cell:
                _draw(panel, width="stretch", alt=alt)


def matrices(figure: Any, keys: Sequence[str], picked: Callable[[int], None]) -> None:
    """Confusion matrices in a row. A click on a cell of one calls `picked` with that one's place."""
    with st.container(horizontal=True, gap="medium"):
        for at, panel in enumerate(screen_specs(figure, is_dark(), cells=True)):
            _draw(panel, key=keys[at], on_select=partial(picked, at), alt="A confusion matrix")


def _draw(spec: dict[str, Any], **options: Any) -> Any:
    # st.altair_chart would switch Altair's data handling for every thread, one that is drawing a report included.
    # As in reports, a chart's size is that of its plot, with the axes and legend around it.
    options = {"theme": None, "width": "content", **options}
    return st.vega_lite_chart(spec={"autosize": "pad", **spec, "background": "transparent"}, **options)


def download(label: str, content: bytes | Callable[[], bytes], file_name: str, **options: Any) -> None:
    """A download. It is made in the run that follows the press, and so holds whatever was typed just before."""
    key, space = options.pop("key", f"download:{label}:{file_name}"), workspace()
    press = partial(setattr, space, "download", Download(key, f"ready-{secrets.token_hex(8)}"))
    st.button(label, key=key, icon=":material/download:", on_click=press, **options)
    if (wanted := space.download) and wanted.key == key and wanted.content is None:
        with explained(), st.spinner("Making the file"):
            space.download = None
            space.download = wanted._replace(content=content() if callable(content) else content)
    if (ready := space.download) and ready.key == key and ready.content is not None:
        safe_name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", file_name)
        # This button is hidden, and clicks.js presses it.
        st.download_button("Fetch", ready.content, safe_name, key=ready.name, on_click="ignore")
