"""For the app and the commands to say why a first run is slow."""

from workbench.compiling import COMPILING, on_compiling

__all__ = ["COMPILING", "on_compiling"]
