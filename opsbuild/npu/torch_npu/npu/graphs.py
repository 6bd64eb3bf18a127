"""Graphs that are captured from streams. The emulator's runtime keeps and replays their tasks."""

import itertools
import os
import warnings
import weakref
from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch_npu.npu import streams

from opsbuild.npu.errors import MissingName

__all__ = ["NPUGraph", "graph", "graph_pool_handle", "is_current_stream_capturing"]

Pool = tuple[int, int]

_MODES = ("global", "thread_local", "relaxed")
_pools = itertools.count(1)


def is_current_stream_capturing() -> bool:
    return bool(torch.ops.opsbuild_npu.is_capturing())


def graph_pool_handle() -> Pool:
    return 0, next(_pools)


class NPUGraph:
    def __init__(self) -> None:
        self.auto_dispatch_capture = False
        self._handle = 0
        self._pool: Pool = (0, 0)
        self._stream: Any = None
        self._destroy: Any = None

    def capture_begin(self, pool: Pool | None = None, capture_error_mode: str = "global") -> None:
        if capture_error_mode not in _MODES:
            raise RuntimeError(f"capture_error_mode is {capture_error_mode!r}, and must be one of {_MODES}")
        if os.environ.get("TASK_QUEUE_ENABLE") == "2":
            raise RuntimeError("as with torch_npu, a graph cannot be captured with TASK_QUEUE_ENABLE=2")
        if self._handle:
            raise RuntimeError("this NPUGraph already has a capture; reset it, or make another")
        stream = streams.current_stream()
        if stream == streams.default_stream():
            raise RuntimeError("a graph must be captured on a non-default stream; use torch.npu.graph")
        pool = pool if pool and any(pool) else graph_pool_handle()
        self._handle = torch.ops.opsbuild_npu.begin_graph(max(pool), _MODES.index(capture_error_mode))
        self._pool, self._stream = pool, stream

    def capture_end(self) -> None:
        if self._stream is None:
            raise RuntimeError("capture_end is called without capture_begin")
        if streams.current_stream() != self._stream:
            raise RuntimeError("a capture must end on the stream that began it")
        handle, self._handle, self._stream = self._handle, 0, None
        torch.ops.opsbuild_npu.end_graph(handle)
        self._handle = handle
        self._destroy = weakref.finalize(self, torch.ops.opsbuild_npu.destroy_graph, handle)
        self._destroy.atexit = False

    def replay(self) -> None:
        self._require_capture("replay")
        torch.ops.opsbuild_npu.replay_graph(self._handle)

    def reset(self) -> None:
        if self._destroy is not None:
            self._destroy()
            self._handle, self._destroy = 0, None

    def pool(self) -> Pool:
        self._require_capture("pool")
        return self._pool

    def update(self, cpu_update_input: Sequence[dict[str, Any]]) -> None:
        """Only torch_npu's fused operators can be updated, and a graph here has none."""
        if not self.auto_dispatch_capture:
            raise RuntimeError(
                "only a graph that was captured with auto_dispatch_capture=True can be updated"
            )
        if len(cpu_update_input) > 1:
            raise RuntimeError(
                f"the graph has 0 operators to update, and is given {len(cpu_update_input)} inputs"
            )

    def debug_dump(self, debug_path: str) -> None:
        if self._destroy is None:
            warnings.warn("NPUGraph.debug_dump is called without a successful capture", stacklevel=2)
        else:
            torch.ops.opsbuild_npu.dump_graph(self._handle, os.fspath(debug_path))

    def _require_capture(self, call: str) -> None:
        if self._destroy is None:
            raise RuntimeError(f"NPUGraph.{call} is called without a successful capture")

    def __getattr__(self, name: str) -> Any:
        raise MissingName(f"torch.npu.NPUGraph.{name}")


class graph:
    default_capture_stream: ClassVar[Any] = None

    def __init__(
        self,
        npu_graph: NPUGraph,
        pool: Pool | None = None,
        stream: Any = None,
        auto_dispatch_capture: bool = False,
        capture_error_mode: str = "global",
    ) -> None:
        if graph.default_capture_stream is None:
            graph.default_capture_stream = streams.Stream()
        self.npu_graph, self.pool, self.capture_error_mode = npu_graph, pool, capture_error_mode
        self.capture_stream = graph.default_capture_stream if stream is None else stream
        npu_graph.auto_dispatch_capture = auto_dispatch_capture

    def __enter__(self) -> None:
        torch.ops.opsbuild_npu.synchronize()
        torch.accelerator.empty_cache()
        self._earlier = streams.current_stream()
        streams.set_stream(self.capture_stream)
        try:
            self.npu_graph.capture_begin(self.pool, self.capture_error_mode)
        except BaseException:
            streams.set_stream(self._earlier)
            raise

    def __exit__(self, *exception: object) -> None:
        try:
            self.npu_graph.capture_end()
        finally:
            streams.set_stream(self._earlier)
