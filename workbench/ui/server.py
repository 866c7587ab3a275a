"""Starting the app's server, for this computer only."""

import os
import runpy
import socket
import sys
import threading
import time
import tomllib
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from workbench.errors import WorkbenchError
from workbench.ui.jobs import progress_of, warm_up

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
PACKAGE = Path(__file__).resolve().parents[1]
# The script and its settings lie inside an installed package, and beside a checked-out one.
LAUNCHER = PACKAGE / "launcher" if (PACKAGE / "launcher").is_dir() else PACKAGE.parent


def routes() -> list[Route]:
    """Where progress.js asks how a job is getting on."""

    async def progress(request: Request) -> Response:
        return JSONResponse(progress_of(request.path_params["token"]), headers={"Cache-Control": "no-store"})

    return [Route("/progress/{token}", progress)]


def safeguards() -> list[Middleware]:
    """Keep uploads off the disk, and give the middleware that keeps other sites out."""
    # Above this size an upload would be spooled to the temporary folder. Streamlit's own limit still holds.
    MultiPartParser.spool_max_size = sys.maxsize
    return [Middleware(_own_pages_only)]


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Refuse another site's page before Streamlit does, which would first look up this computer's public address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await Response(status_code=403)(scope, receive, send)

    return guarded


def _is_own(headers: Headers) -> bool:
    origin = headers.get("origin")
    return origin is None or origin.partition("://")[2] == headers.get("host")


def serve(port: int | None = None, browser: bool = True) -> None:
    """Run until Ctrl-C."""
    port = _free_port(port)
    settings = tomllib.loads((LAUNCHER / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    # As flags, these outrank the environment and any Streamlit settings that the user keeps for other apps.
    flags = _flat(settings) | {"server.port": port, "server.headless": True, "logger.hideWelcomeMessage": True}
    # Streamlit puts the folder of the running program on the import path, and looks there for settings.
    sys.argv = [str(LAUNCHER / "streamlit_app.py")]
    app = runpy.run_path(sys.argv[0])["app"]
    warm_up()
    threading.Thread(target=_announce, args=(port, browser), daemon=True).start()
    with suppress(KeyboardInterrupt):
        app.run(config=flags)


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _free_port(asked: int | None) -> int:
    for port in [asked] if asked else USUAL_PORTS:
        with socket.socket() as probe:
            # On Windows this option would share a port that is in use; elsewhere it only frees one just closed.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            try:
                probe.bind((ADDRESS, port))
            except OSError:
                continue
        return port
    raise WorkbenchError(f"Port {asked or USUAL_PORTS[0]} is in use or not allowed. Choose another with --port.")


def _announce(port: int, browser: bool) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((ADDRESS, port)) == 0:
                break
        time.sleep(0.1)
    url = f"http://{ADDRESS}:{port}"
    print(f"The workbench is at {url} for this computer only. Press Ctrl-C here to stop it.", flush=True)
    if browser:
        webbrowser.open(url)
