"""Copy a zip file, with other content for some of its members."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile, ZipInfo

_HAS_UTF8_NAME = 0x800
_KEPT = ("compress_type", "comment", "extra", "create_system", "external_attr", "file_size")


class _Member(ZipInfo):
    """zipfile would write a name in a legacy encoding as if it had been cp437, and garble it."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.filename.encode("cp437"), self.flag_bits


def name_of(member: ZipInfo) -> str:
    """Many programs write UTF-8 names and do not say so."""
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def copy_zip(package: ZipFile, draft: Path, contents: Mapping[ZipInfo, Path]) -> None:
    """The files that hold the new `contents` are deleted."""
    with ZipFile(draft, "x") as copy:
        copy.comment = package.comment
        for old in package.infolist():
            kind = ZipInfo if old.flag_bits & _HAS_UTF8_NAME else _Member
            new = kind(old.orig_filename, old.date_time)
            for name in _KEPT:
                setattr(new, name, getattr(old, name))
            if path := contents.get(old):
                new.file_size = path.stat().st_size
            with path.open("rb") if path else package.open(old) as data, copy.open(new, "w") as out:
                shutil.copyfileobj(data, out)
            if path:
                path.unlink()
