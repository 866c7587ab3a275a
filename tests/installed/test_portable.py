"""The portable zip under Wine, from outside. `.ci/windows` has unpacked it to PORTABLE, which is read-only."""

import json
import os
import pty
import re
import select
import subprocess
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import docx
import openpyxl
import psutil
import pypdf
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.conftest import App, open_browser, wait_until
from tests.browser.test_comparison import look_at, press, type_in

FOLDER, PREFIX = Path(os.environ["PORTABLE"]), Path(os.environ["WINEPREFIX"])
WORKBENCH = [os.environ["PORTABLE_WINE"], FOLDER / "workbench.exe"]
USERS_OWN = PREFIX / "drive_c" / "users" / os.environ["PORTABLE_USER"] / "AppData" / "Local"
SECONDS = 240


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The history goes where it would for a user, and another Python's settings are in the way."""
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "numpy.py").write_text("raise SystemExit('the wrong numpy')")
    monkeypatch.delenv("WORKBENCH_HOME", raising=False)
    monkeypatch.setenv("PORTABLE_PYTHONPATH", on_windows(tmp_path / "other"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def greek(ward):
    ward.rename(columns={"pulse": "Σφυγμός"}).to_csv(path := Path("ο θάλαμος.csv").resolve(), index=False)
    return path


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def run(*command):
    # Under Wine, Python cannot start with a stream that is a file, so each is a pipe.
    done = subprocess.run(command, input=b"", capture_output=True, timeout=SECONDS)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode("utf-8-sig")


def pythons(word=""):
    """Wine's processes are not each other's children, so those of this prefix are sought among all."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            line = " ".join(process.cmdline())
            if "python.exe" in line and word in line and process.environ().get("WINEPREFIX") == str(PREFIX):
                found.append(process)
    return found


def test_the_zip_holds_no_patch_for_wine_no_pytorch_and_no_openblas_that_crashes():
    with zipfile.ZipFile(os.environ["PORTABLE_ZIP"]) as archive:
        names = archive.namelist()
    assert "Workbench/python/DLLs/_wmi.pyd" in names
    assert not [name for name in names if "bcryptprimitives" in name or "site-packages/torch/" in name]
    assert len({name.casefold() for name in names}) == len(names)
    ask = "import scipy.linalg, threadpoolctl; print(*(each['version'] for each in threadpoolctl.threadpool_info()))"
    versions = run(WORKBENCH[0], FOLDER / "python" / "python.exe", "-c", ask).split()
    assert versions and not [each for each in versions if each.startswith("0.3.34")]


def test_the_main_job_writes_every_report_and_scores_as_on_linux(greek):
    reports = [word for ending in ("html", "pdf", "docx", "xlsx", "zip") for word in ("--report", f"η έκθεση.{ending}")]
    choices = ["--filter", "Σφυγμός>60", "--repeats", "1"]
    printed = json.loads(run(*WORKBENCH, "compare", greek.name, *choices, *reports, "--save", "α.wbstudy", "--json"))
    here = wb.compare(greek, filters="Σφυγμός>60", repeats=1).summary()
    for ours, theirs in zip(here["learners"], printed["learners"], strict=True):
        assert theirs["scores"]["auc"] == pytest.approx(ours["scores"]["auc"], abs=0.02)
    assert "Σφυγμός" in Path("η έκθεση.html").read_text(encoding="utf-8")
    assert "Σφυγμός" in "".join(page.extract_text() for page in pypdf.PdfReader("η έκθεση.pdf").pages)
    assert "Σφυγμός" in "".join(each.text for each in docx.Document("η έκθεση.docx").paragraphs)
    assert "Report" in openpyxl.load_workbook("η έκθεση.xlsx").sheetnames
    assert zipfile.ZipFile("η έκθεση.zip").testzip() is None
    for opened, theirs in zip(wb.open_study("α.wbstudy").summary()["learners"], printed["learners"], strict=True):
        assert opened["scores"]["auc"] == pytest.approx(theirs["scores"]["auc"])


def test_compiled_code_and_the_history_go_to_the_users_folder(greek):
    quick = [*WORKBENCH, "compare", greek.name, "--learner", "logistic", "--repeats", "1"]
    with pytest.raises(AssertionError, match="Cannot write"):
        run(*WORKBENCH, "convert", greek.name, on_windows(FOLDER / "no.csv"))
    assert "Σφυγμός" in run(*quick)
    compiled = {path: path.stat().st_mtime_ns for path in USERS_OWN.rglob("*.nbc")}
    run(*quick)
    assert compiled and compiled == {path: path.stat().st_mtime_ns for path in USERS_OWN.rglob("*.nbc")}
    assert len(wb.History(USERS_OWN / "medical-workbench" / "history").entries()) >= 2


def test_the_examples_come_with_it_and_a_pattern_finds_them():
    run(*WORKBENCH, "examples", "τα δείγματα")
    assert Path("τα δείγματα/pima.arff").read_bytes() == (FOLDER / "examples" / "pima.arff").read_bytes()
    printed = run(
        *WORKBENCH,
        "experiment",
        "τα δείγματα\\????.arff",
        on_windows(FOLDER / "examples" / "b*.arff"),
        "--learner",
        "logistic",
        "--repeats",
        "1",
    )
    assert "pima" in printed and "breast-tumours" in printed


def test_a_console_shows_greek_and_ctrl_c_ends_a_run(greek):
    slow = ["--preset", "weka", "--learner", "MultilayerPerceptron -N 10000000"]
    with Console("inspect", greek.name) as console:
        console.wait_for("Σφυγμός")
        assert console.status() == 0
    with Console("compare", greek.name, *slow, "--predictions", "out.csv") as console:
        console.wait_for("Fitting")
        os.write(console.terminal, b"\x03")
        assert console.status() == 130
    assert "Traceback" not in console.shown and not Path("out.csv").exists()


class Console:
    """A command in a terminal, which Wine makes a console of."""

    def __init__(self, *arguments):
        self.terminal, other_end = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
        self.process = subprocess.Popen(["setsid", "--ctty", "--wait", *WORKBENCH, *arguments], **streams)
        os.close(other_end)
        self.received = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    @property
    def shown(self):
        return self.received.decode(errors="replace")

    def wait_for(self, text):
        self._read_until(lambda: text in self.shown)

    def status(self):
        self._read_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def _read_until(self, condition):
        deadline = time.monotonic() + SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.shown
            if select.select([self.terminal], [], [], 0.1)[0]:
                try:
                    self.received += os.read(self.terminal, 65536)
                except OSError:  # it has ended
                    self.process.wait(SECONDS)
                    assert condition(), self.shown


class DoubleClicked(App):
    """Started with no arguments. Windows' browser here is a command that notes the address which it is given."""

    def start(self):
        noted = self.folder / "opened.txt"
        browser = f'cmd /c echo %1 >"{on_windows(noted)}"'
        run(WORKBENCH[0], "reg", "add", r"HKCR\http\shell\open\command", "/ve", "/d", browser, "/f")
        self.process = subprocess.Popen(
            WORKBENCH, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        with self.log.open("wb") as log:
            self.copier = subprocess.Popen(["cat"], stdin=self.process.stdout, stdout=log)
        deadline = time.monotonic() + SECONDS
        while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\s", noted.read_text() if noted.exists() else "")):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.1)
        self.url = found[1]

    def worker(self, page):
        wait_until(page, lambda: len(pythons("workbench.ui.worker")) == 1)
        return pythons("workbench.ui.worker")[0]


def test_a_double_click_opens_the_app_which_cancels_compares_exports_and_leaves_no_process(greek, tmp_path):
    with open_browser() as browser:
        app = DoubleClicked(browser, tmp_path)
        try:
            page = app.open_options(app.upload(greek), "Learners")
            type_in(app, page, "More learners", "MultilayerPerceptron -N 10000000")
            worker = app.worker(page)
            app.settle(page).get_by_role("button", name="Compare", exact=True).click()
            expect(page.get_by_role("button", name="Cancel")).to_be_visible()
            app.settle(page).get_by_role("button", name="Cancel").click()
            expect(page.get_by_text("Cancelled.")).to_be_visible()
            wait_until(page, lambda: worker not in pythons())

            press(app, page, "Back to the settings")
            app.open_options(page, "Learners")
            type_in(app, page, "More learners", "")
            app.compare(page)
            assert "Σφυγμός" in app.download(page, "Download report").read_text(encoding="utf-8")
            look_at(app, page, "Export")
            expect(page.get_by_text("for Command Prompt or PowerShell")).to_be_visible()
            expect(page.locator("code").first).to_contain_text('workbench compare "ο θάλαμος.csv"')

            example = app.settle(app.tab())
            example.get_by_role("button", name=wb.examples()[0].title).first.click()
            expect(example.get_by_text("pima.arff").first).to_be_visible()

            app.process.kill()
            wait_until(page, lambda: not pythons())
        finally:
            app.stop()
    app.copier.wait(SECONDS)
    assert "Traceback" not in app.log.read_text(encoding="utf-8")
    assert all(url.startswith((app.url, "blob:", "data:")) for url in app.asked)
