"""How much memory and how many cores this process may use."""

from __future__ import annotations

import math
import os
import sys
from functools import cache
from pathlib import Path

_PROC = Path("/proc")
_CGROUP = Path("/sys/fs/cgroup")
# Requests below this are granted without reading /proc, which keeps small calls cheap.
_SMALL = 32 << 20


def require_memory(n_bytes: int, what: str) -> None:
    """Raise MemoryError, with the estimate, if `n_bytes` more cannot be allocated for `what`."""
    if n_bytes > _SMALL and n_bytes > (available := available_memory()):
        raise MemoryError(
            f"{what} needs about {format_bytes(n_bytes)} of memory, "
            f"but only {format_bytes(available)} is available"
        )


def available_memory() -> int:
    """Bytes left under the tightest of the machine's, the container's and the process's limits."""
    return max(0, min([_machine_room(), *_cgroup_room(), *_rlimit_room()]))


def available_cores() -> int:
    """Cores that the process's affinity and the container's quota allow."""
    return min(os.process_cpu_count() or 1, _cpu_quota())


def format_bytes(n_bytes: float) -> str:
    """A size as people read it, such as ``1.5 GB``."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if n_bytes >= size:
            return f"{n_bytes / size:,.1f} {unit}"
    return f"{n_bytes / 1e3:,.0f} kB"


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def _fields(path: Path) -> dict[str, int]:
    """The numbers in a file of ``name value`` or ``name: value kB`` lines."""
    return {
        parts[0].rstrip(":"): int(parts[1]) * (1024 if parts[-1] == "kB" else 1)
        for parts in map(str.split, _read(path).splitlines())
        if len(parts) > 1 and parts[1].isdecimal()
    }


def _cgroup_folders(controller: str) -> list[Path]:
    """The process's control group and its ancestors, any of which may hold a limit."""
    folders = []
    for line in _read(_PROC / "self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            inner = Path(group.lstrip("/"))
            folders += [_CGROUP / controllers / part for part in (inner, *inner.parents)]
    return folders


def _machine_room() -> int:
    if available := _fields(_PROC / "meminfo").get("MemAvailable"):
        return available
    if sys.platform == "win32":
        return sys.maxsize
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _cgroup_room() -> list[int]:
    rooms = []
    for folder in _cgroup_folders("memory"):
        limit = _read(folder / "memory.max") or _read(folder / "memory.limit_in_bytes")
        if limit.isdecimal():
            # Cached file pages are given back on demand, so only the rest counts as used.
            stat = _fields(folder / "memory.stat")
            used = sum(stat.get(key, 0) for key in ("anon", "shmem", "total_rss", "total_shmem"))
            rooms.append(int(limit) - used)
    return rooms


def _rlimit_room() -> list[int]:
    if sys.platform == "win32":
        return []
    import resource

    rooms = []
    for kind, usage in ((resource.RLIMIT_AS, "VmSize"), (resource.RLIMIT_DATA, "VmData")):
        limit = resource.getrlimit(kind)[0]
        if limit != resource.RLIM_INFINITY:
            rooms.append(limit - _fields(_PROC / "self/status").get(usage, 0))
    return rooms


@cache
def _cpu_quota() -> int:
    cores = sys.maxsize
    for folder in _cgroup_folders("cpu"):
        quota, period = _read(folder / "cpu.max").split() or (
            _read(folder / "cpu.cfs_quota_us"),
            _read(folder / "cpu.cfs_period_us"),
        )
        if quota.isdecimal() and period.isdecimal():
            cores = min(cores, max(1, math.ceil(int(quota) / int(period))))
    return cores
