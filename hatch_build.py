"""Compile each module that has a .pxd file. As a script, it rebuilds those that are stale."""

import ast
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags
from setuptools import Distribution, Extension

ROOT = Path(__file__).resolve().parent
SOURCE = ROOT / "middlewares"
KERNELS = Path("scrapy_charset", "kernels")
FAILURE = KERNELS / "build_failure.txt"
# Cython writes this one itself, with the code that every module would otherwise have a copy of.
SHARED = KERNELS / "shared.c"
# The compiler writes the numbers of these files into the loops that import them.
NUMBERS = [f"scrapy_charset.kernels.{name}" for name in ("layout", "cell_layout", "vocabulary")]

# Bounds stay checked. The C types are in the .pxd files, and the annotations are for mypy.
DIRECTIVES = {
    "language_level": 3, "initializedcheck": False, "annotation_typing": False, "infer_types": True,
    "show_performance_hints": False,
}  # fmt: skip
# A Python without the GIL has no stable ABI.
HAS_STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")
MACROS: list[tuple[str, str | None]] = [("Py_LIMITED_API", "0x030B0000")] * HAS_STABLE_ABI
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
if HAS_STABLE_ABI:
    SUFFIX = ".pyd" if os.name == "nt" else ".abi3.so"
# Elsewhere there is no such package, and to ask for it would fail the install.
ZIG = (
    "ziglang>=0.13; sys_platform in 'linux darwin win32' "
    "and platform_machine in 'x86_64 aarch64 arm64 AMD64 ARM64'"
)


class CompileKernels(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        """Zig is a download of about 100 MB, so it is asked for only where it is needed."""
        return [] if has_compiler() else [ZIG]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        target = SOURCE if version == "editable" else Path(self._scratch.name)
        (target / FAILURE).unlink(missing_ok=True)
        try:
            made = compile_kernels(target)
        except Exception as error:  # the same files also run uncompiled
            reason = f"{type(error).__name__}: {error}".splitlines()[0]
            (target / KERNELS).mkdir(parents=True, exist_ok=True)
            (target / FAILURE).write_text(reason, "utf-8")
            made = [FAILURE]
        if version == "editable":
            return
        build_data["force_include"].update({str(target / path): path.as_posix() for path in made})
        if made != [FAILURE]:
            build_data.update(pure_python=False, infer_tag=True)
            if HAS_STABLE_ABI:
                build_data["tag"] = f"cp311-abi3-{_platform()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _platform() -> str:
    if sys.platform == "darwin" and "_PYTHON_HOST_PLATFORM" not in os.environ:
        return next(platform_tags())
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")


@cache
def has_compiler() -> bool:
    """Only a try tells: macOS has a `cc` that merely offers to install one."""
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "probe.c")
        source.write_text("#include <stdlib.h>\nvoid *PyInit_probe(void) { return NULL; }\n")
        try:
            _compile_natively("probe", source)
        except Exception:  # each platform has its own errors
            return False
    return True


def compile_kernels(target: Path) -> list[Path]:
    """Gives the paths of the modules within `target`. Those that are up to date there are kept."""
    typed = (path.with_suffix(".py") for path in sorted(SOURCE.rglob("*.pxd")))
    modules = [SHARED, *(path.relative_to(SOURCE) for path in typed if path.exists())]
    stale = [module for module in modules if _is_stale(module, target)]
    build = _compile_natively if not stale or has_compiler() else _compile_with_zig

    def put(module: Path, source: Path) -> None:
        built, path = build(_name_of(module), source), target / module.with_suffix(SUFFIX)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a process may be running the old file
        shutil.copy(built, path)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(put, m, _translated(m, folder)) for m in stale]:
            job.result()
    return [module.with_suffix(SUFFIX) for module in modules]


def _name_of(module: Path) -> str:
    return ".".join(module.with_suffix("").parts)


def _is_stale(module: Path, target: Path) -> bool:
    built = target / module.with_suffix(SUFFIX)
    sources = [Path(__file__), *_sources_of(module), *_numbers_of(module)]
    return not built.exists() or any(s.stat().st_mtime > built.stat().st_mtime for s in sources)


def _sources_of(module: Path) -> set[Path]:
    return set() if module == SHARED else {SOURCE / module, *_types_of(module)}


def _types_of(module: Path) -> set[Path]:
    """Its .pxd file, and all that this one imports."""
    own = SOURCE / module.with_suffix(".pxd")
    if not own.exists():
        return set()
    imports = re.findall(r"from (\S+) cimport (.*)", own.read_text("utf-8"))
    names = [f"{a}.{b}" for a, some in imports for b in ("", *some.split(", "))]
    return {own}.union(*(_types_of(Path(*name.split("."))) for name in names))


def _numbers_of(module: Path) -> dict[Path, list[str]]:
    """The names that it imports from each file of `NUMBERS`."""
    if module == SHARED:
        return {}
    return {
        SOURCE / f"{node.module.replace('.', '/')}.py": [alias.name for alias in node.names]
        for node in ast.parse((SOURCE / module).read_text("utf-8")).body
        if isinstance(node, ast.ImportFrom) and node.module in NUMBERS
    }


def _translated(module: Path, folder: str) -> Path:
    numbers = {
        name: value
        for path, names in _numbers_of(module).items()
        for name, value in runpy.run_path(str(path)).items()
        if name in names and isinstance(value, int) and value.bit_length() < 32
    }
    with chdir(SOURCE):
        [translated] = cythonize(
            Extension(_name_of(module), [str(module)]),
            build_dir=folder,
            # In a kernel, a negative index is a fault, and the check of bounds catches it.
            compiler_directives=DIRECTIVES | {"wraparound": module.parent != KERNELS},
            compile_time_env=numbers,
            shared_utility_qualified_name=_name_of(SHARED),
        )
    return Path(translated.sources[0])


def _compile_natively(name: str, source: Path) -> Path:
    extension = Extension(
        name,
        [str(source)],
        define_macros=MACROS,
        py_limited_api=HAS_STABLE_ABI,
        # Checks of bounds make the smallest functions look too large to inline.
        extra_compile_args=[] if os.name == "nt" else ["-O2", "-g0", "-finline-limit=1200"],
    )
    command: Any = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = str(source.with_suffix(""))
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(name))


def _compile_with_zig(name: str, source: Path) -> Path:
    built = source.with_suffix(SUFFIX)
    # By default Zig uses every instruction of this processor, and images move between machines.
    flags = ["-shared", "-O2", "-s", "-DNDEBUG", "-mcpu=baseline", "-fno-strict-aliasing"]
    flags += [f"-D{macro}={value}" for macro, value in MACROS]
    flags += [f"-I{sysconfig.get_path(headers)}" for headers in ("include", "platinclude")]
    if os.name == "nt":
        flags += [f"-L{Path(sys.base_prefix, 'libs')}", "-lpython3"]
    else:
        flags += shlex.split("-fPIC" + " -undefined dynamic_lookup" * (sys.platform == "darwin"))
    cache_folder = str(source.parent / "zig")  # the home folder may be missing or read-only
    result = subprocess.run(
        [sys.executable, "-m", "ziglang", "cc", str(source), *flags, "-o", str(built)],
        env=os.environ
        | dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), cache_folder),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        raise RuntimeError(f"no C compiler was found, and Zig failed on {name}: {result.stderr}")
    return built


if __name__ == "__main__":
    compile_kernels(SOURCE)
    (SOURCE / FAILURE).unlink(missing_ok=True)
