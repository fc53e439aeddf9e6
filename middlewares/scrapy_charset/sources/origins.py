"""What a copy takes from its input: its permissions, and its name if that is the user's own."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from scrapy_charset.sources.source import File, Input

# Windows takes these for devices, whatever their ending.
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|$)")
_READ_AND_WRITE = 0o666


class Origins:
    """`common_mode` allows only what every input allows. It is None if no input is a file."""

    def __init__(self) -> None:
        self._modes: dict[str, int] = {}
        self.common_mode: int | None = None

    def noting(self, sources: Iterable[Input], is_copied: bool) -> Iterator[Input]:
        for source in sources:
            if isinstance(source, File) and (mode := _mode_of(source)) is not None:
                known = _READ_AND_WRITE if self.common_mode is None else self.common_mode
                self.common_mode = known & mode
                if is_copied:
                    name = str(source.copy_path)
                    self._modes[name] = self._modes.get(name, mode) & mode
            yield source

    def of_copy(self, path: PurePath) -> tuple[PurePath, int | None]:
        """Its path and its mode. Below an archive or from a URL, the names come from a site."""
        if (mode := self._modes.get(str(path))) is not None:
            return path, mode
        archive = next((p for p in path.parents if str(p) in self._modes), PurePath())
        names = ("_" * bool(_DEVICE.match(name)) + name for name in path.relative_to(archive).parts)
        mode = self._modes.get(str(archive))
        return archive.joinpath(*names), mode and mode & _READ_AND_WRITE


def _mode_of(file: File) -> int | None:
    """A pipe's own permissions say nothing of its data."""
    with suppress(OSError, ValueError, AttributeError):
        mode = (file.path.stat() if file.path else os.fstat(sys.stdin.fileno())).st_mode
        if stat.S_ISREG(mode):
            return mode & 0o777
    return None
