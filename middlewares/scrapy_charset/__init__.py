"""Find the true charset of a page, repair what can be recovered, and record why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrapy_charset import signals
from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Provenance, RepairedText, Source, Status
from scrapy_charset.resolution import Resolution, resolve

if TYPE_CHECKING:
    from scrapy_charset.components.addon import Addon
    from scrapy_charset.components.key_pipeline import MatchKeyPipeline
    from scrapy_charset.components.lookup import original_body, provenance_of
    from scrapy_charset.components.middleware import CharsetMiddleware, LostPage
    from scrapy_charset.keys import key_changes, match_key
    from scrapy_charset.repair.series import RepairedColumn, repair_column
    from scrapy_charset.repair.text import repair_text

__all__ = [
    "Addon",
    "CharsetMiddleware",
    "Finding",
    "LostPage",
    "MatchKeyPipeline",
    "Options",
    "Provenance",
    "RepairedColumn",
    "RepairedText",
    "Resolution",
    "Source",
    "Status",
    "key_changes",
    "match_key",
    "original_body",
    "provenance_of",
    "repair_column",
    "repair_text",
    "resolve",
    "signals",
]

# These are slow to import, and resolve() and the probe command do without them.
_MODULES = {
    "Addon": "components.addon",
    "CharsetMiddleware": "components.middleware",
    "LostPage": "components.middleware",
    "MatchKeyPipeline": "components.key_pipeline",
    "RepairedColumn": "repair.series",
    "key_changes": "keys",
    "match_key": "keys",
    "original_body": "components.lookup",
    "provenance_of": "components.lookup",
    "repair_column": "repair.series",
    "repair_text": "repair.text",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return globals()[name]
