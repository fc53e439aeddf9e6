"""The notices in texts.toml, as pages."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from scrapy_charset.decoding import python_codec


@dataclass(frozen=True)
class Notice:
    language: str
    encodings: list[str]
    title: str
    sentences: list[str]

    def html(self, meta: str | None = None, extra: str = "") -> str:
        tag = f'<meta charset="{meta}">' if meta else ""
        paragraphs = "".join(f"<p>{sentence}</p>\n" for sentence in self.sentences)
        return (
            f"<!DOCTYPE html>\n<html><head>{tag}<title>{self.title}</title></head>\n"
            f"<body>\n{paragraphs}{extra}</body></html>\n"
        )


def encode(text: str, encoding: str) -> bytes:
    return text.encode(python_codec(encoding))


NOTICES = {
    language: Notice(language, entry["encodings"], entry["text"][0], entry["text"][1:])
    for language, entry in tomllib.loads(
        Path(__file__).with_name("texts.toml").read_text("utf-8")
    ).items()
}
