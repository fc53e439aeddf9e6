"""Open the store that a location names."""

from contextlib import suppress
from pathlib import Path

from scrapy_charset.audit.store.records import Store, StoreError, StoreLocked


def open_store(location: str) -> Store:
    """Each kind is imported here, so that a crawl without a store pays for neither."""
    scheme, separator, _ = location.partition("://")
    if not separator:
        from scrapy_charset.audit.store.sqlite_store import SqliteStore

        return SqliteStore(Path(location).expanduser())
    if scheme not in ("redis", "rediss"):
        raise StoreError(f"a store is a file path or a redis:// URL, not a {scheme}:// URL")
    try:
        from scrapy_charset.audit.store.redis_store import RedisStore
    except ImportError:
        raise StoreError("a Redis store needs the extra: install scrapy-charset[redis]") from None
    return RedisStore(location)


def create_store(location: str) -> None:
    """For a command, which should fail before its work and not after it."""
    with suppress(StoreLocked):  # it is there, and will be tried again
        open_store(location).create()
