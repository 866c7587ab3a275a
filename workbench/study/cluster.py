"""Sending folds to a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError

from workbench.errors import WorkbenchError
from workbench.study.fitting import FoldFit, Task, Work, fit_task
from workbench.study.result import Failure
from workbench.threads import one_blas_thread
from workbench.version import VERSION

PATIENCE_SECONDS = 5
THIS_MACHINE = ("localhost:", "127.0.0.1:", "[::1]:")


def on_cluster(address: str, work: Work, tasks: list[Task]) -> Iterator[list[FoldFit | Failure]]:
    """Each task's fits, in order. The data goes to each worker once, and a lost worker's tasks are run again."""
    try:
        from distributed import Client, KilledWorker, Security
    except ImportError:
        raise WorkbenchError('A cluster needs Dask. In the project folder, run: pip install ".[cluster]"') from None
    if not says_how(address):
        raise WorkbenchError(
            f"The scheduler is '{address}'. Patient data will travel to it, so say how: tls://host:port encrypts it, "
            "and tcp://host:port does not."
        )
    # Dask logs a traceback for each fault that is explained below.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        if address.startswith("tls://") and not Security().get_connection_args("client")["ssl_context"]:
            raise WorkbenchError(f"{address} needs a certificate, and Dask's settings name none for the client.")
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WorkbenchError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, and that it is running."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise WorkbenchError(f"The scheduler at {address} has no workers. Start one with: dask worker") from None
        try:
            # An expression, because a worker without the workbench could not load a function of ours.
            versions = client.run(eval, "__import__('workbench.version').version.VERSION", on_error="return")
            if others := [worker for worker, version in versions.items() if version != VERSION]:
                raise WorkbenchError(f"The worker {others[0]} lacks workbench {VERSION}. Install it on every worker.")
            [shared] = client.scatter([work], broadcast=True, hash=False)
            for future in [client.submit(_fit_alone, shared, task, pure=False) for task in tasks]:
                yield future.result()
        except (CancelledError, KilledWorker, OSError) as error:
            raise WorkbenchError(f"The cluster at {address} was lost before the run ended. Run it again.") from error


def says_how(address: str) -> bool:
    """Whether an address is this machine's, or says whether the journey to it is encrypted."""
    return address.startswith(("tls://", "tcp://", *THIS_MACHINE))


def _fit_alone(work: Work, task: Task) -> list[FoldFit | Failure]:
    with one_blas_thread():
        return fit_task(work, task)
