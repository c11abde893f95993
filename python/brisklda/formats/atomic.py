"""Replacing a file so that a kill or a full disk leaves the earlier one whole."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`; on success it is synced and takes `path`'s place.

    A new file gets the permissions the umask gives, and a replaced file keeps its own, whatever
    the writer did to the temporary one. A symbolic link is written through.
    """
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "expected a file name, not a folder", os.fspath(path))
    if target.exists() and not target.is_file():
        raise ValueError(f"cannot replace {path}: it is not a regular file")
    # The name ends as the target's does, for writers that choose their format by suffix.
    temporary = target.with_name(f".tmp-{os.urandom(6).hex()}-{target.name[-50:]}")
    try:
        temporary.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    try:
        mode = stat.S_IMODE((target if target.exists() else temporary).stat().st_mode)
        temporary.chmod(mode | stat.S_IRUSR | stat.S_IWUSR)
        yield temporary
        _sync(temporary, os.O_RDWR)
        temporary.chmod(mode)
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
    with suppress(OSError):  # Not every file system can sync a folder.
        _sync(target.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
