"""Files that appear whole or not at all."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(
    target: Path, may_replace: bool = False, mode: Callable[[], int | None] | None = None
) -> Iterator[BinaryIO]:
    """What is written gets the name `target` only when the block ends without an error.

    With a `mode`, it is private until then, and gets the permissions that `mode` then gives.
    """
    if may_replace and target.exists() and not target.is_file():  # a device or a pipe
        with target.open("wb") as stream:
            yield stream
        return
    if may_replace:
        target = target.resolve()
    elif os.path.lexists(target):
        raise FileExistsError(f"{target} exists, and was left as it is")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            usual = stat.S_IMODE(draft.stat().st_mode)
            if mode:
                set_mode(draft, 0o600)
            yield file
            if mode:
                set_mode(draft, usual if (wanted := mode()) is None else wanted)
            if may_replace and target.exists():
                file.flush()
                os.fsync(file.fileno())
                shutil.copymode(target, draft)
        if may_replace:
            draft.replace(target)
        else:
            give_name(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def set_mode(path: Path, mode: int | None) -> None:
    """Some file systems have no permissions. On Windows, a read-only draft could not be deleted."""
    if mode is not None and os.name == "posix":
        with suppress(PermissionError):
            path.chmod(mode)


def give_name(draft: Path, target: Path) -> None:
    """Rename a file, unless the name is taken."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        raise FileExistsError(f"{target} exists, and was left as it is") from None
    try:
        draft.replace(target)
    finally:
        if draft.exists():  # it failed, or Ctrl-C came first
            target.unlink()
