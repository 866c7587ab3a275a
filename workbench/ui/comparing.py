"""Comparisons in the background: starting one, and the bar above every page that says how they are getting on."""

from collections.abc import Callable

import streamlit as st

from workbench import History, Plan, Result
from workbench.api.compare import carry_out
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.ui.background import PATIENCE_SECONDS, POLL_SECONDS, progress_bar
from workbench.ui.display import notice
from workbench.ui.inputs import was_pressed
from workbench.ui.jobs import Job
from workbench.ui.navigation import go_to
from workbench.ui.workspace import Finished, Workspace, workspace


def start_comparison(space: Workspace, plan: Plan) -> None:
    """The Result page then waits for it. One that is already running goes on, and is not started twice."""
    same = [job for job in space.comparing if job.state == "running" and job.settings == plan.study]
    if not same:
        # An earlier one that has ended is in the history, and need not be announced beside this one.
        space.comparing = [
            job for job in space.comparing if job.state == "running" or (job.result and not job.result.run)
        ]
        reuse = space.comparison and space.comparison.result
        arguments = (plan, space.choices.get("jobs"), space.choices.get("scheduler", "").strip(), reuse)
        title = f"Predicting {plan.study.target} in {plan.study.source.name}"
        space.comparing.append(
            Job(title, plan.study, (_run, arguments, {}), lambda result: keep_in_history(result, plan))
        )
    space.awaited = job = same[0] if same else space.comparing[-1]
    job.wait(PATIENCE_SECONDS)


def _run(plan: Plan, jobs: int | None, scheduler: str, reuse: Result | None, progress: Callable[..., None]) -> Result:
    return carry_out(plan, jobs, scheduler, reuse, lambda now: progress(now.done, now.total, now.first_repeat)).result


def keep_in_history(result: Result, plan: Plan) -> Finished:
    try:
        return Finished(Comparison(result, plan), History().add(result))
    except WorkbenchError as error:
        return Finished(Comparison(result, plan), None, str(error))


def status_bar(space: Workspace) -> None:
    """It has a place of its own, so that a run's end moves nothing on the page and drops no half-typed text."""
    if (job := space.awaited) and job.state != "running":
        if job.state == "done" and space.page in ("result", "model"):
            space.show(*job.result)
        elif job.state != "done" and space.page == "result":
            _dismiss(space, job)  # the page itself says why it stopped
    space.comparing = [job for job in space.comparing if job.state != "cancelled"]
    with st.container(key="status"):
        if space.comparing:
            running = any(job.state == "running" for job in space.comparing)
            st.fragment(_lines, run_every=POLL_SECONDS if running else None)(_awaited_stage(space))


def _awaited_stage(space: Workspace) -> object:
    job = space.awaited
    return job and space.page == "result" and (job.state, job.preview is not None)


def _lines(stage: object) -> None:
    space = workspace()
    if _awaited_stage(space) != stage:
        st.rerun()
    for job in space.comparing:
        if job.state == "running":
            progress_bar(job)
        elif job.state != "cancelled":
            _ended(space, job)


def _ended(space: Workspace, job: Job) -> None:
    done = job.state == "done"
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(f"{job.title}: finished." if done else f"{job.title}: {job.error}", "note" if done else "error")
        if done and was_pressed("See the result", key=f"see:{job.started}", type="primary"):
            space.show(*job.result)
            go_to("result")
        st.button("Dismiss", key=f"dismiss:{job.started}", type="tertiary", on_click=_dismiss, args=(space, job))


def _dismiss(space: Workspace, job: Job) -> None:
    space.comparing = [each for each in space.comparing if each is not job]
