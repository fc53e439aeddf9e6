"""The choices that change a verdict."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from scrapy_charset.decoding import UTF8, decoder_of
from scrapy_charset_aliases import Rule, mend, squash

# UTF-7 can spell markup in plain letters, which is how filters get bypassed.
NEVER_OBEYED = "utf_7"


class OptionError(ValueError):
    """A bad option; `option` is the name of its field."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(option, problem)
        self.option, self.problem = option, problem

    def __str__(self) -> str:
        return f"{self.option}: {self.problem}"


def checked_encoding(name: object, option: str) -> str:
    """The encoding that a user's word names. A user's typo is reported, not guessed at."""
    mending = mend(name) if isinstance(name, str) else None
    exact = (Rule.STANDARD, Rule.ALIAS, Rule.SPELLING, Rule.NUMBER)
    if not mending or not mending.encoding or mending.rule not in exact:
        guess = f"; did you mean {mending.encoding}?" if mending and mending.encoding else ""
        raise OptionError(option, f"{name!r} is not an encoding{guess}")
    if mending.encoding == NEVER_OBEYED:
        raise OptionError(option, "UTF-7 is never used")
    return mending.encoding


def _checked_hint(name: object) -> str:
    if language := isinstance(name, str) and _language_named(name):
        return language
    try:
        return checked_encoding(name, "hint")
    except OptionError as error:
        problem = error.problem.replace("not an encoding", "neither an encoding nor a language")
        raise OptionError("hint", problem) from None


def _language_named(name: str) -> str | None:
    mending = mend("nb" if name.lower() == "no" else name)
    return mending.language if mending.rule is Rule.LANGUAGE else None


@dataclass(frozen=True, slots=True, eq=False)
class Options:
    """Names are checked, and respelled the way a provenance spells them."""

    repair: bool = True
    encoding: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    allow: Collection[str] = frozenset()
    deny: Collection[str] = frozenset()
    hint: str | None = None
    hinted_language: str | None = field(init=False, repr=False, default=None)

    def __post_init__(self) -> None:
        if self.hint is not None:
            object.__setattr__(self, "hint", _checked_hint(self.hint))
            object.__setattr__(self, "hinted_language", _language_named(str(self.hint)))
        if self.encoding is not None:
            object.__setattr__(self, "encoding", checked_encoding(self.encoding, "encoding"))
        aliases = {squash(str(k)): checked_encoding(v, "aliases") for k, v in self.aliases.items()}
        object.__setattr__(self, "aliases", aliases)
        for option in ("allow", "deny"):
            names = getattr(self, option)
            names = [names] if isinstance(names, str) else names
            object.__setattr__(
                self, option, frozenset(decoder_of(checked_encoding(n, option)) for n in names)
            )
        if self.allow and set(self.allow) <= set(self.deny):
            raise OptionError("deny", "it leaves none of the allowed encodings")
        if UTF8 in self.deny:
            raise OptionError("deny", "UTF-8 is always a candidate; force an encoding instead")

    def permits(self, encoding: str) -> bool:
        """UTF-8 is always permitted: no list makes sense of valid UTF-8 in another encoding."""
        if not self.allow and not self.deny:
            return encoding != NEVER_OBEYED
        decoder = decoder_of(encoding)
        if encoding == NEVER_OBEYED or decoder in self.deny:
            return False
        return not self.allow or decoder in self.allow or encoding == UTF8


DEFAULTS = Options()
