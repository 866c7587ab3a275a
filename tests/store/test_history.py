import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.locks import held_open
from tests.rights import others_may_read
from tests.store.made_up import assert_same, made_up_result
from workbench.errors import WorkbenchError
from workbench.store.history import History

RESULT = made_up_result()


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "το σπίτι"))
    return History()


def test_runs_outlive_the_history_object_and_come_newest_first(history):
    assert history.entries() == []
    later = history.add(made_up_result(created="2026-03-02T00:00:00+00:00"), "Second try")
    earlier = history.add(RESULT)
    listed = [(entry.id, entry.name) for entry in History().entries()]
    assert listed == [(later, "Second try"), (earlier, "state in θάλαμος.csv")]
    assert_same(History().open(earlier), RESULT)


def test_only_the_user_can_read_the_history(history):
    path = history.path(history.add(RESULT))
    assert not others_may_read(path) and not others_may_read(path.parent)


def test_a_change_waits_for_a_tab_that_is_reading_the_run(history, monkeypatch):
    run = history.add(RESULT)

    def while_read(change):
        with held_open(history.path(run), patience=60) as file:
            monkeypatch.setattr(time, "sleep", lambda _: file.close())  # the reader ends only once it is waited for
            change()
            assert file.closed

    while_read(lambda: history.edit(run, lambda stored: stored.at_threshold(0.3)))
    assert history.open(run).moved_threshold == 0.3
    while_read(lambda: history.delete(run))
    assert history.entries() == []


def test_a_name_survives_an_update_and_goes_with_its_run(history):
    run = history.add(RESULT)
    history.rename(run, "  Χωρίς\nηλικία ")
    history.edit(run, lambda stored: stored.at_threshold(0.3))
    assert (history.entries()[0].name, history.open(run).moved_threshold) == ("Χωρίς ηλικία", 0.3)
    history.delete(run)
    assert not list(history.folder.glob(f"{run}*"))
    with pytest.raises(WorkbenchError, match="may have been deleted"):
        history.edit(run, lambda stored: stored)


@pytest.mark.parametrize("name", ["", " \n", "x" * 201])
def test_an_empty_or_endless_name_is_refused(history, name):
    with pytest.raises(WorkbenchError, match="from 1 to 200"):
        history.rename(history.add(RESULT), name)


@pytest.mark.parametrize("run", ["../secret", "", "3fa85c07\n", "C:\\x", "3fa85c0\0", None])
def test_an_id_cannot_reach_outside_the_folder(history, run):
    for act in (history.open, history.delete, history.path, lambda run: history.rename(run, "x")):
        with pytest.raises(WorkbenchError, match="not the id of a run"):
            act(run)


def test_a_damaged_run_hides_no_other_and_can_be_deleted(history):
    good, bad = history.add(RESULT), history.add(RESULT)
    history.path(bad).write_bytes(b"PK broken")
    assert {entry.id: entry.problem is None for entry in history.entries()} == {good: True, bad: False}
    history.delete(bad)
    assert [entry.id for entry in history.entries()] == [good]


def test_tabs_that_add_views_at_once_keep_them_all(history):
    run, lines = history.add(RESULT), [f"threshold threshold=0.{digit}" for digit in range(1, 7)]

    def add(line):
        History().edit(run, lambda stored: replace(stored, report=stored.report.adding(line)))

    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(add, lines))
    assert sorted(history.open(run).report.views) == lines


def test_a_full_disk_loses_nothing(history, monkeypatch):
    run = history.add(RESULT, "Kept")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for act in (history.add, lambda result: history.edit(run, lambda _: result), lambda _: history.rename(run, "Lost")):
        with pytest.raises(WorkbenchError, match="No space left"):
            act(RESULT.at_threshold(0.1))
    assert [entry.name for entry in history.entries()] == ["Kept"]
    assert_same(history.open(run), RESULT)


def test_a_kill_in_mid_write_leaves_the_run_whole_and_unlocked(history):
    run = history.add(RESULT)
    script = (
        "import os, numpy; from workbench.store.history import History; history = History();"
        "numpy.lib.format.write_array = lambda *_, **__: os._exit(9);"
        f"history.edit('{run}', lambda stored: stored.at_threshold(0.1))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert_same(history.open(run), RESULT)
    history.rename(run, "Still mine")
    [draft] = history.folder.glob("*.part")
    os.utime(draft, (0, 0))
    assert [entry.name for entry in history.entries()] == ["Still mine"]
    assert not draft.exists()


def test_a_home_that_cannot_be_written_is_a_clear_error(tmp_path):
    (tmp_path / "home").write_bytes(b"")
    history = History(tmp_path / "home" / "history")
    with pytest.raises(WorkbenchError, match="WORKBENCH_HOME"):
        history.add(RESULT)
    assert history.entries() == []
