"""The release of the workbench."""

VERSION = "0.1.0"
