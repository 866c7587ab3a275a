import inspect
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb
from workbench.api.scripts import command_line
from workbench.choices import READING_OPTIONS, STUDY_OPTIONS, TABLE_CHOICES
from workbench.study.report import Report

PACKAGE = Path(wb.__file__).parent
# A field, its keyword's type, what is typed for it, and how it then reads.
NEW = {
    "grace": ('Annotated[float | None, Option("Grace", "N", "Days.", "Outcome")] = None', "float | None", "36.5"),
    "clock": ('Annotated[str | None, Option("Clock", COLUMN, "Its column.", "Outcome")] = None', "str | None", "pulse"),
    "formulas": (
        'Annotated[tuple[str, ...], Option("Formulas", "F", "A formula.", flag="--f")] = ()',
        "Texts",
        "a = b",
    ),
}
TRIAL = """
import inspect, json, shlex, sys
import workbench as wb, workbench.api
wb.__path__.insert(0, sys.argv[1]), workbench.api.__path__.insert(0, sys.argv[1])
from streamlit.testing.v1 import AppTest
from workbench.cli import run
from workbench.report.sections.provenance import provenance

quick = ["compare", sys.argv[2], "--learner", "majority", "--repeats", "1"]
assert run(quick) == run([*quick, "--grace", "36.5", "--clock", "pulse", "--f", "a = b"]) == 0
history = wb.History()
runs = [each.id for each in history.entries()]
saved = wb.open_study(history.path(runs[0]))

def page(path):
    from workbench.ui.pages import data
    from workbench.ui.workspace import workspace

    workspace().file = ("ward.csv", open(path, "rb").read())
    data.show()

app = AppTest.from_function(page, args=(sys.argv[2],), default_timeout=300).run()
for widgets, label, value in (
    ("text_input", "Grace", "36,5"), ("selectbox", "Clock", "pulse"), ("text_area", "Formulas, one a line", "a = b")
):
    next(each for each in getattr(app, widgets) if each.label == label).set_value(value).run()
made = app.session_state["workspace"].setup.study()
print(json.dumps({
    "keywords": list(inspect.signature(wb.compare).parameters), "doc": wb.compare.__doc__,
    "command": saved.command_line(), "script": saved.python_script(),
    "report": dict(next(provenance(saved.result)).rows),
    "runs": history.side_by_side(runs).settings.to_numpy().tolist(),
    "app": [made.grace, made.clock, made.formulas],
}))
"""


def test_a_field_and_one_line_add_an_option_everywhere(ward_csv, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "own home"))
    places = {
        "choices.py": "class StudyFields(Fields):\n",
        "api/keywords.py": "CohortChoices(TypedDict, total=False):\n",
    }
    for at, (file, head) in enumerate(places.items()):
        added = "".join(f"    {name}: {each[at]}\n" for name, each in NEW.items())
        source = (PACKAGE / file).read_text(encoding="utf-8").replace(head, head + added)
        (tmp_path / Path(file).name).write_text(source, encoding="utf-8")
    (tmp_path / "trial.py").write_text(TRIAL, encoding="utf-8")
    script = f"import runpy; runpy.run_path({str(tmp_path / 'trial.py')!r})"
    done = subprocess.run([sys.executable, "-c", script, tmp_path, ward_csv], capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert set(NEW) <= set(seen["keywords"]) and "grace: Days." in seen["doc"]
    assert "--clock pulse --f 'a = b'" in seen["command"] and "--grace" in seen["command"]
    assert "grace=36.5,\n    clock='pulse',\n    formulas=['a = b']," in seen["script"]
    shown = {name.capitalize(): each[2] for name, each in NEW.items()}
    assert shown.items() <= seen["report"].items()
    assert seen["runs"] == [[title, text, "none"] for title, text in shown.items()]
    assert seen["app"] == [36.5, "pulse", ["a = b"]]


@pytest.mark.parametrize(
    ("verb", "names"),
    [
        *[(verb, STUDY_OPTIONS) for verb in ("compare", "experiment")],
        *[(verb, set(STUDY_OPTIONS) - {"learners"}) for verb in ("train", "inspect", "inside", "preview")],
        *[(verb, TABLE_CHOICES) for verb in ("map", "cluster")],
        *[(verb, READING_OPTIONS) for verb in ("load", "convert")],
    ],
)
def test_every_field_is_a_keyword(verb, names):
    assert set(names) <= set(inspect.signature(getattr(wb, verb)).parameters)


def test_every_field_is_a_documented_flag_with_a_title_of_its_own(cli):
    options = [*STUDY_OPTIONS.values(), *READING_OPTIONS.values()]
    manual, printed = (
        (PACKAGE.parent / "docs/reference/commands.md").read_text(encoding="utf-8"),
        cli("compare", "-h")[1],
    )
    assert [
        each.flag for each in options if f"{each.flag} {each.metavar}" not in printed or f"`{each.flag}" not in manual
    ] == []
    assert len({each.title for each in options}) == len(options)
    assert {*wb.Study.model_fields, *wb.Reading.model_fields} == {"source", "test", *(each.name for each in options)}


def test_a_declared_limit_is_held(ward):
    with pytest.raises(wb.WorkbenchError, match="seed is '-1', but it must be at least 0"):
        wb.inspect(ward, seed=-1)
    with pytest.raises(wb.WorkbenchError, match="header_row is '-2'"):
        wb.load(ward, header_row=-2)


def test_how_a_file_was_read_is_told_and_offered_again():
    reading = wb.Reading(separator="\t", header_row=0, kinds={"a=b": "text"})
    study = wb.Study(source=wb.Source(name="ward.tsv", sha256="0", reading=reading))
    told = {"Separator": "tab", "Header row": "0", "Types of columns": "a=b as text"}
    assert told.items() <= study.in_words().items()
    words = shlex.split(command_line(study, Report(), "posix"))[3:]
    assert words == ["--separator", "tab", "--header-row", "0", "--type", "a=b=text"]
    assert READING_OPTIONS["kinds"].parsed(words[-1:]) == reading.kinds
