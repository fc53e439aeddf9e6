"""The audit store as a SQLite file, which several processes can share."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from scrapy_charset.audit.store.records import (
    FORMAT_VERSION,
    MOST_EXAMPLES,
    MOST_PATTERNS,
    Batch,
    Pages,
    Pattern,
    Row,
    StoreError,
    StoreLocked,
    StoreUnavailable,
    check_version,
)

APPLICATION_ID = int.from_bytes(b"schs")
# One try. retry_while_locked() makes more.
TRY_SECONDS = 0.25
# Not "ro": after a writer is killed, a reader must roll its journal back. It creates nothing.
READ, WRITE = "mode=rw", "mode=rwc"

_KEY = "run, host, header, meta, encoding, findings, status, stock"
_COUNTS = f"""{", ".join(f"{column} TEXT NOT NULL" for column in _KEY.split(", "))},
    responses INTEGER NOT NULL, examples TEXT NOT NULL, UNIQUE ({_KEY})"""
# A store from before 0.3.0 lacks the last two, until it is written to.
_TABLES = {
    "runs": "name TEXT PRIMARY KEY, started TEXT NOT NULL",
    "patterns": _COUNTS,
    "unread": _COUNTS,
    "full_runs": "name TEXT PRIMARY KEY",
}
_COUNTING = ("patterns", "unread")


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name, self.identity = str(path), str(self.path)

    def check(self) -> None:
        """Only SQLite may open the file: closing it in any other way drops this process's locks."""
        if self.path.is_dir():
            raise StoreError(f"{self.name} is a folder, not an audit store")
        if not self.path.is_file() or not self.path.stat().st_size:
            return
        # Without "immutable", SQLite writes to some databases merely on opening them.
        with self._connection("mode=ro&immutable=1") as database:
            # A writer may be midway, so the file's size need not yet agree with its header.
            database.execute("PRAGMA writable_schema = ON")
            if _pragma(database, "application_id") != APPLICATION_ID:
                raise StoreError(f"{self.name} is not a scrapy-charset audit store")
            check_version(self.name, _pragma(database, "user_version"))

    def create(self) -> None:
        with self._writing() as database:
            # Only a real write shows that the journal can be made beside the file.
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def write(self, batch: Batch) -> None:
        with self._writing() as database:
            database.execute("INSERT OR IGNORE INTO runs VALUES (?, ?)", (batch.run, batch.started))
            database.execute("INSERT OR IGNORE INTO full_runs VALUES (?)", (batch.run,))
            for (host, pattern), pages in batch.counts.items():
                _add(database, (batch.run, host), pattern, pages)

    def runs(self) -> dict[str, str]:
        return dict(self._read(["runs"], "SELECT name, started FROM {}"))

    def full_runs(self) -> set[str]:
        return {name for (name,) in self._read(["full_runs"], "SELECT name FROM {}")}

    def hosts(self) -> list[str]:
        return [host for (host,) in self._read(_COUNTING, "SELECT DISTINCT host FROM {}")]

    def rows(self, run: str, hosts: Collection[str] | None = None) -> list[Row]:
        query = f"SELECT {_KEY}, responses, examples FROM {{}} WHERE run = ?"
        if hosts is None:
            return self._read(_COUNTING, query, run)
        query += " AND host IN (SELECT value FROM json_each(?))"
        return self._read(_COUNTING, query, run, json.dumps(list(hosts)))

    def _read(self, tables: Iterable[str], query: str, *values: str) -> list[Any]:
        """The rows that the query gives for each of the tables that the store has."""
        self.check()
        if not self.path.exists() or not self.path.stat().st_size:
            raise StoreError(f"{self.name}: no audit store is there")
        with self._connection(READ) as database:
            present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            rows = []
            for table in filter(present.__contains__, tables):
                rows += database.execute(query.format(table), values).fetchall()
            return rows

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self.check()
        with self._connection(WRITE) as database:
            database.execute("BEGIN IMMEDIATE")
            if not _pragma(database, "user_version"):
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table, columns in _TABLES.items():
                database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            if mode == WRITE:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            uri = f"{uri_of(self.path)}?{mode}"
            connection = sqlite3.connect(uri, timeout=TRY_SECONDS, isolation_level=None, uri=True)
            with closing(connection):
                yield connection
        except (FileExistsError, NotADirectoryError) as error:
            raise StoreUnavailable(f"{self.name}: a file is in the place of its folder") from error
        except (OSError, sqlite3.OperationalError) as error:
            is_locked = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            kind = StoreLocked if is_locked else StoreUnavailable
            raise kind(f"{self.name}: {error}") from error
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise StoreError(f"{self.name} is not a scrapy-charset audit store") from error
            raise StoreError(f"{self.name} is corrupt: {error}") from error


def uri_of(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, as the usual one for a Windows share does."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _add(
    database: sqlite3.Connection, place: tuple[str, str], pattern: Pattern, pages: Pages
) -> None:
    table = "unread" if pattern.is_unread else "patterns"
    find = f"SELECT rowid, examples FROM {table} WHERE ({_KEY}) = (?, ?, ?, ?, ?, ?, ?, ?)"
    found = database.execute(find, place + pattern).fetchone()
    if not found:
        count = f"SELECT count(*) FROM {table} WHERE run = ? AND host = ?"
        if database.execute(count, place).fetchone()[0] >= MOST_PATTERNS:
            pattern = pattern.without_labels()
            found = database.execute(find, place + pattern).fetchone()
    if found:
        examples = [*found[1].splitlines(), *pages.examples][:MOST_EXAMPLES]
        database.execute(
            f"UPDATE {table} SET responses = responses + ?, examples = ? WHERE rowid = ?",
            (pages.responses, "\n".join(dict.fromkeys(examples)), found[0]),
        )
    else:
        database.execute(
            f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, *pattern, pages.responses, "\n".join(pages.examples)),
        )
