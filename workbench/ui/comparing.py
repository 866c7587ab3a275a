"""Comparisons in the background: starting one, and the bar above every page that says how they are getting on."""

from collections.abc import Callable

import streamlit as st

from workbench import History, Plan, Result
from workbench.api.compare import carry_out
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.ui.background import PATIENCE_SECONDS, progress_bar
from workbench.ui.display import notice
from workbench.ui.inputs import was_pressed
from workbench.ui.jobs import Job
from workbench.ui.navigation import go_to
from workbench.ui.workspace import Finished, Workspace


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
    return carry_out(
        plan, jobs, scheduler, reuse, lambda now: progress(now.done + now.under_way, now.total, now.first_repeat)
    ).result


def keep_in_history(result: Result, plan: Plan) -> Finished:
    try:
        return Finished(Comparison(result, plan), History().add(result))
    except WorkbenchError as error:
        return Finished(Comparison(result, plan), None, str(error))


def status_bar(space: Workspace) -> None:
    """It has a place of its own, so that a run's end moves nothing on the page and drops no half-typed text."""
    # One that ends while the page is being drawn keeps its bar, which then asks for the page again.
    running = [job for job in space.comparing if job.state == "running"]
    if (job := space.awaited) and job not in running:
        if job.state == "done" and space.page in ("result", "model"):
            space.show(*job.result)
        elif job.state != "done" and space.page == "result":
            _dismiss(space, job)  # the page itself says why it stopped
    space.comparing = [job for job in space.comparing if job in running or job.state != "cancelled"]
    with st.container(key="status"):
        for job in space.comparing:
            if job in running:
                is_blank = job is space.awaited and space.page == "result" and not job.previews
                progress_bar(job, 1 if is_blank else None)
            else:
                _ended(space, job)


def _ended(space: Workspace, job: Job) -> None:
    done = job.state == "done"
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(f"{job.title}: finished." if done else f"{job.title}: {job.error}", "note" if done else "error")
        if done and was_pressed("See the result", key=f"see:{job.token}", type="primary"):
            space.show(*job.result)
            go_to("result")
        st.button("Dismiss", key=f"dismiss:{job.token}", type="tertiary", on_click=_dismiss, args=(space, job))


def _dismiss(space: Workspace, job: Job) -> None:
    space.comparing = [each for each in space.comparing if each is not job]
