import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from workbench.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).resolve().parent


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """The whole suite runs on every core. Named files and folders stay in one process, which starts sooner."""
    named = [(config.invocation_params.dir / argument).resolve() for argument in config.args]
    return None if any(TESTS.is_relative_to(path) for path in named) else 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their fixtures, so they share a process. One browser runs at a time, and starts early."""
    items.sort(key=lambda item: item.path.parent.name != "browser")
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}-{item.path.stem}"))


def pytest_make_parametrize_id(val, argname):
    """A packed file holds the time at which it was made, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every outside program is meant to be installed, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("WORKBENCH_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Skipped, though skips are not allowed: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the real history."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which the workers of a later test's cluster would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def weka_jar():
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not (jar.exists() and shutil.which("java")):
        pytest.skip("needs Java and Weka 3.6: Debian's package weka, or WEKA_JAR")
    return jar


class LiveWeka:
    """One Java process, which runs each command as `java -cp weka.jar …` would, and gives what it printed."""

    def __init__(self, jars, home):
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--add-opens=java.base/java.lang=ALL-UNNAMED"]
        settings = ["java.awt.headless=true", "weka.packageManager.offline=true", "user.language=en"]
        self.process = subprocess.Popen(
            ["java", *options, *(f"-D{each}" for each in settings), "-cp", jars, TESTS / "Mains.java"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "WEKA_HOME": str(home)},
        )

    def __call__(self, line, *arguments):
        """`line` is a Java class in full, with its options as Weka quotes them."""
        watch = threading.Timer(300, self.process.kill)
        watch.start()
        try:
            print(*shlex.split(line), *arguments, sep="\t", file=self.process.stdin, flush=True)
            printed, errors = self._stream(), self._stream()
        finally:
            watch.cancel()
        assert printed.strip() or "Exception" not in errors, errors
        return printed

    def _stream(self):
        lines = []
        while (line := self.process.stdout.readline()) != "\0\n":
            assert line, "Java stopped"
            lines.append(line)
        return "".join(lines)[:-1]


def live_weka(jars, tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("needs a JDK: Debian's package default-jdk-headless")
    weka = LiveWeka(jars, tmp_path_factory.mktemp("wekafiles"))
    with weka.process:
        yield weka


@pytest.fixture(scope="session")
def weka39(tmp_path_factory):
    """Today's Weka, for schemes, filters and converters alike."""
    folder = Path(os.environ.get("WEKA39_JARS", TESTS.parent / ".weka"))
    if not (folder / "weka.jar").exists():
        pytest.skip("needs Weka 3.9: run .ci/fetch-weka, or set WEKA39_JARS")
    yield from live_weka(folder / "*", tmp_path_factory)


@pytest.fixture(scope="session")
def weka36(weka_jar, tmp_path_factory):
    """For what later Wekas left to packages: RBFNetwork, SMOTE and ChiSquaredAttributeEval."""
    yield from live_weka(weka_jar, tmp_path_factory)


@pytest.fixture(scope="session")
def rscript():
    program = shutil.which("Rscript")
    if not program or subprocess.run([program, "-e", "library(pROC)"], capture_output=True).returncode:
        pytest.skip("needs R with pROC: Debian's package r-cran-proc")
    return program


@pytest.fixture(scope="session")
def r_regression(rscript):
    if subprocess.run(
        [rscript, "-e", "stopifnot(nzchar(find.package(c('rms', 'glmnet'))))"], capture_output=True
    ).returncode:
        pytest.skip("needs R with rms and glmnet: Debian's packages r-cran-rms and r-cran-glmnet")
    return rscript


@pytest.fixture(scope="session")
def r_follow_up(rscript):
    if subprocess.run([rscript, "-e", "find.package(c('survival', 'riskRegression'))"], capture_output=True).returncode:
        pytest.skip("needs R with survival and riskRegression: Debian's r-cran-survival and r-cran-riskregression")
    return rscript


@pytest.fixture(scope="session")
def soffice():
    return shutil.which("soffice") or pytest.skip("needs LibreOffice: Debian's package libreoffice-calc")


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch", reason='needs PyTorch: pip install ".[images]"')


@pytest.fixture
def ward():
    """160 patients. Pulse and unit bear on the outcome, and temperature has gaps."""
    rng = np.random.default_rng(7)
    pulse, unit = rng.normal(80, 12, 160).round(1), rng.choice(["icu", "ward", "clinic"], 160)
    ill = (pulse - 84) / 10 + (unit == "icu") + rng.logistic(size=160) > 0
    temperature = np.where(rng.random(160) < 0.1, np.nan, rng.normal(37, 0.6, 160).round(2))
    return pd.DataFrame(
        {"pulse": pulse, "temperature": temperature, "unit": unit, "outcome": np.where(ill, "ill", "well")}
    )


@pytest.fixture
def ward_csv(ward, tmp_path):
    ward.to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path / "ward.csv"


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its exit status, standard output and standard error."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return call
