import os
import socket

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import workbench as wb
from tests.followed import OUTCOME, followed
from workbench.study.cluster import says_how

CHOICES = {
    "learners": ["rbf", "only columns=unit | logistic", "score column=pulse calibrate=yes"],
    "folds": 5,
    "repeats": 8,
}


def local_cluster(workers):
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def test_a_cluster_gives_the_same_predictions_even_when_a_worker_dies(ward):
    with local_cluster(2) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())

        def kill_one(progress):
            if progress.done == 1:
                psutil.Process(victim).kill()

        remote = wb.compare(ward, scheduler=cluster.scheduler_address, watch=kill_one, **CHOICES)
    assert not psutil.pid_exists(victim)
    np.testing.assert_allclose(remote.predictions().p_ill, wb.compare(ward, **CHOICES).predictions().p_ill, atol=1e-6)


def test_follow_up_travels_to_a_cluster():
    table, choices = followed()[0], OUTCOME | {"learners": ["cox", "rbf"], "folds": 3, "repeats": 1}
    with local_cluster(1) as cluster:
        remote = wb.compare(table, scheduler=cluster.scheduler_address, **choices)
    np.testing.assert_allclose(
        remote.predictions().p_died, wb.compare(table, **choices).predictions().p_died, atol=1e-6
    )


def test_a_scheduler_without_workers_is_explained(ward):
    with local_cluster(0) as cluster, pytest.raises(wb.WorkbenchError, match="no workers"):
        wb.compare(ward, scheduler=cluster.scheduler_address)


def test_an_unreachable_scheduler_is_explained(ward):
    with socket.socket() as closed, pytest.raises(wb.WorkbenchError, match="Cannot reach"):
        closed.bind(("127.0.0.1", 0))
        wb.compare(ward, scheduler=f"127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(("address", "allowed"), [("tls://a:1", True), ("localhost:1", True), ("a:8786", False)])
def test_another_machine_needs_its_protocol_spelled_out(address, allowed):
    assert says_how(address) == allowed


def test_tls_without_a_certificate_is_explained(ward):
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(wb.WorkbenchError, match="needs a certificate"):
        wb.compare(ward, scheduler=f"tls://127.0.0.1:{own.getsockname()[1]}")
