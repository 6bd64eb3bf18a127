"""Runs an operator's own shape and type inference. src/host/inference/infer.cpp is the other side."""

import ctypes
import math
import mmap
import os
import struct
from collections.abc import Sequence
from ctypes import c_int64
from enum import IntEnum
from functools import cached_property
from typing import Any

from .device import Vendor
from .errors import ArgumentError, no_tensors_of
from .signature import FORMATS, Parameter, Signature
from .staging import array_of
from .tensors import DTYPE_NAMES, DTYPES, Spec

_ATTRIBUTES = ("bool", "int64_t", "float", "char", "aclBoolArray", "aclIntArray", "aclFloatArray")
_UNDEFINED_DTYPE = 28
_NOT_REGISTERED = 1
# For each output tensor: its dtype, its rank and up to 25 sizes.
_RESULT_WORDS = 27


class Probe:
    """Zeros that stand for values which are not known, and that tell whether they were read."""

    def __init__(self, spec: Spec) -> None:
        self._pages = mmap.mmap(-1, max(1, math.prod(spec.shape) * DTYPES[spec.dtype][1]))
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._pages))

    @property
    def was_read(self) -> bool:
        """The system brings a page in when it is first touched."""
        size = len(self._pages)
        resident = (ctypes.c_uint8 * (size // mmap.PAGESIZE + 1))()
        failed = ctypes.CDLL(None).mincore(ctypes.c_void_p(self.address), ctypes.c_size_t(size), resident)
        return bool(failed) or any(page & 1 for page in resident)


Input = tuple[Spec, str, bytes | Probe | None]
"""With its format and, if inference may read them, its values."""


class Question(IntEnum):
    DTYPES = 0
    SHAPES = 1
    LARGEST_SHAPES = 2


class Inference:
    def __init__(self, vendor: Vendor, signature: Signature) -> None:
        self._vendor, self._signature = vendor, signature

    @cached_property
    def _subject(self) -> tuple[bytes, bytes]:
        """The libraries that may register it, and its type."""
        folders = ("op_proto", "op_impl/ai_core/tbe/op_tiling")
        files = (
            file for each in folders for file in sorted(self._vendor.folder.glob(f"{each}/lib/*/*/*.so"))
        )
        return b"\n".join(map(os.fsencode, files)), self._signature.name.encode()

    @cached_property
    def read_inputs(self) -> frozenset[str]:
        """The names of those whose values it may read."""
        vendor, inputs = self._vendor, self._signature.inputs

        def work() -> frozenset[str]:
            if vendor.inferrer is None:
                return frozenset()
            reads = vendor.inferrer.OpsbuildInferenceReads
            asked = (
                vendor.device.status_of(reads, *self._subject, index) == 1 for index in range(len(inputs))
            )
            return frozenset(p.name for p, is_read in zip(inputs, asked, strict=True) if is_read)

        return vendor.device.run(vendor, self._signature.name, work)

    @cached_property
    def given_inputs(self) -> tuple[str, ...]:
        """Those, and the ones that an aclnn function has on the host anyway."""
        return tuple(
            p.name for p in self._signature.inputs if p.is_read_by_tiling or p.name in self.read_inputs
        )

    def ask(
        self,
        question: Question,
        inputs: Sequence[Sequence[Input]],
        attributes: Sequence[Any],
        outputs: Sequence[Sequence[str | None]],
    ) -> list[tuple[str | None, tuple[int, ...]]] | None:
        """`outputs` has each tensor's dtype, if it is known. None if the operator has no such function."""
        kept: list[Any] = []

        def address(data: bytes | Probe | None) -> int:
            if not isinstance(data, bytes):
                return data.address if data else 0
            kept.append(ctypes.create_string_buffer(data))
            return ctypes.addressof(kept[-1])

        words = [len(inputs)]
        for tensors in inputs:
            words.append(len(tensors))
            for (shape, dtype), layout, data in tensors:
                words += [DTYPES[dtype][0], FORMATS[layout], address(data), len(shape), *shape]
        words.append(len(outputs))
        for dtypes in outputs:
            words += [len(dtypes), *(DTYPES[dtype][0] if dtype else _UNDEFINED_DTYPE for dtype in dtypes)]
        words.append(len(self._signature.attributes))
        for parameter, value in zip(self._signature.attributes, attributes, strict=True):
            items = [address(value.encode())] if isinstance(value, str) else _words(parameter, value)
            words += [_ATTRIBUTES.index(parameter.type), len(items), *items]
        result = (c_int64 * (_RESULT_WORDS * sum(map(len, outputs))))()
        if not self._run(question, array_of(c_int64, words), result):
            return None
        rows = (result[start : start + _RESULT_WORDS] for start in range(0, len(result), _RESULT_WORDS))
        return [(_dtype_name(dtype), tuple(sizes[:rank])) for dtype, rank, *sizes in rows]

    def _run(self, question: Question, request: Any, result: Any) -> bool:
        vendor, name = self._vendor, self._signature.name

        def work() -> bool:
            if vendor.inferrer is None:
                return False
            infer = vendor.inferrer.OpsbuildInfer
            status = vendor.device.status_of(infer, *self._subject, int(question), request, result)
            if status not in (0, _NOT_REGISTERED):
                raise ArgumentError(
                    f"its {'type' if question == Question.DTYPES else 'shape'} inference failed"
                )
            return status == 0

        return vendor.device.run(vendor, name, work)


def _words(parameter: Parameter, value: Any) -> list[int]:
    items = value if isinstance(value, tuple) else [value]
    if "float" in parameter.type.lower():
        return [struct.unpack("q", struct.pack("d", item))[0] for item in items]
    return list(map(int, items))


def _dtype_name(number: int) -> str | None:
    if number != _UNDEFINED_DTYPE and number not in DTYPE_NAMES:
        raise no_tensors_of(number)
    return DTYPE_NAMES.get(number)
