"""A versioned, checksummed file of flat arrays, in the safetensors layout."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Container, Mapping
from io import BufferedReader
from typing import Any

import numpy as np

from brisklda.formats.atomic import atomic_write
from brisklda.resources import require_memory

Path = str | os.PathLike[str]
Allocate = Callable[[int, type], np.ndarray]
_Place = tuple[int, int, str, type]  # begin, end, name, dtype

FORMAT, VERSION = "brisklda-model", 1
_DTYPES = {"U8": np.uint8, "U16": np.uint16, "I32": np.int32, "I64": np.int64, "F64": np.float64}
_MAX_HEADER = 1 << 16
_BLOCK = 1 << 20  # bytes, checksummed while they are still in the cache
_LABEL_END = 64  # The name of the format lies within so many bytes of the start.


def write(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Replace the file at `path`, or else leave it as it was."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    crc = 0
    for name, array in sorted(arrays.items()):
        crc = zlib.crc32(array.data, zlib.crc32(_title(name, array.dtype, len(array)), crc))
    label = f"{FORMAT} {VERSION} {_seal(crc)}"
    with atomic_write(path) as temporary:
        try:
            save_file(arrays, temporary, {"format": label})
        except SafetensorError as error:
            raise OSError(f"could not write {path}: {error}") from None


def read(
    path: Path, allocate: Allocate | None = None, skip: Container[str] = ()
) -> dict[str, np.ndarray]:
    """The arrays, copied out of the file, so that a later change to it does no harm.

    Those named in `skip` count towards the checksum, but are not kept.
    """
    with open(path, "rb") as file:
        checksum, start, places = _header(path, file)
        if allocate is None:
            n_bytes = sum(end - begin for begin, end, name, _ in places if name not in skip)
            require_memory(n_bytes, f"loading {path}")
        arrays, crc, spare = {}, 0, np.empty(_BLOCK, np.uint8)
        for begin, end, name, dtype in sorted(places, key=lambda place: place[2]):
            length = (end - begin) // np.dtype(dtype).itemsize
            crc = zlib.crc32(_title(name, dtype, length), crc)
            if name not in skip:
                arrays[name] = (allocate or np.empty)(length, dtype)
            file.seek(start + begin)
            for at in range(0, end - begin, _BLOCK):
                room = spare if name in skip else arrays[name].view(np.uint8)[at:]
                block = room[: min(_BLOCK, end - begin - at)].data
                file.readinto(block)
                crc = zlib.crc32(block, crc)
    if checksum != _seal(crc):
        raise damaged(path, "its checksum does not match")
    return arrays


def _header(path: Path, file: BufferedReader) -> tuple[str, int, list[_Place]]:
    """The checksum, where the arrays start, and their places, which fill the file exactly."""
    size = os.fstat(file.fileno()).st_size
    header_size = int.from_bytes(file.read(8), "little")
    header = file.read(min(header_size, _MAX_HEADER))
    if size < _LABEL_END:
        raise ValueError(f"{path} is truncated, or is not a model: it has only {size} bytes")
    if FORMAT.encode() not in header:
        raise ValueError(f"{path} is not a brisklda model file, or its start is damaged")
    if len(header) < header_size <= _MAX_HEADER and _is_text(header):
        raise ValueError(f"{path} is truncated: it has only {size} bytes")
    checksum, places = _parse(path, header)
    length = 8 + header_size + sum(end - begin for begin, end, _, _ in places)
    if size < length:
        raise ValueError(f"{path} is truncated: it has {size:,} of its {length:,} bytes")
    if size > length:
        raise damaged(path, f"it has {size - length:,} bytes too many")
    return checksum, 8 + header_size, places


def damaged(path: Path, reason: object) -> ValueError:
    """The error for a file that is not as it was written."""
    return ValueError(f"{path} is damaged: {reason}")


def _is_text(data: bytes) -> bool:
    return data.isascii() and data.decode().isprintable()


def _parse(path: Path, header: bytes) -> tuple[str, list[_Place]]:
    """The checksum, and each array's place."""
    try:
        entries = json.loads(header)
        _, version, checksum = entries.pop("__metadata__")["format"].split(" ")
        newer = int(version) > VERSION and checksum.endswith(f"-{version}")
        places: list[_Place] = []
        for name, entry in () if newer else entries.items():
            (begin, end), (count,) = entry["data_offsets"], entry["shape"]
            dtype = _DTYPES[entry["dtype"]]
            if not (
                type(begin) is type(end) is int and end - begin == count * np.dtype(dtype).itemsize
            ):
                raise ValueError
            places.append((begin, end, name, dtype))
        places.sort()
        ends = [0, *(end for _, end, _, _ in places)]
        if ends != sorted(ends) or [begin for begin, _, _, _ in places] != ends[:-1]:
            raise ValueError
        if not newer and version != str(VERSION):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise damaged(path, "its header cannot be read") from None
    if newer:
        raise ValueError(
            f"{path} is from a newer release of brisklda (format {version}; this one reads up to "
            f"{VERSION}); upgrade brisklda to open it"
        )
    return checksum, places


def _title(name: str, dtype: Any, length: int) -> bytes:
    """What the checksum takes in ahead of an array's bytes."""
    return f"{name} {np.dtype(dtype).name} {length}\n".encode(errors="replace")


def _seal(crc: int) -> str:
    """The version is repeated at the end, which tells a newer file from a damaged one."""
    return f"{crc:08x}-{VERSION}"
