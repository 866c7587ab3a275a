"""Nothing reaches the temporary folder or the network. Whatever tries to reach the network is stopped and noted."""

import http.client
import os
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.conftest import WORKBENCH, open_browser, running_app

SCRIPT = str(Path(__file__).parents[2] / "streamlit_app.py")
STREAMLIT = ("streamlit", "run", SCRIPT, "--server.headless", "true", "--server.port")
# Python runs this first, in the server and in each of its children.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[1][0] if event in ("socket.connect", "socket.sendto") else arguments[0]
        if host not in ("127.0.0.1", "localhost"):
            note(event, host)
            raise OSError("stopped by the test")
    elif event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
        note(event, arguments[0])
    elif event == "open" and arguments[0] == os.environ["TMPDIR"]:  # a file without a name
        note(event, arguments[0])

def note(*words):
    with open(os.environ["NOTES"], "a") as notes:
        print(*words, file=notes)

sys.addaudithook(watch)
note("watching")
"""


@pytest.fixture(params=[WORKBENCH, STREAMLIT], ids=["workbench", "streamlit run"])
def watched(request, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER, encoding="utf-8")
    (tmp_path / "temporary").mkdir()
    environment = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(Path(SCRIPT).parent)]),
        "TMPDIR": str(tmp_path / "temporary"),
        "NOTES": str(tmp_path / "notes"),
        "no_proxy": "*",  # a proxy on this computer would hide where a request was going
    }
    with running_app(tmp_path, command=request.param, environment=environment) as app:
        yield app


def noted(app):
    lines = (app.folder / "notes").read_text(encoding="utf-8").splitlines()
    assert "watching" in lines
    # numba tries each cache folder with an empty temporary file.
    return [line for line in lines if line != "watching" and "__pycache__" not in line]


def test_a_large_upload_and_its_report_stay_in_memory(watched, ward):
    path = watched.folder / "large.csv"
    ward.assign(note=[f"{row} {'seen on the ward ' * 800}" for row in ward.index]).to_csv(path, index=False)
    assert path.stat().st_size > 2 * 2**20
    watched.download(watched.compare(watched.upload(path)), "Download report")
    assert noted(watched) == []
    assert not list((watched.folder / "temporary").iterdir())


def test_another_sites_page_is_refused_without_a_look_up(watched):
    def status(origin):
        opening = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        with closing(http.client.HTTPConnection("127.0.0.1", watched.port)) as connection:
            headers = opening | {"Sec-WebSocket-Key": "A" * 22 + "==", "Origin": origin}
            connection.request("GET", "/_stcore/stream", headers=headers)
            return connection.getresponse().status

    assert (status(watched.url), status("https://elsewhere.invalid")) == (101, 403)
    assert noted(watched) == []


@pytest.fixture
def notebook():
    """Shows a chart's output in a page, and gives the frame that it drew."""
    asked = []
    with open_browser() as browser:
        page = browser.new_page()
        page.route("**/*", lambda route: (asked.append(route.request.url), route.abort()))
        page.on("console", lambda said: asked.append(said.text) if "Content Security" in said.text else None)

        def show(chart):
            assert not getattr(chart, "_ipython_display_", None)
            page.set_content(chart._repr_mimebundle_()["text/html"])
            return page.frame_locator("iframe")

        yield show
    assert asked == []


def test_a_notebook_draws_a_chart_without_the_network(notebook, ward):
    name = "</script><b>unit"
    chart = wb.inspect(ward.rename(columns={"unit": name})).distribution_chart(name)
    frame = notebook(chart.properties(padding=300))
    expect(frame.locator("svg text", has_text=name).first).to_be_visible()
    assert frame.owner.bounding_box()["height"] > 700
    expect(frame.locator("a, b")).to_have_count(0)


def test_a_notebook_draws_a_solid_map_without_the_network(notebook, ward):
    frame = notebook(wb.map(ward, "pca", dimensions=3).chart())
    expect(frame.locator(".legendtext", has_text="well")).to_be_visible()
    expect(frame.locator(".gl-container canvas").first).to_be_visible()
