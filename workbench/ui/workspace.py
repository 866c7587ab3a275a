"""What one browser tab is working on. The server keeps it under a random name that stands in the tab's address."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.comparison import Comparison
from workbench.api.declarations import ResultView, Shown
from workbench.api.keywords import TABLE_CHOICES
from workbench.api.setup import Setup
from workbench.errors import WorkbenchError
from workbench.ui.jobs import Job

T = TypeVar("T")

# So many workspaces outlive their tabs, for a refresh to find. One with a running job always does.
KEPT_WITHOUT_A_TAB = 8
# Choices and jobs whose keys start so stay when another table is opened.
OF_NO_TABLE = ("part:", "experiment")


class Typed(NamedTuple):
    """What stands in a box for a number."""

    text: str
    value: float | None
    problem: str = ""


class Download(NamedTuple):
    """The button that was last pressed for a file, and the file once it is made."""

    key: str
    name: str
    content: bytes | None = None


class Finished(NamedTuple):
    """A comparison with its id in the history, or why it has none."""

    comparison: Comparison
    run: str | None
    problem: str = ""


@dataclass(eq=False)
class Workspace:
    """One table and the work on it. Opening another table starts another workspace.

    `asked` holds the Study's fields as the Data page has them now, and `choices` every other widget's value.
    `comparison` is the result on show, `run` its id in the history, and `looking` the options of its views.
    `comparing` has the comparisons that are running or not yet seen, and the Result page waits for the `awaited` one.
    """

    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    file: tuple[str, bytes] | None = None
    other_files: dict[str, bytes] = field(default_factory=dict)  # the uploads that its preparation may name
    dataset: Dataset | None = None
    test: Dataset | None = None
    asked: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    typed: dict[str, Typed] = field(default_factory=dict)
    shown: dict[str, tuple[int, Any]] = field(default_factory=dict)  # each widget's version, and its value on screen
    comparison: Comparison | None = None
    run: str | None = None
    looking: dict[str, Any] = field(default_factory=dict)
    history_problem: str = ""
    jobs: dict[str, Job] = field(default_factory=dict)
    comparing: list[Job] = field(default_factory=list)
    awaited: Job | None = None
    page: str = ""
    bound_for: str = ""  # the page that was last asked for, which the browser may not show yet
    presses: set[str] = field(default_factory=set)  # the buttons that no run has reached since they were pressed
    download: Download | None = None
    mistakes: dict[str, str] = field(default_factory=dict)  # by page, why its inputs cannot be used as they stand
    _memos: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def copied(self) -> "Workspace":
        """The same work under a new name, so that no two tabs change one study."""
        own = ("other_files", "asked", "choices", "typed", "looking", "jobs", "comparing", "mistakes", "_memos")
        copies = {name: _unshared(getattr(self, name)) for name in own}
        return replace(self, token=Workspace().token, shown={}, presses=set(), download=None, **copies)

    def note_mistake(self, problem: str) -> None:
        self.mistakes.setdefault(self.page, problem)

    def check(self, page: str | None = None) -> None:
        """Refuse to work from a page, by default the open one, while one of its inputs is mistyped."""
        if problem := self.mistakes.get(page or self.page):
            raise WorkbenchError(problem)

    @property
    def setup(self) -> Setup:
        """The open table with the Study's choices as they stand."""
        assert self.dataset
        return Setup(self.dataset, self.asked, self.test)

    @property
    def columns(self) -> dict[str, str]:
        """The open table's columns, each with its words for a list."""
        dataset = self.setup.dataset
        return self.memo("column-titles", dataset, lambda: column_titles(dataset))

    @property
    def predictors(self) -> list[str]:
        roles = [copy(self.asked.get(key)) for key in ("target", "ignore", "keep", "group", "follow_up")]
        return self.memo("predictors", (self.dataset, roles), self.setup.predictors)

    def table_choices(self) -> dict[str, Any]:
        """The chosen outcome, rows, columns, steps and seed, as keywords for the library's verbs."""
        if self.dataset:
            self.setup.check_outcome()
        asked = {key: copy(self.asked.get(key)) for key in TABLE_CHOICES}
        return {key: value for key, value in asked.items() if value not in (None, "", [], {})}

    def memo(self, name: str, settings: object, compute: Callable[[], T]) -> T:
        """Compute again only when `settings` differ from the last call's. A refusal is remembered too."""
        if name not in self._memos or self._memos[name][0] != settings:
            try:
                self._memos[name] = (settings, compute())
            except WorkbenchError as error:
                self._memos[name] = (settings, error)
        value = self._memos[name][1]
        if isinstance(value, WorkbenchError):
            raise value.with_traceback(None)
        return value

    def view(self, comparison: Comparison, view: ResultView) -> Shown:
        """A view of a result, which is not worked out again until either changes."""
        settings = (comparison, comparison.result, view)
        return self.memo(f"view:{view.name}", settings, lambda: comparison.show(view, own_screen=True))

    def show(self, comparison: Comparison, run: str | None = None, problem: str = "") -> None:
        """Put a result on show: one that just finished, or one from a file or the history."""
        self.comparison, self.run, self.history_problem, self.looking = comparison, run, problem, {}
        self.awaited = None
        self._memos = {name: each for name, each in self._memos.items() if not name.startswith("view:")}
        self.comparing = [job for job in self.comparing if job.state != "done" or job.result.run != run]

    def has_finished(self, key: str, settings: object) -> bool:
        """Whether the job under this key is done, and had these settings."""
        job = self.jobs.get(key)
        return job is not None and job.state == "done" and job.settings == settings

    def is_busy(self) -> bool:
        return any(job.state == "running" for job in (*self.jobs.values(), *self.comparing))


def _unshared(value: Any) -> Any:
    """A copy of the dicts and lists, but not of the tables and results in them."""
    if type(value) is dict:
        return {key: _unshared(each) for key, each in value.items()}
    return list(value) if type(value) is list else value


_by_token: "WeakValueDictionary[str, Workspace]" = WeakValueDictionary()
_recent: OrderedDict[str, Workspace] = OrderedDict()
_lock = threading.Lock()


def workspace() -> Workspace:
    """This tab's workspace."""
    if "workspace" not in st.session_state:
        found = _by_token.get(st.query_params.get("w", ""))
        st.session_state.workspace = found.copied() if found else Workspace()
    return st.session_state.workspace


def run_again() -> NoReturn:
    """Draw the page afresh. Streamlit's own `rerun` would cancel a click on another page's link that is waiting."""
    workspace()  # a look at the session's state gives way to a waiting click
    st.rerun()  # noqa: TID251


def start_afresh(file: tuple[str, bytes]) -> Workspace:
    """Give this tab a new workspace. A copy of the tab keeps the old one, and a running comparison goes on."""
    old = workspace()
    new = Workspace(file=file, page=old.page, comparing=[job for job in old.comparing if job.state == "running"])
    new.choices = _unshared({key: each for key, each in old.choices.items() if key.startswith(OF_NO_TABLE)})
    for key, job in old.jobs.items():
        if key.startswith(OF_NO_TABLE):
            new.jobs[key] = job
        else:
            job.cancel()
    st.session_state.workspace = new
    return new


def keep_findable(space: Workspace) -> None:
    """Put the workspace, and the result on show, in the tab's address."""
    wanted = {"w": space.token} | ({"run": space.run} if space.run else {})
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
    with _lock:
        _by_token[space.token] = space
        if space.file or space.comparison or space.choices:
            _recent[space.token] = space
            _recent.move_to_end(space.token)
        for token in list(_recent)[:-KEPT_WITHOUT_A_TAB]:
            if not _recent[token].is_busy():
                del _recent[token]
