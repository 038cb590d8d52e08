"""Results and settings as files: a zip of JSON, Arrow tables and arrays. Never a pickle."""

import dataclasses
import functools
import hashlib
import io
import json
import platform
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from importlib import import_module, metadata
from pathlib import Path
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from bidscreen.paths import BUNDLED, PACKAGE, whole_file

_Blob: TypeAlias = pd.DataFrame | np.ndarray
_COLLECTIONS = {"tuple": tuple, "list": list, "frozenset": frozenset}
_COMPUTING_LIBRARIES = (
    *("duckdb", "numpy", "pandas", "pyarrow", "tzdata"),
    *("networkx", "scikit-learn", "scipy", "statsmodels", "xgboost", "xgboost-cpu"),
)


def save(value: object, path: Path) -> None:
    blobs: list[_Blob] = []
    tree = _encode(value, blobs)
    with whole_file(path, flush=False) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("tree.json", json.dumps(tree))
        for number, blob in enumerate(blobs):
            archive.writestr(str(number), _as_bytes(blob))


def load(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        return _decode(json.loads(archive.read("tree.json")), archive)


def intact(path: Path) -> bool:
    """Whether there is such a file to load. A damaged one is removed, and so made again."""
    try:
        stat = path.stat()
        if _reads_back(path, stat.st_mtime_ns, stat.st_size):
            return True
    except FileNotFoundError:
        return False
    path.unlink(missing_ok=True)
    return False


@functools.lru_cache(maxsize=256)
def _reads_back(path: Path, changed: int, size: int) -> bool:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                members = {"tree.json", *map(str, range(len(archive.filelist) - 1))}
                return set(archive.namelist()) == members and archive.testzip() is None
        except Exception:
            # Garbled headers fail in a dozen ways, from BadZipFile to NotImplementedError.
            return False


def key(*values: object) -> str:
    """Equal for equal values under the same code, so a stored result is never a stale one."""
    blobs: list[_Blob] = []
    tree = json.dumps([_code_fingerprint(), _encode(values, blobs)])
    return hashlib.sha256(b"".join([tree.encode(), *map(_as_bytes, blobs)])).hexdigest()[:24]


@functools.cache
def _code_fingerprint() -> str:
    """Of the package with its words, maps and models, and of the libraries that compute."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml"), *BUNDLED.rglob("*.*")]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files)))
    for library in _COMPUTING_LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    return f"{platform.python_version()} {digest.hexdigest()}"


def _encode(value: Any, blobs: list[_Blob]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, pd.Series | pd.Index):
        frame = pd.DataFrame({"values": value})
        kind = "series" if isinstance(value, pd.Series) else "index"
        return [kind, _encode(frame, blobs), value.name]
    if isinstance(value, _Blob):
        blobs.append(value)
        return ["array" if isinstance(value, np.ndarray) else "frame", len(blobs) - 1]
    if isinstance(value, Mapping):
        return ["dict", [[_encode(k, blobs), _encode(v, blobs)] for k, v in value.items()]]
    if isinstance(value, tuple | list | frozenset):
        items = sorted(value) if isinstance(value, frozenset) else value
        return [type(value).__name__, [_encode(item, blobs) for item in items]]
    if isinstance(value, Path):
        return ["path", str(value)]
    if isinstance(value, date):
        return ["date" if type(value) is date else "moment", value.isoformat()]
    if isinstance(value, FunctionType):
        return ["function", value.__module__, value.__name__]
    fields = {f.name: _encode(getattr(value, f.name), blobs) for f in dataclasses.fields(value)}
    return ["record", type(value).__module__, type(value).__name__, fields]


def _as_bytes(value: _Blob) -> memoryview:
    buffer = io.BytesIO()
    if isinstance(value, np.ndarray):
        np.save(buffer, value, allow_pickle=False)
    else:
        # One chunk, since each `take` from a chunked text column copies the whole column.
        table = pa.Table.from_pandas(value).combine_chunks()
        feather.write_feather(table, buffer, compression="lz4", chunksize=max(len(table), 1))
    return buffer.getbuffer()


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    match node:
        case ["series", frame, name]:
            return _decode(frame, archive)["values"].rename(name)
        case ["index", frame, name]:
            return pd.Index(_decode(frame, archive)["values"]).rename(name)
        case ["frame", number]:
            stored = pa.BufferReader(archive.read(str(number)))
            return feather.read_table(stored).to_pandas(split_blocks=True)
        case ["array", number]:
            return np.load(io.BytesIO(archive.read(str(number))), allow_pickle=False)
        case ["dict", pairs]:
            return {_decode(k, archive): _decode(v, archive) for k, v in pairs}
        case ["path", text]:
            return Path(text)
        case ["date", text]:
            return date.fromisoformat(text)
        case ["moment", text]:
            return pd.Timestamp(text)
        case ["function", module, name]:
            return _ours(module, name)
        case ["record", module, name, fields]:
            return _ours(module, name)(**{k: _decode(v, archive) for k, v in fields.items()})
        case [kind, items]:
            return _COLLECTIONS[kind](_decode(item, archive) for item in items)
    return node


def _ours(module: str, name: str) -> Any:
    if not module.startswith("bidscreen."):
        raise ValueError(f"{module}.{name} is not part of bidscreen")
    return getattr(import_module(module), name)
