"""The release of the workbench."""

VERSION = "0.2.0.dev0"
