"""Scrapy's settings, checked and turned into options. docs/settings.md describes each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

from scrapy.settings import BaseSettings

from scrapy_charset.options import OptionError, Options, checked_encoding

_OPTION_SETTINGS = {
    "aliases": "CHARSET_ALIASES",
    "allow": "CHARSET_ALLOW_ENCODINGS",
    "deny": "CHARSET_DENY_ENCODINGS",
}
SETTINGS = (
    *_OPTION_SETTINGS.values(),
    "CHARSET_AUDIT",
    "CHARSET_AUDIT_ONLY",
    "CHARSET_AUDIT_RUN",
    "CHARSET_DOMAIN_ENCODINGS",
    "CHARSET_DOMAIN_HINTS",
    "CHARSET_ENABLED",
    "CHARSET_ITEM_FIELD",
    "CHARSET_KEY_FIELDS",
    "CHARSET_LOG",
    "CHARSET_LOST_POLICY",
    "CHARSET_REPAIR",
)
# How like one of our names another must be to count as a slip, not a setting of the project's own.
MISSPELLING = 0.9

T = TypeVar("T")


class SettingError(ValueError):
    def __init__(self, setting: str, problem: object) -> None:
        super().__init__(f"Bad setting {setting}: {problem}")


class LostPolicy(StrEnum):
    KEEP = "keep"
    DROP = "drop"
    RETRY = "retry"


@dataclass(frozen=True)
class Config:
    enabled: bool
    options: Options
    by_domain: Mapping[str, Options]
    audit_only: bool
    lost_policy: LostPolicy
    item_field: str | None
    key_fields: Mapping[str, str]
    audit: str | None
    audit_run: str | None
    log: Path | None

    def options_for(self, host: str) -> Options:
        """A domain's encoding or hint holds for its subdomains, unless they have their own."""
        while host and self.by_domain:
            if host in self.by_domain:
                return self.by_domain[host]
            host = host.partition(".")[2]
        return self.options


def read_settings(settings: BaseSettings) -> Config:
    def read(name: str, getter: Callable[[str], T]) -> T:
        try:
            return getter(name)
        except OptionError as error:
            raise SettingError(name, error.problem) from None
        except (TypeError, ValueError, AttributeError, OSError) as error:
            raise SettingError(name, f"{settings.get(name)!r}: {error}") from None

    def text(name: str) -> str | None:
        value = settings.get(name)
        if value and not isinstance(value, str | PathLike):
            raise TypeError("expected a string")
        if str(value) in ("True", "False") and value:  # what -s NAME=False gives
            raise TypeError("expected a name; an empty one turns it off")
        return fspath(value) if value else None

    def hinted(name: str) -> dict[str, Options]:
        given = settings.getdict(name).items()
        return {_host(domain): replace(options, hint=hint or "") for domain, hint in given}

    def forced(name: str) -> dict[str, Options]:
        return {
            (host := _host(domain)): replace(
                hints.get(host, options), encoding=checked_encoding(encoding, name)
            )
            for domain, encoding in settings.getdict(name).items()
        }

    def log(name: str) -> Path | None:
        if not (value := text(name)):
            return None
        from scrapy_charset.audit.page_log import check_log

        check_log(path := Path(value).expanduser(), audit)
        return path

    _refuse_misspellings(settings)
    audit = read("CHARSET_AUDIT", text)
    try:
        options = Options(
            repair=read("CHARSET_REPAIR", lambda name: settings.getbool(name, True)),
            aliases=read("CHARSET_ALIASES", settings.getdict),
            allow=read("CHARSET_ALLOW_ENCODINGS", settings.getlist),
            deny=read("CHARSET_DENY_ENCODINGS", settings.getlist),
        )
    except OptionError as error:
        raise SettingError(_OPTION_SETTINGS[error.option], error.problem) from None
    hints = read("CHARSET_DOMAIN_HINTS", hinted)
    return Config(
        enabled=read("CHARSET_ENABLED", lambda name: settings.getbool(name, True)),
        options=options,
        by_domain=hints | read("CHARSET_DOMAIN_ENCODINGS", forced),
        audit_only=read("CHARSET_AUDIT_ONLY", settings.getbool),
        lost_policy=read("CHARSET_LOST_POLICY", lambda name: _policy(text(name) or "keep")),
        item_field=read("CHARSET_ITEM_FIELD", text),
        key_fields=read(
            "CHARSET_KEY_FIELDS", lambda name: _key_fields(settings.getdictorlist(name))
        ),
        audit=audit,
        audit_run=read("CHARSET_AUDIT_RUN", text),
        log=read("CHARSET_LOG", log),
    )


def _refuse_misspellings(settings: BaseSettings) -> None:
    for name in settings:
        if isinstance(name, str) and name.startswith("CHARSET_") and name not in SETTINGS:
            from difflib import get_close_matches

            if meant := get_close_matches(name, SETTINGS, 1, MISSPELLING):
                raise SettingError(name, f"there is no such setting; did you mean {meant[0]}?")


def _host(domain: str) -> str:
    if "/" in domain or domain.count(":") == 1 or not domain.strip(" *."):
        raise ValueError(f"{domain!r} is not a domain; leave out the scheme, port and path")
    return domain.strip(" *.").lower().encode("idna").decode()


def _policy(word: str) -> LostPolicy:
    if word.lower() not in tuple(LostPolicy):
        raise ValueError(f"choose from {', '.join(LostPolicy)}")
    return LostPolicy(word.lower())


def _key_fields(value: Any) -> dict[str, str]:
    fields = value if isinstance(value, dict) else {f.strip(): f"{f.strip()}_key" for f in value}
    if not all(name and isinstance(name, str) for name in (*fields, *fields.values())):
        raise ValueError("expected field names")
    if len({*fields, *fields.values()}) < 2 * len(fields):
        raise ValueError("each key needs a field of its own, apart from the originals")
    return dict(fields)
