"""The audit store in Redis, for the workers of a distributed crawl."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import redis

from scrapy_charset.audit.store.records import (
    FORMAT_VERSION,
    MOST_EXAMPLES,
    MOST_PATTERNS,
    Batch,
    Row,
    StoreError,
    StoreUnavailable,
    check_version,
)

PREFIX = "scrapy-charset:audit:"
TIMEOUT_SECONDS = 5
WRITER_LIFETIME_SECONDS = 7 * 24 * 3600
_KEYS = ("version", "runs", "full_runs", "responses", "unread", "examples", "sizes")

# One script, so that a batch counts exactly once, even if its reply is lost and it is sent again.
_WRITE = f"""
local version, runs, full_runs, pages, unread, examples, sizes, writer = unpack(KEYS)
if tonumber(redis.call('GET', writer) or -1) >= tonumber(ARGV[1]) then return end
redis.call('SET', writer, ARGV[1], 'EX', {WRITER_LIFETIME_SECONDS})
redis.call('SETNX', version, {FORMAT_VERSION})
redis.call('HSETNX', runs, ARGV[2], ARGV[3])
redis.call('HSET', full_runs, ARGV[2], 1)
for i = 4, #ARGV, 6 do
    local place, key = ARGV[i], ARGV[i + 1]
    local responses = ARGV[i + 5] == '1' and unread or pages
    if redis.call('HEXISTS', responses, key) == 0 then
        if tonumber(redis.call('HGET', sizes, place) or 0) < {MOST_PATTERNS} then
            redis.call('HINCRBY', sizes, place, 1)
        else
            key = ARGV[i + 2]
        end
    end
    redis.call('HINCRBY', responses, key, ARGV[i + 3])
    if ARGV[i + 4] ~= '' then
        local kept = {{}}
        local lines = (redis.call('HGET', examples, key) or '') .. '\\n' .. ARGV[i + 4]
        for line in string.gmatch(lines, '[^\\n]+') do
            if #kept < {MOST_EXAMPLES} then kept[#kept + 1] = line end
        end
        redis.call('HSET', examples, key, table.concat(kept, '\\n'))
    end
end
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            int(parts.path.strip("/") or 0)  # redis-py takes a bad number for database 0
            # The name reaches logs, so it has no password.
            self.name = self.identity = (
                f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            )
            self._client: Any = redis.Redis.from_url(
                url,
                decode_responses=True,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
            )
        except (ValueError, TypeError):
            raise StoreError("the Redis URL is malformed; expected redis://host:port/db") from None

    def check(self) -> None:
        """Our keys have their own prefix, and their version is checked at each write."""

    def create(self) -> None:
        with self._checked(must_exist=False):
            self._client.setnx(PREFIX + "version", FORMAT_VERSION)

    def write(self, batch: Batch) -> None:
        arguments: list[str | int] = [batch.number, batch.run, batch.started]
        for (host, pattern), pages in batch.counts.items():
            keys = ((), pattern, pattern.without_labels())
            arguments += [json.dumps([batch.run, host, *key]) for key in keys]
            arguments += (pages.responses, "\n".join(pages.examples), int(pattern.is_unread))
        names = (*_KEYS, f"writer:{batch.writer}")
        with self._checked(must_exist=False):
            self._client.eval(_WRITE, len(names), *(PREFIX + name for name in names), *arguments)

    def runs(self) -> dict[str, str]:
        with self._checked():
            return dict(self._client.hgetall(PREFIX + "runs"))

    def full_runs(self) -> set[str]:
        with self._checked():
            return set(self._client.hkeys(PREFIX + "full_runs"))

    def hosts(self) -> set[str]:
        return {row[1] for rows in self._rows_by_run.values() for row in rows}

    def rows(self, run: str, hosts: Collection[str] | None = None) -> list[Row]:
        return [row for row in self._rows_by_run.get(run, ()) if hosts is None or row[1] in hosts]

    @cached_property
    def _rows_by_run(self) -> dict[str, list[Any]]:
        """All runs share a hash, so it is read once."""
        found: dict[str, list[Any]] = {}
        with self._checked():
            responses, unread, examples = (
                dict(self._client.hscan_iter(PREFIX + name, count=5000))
                for name in ("responses", "unread", "examples")
            )
            responses |= unread
            keys = json.loads(f"[{','.join(responses)}]")
            for fields, (key, count) in zip(keys, responses.items(), strict=True):
                row = (*fields, int(count), examples.get(key, ""))
                found.setdefault(fields[0], []).append(row)
        return found

    @contextmanager
    def _checked(self, must_exist: bool = True) -> Iterator[None]:
        try:
            version = self._client.get(PREFIX + "version")
            if version is None and must_exist:
                raise StoreError(f"{self.name}: no audit store is there")
            check_version(self.name, int(version or FORMAT_VERSION))
            yield
        except redis.RedisError as error:
            raise StoreUnavailable(f"{self.name}: {error}") from error
        except ValueError as error:
            raise StoreError(f"{self.name} is corrupt: {error}") from error
