"""`workbench app`."""

from typing import Annotated

from typer import Option


def app(
    port: Annotated[
        int | None, Option(metavar="N", min=1, max=65535, help="By default, the first free from 8501.")
    ] = None,
    browser: Annotated[bool, Option(help="Whether to open the app in the browser.")] = True,
) -> None:
    """Start the app, for this computer only."""
    from workbench.ui.server import serve

    serve(port, browser)
