"""Run a program, and measure it from outside."""

import mmap
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent
SCRAPY_CHARSET = PROGRAMS / "scrapy-charset"

_MEASURE = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(*command: object, may_exit_with: int = 0) -> Usage:
    """Through a small go-between, because a child's peak memory starts at its parent's size."""
    start = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, "-Sc", _MEASURE, *map(str, command)], text=True
    )
    status, cpu_seconds, kilobytes = output.split()
    if int(status) not in (0, may_exit_with):
        raise RuntimeError(f"{command[:4]} failed")
    return Usage(time.perf_counter() - start, float(cpu_seconds), int(kilobytes) / 1024)


def resident_megabytes() -> int:
    """Of this process, now. Linux only."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE >> 20
