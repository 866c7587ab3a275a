import operator
import os
import subprocess
import sys
import time

import psutil

from workbench.study.lines import parse_step
from workbench.ui.jobs import Job


def finished(function, *arguments, then=None):
    job = Job("work", None, (function, arguments, {}), then)
    job.wait()
    return job


def test_jobs_run_in_one_warm_child_and_their_results_go_through_then():
    child = finished(os.getpid).result
    assert os.getpid() != child == finished(os.getpid).result
    assert finished(operator.add, 2, 3, then=str).result == "5"


def test_cancel_kills_the_work_and_the_next_job_runs():
    child = finished(os.getpid).result
    job = Job("work", None, (time.sleep, (600,), {}))
    assert not job.wait(0.3)
    job.cancel()
    job.wait()
    assert job.state == "cancelled"
    assert not psutil.pid_exists(child)
    assert finished(operator.add, 1, 1).result == 2


def test_a_killed_child_is_explained():
    job = finished(os._exit, 9)
    assert (job.state, "stopped" in job.error) == ("failed", True)


def test_a_mistake_comes_back_as_its_message():
    assert "Did you mean 'select'" in finished(parse_step, "selct").error


def test_the_child_ends_with_its_parent_even_in_mid_job():
    script = (
        "import os, time; from workbench.ui.jobs import Job\n"
        "first = Job('', None, (os.getpid, (), {})); first.wait()\n"
        "Job('', None, (time.sleep, (600,), {})).wait(0.3); print(first.result, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        try:
            child = psutil.Process(int(parent.stdout.readline()))
        finally:
            parent.kill()
    try:
        while child.status() != psutil.STATUS_ZOMBIE:
            assert child.create_time() > time.time() - 300, "the child outlived its parent"
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        pass


def test_a_job_says_so_while_it_waits_for_the_compiler():
    compiling = "from workbench.compiling import COMPILER; COMPILER.enter(); COMPILER.start_compiling()"
    job = Job("work", None, (exec, (f"import time; {compiling}; time.sleep(600)", {}), {}))
    while "Compiling the calculations" not in job.so_far():
        assert not job.wait(0.05)
    job.cancel()
    job.wait()
