"""The sources in files, folders, URLs and standard input."""

import os
import stat
from collections.abc import Iterator, Set
from pathlib import Path, PurePath

from scrapy_charset.sources.source import File, Input, Problem


def is_url(argument: str) -> bool:
    return argument.lower().startswith(("http://", "https://"))


def sources_in(argument: str, own_files: Set[Path]) -> Iterator[Input]:
    """`own_files` are being written by this process. Even to open a SQLite store would harm it."""
    own_names = {path.name for path in own_files}
    if argument == "-":
        yield File("-", PurePath("stdin"), None, None)
    elif is_url(argument):
        from scrapy_charset.sources.urls import fetch  # urllib is slow to import

        yield fetch(argument)
    else:
        unreadable: list[OSError] = []
        for path, relative in _files(Path(argument), unreadable):
            if not ((path.name in own_names or path.is_symlink()) and path.resolve() in own_files):
                yield _file(path, relative, is_named=path == Path(argument))
        yield from (Problem.of(str(error.filename), error) for error in unreadable)


def _files(root: Path, unreadable: list[OSError]) -> Iterator[tuple[Path, PurePath]]:
    if not root.is_dir():
        yield root, PurePath(root.name)
        return
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders.sort()
        relative = Path(folder).relative_to(root)
        yield from ((Path(folder, name), relative / name) for name in sorted(names))


def _file(path: Path, relative: PurePath, is_named: bool) -> File | Problem:
    try:
        status = path.stat()
    except OSError as error:
        return Problem.of(str(path), error)
    if stat.S_ISREG(status.st_mode):
        return File(str(path), relative, path.absolute(), status.st_size)
    if is_named:
        return File(str(path), relative, path.absolute(), None)
    return Problem(str(path), "not a regular file")  # a pipe that nobody writes to never ends
