"""A Dask cluster on loopback, started as a user would start it."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from benchmarks.processes import PROGRAMS

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def local_cluster(workers: int) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Gives the scheduler's address and the workers, once all of them have joined."""
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    commands: list[tuple[str, ...]] = [("scheduler", "--port", str(port))]
    commands += [("worker", address, "--nthreads", "1", "--no-nanny")] * workers
    with TemporaryDirectory() as folder:
        processes = [
            subprocess.Popen(
                [PROGRAMS / "dask", *command, *_LOOPBACK], cwd=folder, stderr=subprocess.DEVNULL
            )
            for command in commands
        ]
        try:
            with Client(address, timeout=60, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=60)
            yield address, processes[1:]
        finally:
            for process in processes:
                process.kill()
                process.wait()
