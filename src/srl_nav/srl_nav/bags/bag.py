"""Opens one recording by its storage files. `metadata.yaml` may be missing or wrong, so it is not read."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from srl_nav.bags.salvage import salvage
from srl_nav.bags.types import decode_ros2, ros1_types
from srl_nav.errors import InputError

_STORAGE = re.compile(r".*(\.db3|\.mcap|\.bag)(\.zstd)?")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_MESSAGE_BYTES = 256_000_000


class Bag:
    """A context manager. The recording is only ever read; unpacking and repairs go to a temporary folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        self.unreadable: Counter[str] = Counter()  # messages, by topic
        self.counts: Counter[tuple[str, str]] = Counter()  # messages, by topic and type
        self._splits: list[Path] = []

    def __enter__(self) -> "Bag":
        self._staging = Path(tempfile.mkdtemp(prefix="srl_nav_bag_"))
        try:
            for number, file in enumerate(self._files()):
                self._add_split(number, file)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._staging)

    def messages(self, topic: str, kind: str) -> Iterator[Any]:
        """One topic's messages, in the order of recording."""
        return (message for _, message in self.timed_messages(topic, kind))

    def timed_messages(self, topic: str, kind: str) -> Iterator[tuple[int, Any]]:
        """With the time at which each was received."""
        for split in self._splits:
            decode = ros1_types().deserialize_ros1 if split.suffix == ".bag" else decode_ros2
            for received, data in self._raw_messages(split, topic, kind):
                try:
                    if data[:4] == _ZSTD_MAGIC and split.suffix != ".bag":
                        data = zstandard.ZstdDecompressor().stream_reader(data).read(_MAX_MESSAGE_BYTES)
                    yield received, decode(data, kind)
                except (SerdeError, zstandard.ZstdError, ValueError):
                    self.unreadable[topic] += 1

    def _raw_messages(self, split: Path, topic: str, kind: str) -> Iterator[tuple[int, bytes]]:
        try:
            with closing(_open(split)) as reader:
                chosen = [each for each in reader.connections if (each.topic, each.msgtype) == (topic, kind)]
                for _, received, data in reader.messages(chosen) if chosen else ():
                    yield received, data
        except Exception as error:  # each storage format raises its own
            if (note := f"{topic} breaks off within a split: {error}") not in self.notes:
                self.notes.append(note)

    def _files(self) -> list[Path]:
        if not self.path.exists():
            raise InputError(f"{self.path}: no such bag")
        folder = self.path.parent if self.path.name == "metadata.yaml" else self.path
        files = {
            file
            for file in (folder.iterdir() if folder.is_dir() else [folder])
            if _STORAGE.fullmatch(file.name)
        }
        # A recorder that died while compressing leaves both forms of one split; the plain one is whole.
        files -= {file.with_name(f"{file.name}.zstd") for file in files}
        if not files:
            raise InputError(f"{self.path}: not a bag: it holds no .db3, .mcap or .bag file")
        return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(12), file.name))

    def _add_split(self, number: int, file: Path) -> None:
        # A plain name also keeps `?` and `%` in the user's path out of SQLite's URIs.
        staged = self._staging / f"{number}{Path(file.name.removesuffix('.zstd')).suffix}"
        if file.suffix == ".zstd":
            with file.open("rb") as packed, staged.open("wb") as unpacked, suppress(zstandard.ZstdError):
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
        else:
            staged.symlink_to(file.resolve())
        try:
            reader = _open(staged)
        except Exception:  # each storage format raises its own
            damaged, staged = staged, self._staging / f"{number}-salvaged.db3"
            self.notes.append(
                f"{file.name} is cut short or damaged; {salvage(damaged, staged):,} messages were saved"
            )
            reader = _open(staged)
        with closing(reader):
            for connection in reader.connections:
                self.counts[connection.topic, connection.msgtype] += connection.msgcount
        self._splits.append(staged)


def _open(split: Path) -> Any:
    reader = rosbag1.Reader(split) if split.suffix == ".bag" else rosbag2.Reader(split)
    reader.open()
    return reader
