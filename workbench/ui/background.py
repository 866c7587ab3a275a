"""Starting a job from a page, and showing how it is getting on."""

import html
from collections.abc import Callable
from typing import Any

import streamlit as st

from workbench.api.setup import without_flags
from workbench.ui.display import notice
from workbench.ui.jobs import Job
from workbench.ui.workspace import workspace

# A job that ends this soon is shown at once, without a progress bar that flashes past.
PATIENCE_SECONDS = 0.4


def start_job(
    key: str,
    title: str,
    settings: object,
    function: Callable[..., Any],
    /,
    *arguments: Any,
    then: Callable[[Any], Any] | None = None,
    **keywords: Any,
) -> Job:
    """Call an importable function in the background, in place of a job under `key` with other settings.

    Its arguments and its answer are pickled between our own two processes. See `Job` for `progress` and `then`.
    """
    workspace().check()
    jobs = workspace().jobs
    if key in jobs:
        if jobs[key].state == "running" and jobs[key].settings == settings:
            return jobs[key]
        jobs[key].cancel()
    jobs[key] = job = Job(title, settings, (function, arguments, keywords), then)
    job.wait(PATIENCE_SECONDS)
    return job


def show_job(key: str, settings: object = None, live: Callable[[Any], None] | None = None) -> Any:
    """Show a job's progress and Cancel, or why it stopped. Gives its result once there is one, and None till then.

    A result made with other `settings` is marked so. `live` draws the latest preview while the job runs.
    """
    job = workspace().jobs.get(key)
    if job is None:
        return None
    if job.state == "running":
        progress_bar(job, job.previews + 1 if live else None)
        if live and (preview := job.preview) is not None:
            live(preview)
        return None
    if job.state == "cancelled":
        notice("Cancelled.")
    elif job.state == "failed":
        notice(without_flags(job.error), "error")
    elif settings is not None and settings != job.settings:
        notice("The settings have changed since this was made. Run it again to bring it up to date.", "warning")
    return job.result


def progress_bar(job: Job, awaited_preview: int | None = None) -> None:
    """progress.js moves it, and has the page drawn again once the job ends or has given so many previews."""
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.html(
        f'<label class="progress" data-job="{job.token}" data-preview="{awaited_preview or "Infinity"}">'
        f'{html.escape(job.title)}: <span>{job.so_far()}</span><progress value="{job.share}"></progress></label>'
    )
    button.button("Cancel", key=f"cancel:{job.token}", width="stretch", on_click=job.cancel)
