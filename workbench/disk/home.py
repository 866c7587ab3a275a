"""The folder in which the workbench keeps things for the one user."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("WORKBENCH_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("medical-workbench", appauthor=False)
