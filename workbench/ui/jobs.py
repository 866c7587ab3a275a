"""Long work in a warm child process. The server owns each job, so a refresh finds it and Cancel can kill it."""

import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from weakref import WeakValueDictionary

from workbench.api.compiling import COMPILING
from workbench.errors import explain
from workbench.ui.worker import send

LOST = "The background process stopped, perhaps for lack of memory. Nothing was lost: start it again."

_by_token: "WeakValueDictionary[str, Job]" = WeakValueDictionary()
_spare: list[subprocess.Popen[bytes]] = []
_spare_lock = threading.Lock()


class Job:
    """One call in a child process. `settings` are the choices that it was started with.

    A function with a `progress` parameter gets `progress(done, total, preview=None)`; for any other, the bar follows
    what its learner tells. `then` runs in the server on the result, even if no page is open, and what it returns
    becomes the result.
    """

    def __init__(
        self,
        title: str,
        settings: Any,
        call: tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]],
        then: Callable[[Any], Any] | None = None,
    ) -> None:
        self.title, self.settings = title, settings
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.done, self.total = 0, 0
        self.preview: Any = None
        self.previews = 0
        self.is_compiling = False
        self.result: Any = None
        self.error = ""
        self.started = time.monotonic()
        self.token = secrets.token_hex(16)
        _by_token[self.token] = self
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = _take_child()
        self._thread = threading.Thread(target=self._attend, args=(self._child, call, then), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        with self._lock:
            if self._child:
                self.state = "cancelled"
                self._child.kill()

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1) if self.total else 0

    def so_far(self) -> str:
        words = f"{self.share:.0%}, {time.monotonic() - self.started:.0f} s so far"
        return f"{words}. {COMPILING}" if self.is_compiling else words

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended within so long."""
        self._thread.join(seconds)
        return self.state != "running"

    def _attend(self, child: subprocess.Popen[bytes], call: object, then: Callable[[Any], Any] | None) -> None:
        try:
            kind, answer = self._converse(child, call)
        except (OSError, EOFError, pickle.UnpicklingError):
            kind, answer = "lost", LOST
        except Exception as error:
            kind, answer = "lost", explain(error)
        with self._lock:
            self._child = None
        # A call that failed may have left threads at work, so only a child that finished is used again.
        _release(child, reusable=kind == "done" and self.state == "running")
        if self.state == "cancelled":
            return
        try:
            if kind == "done":
                self.result = then(answer) if then else answer
        except Exception as error:
            kind, answer = "failed", explain(error)
        self.error, self.preview = "" if kind == "done" else answer, None
        self.state = "done" if kind == "done" else "failed"

    def _converse(self, child: subprocess.Popen[bytes], call: object) -> tuple[str, Any]:
        assert child.stdout
        send(child.stdin, pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
        while (message := pickle.load(child.stdout))[0] in ("progress", "compiling"):
            if message[0] == "compiling":
                self.is_compiling = message[1]
                continue
            _, self.done, self.total, preview = message
            if preview is not None:
                self.preview, self.previews = preview, self.previews + 1
        return message


def progress_of(token: str) -> dict[str, Any]:
    """What a progress bar asks for. It says nothing of the table."""
    job = _by_token.get(token)
    if job is None or job.state != "running":
        return {"running": False}
    return {"running": True, "share": job.share, "words": job.so_far(), "previews": job.previews}


def warm_up() -> None:
    """See that a child is ready for the next job."""
    with _spare_lock:
        if not _spare:
            _spare.append(_spawn())


def _spawn() -> subprocess.Popen[bytes]:
    # -P keeps the analyst's working folder off the import path; the package's own parent goes on it.
    paths = [str(Path(__file__).resolve().parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "workbench.ui.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    )


def _take_child() -> subprocess.Popen[bytes]:
    with _spare_lock:
        child = _spare.pop() if _spare else None
    if child and child.poll() is not None:
        _end(child)
        child = None
    return child or _spawn()


def _release(child: subprocess.Popen[bytes], reusable: bool) -> None:
    with _spare_lock:
        if reusable and not _spare:
            _spare.append(child)
            return
    _end(child)
    warm_up()


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:  # leaving it closes the pipes and waits
        pass
