"""The build hook, with the real compiler, on a copy of the project that has one small kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parent.parent
KERNELS = "middlewares/scrapy_charset/kernels"


@pytest.fixture
def project(tmp_path):
    kernels = [
        f"{KERNELS}/{name}" for name in ("__init__.py", "prices.py", "prices.pxd", "buffers.pxd")
    ]
    packages = (
        "middlewares/scrapy_charset/__init__.py",
        "aliases/scrapy_charset_aliases/__init__.py",
    )
    for name in (
        "pyproject.toml",
        "hatch_build.py",
        "README.md",
        "LICENSE",
        "NOTICE.md",
        *kernels,
        *packages,
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def call(project, hook, **environment):
    program = f"import hatchling.build as backend; print(backend.{hook})"
    found = subprocess.check_output(
        [sys.executable, "-c", program], cwd=project, env=os.environ | environment, text=True
    )
    return found.splitlines()[-1]


def test_a_wheel_holds_compiled_kernels_for_every_python(project):
    assert "ziglang" not in call(project, "get_requires_for_build_wheel()")
    name = call(project, "build_wheel('.')")
    assert "-cp311-abi3-" in name
    assert "scrapy_charset/kernels/prices.abi3.so" in ZipFile(project / name).namelist()


def test_with_no_compiler_zig_is_asked_for_and_without_it_the_wheel_says_why_it_is_slow(project):
    nothing = {"PATH": "", "CC": "no-such-compiler"}
    assert "ziglang" in call(project, "get_requires_for_build_wheel()", **nothing)
    name = call(project, "build_wheel('.')", **nothing)
    assert name.endswith("-none-any.whl")
    assert b"no C compiler" in ZipFile(project / name).read(
        "scrapy_charset/kernels/build_failure.txt"
    )
