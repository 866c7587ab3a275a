"""A command's process is tuned, and its libraries still work as usual."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import special

from workbench.measures.calibration import ONE_BY_ONE, _risks
from workbench.measures.estimate import Spread


def python(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)


def test_what_was_put_off_or_loaded_in_part_is_whole_when_it_is_asked_for():
    done = python(
        "from workbench.cli.process import Process, load_distributions\n"
        "Process([]); load_distributions()\n"
        "import yaml, numpy.f2py, scipy.stats\n"
        "print(yaml.safe_load('[1]'), callable(numpy.f2py.get_include), end=' ')\n"
        "print(scipy.special.expit(0), scipy.stats.t.cdf(1, 1).round(9))"
    )
    assert (done.stdout, done.stderr) == ("[1] True 0.5 0.75\n", "")


def test_the_end_waits_for_threads_and_exit_handlers_and_keeps_the_status(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = python(
        "import atexit, threading; from workbench.cli.process import Process\n"
        "process = Process([]); atexit.register(print, 'handler'); threading.Timer(0.05, print, ['thread']).start()\n"
        "process.end(2)"
    )
    assert (done.returncode, done.stdout.split()) == (2, ["thread", "handler"])


def test_a_program_that_imports_the_workbench_is_not_tuned(ward_csv):
    done = python(
        "import gc, os, sys\n"
        "def state(): return gc.get_threshold(), [os.getenv(name) for name in sys.argv[2:]]\n"
        "before = state(); import workbench as wb\n"
        "wb.compare(wb.load(sys.argv[1]), learners=['naive-bayes'], repeats=1).summary()\n"
        "print(before == state(), 'workbench.cli.process' in sys.modules)",
        *(ward_csv, "OPENBLAS_THREAD_TIMEOUT", "PYDANTIC_DISABLE_PLUGINS", "ARROW_DEFAULT_MEMORY_POOL"),
    )
    assert done.stdout == "True False\n"


@pytest.mark.parametrize("rows", [ONE_BY_ONE, ONE_BY_ONE + 1])
def test_few_risks_and_many_are_the_same_bits_as_scipys(rows):
    odds = np.random.default_rng(0).normal(0, 20, rows)
    assert np.array_equal(_risks(odds), special.expit(odds))


@pytest.mark.parametrize("freedom", [9, 99, 12.5])
def test_intervals_and_tests_have_the_bits_of_scipys_t_distribution(freedom):
    spread = Spread(np.ones(1), freedom, 10)
    assert (spread.margin(1), spread.p(2)) == (special.stdtrit(freedom, 0.975), 2 * special.stdtr(freedom, -2))
