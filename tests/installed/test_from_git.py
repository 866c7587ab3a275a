import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_an_install_from_a_git_url_runs_with_its_examples_and_the_apps_settings(tmp_path):
    def run(*command, **how):
        return subprocess.run(
            command, check=True, stdout=subprocess.PIPE, timeout=180, **{"cwd": tmp_path} | how
        ).stdout

    # A repository of its own holds changes that are not yet committed, and still obeys .gitignore.
    shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".git", ".venv*", ".weka", "dist", "__pycache__")
    )
    git = ["git", "-C", "source", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run(*git, *words)
    address = f"git+{(tmp_path / 'source').as_uri()}"
    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", "site", address)
    shutil.rmtree(tmp_path / "source")

    installed = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert str(tmp_path / "site").encode() in run("site/bin/workbench", "examples", ".", **installed)
    assert json.loads(run("site/bin/workbench", "inspect", "pima.arff", "--json", **installed))["rows"] == 532
    for name in ("streamlit_app.py", ".streamlit/config.toml"):
        assert (tmp_path / "site/workbench/launcher" / name).read_bytes() == (ROOT / name).read_bytes()
