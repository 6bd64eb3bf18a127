"""multiprocessing ends a forked child with os._exit, which skips the library's own look for faults."""

import multiprocessing
import os
import sys
from multiprocessing.util import Finalize, register_after_fork

from opsbuild.errors import KernelError
from opsbuild.npu import raise_faults

# After the child's other finalizers.
_PRIORITY = -1000


def watch_children() -> None:
    """Also this process, if it is one."""
    register_after_fork(_watch, _watch)
    if multiprocessing.parent_process():
        _watch()


def _watch(_: object = None) -> None:
    Finalize(None, _fail_if_faults_are_left, exitpriority=_PRIORITY)


def _fail_if_faults_are_left() -> None:
    try:
        raise_faults()
    except KernelError:
        sys.stdout.flush()
        print("opsbuild: a kernel failed, and nothing waited for it. Its report is above.", file=sys.stderr)
        sys.stderr.flush()
        os._exit(1)
