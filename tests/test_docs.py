import importlib
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import workbench as wb
from docs import generate
from workbench import registry
from workbench.cli import COMMANDS
from workbench.fitted import Fitted
from workbench.registry import VIEWS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINKING = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "datasets/README.md"]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def links(page):
    """Each link's file, and its anchor."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", text(page), flags=re.S)
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", text(page), re.M | re.S)


@pytest.fixture(autouse=True)
def own_kinds():
    """An example's model must not count among the product's."""
    yield
    Fitted.kinds.pop("example-shares", None)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name_of)
def test_a_pages_examples_run(page, tmp_path, monkeypatch, cli, request):
    if page.name == "cnn.md":
        request.getfixturevalue("torch")
    shutil.copytree(ROOT / "datasets", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        for command in re.findall(r"^\$ workbench (.*)", code.replace("\\\n", " "), re.M):
            status, _, err = cli(*shlex.split(command, comments=True))
            assert status == 0, f"{command}: {err}"


@pytest.mark.parametrize("page", LINKING, ids=name_of)
def test_a_pages_links_lead_to_files_and_headings(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_page_and_picture_is_linked_from_another():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert [each for each in [*PAGES, *(ROOT / "docs").rglob("*.png")] if each.resolve() not in linked] == []


def test_the_tables_of_options_are_those_of_the_declarations():
    stale = [path.name for path, made in generate.pages().items() if text(path) != made]
    assert stale == [], "run: python -m docs.generate"


def test_every_command_and_view_is_documented():
    assert [
        name for name in COMMANDS if not re.search(rf"^\| `{name}\b", text("docs/reference/commands.md"), re.M)
    ] == []
    assert [name for name in VIEWS if f"| `{name}` |" not in text("docs/reference/options.md")] == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*$", text("README.md"), re.M)
    assert command in text(".ci/run")


def test_one_file_and_one_line_add_a_learner(ward, tmp_path, monkeypatch):
    code = examples("docs/contributing.md")[0][1]
    (tmp_path / "prior.py").write_text(code, encoding="utf-8")
    package = importlib.import_module("workbench.learners")
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setitem(registry.LEARNERS, "prior", "learners.prior:Prior")
    try:
        assert "with 2 added to each count" in wb.compare(ward, learners="prior added=2", repeats=1).methods()
        wb.train(ward, "prior added=2", repeats=1).save(tmp_path / "prior.wbmodel")
        risk = wb.open_model(tmp_path / "prior.wbmodel").predict(ward)["p_ill"][0]
    finally:
        sys.modules.pop("workbench.learners.prior", None)
    assert risk == pytest.approx(((ward.outcome == "ill").sum() + 2) / 164)


def test_one_file_and_one_line_add_a_view(ward_csv, tmp_path, monkeypatch, cli):
    (tmp_path / "sure.py").write_text(examples("docs/contributing.md")[1][1], encoding="utf-8")
    package = importlib.import_module("workbench.views")
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setitem(registry.VIEWS, "sure", "views.sure:Sure")
    try:
        options = ("--learner", "logistic", "--view", "sure within=0.2", "--save", tmp_path / "a.wbstudy")
        assert "Sure calls" in cli("compare", ward_csv, *options)[1]
        opened = wb.open_study(tmp_path / "a.wbstudy")
        risks, page = opened.predictions().p_ill, opened.report_bytes(".html").decode()
    finally:
        sys.modules.pop("workbench.views.sure", None)
    assert f"{(~risks.between(0.2, 0.8)).mean():.3f}" in page.partition("Sure calls")[2].partition("</table>")[0]
