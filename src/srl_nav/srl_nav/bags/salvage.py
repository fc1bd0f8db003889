"""Copies what can still be read of a split that a power cut left unfinished."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

_TABLES = """
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
CREATE INDEX timestamp_idx ON messages (timestamp);
"""
_TOPIC = "INSERT OR IGNORE INTO topics VALUES (?, ?, ?, ?)"
_MESSAGE = "INSERT INTO messages VALUES (NULL, ?, ?, ?)"


def salvage(damaged: Path, out: Path) -> int:
    """Write the readable messages of a sqlite3 or MCAP file to a new sqlite3 file, and count them."""
    with closing(sqlite3.connect(out)) as copy:
        copy.executescript(_TABLES)
        rows = _mcap_rows(damaged) if damaged.suffix == ".mcap" else _sqlite_rows(damaged)
        for statement, values in _until_damage(rows):
            copy.execute(statement, values)
        copy.commit()
        return int(copy.execute("SELECT count(*) FROM messages").fetchone()[0])


def _until_damage(rows: Iterator[tuple[str, tuple]]) -> Iterator[tuple[str, tuple]]:
    with suppress(Exception):  # a cut can fall anywhere, and each place raises something else
        yield from rows


def _sqlite_rows(path: Path) -> Iterator[tuple[str, tuple]]:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # accept a file that is shorter than its header says
        for topic in database.execute("SELECT id, name, type, serialization_format FROM topics"):
            yield _TOPIC, topic
        for message in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            yield _MESSAGE, message


def _mcap_rows(path: Path) -> Iterator[tuple[str, tuple]]:
    types = {}
    with path.open("rb") as file:
        for record in StreamReader(file).records:
            if isinstance(record, Schema):
                types[record.id] = record.name
            elif isinstance(record, Channel):
                yield (
                    _TOPIC,
                    (record.id, record.topic, types.get(record.schema_id, ""), record.message_encoding),
                )
            elif isinstance(record, Message):
                yield _MESSAGE, (record.channel_id, record.log_time, record.data)
