"""The alias table, joined with the names that Python knows."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from scrapy_charset_aliases.names import PYTHON_CODECS, encoding_named

_PUNCTUATION = re.compile(r"[\W_]+")


def squash(label: str) -> str:
    """A label without its case and punctuation, the form in which labels are compared."""
    return _PUNCTUATION.sub("", label.lower())


@dataclass(frozen=True)
class Table:
    spellings: dict[str, str]
    aliases: dict[str, str]
    often_mistyped: dict[str, str]
    nothing: frozenset[str]
    languages: frozenset[str]
    hints: dict[str, str]
    euc: dict[str, str]

    def find(self, squashed: str) -> str | None:
        return self.aliases.get(squashed) or self.spellings.get(squashed)


def _by_squashed(names: dict[str, str]) -> dict[str, str]:
    named = ((squash(label), encoding_named(name)) for label, name in names.items())
    return {label: encoding for label, encoding in named if encoding}


@cache
def table() -> Table:
    data = tomllib.loads(files(__package__).joinpath("aliases.toml").read_text("utf-8"))
    spellings = _by_squashed(PYTHON_CODECS)
    return Table(
        spellings=spellings | {squash(name): name for name in spellings.values()},
        aliases={label: name for name, labels in data["aliases"].items() for label in labels},
        often_mistyped=_by_squashed({name: name for name in data["often_mistyped"]}),
        nothing=frozenset(data["nothing"]),
        languages=frozenset(data["languages"].split()),
        hints=data["hints"],
        euc=data["euc"],
    )
