"""The audit store as a SQLite file, which several processes can share."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scrapy_charset.audit.store.records import (
    FORMAT_VERSION,
    MOST_EXAMPLES,
    MOST_PATTERNS,
    Batch,
    Pattern,
    Row,
    StoreError,
    StoreUnavailable,
    Tally,
    check_version,
)

APPLICATION_ID = int.from_bytes(b"schs")
LOCK_SECONDS = 20
# Not "ro": after a writer is killed, a reader must roll its journal back. It creates nothing.
READ, WRITE = "rw", "rwc"

# https://www.sqlite.org/fileformat.html#the_database_header: magic, user version, application id.
_HEADER = struct.Struct(">16s44xI4xI")
_KEY = "run, host, header, meta, encoding, findings, status, stock"
_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE runs (name TEXT PRIMARY KEY, started TEXT NOT NULL)",
    f"""CREATE TABLE patterns (
        {", ".join(f"{column} TEXT NOT NULL" for column in _KEY.split(", "))},
        responses INTEGER NOT NULL, examples TEXT NOT NULL, UNIQUE ({_KEY}))""",
)
_FIND = f"SELECT rowid, examples FROM patterns WHERE ({_KEY}) = (?, ?, ?, ?, ?, ?, ?, ?)"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name, self.identity = str(path), str(self.path)

    def check(self) -> None:
        if self.path.is_dir():
            raise StoreError(f"{self.name} is a folder, not an audit store")
        if not self.path.is_file():
            return
        # SQLite writes to some databases merely on opening them, so the header is read directly.
        try:
            with self.path.open("rb") as file:
                header = file.read(_HEADER.size)
        except OSError as error:
            raise StoreUnavailable(f"{self.name}: {error.strerror}") from error
        if header:
            magic, version, application = _HEADER.unpack(header.ljust(_HEADER.size))
            if (magic, application) != (b"SQLite format 3\0", APPLICATION_ID):
                raise StoreError(f"{self.name} is not a scrapy-charset audit store")
            check_version(self.name, version)

    def write(self, batch: Batch) -> None:
        with self._connection(WRITE) as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA:
                    database.execute(statement)
            database.execute("INSERT OR IGNORE INTO runs VALUES (?, ?)", (batch.run, batch.started))
            for (host, pattern), tally in batch.tallies.items():
                _add(database, (batch.run, host), pattern, tally)
            database.execute("COMMIT")

    def runs(self) -> dict[str, str]:
        with self._connection(READ) as database:
            return dict(database.execute("SELECT name, started FROM runs"))

    def rows(self) -> list[Row]:
        with self._connection(READ) as database:
            return database.execute(f"SELECT {_KEY}, responses, examples FROM patterns").fetchall()

    @contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        self.check()
        try:
            if mode == WRITE:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif not self.path.exists() or not self.path.stat().st_size:
                raise StoreError(f"{self.name}: no audit store is there")
            uri = f"{self.path.as_uri()}?mode={mode}"
            connection = sqlite3.connect(uri, timeout=LOCK_SECONDS, isolation_level=None, uri=True)
            with closing(connection):
                yield connection
        except (OSError, sqlite3.OperationalError) as error:
            raise StoreUnavailable(f"{self.name}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.name} is corrupt: {error}") from error


def _add(
    database: sqlite3.Connection, place: tuple[str, str], pattern: Pattern, tally: Tally
) -> None:
    found = database.execute(_FIND, place + pattern).fetchone()
    if not found:
        count = "SELECT count(*) FROM patterns WHERE run = ? AND host = ?"
        if database.execute(count, place).fetchone()[0] >= MOST_PATTERNS:
            pattern = pattern.without_labels()
            found = database.execute(_FIND, place + pattern).fetchone()
    if found:
        examples = [*found[1].splitlines(), *tally.examples][:MOST_EXAMPLES]
        database.execute(
            "UPDATE patterns SET responses = responses + ?, examples = ? WHERE rowid = ?",
            (tally.responses, "\n".join(dict.fromkeys(examples)), found[0]),
        )
    else:
        database.execute(
            "INSERT INTO patterns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, *pattern, tally.responses, "\n".join(tally.examples)),
        )
