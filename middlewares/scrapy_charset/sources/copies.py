"""UTF-8 copies of documents."""

from pathlib import Path, PurePath

from scrapy_charset.labels.meta import find_labels


def write_copy(folder: Path, relative: PurePath, text: str, media_type: str) -> None:
    """Never replaces a file, and never follows a link out of the folder."""
    target = folder / relative
    if not target.parent.resolve().is_relative_to(folder):
        raise OSError(f"{target} would lead out of the output folder")
    data = with_utf8_declared(text.encode(errors="replace"), media_type)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        raise OSError(f"{target} exists, and was left as it is") from None
    try:
        with file:
            file.write(data)
    except OSError:
        target.unlink()  # half a copy would pass for a whole one
        raise


def with_utf8_declared(data: bytes, media_type: str) -> bytes:
    pieces: list[bytes] = []
    position = 0
    for label in sorted(
        find_labels(data, media_type, len(data), every=True), key=lambda x: x.start
    ):
        if label.raw.lower() != "utf-8":
            pieces += (data[position : label.start], b"utf-8")
            position = label.start + len(label.raw)
    return b"".join([*pieces, data[position:]])
