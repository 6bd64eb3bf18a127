"""A TestCase that compares tensors by torch_npu's rules, so that a test means the same on a device."""

import os
import random
import unittest
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import torch
from torch_npu.testing.common_utils import set_npu_device

_DEFAULT_SEED = 666


def run_tests() -> None:
    unittest.main()


def _on_host(value: Any, like: Any = None) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value.detach().cpu()
    if isinstance(like, torch.Tensor) and isinstance(value, Sequence):
        return torch.tensor(value, dtype=like.dtype)
    return torch.from_numpy(np.array(value))


def _widened(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def _distance(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """0 between two NaNs or equal infinities, and infinite from a NaN to a number."""
    # Large integers that differ may be one float.
    gap = (_widened(x) - _widened(y)).abs().clamp(min=0 if x.is_floating_point() or x.is_complex() else 1)
    gap = gap.nan_to_num(nan=torch.inf, posinf=torch.inf)
    return gap.masked_fill((x == y) | (x.isnan() & y.isnan()), 0)


class TestCase(unittest.TestCase):
    precision = 1e-5
    exact_dtype = False
    maxDiff = None
    npu_device: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.npu_device = set_npu_device()

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", _DEFAULT_SEED))
        random.seed(seed)
        torch.manual_seed(seed)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """The tolerance is absolute or relative, and is also the share of elements that may exceed it."""
        if isinstance(x, Sequence) and isinstance(y, Sequence):
            super().assertEqual(len(x), len(y), message)
            for one, other in zip(x, y, strict=True):
                self.assertRtolEqual(one, other, prec, prec16, auto_trans_dtype, message)
            return None
        x, y = _on_host(x, y), _on_host(y, x)
        x = x.to(y.dtype) if auto_trans_dtype else x
        super().assertEqual((x.shape, x.dtype), (y.shape, y.dtype), message)
        if x.dtype == torch.bool:
            return torch.testing.assert_close(x, y, msg=message)  # type: ignore[no-any-return]
        if x.dtype == torch.bfloat16:
            return torch.testing.assert_close(x, y, rtol=prec16, atol=prec16, msg=message)  # type: ignore[no-any-return]
        tolerance, floor = (prec16, 6e-8) if x.dtype == torch.float16 else (prec, 1e-9)
        self.assertTrue(torch.equal(x.isnan(), y.isnan()), message or "NaNs are in different places")
        gap = _distance(x, y)
        scale = torch.maximum(_widened(x).abs(), _widened(y).abs()).nan_to_num(nan=1, posinf=1) + floor
        beyond = min(int((gap > tolerance).sum()), int((gap / scale > tolerance).sum()))
        if beyond > tolerance * x.numel():
            counted = f"{beyond} of {x.numel()} elements differ by more than {tolerance}"
            self.fail(message or f"result error: {counted}, and at most by {float(gap.max())}")
        return None

    def assertEqual(
        self,
        x: Any,
        y: Any,
        prec: float | str | None = None,
        message: str = "",
        allow_inf: bool = False,
        exact_dtype: bool | None = None,
    ) -> None:
        """Numbers and tensors are equal within `prec`, also inside containers."""
        if isinstance(prec, str):
            message = prec
            prec = None
        settings = (self.precision if prec is None else prec, message, allow_inf, exact_dtype)
        if isinstance(x, Number | torch.Tensor) and isinstance(y, Number | torch.Tensor):
            self._assert_near(x, y, *settings)
        elif isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message)
            self.assertEqual([x[key] for key in x], [y[key] for key in x], *settings)
        elif all(isinstance(each, Iterable) and not isinstance(each, str | bytes | set) for each in (x, y)):
            super().assertEqual(len(x), len(y), message)
            for one, other in zip(x, y, strict=True):
                self.assertEqual(one, other, *settings)
        else:
            super().assertEqual(x, y, message)

    def _assert_near(
        self, x: Any, y: Any, prec: float, message: str, allow_inf: bool, exact_dtype: bool | None
    ) -> None:
        if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor):
            super().assertEqual(x.shape, y.shape, message)
            if self.exact_dtype if exact_dtype is None else exact_dtype:
                super().assertEqual(x.dtype, y.dtype, message)
            x, y = _on_host(x), _on_host(y)
            self.assertTrue(
                allow_inf or not x.isinf().any(), message or "infinite values need allow_inf=True"
            )
            self.assertLessEqual(float(_distance(x, y).max()) if x.numel() else 0, prec, message)
            return
        x, y = (each.item() if isinstance(each, torch.Tensor) else each for each in (x, y))
        if not (allow_inf and x == y):
            self.assertLessEqual(abs(x - y), prec, message)

    def assertNotEqual(self, x: Any, y: Any, prec: float | str | None = None, message: str = "") -> None:
        try:
            self.assertEqual(x, y, prec, allow_inf=True, exact_dtype=False)
        except AssertionError:
            return
        self.fail(message or f"{x!r} equals {y!r}")

    def assertAlmostEqual(  # type: ignore[override]
        self,
        x: Any,
        y: Any,
        places: int | None = None,
        msg: str = "",
        delta: float | None = None,
        allow_inf: bool = False,
    ) -> None:
        self.assertEqual(x, y, 10**-places if places else delta, msg, allow_inf)
