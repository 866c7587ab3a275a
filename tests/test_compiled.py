"""A file stands where a folder is wanted, which blocks writing for every user and on every system."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from workbench import compiling

MODULE = """
import sys
import numpy as np
from workbench.compiled import kernel
from part import twice

@kernel()
def total(values):
    made = np.empty(3)
    made[0] = twice(np.exp(values[0]) + 2)
    return made[0]

print(total(np.zeros(3)), "loaded" if total.stats.cache_hits else "compiled", "scipy.linalg" in sys.modules)
"""
PART = """
from workbench.compiled import kernel

@kernel()
def twice(value):
    return 2 * value
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "loop.py").write_text(MODULE, encoding="utf-8")
    (tmp_path / "part.py").write_text(PART, encoding="utf-8")
    user = str(tmp_path / "user")
    environment = os.environ | {"XDG_CACHE_HOME": user, "HOME": user, "LOCALAPPDATA": user, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, tmp_path / "loop.py"]
    return lambda **more: subprocess.check_output(command, env=environment | more, encoding="utf-8").split()


def test_a_read_only_install_keeps_compiled_code_and_loads_it_without_the_compiler(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run()[:2] == ["6.0", "compiled"]
    assert run() == ["6.0", "loaded", "False"]


def test_it_runs_where_no_folder_can_be_written(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "user").touch()
    assert run()[:2] == ["6.0", "compiled"]


def test_a_cache_that_was_cut_short_is_mended(run, tmp_path):
    chosen = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    run(**chosen)
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert run(**chosen)[:2] == ["6.0", "compiled"]
    assert run(**chosen)[:2] == ["6.0", "loaded"]


def test_a_change_to_a_kernel_of_another_file_reaches_its_callers(run, tmp_path):
    run()
    (tmp_path / "part.py").write_text(PART.replace("2 * value", "20 * value"), encoding="utf-8")
    assert run()[0] == "60.0"


FULL_DISK = """
import errno, os
replace = os.replace
def unless_code(draft, name):
    if str(name).endswith(".nbc"):
        raise OSError(errno.ENOSPC, "No space left on device")
    replace(draft, name)
if os.environ.get("DISK_IS_FULL"):
    os.replace = unless_code
"""


def test_a_save_that_failed_does_not_bring_the_old_code_back(run, tmp_path):
    (tmp_path / "loop.py").write_text(FULL_DISK + MODULE, encoding="utf-8")
    assert run()[0] == "6.0"
    (tmp_path / "loop.py").write_text(FULL_DISK + MODULE.replace("+ 2", "+ 49"), encoding="utf-8")
    assert run(DISK_IS_FULL="1")[:2] == ["100.0", "compiled"]
    assert run()[:2] == ["100.0", "compiled"]
    assert run()[:2] == ["100.0", "loaded"]


INTRINSIC = """
from numba.extending import intrinsic

@intrinsic
def twice(context, value):
    return value(value), lambda context, builder, signature, given: builder.fadd(given[0], given[0])
"""


def test_a_change_to_an_intrinsic_of_another_file_reaches_its_callers(run, tmp_path):
    (tmp_path / "part.py").write_text(INTRINSIC, encoding="utf-8")
    assert run()[0] == "6.0"
    (tmp_path / "part.py").write_text(INTRINSIC.replace("fadd", "fmul") + "\n", encoding="utf-8")
    assert run()[0] == "9.0"


WINDOWS = """
import sys, tempfile
import workbench.compiled
from types import SimpleNamespace
workbench.compiled.sys = SimpleNamespace(platform="win32")
tempfile.TemporaryFile = None
"""


def test_on_windows_nothing_is_tried_beside_the_source(run, tmp_path):
    (tmp_path / "loop.py").write_text(WINDOWS + MODULE, encoding="utf-8")
    assert [run()[1], run()[1]] == ["compiled", "loaded"]
    assert not list((tmp_path / "__pycache__").glob("*.nb?"))


WATCHED = """
from workbench.compiling import on_compiling
on_compiling(print)
"""


def test_compiling_is_announced_but_loading_is_not(run, tmp_path):
    (tmp_path / "loop.py").write_text(WATCHED + MODULE, encoding="utf-8")
    assert run()[:3] == ["True", "False", "6.0"]
    assert run()[0] == "6.0"


def test_a_stopwatch_stands_while_this_thread_or_another_compiles(monkeypatch):
    clock = SimpleNamespace(wall=0.0, own=0.0)
    times = SimpleNamespace(perf_counter=lambda: clock.wall, thread_time=lambda: clock.own)
    monkeypatch.setattr(compiling, "time", times)
    monkeypatch.setattr(compiling, "COMPILER", compiler := compiling._Compiler())

    def elapse(wall, own):
        clock.wall, clock.own = clock.wall + wall, clock.own + own

    stopwatch = compiling.Stopwatch()
    elapse(2, 1)
    compiler.enter()
    elapse(10, 10)
    compiler.leave()
    assert stopwatch.seconds() == 2
    with ThreadPoolExecutor(1) as other:
        other.submit(compiler.enter).result()
        elapse(10, 0)
        assert stopwatch.seconds() == 2
        elapse(5, 5)
        assert stopwatch.seconds() == 6
