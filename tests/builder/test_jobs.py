"""The default -j keeps within a container's limits."""

import os

import pytest
from support.cli import write_files

from opsbuild.builder.jobs import default_jobs

GIB = 1 << 30


@pytest.mark.parametrize(
    ("groups", "limits", "jobs"),
    [
        ("", {}, 16),
        ("0::/pod/job", {"pod/job/cpu.max": "max 100000", "pod/job/memory.max": "max"}, 16),
        ("0::/pod/job", {"pod/job/cpu.max": "250000 100000"}, 3),
        ("0::/pod/job", {"pod/memory.max": f"{5 * GIB}"}, 5),
        ("0::/", {"memory.max": f"{GIB // 2}"}, 1),
        ("2:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "4", "cpu,cpuacct/cpu.cfs_period_us": "2"}, 2),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        ("3:memory:/job", {"memory/job/memory.limit_in_bytes": f"{4 * GIB}"}, 4),
    ],
)
def test_the_strictest_limit_decides(tmp_path, monkeypatch, groups, limits, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 64, "SC_PAGE_SIZE": GIB}.get)
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    assert default_jobs(write_files(tmp_path, {"proc/self/cgroup": groups, **files})) == jobs
