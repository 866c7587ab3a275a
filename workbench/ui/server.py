"""Starting the app's server, for this computer only."""

import os
import socket
import threading
import time
import tomllib
import webbrowser
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
PACKAGE = Path(__file__).resolve().parents[1]
# The script and its settings lie inside an installed package, and beside a checked-out one.
LAUNCHER = PACKAGE / "launcher" if (PACKAGE / "launcher").is_dir() else PACKAGE.parent


def serve(port: int | None = None, browser: bool = True) -> None:
    """Run until Ctrl-C."""
    from streamlit import net_util
    from streamlit.web import bootstrap

    from workbench.ui.jobs import warm_up

    port = _free_port(port)
    settings = tomllib.loads((LAUNCHER / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    # As flags, these outrank the environment and any Streamlit settings that the user keeps for other apps.
    flags = _flat(settings) | {"server.port": port, "server.headless": True, "logger.hideWelcomeMessage": True}
    # Streamlit would ask a web service for this computer's address whenever another site's page knocks.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    bootstrap.load_config_options(flags)
    warm_up()
    threading.Thread(target=_announce, args=(port, browser), daemon=True).start()
    bootstrap.run(str(LAUNCHER / "streamlit_app.py"), False, [], flags)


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
