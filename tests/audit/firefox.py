"""Firefox, through its Marionette protocol. Playwright drives only a build of its own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self.do("NewSession")

    def do(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if result else None

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self._stream.read(int(length)))

    def evaluate(self, expression):
        return self.do("ExecuteScript", script=f"return {expression}")

    def click(self, selector):
        [found] = self.do("FindElement", using="css selector", value=selector).values()
        self.do("ElementClick", id=found)


@contextmanager
def running_firefox(program, profile, proxy_site):
    """Its own requests, for updates and the like, end at the `proxy_site`."""
    proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
    for scheme in ("http", "ssl"):
        port = int(proxy_site.url("").rpartition(":")[2])
        proxy |= {scheme: proxy_site.address, f"{scheme}_port": port}
    settings = {f"network.proxy.{name}": value for name, value in proxy.items()}
    settings["marionette.port"] = 0  # any that is free
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    profile.mkdir()
    (profile / "user.js").write_text("".join(lines))
    arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, env={"HOME": profile}, **quiet) as process:
        try:
            port_file, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port_file.exists() and port_file.read_text()):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            address = "127.0.0.1", int(port_file.read_text())
            with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
