"""Atomic writes, digests, and versioned JSON files."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from hatmatrix.errors import CourseError


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block has written it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.draft")
    yield temporary_path
    temporary_path.replace(path)


def write_atomically(path: Path, data: bytes) -> None:
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(data)


def compute_digest(*values: object) -> str:
    """Return a hash of `values`, which are JSON data, bytes, dataclasses or structs."""

    def encode(value: object) -> object:
        if isinstance(value, msgspec.Struct):
            return msgspec.structs.asdict(value)
        return hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else vars(value)

    return hashlib.sha256(json.dumps(values, default=encode).encode()).hexdigest()[:32]


class Versioned(msgspec.Struct, kw_only=True):
    """The base of a stored schema, which overrides the default of `version` when it changes."""

    version: int = msgspec.field(name="version", default=1)


def check_version(source: object, version: int, supported_version: int) -> None:
    """Raise CourseError if `source` was written in a format newer than `supported_version`."""
    if version > supported_version:
        raise CourseError(
            f"A newer hatmatrix wrote {source}: it has format version {version}, and this one "
            f"reads up to {supported_version}. Upgrade hatmatrix."
        )


def read_state[T: Versioned](path: Path, schema: type[T]) -> T:
    """Decode `path` as `schema`. A missing file gives the schema's defaults."""
    default = schema()
    if not path.exists():
        return default
    data = path.read_bytes()
    try:
        check_version(path, msgspec.json.decode(data, type=Versioned).version, default.version)
        return msgspec.json.decode(data, type=schema)
    except msgspec.DecodeError as error:
        raise CourseError(
            f"{path} is corrupt ({error}). Restore it from a backup, or delete it."
        ) from error


def write_state(path: Path, state: Versioned) -> None:
    data = msgspec.json.encode(state, order="deterministic")
    if not path.exists() or path.read_bytes() != data:
        write_atomically(path, data)
