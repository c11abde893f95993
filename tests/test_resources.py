import os
import subprocess
import sys

import pytest

from brisklda import resources

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Lays out a /proc and a /sys/fs/cgroup, on a machine of 64 cores with 8 GB free."""
    monkeypatch.setattr(resources, "_PROC", tmp_path / "proc")
    monkeypatch.setattr(resources, "_CGROUP", tmp_path / "cgroup")
    monkeypatch.setattr(resources, "_rlimit_room", list)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)

    def lay_out(files):
        for name, text in {"proc/meminfo": "MemAvailable: 7812500 kB", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    resources._cpu_quota.cache_clear()
    yield lay_out
    resources._cpu_quota.cache_clear()


VERSION_2 = {
    "proc/self/cgroup": "0::/pod/job",
    "cgroup/pod/job/memory.max": "max",
    "cgroup/pod/job/cpu.max": "max 100000",
    "cgroup/pod/memory.max": "3000000000",
    "cgroup/pod/memory.stat": "anon 1000000000\nfile 1900000000",
    "cgroup/pod/cpu.max": "250000 100000",
}
VERSION_1 = {
    "proc/self/cgroup": "5:memory:/job\n4:cpu,cpuacct:/job",
    "cgroup/memory/memory.limit_in_bytes": "3000000000",
    "cgroup/memory/memory.stat": "total_rss 1000000000\ntotal_cache 1900000000",
    "cgroup/cpu,cpuacct/job/cpu.cfs_quota_us": "250000",
    "cgroup/cpu,cpuacct/job/cpu.cfs_period_us": "100000",
}


@pytest.mark.parametrize(
    ("files", "memory", "cores"), [({}, 8e9, 64), (VERSION_2, 2e9, 3), (VERSION_1, 2e9, 3)]
)
def test_the_tightest_limit_counts(machine, files, memory, cores):
    machine(files)
    assert (resources.available_memory(), resources.available_cores()) == (memory, cores)


def test_a_refusal_gives_both_sizes(machine):
    machine({})
    resources.require_memory(8 * 10**9, "the table")
    with pytest.raises(MemoryError, match="the table needs about 1.5 TB .* only 8.0 GB"):
        resources.require_memory(15 * 10**11, "the table")


@pytest.mark.memory
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_the_processs_own_limit_counts(limit):
    code = (
        f"import resource; resource.setrlimit(resource.{limit}, (2**28, 2**28));"
        "from brisklda import resources; print(resources.available_memory())"
    )
    assert 2**27 < int(subprocess.check_output([sys.executable, "-c", code])) < 2**28
