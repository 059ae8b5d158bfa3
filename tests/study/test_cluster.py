"""A real Dask scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client

from sim3d.machines import load_machines
from sim3d.study import compare, optimise, variants
from tests.paths import EXAMPLES

pytestmark = pytest.mark.soak

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts a `dask` command, in a folder with nothing in it."""
    with ExitStack() as stack:

        def start(*words):
            words = [sys.executable, "-m", "dask", *words, *LOCAL]
            process = stack.enter_context(subprocess.Popen(words, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def address(dask, tmp_path):
    file = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", file)
    while not (file.exists() and file.read_text().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.1)
    return json.loads(file.read_text())["address"]


def test_results_equal_the_local_ones_though_a_worker_is_killed_part_way(dask, address):
    designs = variants(
        "main_street",
        plans=["concurrent", "lpi"],
        controllers=["max-pressure"],
        machines=load_machines(EXAMPLES / "jaywalker.py"),
    )
    with pytest.raises(ValueError, match="no workers"):
        compare(designs, scheduler=address)
    workers = {
        name: dask("worker", address, "--nthreads", "1", "--no-nanny", "--name", name)
        for name in "ab"
    }
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)

        def kill_a_busy_worker(done, total):
            if done == 2:
                busiest = max(client.processing().items(), key=lambda item: len(item[1]))
                assert busiest[1]
                workers[client.scheduler_info()["workers"][busiest[0]]["name"]].kill()

        remote = compare(designs, 5, 600, scheduler=address, progress=kill_a_busy_worker)

    assert [worker.poll() is None for worker in workers.values()].count(True) == 1
    assert remote.table == compare(designs, 5, 600).table


@pytest.mark.parametrize("port", ["{}", "port"])
def test_a_wrong_address_is_refused(port):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{port.format(silent.getsockname()[1])}"
        with pytest.raises(ValueError, match="no Dask scheduler answers"):
            compare(variants("main_street"), scheduler=address)


def test_a_retiming_equals_the_local_one(dask, address):
    dask("worker", address, "--nthreads", "2", "--no-nanny")
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=120)
    briefly = {"runs": 20, "seeds": 2, "seconds": 60, "warm_up": 30}

    far = optimise("main_street", scheduler=address, **briefly)

    near = optimise("main_street", workers=1, **briefly)
    assert (far.after.text, far.changes) == (near.after.text, near.changes)
