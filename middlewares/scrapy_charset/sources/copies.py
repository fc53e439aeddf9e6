"""UTF-8 copies. Any process writes drafts, and one process gives them their names.

So a copy appears whole or not at all, and work that a cluster does twice leaves one copy.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scrapy_charset.formats.edits import edited
from scrapy_charset.labels.meta import find_labels
from scrapy_charset.sources.origins import Origins
from scrapy_charset.sources.results import Draft
from scrapy_charset.whole_files import give_name, set_mode


@contextmanager
def drafts_folder(out: Path) -> Iterator[Path]:
    """Others cannot list it, and so cannot find the draft of a private file."""
    (folder := out / f".drafts-{os.urandom(4).hex()}").mkdir(0o733, parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def new_draft(drafts: Path) -> Path:
    return drafts / os.urandom(12).hex()


def copy_as_it_is(stream: BinaryIO, draft: Path) -> None:
    stream.seek(0)
    with draft.open("wb") as copy:
        shutil.copyfileobj(stream, copy)


def publish(draft: Draft, out: Path, origins: Origins) -> None:
    """Never replaces a file, and never follows a link out of the folder."""
    path, mode = origins.of_copy(draft.copy_path)
    target = out / path
    try:
        if not target.parent.resolve().is_relative_to(out):
            raise OSError(f"{target} would lead out of the output folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        set_mode(draft.path, mode)
        give_name(draft.path, target)
    except OSError:
        draft.path.unlink(missing_ok=True)
        raise


def with_utf8_declared(data: bytes, media_type: str) -> bytes:
    labels = sorted(find_labels(data, media_type, len(data), every=True), key=lambda x: x.start)
    wrong = (label for label in labels if label.raw.lower() != "utf-8")
    return edited(data, ((label.start, label.start + len(label.raw), b"utf-8") for label in wrong))
