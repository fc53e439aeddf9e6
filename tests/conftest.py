import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import redis

from crawler.demo_site.server import Site

# A shell's background job ignores Ctrl-C, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda pages, address="127.0.0.1": stack.enter_context(Site(pages, address))


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return path


@pytest.fixture(scope="session")
def chromium():
    return program("chromium", "chromium-browser")


@pytest.fixture(scope="session")
def firefox():
    return program("firefox-esr", "firefox")


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def start_redis(free_port, tmp_path):
    """Starts a server on `free_port`, and returns its URL."""
    arguments = [
        program("redis-server"),
        "--port",
        str(free_port),
        "--bind",
        "127.0.0.1",
        "--save",
        "",
    ]
    servers = []

    def start():
        servers.append(subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.DEVNULL))
        url = f"redis://127.0.0.1:{free_port}/0"
        for _ in range(200):
            try:
                redis.Redis.from_url(url).ping()
                return url
            except redis.ConnectionError:
                time.sleep(0.05)
        pytest.fail("redis-server did not start")

    yield start
    for server in servers:
        server.terminate()
        server.wait()
