import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb

ROOT = Path(__file__).parents[1]


def test_a_folder_imports_only_from_the_folders_under_it():
    lint = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", lint], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


# Python prints whichever modules it has loaded, once the command is done.
LISTING = """import sys, workbench.cli as cli
run = cli.run
cli.run = lambda arguments: print("\\n", run(arguments), *sys.modules) or 0
cli.main()"""
UNASKED_VIEWS = {"workbench.views.roc", "workbench.views.importance", "workbench.weka.learner"}


@pytest.mark.parametrize(
    ("command", "heavy"),
    [
        ("--help", {"pandas", "numpy", "pydantic"}),
        ("inspect", {"numba", "sklearn", "altair", "scipy"}),
        ("compare", {"sklearn", "scipy.stats", "scipy.optimize", "altair", "streamlit"}),
        # These learners have no kernel, so the answer does not depend on what has been compiled.
        (
            "compare --json --learner naive-bayes --learner knn",
            {"scipy.special", "numpy.testing", "numpy.f2py", "yaml.loader", *UNASKED_VIEWS},
        ),
        ("compare --learner naive-bayes --view calibration", {"numpy.f2py.crackfortran", "charset_normalizer"}),
    ],
)
def test_a_command_does_not_import_what_it_does_not_need(command, heavy, ward_csv):
    assert not heavy & imported_by(*command.split(), ward_csv)


def test_scoring_new_patients_imports_no_equation_and_no_report(ward, ward_csv, tmp_path):
    wb.train(ward, "naive-bayes", repeats=1).save(model := tmp_path / "ward.wbmodel")
    heavy = {"workbench.api.equations", "workbench.report.methods", "workbench.report.contents", "scipy.special"}
    assert not heavy & imported_by("predict", model, ward_csv, "--out", tmp_path / "risks.csv")


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-c", LISTING, *arguments], capture_output=True, errors="replace")
    status, *modules = done.stdout.splitlines()[-1].split()
    assert status == "0"
    return set(modules)
