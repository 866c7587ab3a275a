"""Every finished run, kept on disk for the one user: a .wbstudy each, and beside it any name that it was given."""

import os
import re
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from workbench.atomic import patiently, write_bytes
from workbench.disk.home import home
from workbench.disk.outputs import STUDY
from workbench.errors import WorkbenchError, listing
from workbench.store.run_names import default_names
from workbench.store.study_file import Outline, open_study, read_outline, save_study
from workbench.study.result import Result

if TYPE_CHECKING:
    from workbench.store.side_by_side import SideBySide

ID = re.compile(r"[0-9a-f]{8}")
LONGEST_NAME = 200
LOCK_SECONDS = 30
DRAFT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class HistoryEntry:
    """A run in the list. One that cannot be read has a `problem` and no `outline`, and can still be deleted."""

    id: str
    name: str
    created: datetime
    size: int
    outline: Outline | None
    problem: str | None = None


class History:
    """There is no index to fall out of step: the folder is the list. Making one touches nothing on disk."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = home() / "history" if folder is None else Path(folder)

    def add(self, result: Result, name: str | None = None) -> str:
        """Keep a run, and give its id."""
        name = None if name is None else _tidy(name)
        with self._explained("keep this run in"):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            while self._path(run_id := secrets.token_hex(4)).exists():
                pass
        save_study(result, self._path(run_id))
        if name is not None:
            self._name(run_id, name)
        return run_id

    def entries(self) -> list[HistoryEntry]:
        """The runs, newest first."""
        found = []
        with self._explained("read"):
            for path in self.folder.iterdir() if self.folder.is_dir() else ():
                with suppress(OSError):  # another tab may delete a file at any moment
                    if path.suffix == ".wbstudy" and ID.fullmatch(path.stem):
                        found.append((self._entry(path), path.stat().st_mtime_ns))
                    elif path.suffix == ".part" and time.time() - path.stat().st_mtime > DRAFT_SECONDS:
                        path.unlink()  # left by a process that was killed while writing
        oldest_first = [entry for entry, _ in sorted(found, key=lambda pair: (pair[0].created, pair[1]))]
        outlines = {entry.id: entry.outline for entry in oldest_first if entry.outline}
        names = dict(zip(outlines, default_names(list(outlines.values())), strict=True))
        return [replace(entry, name=entry.name or names[entry.id]) for entry in reversed(oldest_first)]

    def path(self, run_id: str) -> Path:
        """Where a run's .wbstudy is."""
        path = self._path(run_id)
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it never raises
            raise WorkbenchError(f"The history has no run {run_id}. It may have been deleted.")
        return path

    def open(self, run_id: str) -> Result:
        return open_study(self.path(run_id))

    def save(self, run_id: str, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a run as a .wbstudy."""
        with STUDY.guarding(path, overwrite=overwrite):
            save_study(self.open(run_id), path)

    def side_by_side(self, run_ids: Sequence[str]) -> "SideBySide":
        """Runs' scores, and the settings in which they differ."""
        from workbench.store.side_by_side import side_by_side

        return side_by_side([(entry.name, self.open(entry.id)) for entry in self._chosen(run_ids)])

    def table(self, entries: Sequence[HistoryEntry] | None = None) -> pd.DataFrame:
        """The list of runs as it is shown, with times on this computer's clock."""
        listed = self.entries() if entries is None else entries
        rows = [(each.id, f"{each.created:%Y-%m-%d %H:%M}", each.name, *_cells(each.outline)) for each in listed]
        return pd.DataFrame(rows, columns=["Id", "Finished", "Name", "Table", "Outcome", "Rows", "Learners"])

    def edit(self, run_id: str, change: Callable[[Result], Result]) -> None:
        """Change a run as it now stands, so that nothing which another tab did to it is undone."""
        with self._locked(run_id) as path:
            save_study(change(open_study(path)), path)

    def rename(self, run_id: str, name: str) -> None:
        with self._locked(run_id):
            self._name(run_id, _tidy(name))

    def delete(self, run_id: str) -> None:
        with self._locked(run_id) as path:
            patiently(path.unlink)
            patiently(lambda: path.with_suffix(".txt").unlink(missing_ok=True))

    def _chosen(self, run_ids: Sequence[str]) -> list[HistoryEntry]:
        """A default name depends on the other runs, so all are read."""
        paths, entries = [self.path(run) for run in run_ids], {entry.id: entry for entry in self.entries()}
        with self._explained("read"):
            return [entries.get(path.stem) or self._entry(path) for path in paths]

    def _path(self, run_id: str) -> Path:
        if not isinstance(run_id, str) or not ID.fullmatch(run_id):
            raise WorkbenchError(f"'{str(run_id)[:40]}' is not the id of a run. An id looks like 3fa85c07.")
        return self.folder / f"{run_id}.wbstudy"

    def _name(self, run_id: str, name: str) -> None:
        write_bytes(self._path(run_id).with_suffix(".txt"), name.encode("utf-8", "replace"))

    def _entry(self, path: Path) -> HistoryEntry:
        facts, name = path.stat(), ""
        with suppress(OSError), path.with_suffix(".txt").open(encoding="utf-8", errors="replace") as file:
            name = file.read(LONGEST_NAME)
        try:
            outline = read_outline(path)
            created = datetime.fromisoformat(outline.created).astimezone()
        except (WorkbenchError, ValueError, OverflowError) as error:
            written = datetime.fromtimestamp(facts.st_mtime, UTC).astimezone()
            return HistoryEntry(path.stem, name or "Unreadable run", written, facts.st_size, None, str(error))
        return HistoryEntry(path.stem, name, created, facts.st_size, outline)

    @contextmanager
    def _locked(self, run_id: str) -> Iterator[Path]:
        """A run's file, while no other thread or process changes any. The system frees a killed process's lock."""
        from filelock import FileLock

        self.path(run_id)
        with self._explained("change"), FileLock(self.folder / ".lock", timeout=LOCK_SECONDS, mode=0o600):
            yield self.path(run_id)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or "another window is still writing to it"
            raise WorkbenchError(
                f"Cannot {verb} the history at {self.folder}: {cause}. "
                "To keep the history elsewhere, set WORKBENCH_HOME to a folder that you can write to."
            ) from error


def _cells(outline: Outline | None) -> tuple[str, ...]:
    if outline is None:
        return "", "", "", "cannot be read"
    return outline.table, outline.outcome, f"{outline.rows:,}", listing(outline.learners, most=6)


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise WorkbenchError(f"A run's name needs from 1 to {LONGEST_NAME} characters, but this has {len(name):,}.")
    return name
