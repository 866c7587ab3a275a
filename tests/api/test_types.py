import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb

ROOT = Path(wb.__file__).parents[1]
PUBLIC = {name: getattr(wb, name) for name in wb.__all__}
VERBS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
RESULTS = ["Comparison", "Experiment", "History", "Inside", "Inspection", "PatientClusters", "PatientMap", "Preview"]
SCRIPT = """import workbench as wb

data = wb.load("ward.csv", decimal=",", kinds={"unit": "category"})
result: wb.Comparison = wb.compare(data, learners=["svm", wb.estimator("mlp")], ignore="id", threshold=0.3, folds=5)
text: str = result.answer()
wb.map(data, "pca", target="ill", steps=["log"]).save_chart("map.png")
wb.compare(data, taget="ill")  # wrong
wb.compare(data, seed="one")  # wrong
wb.load("ward.csv", dates="backwards")  # wrong
wb.compre(data)  # wrong
wb.cluster(data, folds=3)  # wrong
number: int = wb.train(data, "svm").describe()  # wrong
"""


@pytest.mark.parametrize("name", VERBS)
def test_a_verbs_parameters_are_named_and_documented(name):
    verb = PUBLIC[name]
    for each in inspect.signature(verb).parameters.values():
        assert each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        assert re.search(rf"^{each.name}: \S", inspect.getdoc(verb), re.M), each.name


def test_nothing_public_is_untyped():
    functions = {name: PUBLIC[name] for name in VERBS}
    for kind in [*RESULTS, "TrainedModel"]:
        methods = inspect.getmembers(PUBLIC[kind], inspect.isfunction)
        functions |= {f"{kind}.{name}": method for name, method in methods if not name.startswith("_")}
    loose = []
    for name, function in functions.items():
        signature = inspect.signature(function)
        types = [each.annotation for each in signature.parameters.values() if each.name != "self"]
        if re.search(r"\bAny\b|_empty", repr([*types, signature.return_annotation])):
            loose.append(name)
    assert len(functions) > 100 and loose == []


def test_a_type_checker_finds_the_mistakes_in_a_script_and_nothing_else(tmp_path):
    assert (ROOT / "workbench" / "py.typed").exists()
    (tmp_path / "analysis.py").write_text(SCRIPT, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "analysis.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, errors="replace")
    found = {int(number) for number in re.findall(r"analysis\.py:(\d+): error", done.stdout)}
    assert found == {at for at, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}, done.stdout
