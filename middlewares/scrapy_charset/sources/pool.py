"""Processes that end with this one, and whose death costs only the work that killed them."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing import active_children, parent_process
from typing import Any, TypeVar

# Windows cannot wait for more.
MOST_JOBS_ON_WINDOWS = 61

T = TypeVar("T")


class Pool:
    """If a process dies, all work under way raises BrokenExecutor. New work gets new processes."""

    def __init__(self, jobs: int) -> None:
        self._jobs = min(jobs, MOST_JOBS_ON_WINDOWS) if sys.platform == "win32" else jobs
        self._executor = self._new_executor()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        try:
            return self._executor.submit(function, *arguments)
        except BrokenExecutor:
            self._executor.shutdown()
            self._executor = self._new_executor()
            return self._executor.submit(function, *arguments)

    def shutdown(self) -> None:
        self._executor.shutdown()

    def _new_executor(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._jobs, initializer=_start_worker)


def kill_workers() -> None:
    for process in active_children():
        process.kill()
        process.join()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the main process should answer Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
