import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_a_folder_imports_only_from_the_folders_under_it():
    lint = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", lint], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("command", "heavy"),
    [
        ("--help", {"pandas", "numpy", "pydantic"}),
        ("inspect", {"numba", "sklearn", "altair", "scipy"}),
        ("compare", {"sklearn", "scipy.stats", "scipy.optimize", "altair", "streamlit"}),
    ],
)
def test_a_command_does_not_import_what_it_does_not_need(command, heavy, ward_csv):
    script = "import sys; from workbench.cli import run; status = run(sys.argv[1:]); print('\\n', status, *sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, command, ward_csv], capture_output=True, errors="replace")
    status, *modules = done.stdout.splitlines()[-1].split()
    assert status == "0"
    assert not heavy & set(modules)
