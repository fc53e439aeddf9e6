"""A real scheduler and real workers, on loopback."""

import json
import subprocess
import sys
import time

import pytest

from benchmarks.cluster import local_cluster
from tests.crawling import command, report
from tests.sources.probing import LYING, files_in, garbled, warc, write


@pytest.fixture
def inputs(tmp_path):
    files = {
        f"{n}.warc.gz": warc([f"http://site{m % 3}.com/{m}" for m in range(400)]) for n in "abcd"
    }
    files["items.jsonl"] = f"{json.dumps({'name': garbled('Müller')})}\nnot JSON\n".encode()
    return write(tmp_path / "in", files | {"page.html": LYING.body})


def arguments_for(inputs, folder):
    outputs = ("--out", folder / "out", "--changes", folder / "changes", "--audit", folder / "a.db")
    return ["probe", inputs, "--format", "jsonl", *outputs]


def test_a_worker_that_is_killed_midway_changes_nothing(inputs, tmp_path):
    alone, shared = tmp_path / "alone", tmp_path / "shared"
    wanted = command(*arguments_for(inputs, alone))
    with local_cluster(2) as (address, workers):
        arguments = [*arguments_for(inputs, shared), "--scheduler", address]
        process = subprocess.Popen(
            [sys.executable, "-m", "scrapy_charset", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        # Both workers are then in the middle of an archive.
        while process.poll() is None and len(list(shared.glob("out/.drafts*/*"))) < 200:
            time.sleep(0.005)
        assert process.poll() is None
        workers[0].kill()
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, output, errors) == (wanted.returncode, wanted.stdout, wanted.stderr)
    assert len(files_in(alone / "out")) == 1602
    assert files_in(shared / "out") == files_in(alone / "out")
    assert (shared / "changes").read_text() == (alone / "changes").read_text() != ""
    assert report(shared / "a.db")["domains"] == report(alone / "a.db")["domains"]


def test_a_scheduler_that_is_not_there_is_named(inputs, tmp_path, free_port):
    address = f"tcp://127.0.0.1:{free_port}"
    done = command("probe", inputs, "--scheduler", address, "--out", tmp_path / "out")
    assert (done.returncode, address in done.stderr, (tmp_path / "out").exists()) == (
        2,
        True,
        False,
    )


def test_a_worker_that_lacks_the_package_is_named_and_not_waited_for(tmp_path, monkeypatch):
    hidden = write(tmp_path, {"scrapy_charset.py": b"raise ModuleNotFoundError('it is absent')"})
    monkeypatch.setenv("PYTHONPATH", str(hidden))
    with local_cluster(1) as (address, _):
        monkeypatch.undo()
        done = command("probe", __file__, "--scheduler", address)
    assert (done.returncode, "(it is absent). Each worker needs" in done.stderr) == (2, True)
