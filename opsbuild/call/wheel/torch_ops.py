"""Registers operators with torch, each with a fake implementation for its compiler."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

import torch
from torch._subclasses.fake_tensor import DynamicOutputShapeException

from ..runtime import NeedsValues, Operator, Parameter, Signature, Spec
from ..runtime.values import dtype_name, library_dtype_name
from .formulas import Answer
from .schemas import Schema, obstacle, schemas_of


def register(namespace: str, signatures: Mapping[str, Signature], find: Callable[[str], Operator]) -> None:
    callable_ones = {name: each for name, each in signatures.items() if not obstacle(each)}
    # torch would replace the earlier one without a word.
    for name in (name for name in callable_ones if hasattr(getattr(torch.ops, namespace), name)):
        raise ImportError(
            f"torch.ops.{namespace}.{name} exists already.\n"
            "Make the wheel again with another --torch-namespace."
        )
    for name, signature in callable_ones.items():
        for overload, schema in schemas_of(signature).items():
            binding = _Binding(namespace, name, overload, schema, partial(find, name))
            mutated = [each.name for each in schema.arguments if each.is_mutated]
            full_name = f"{namespace}::{name}.{overload}".rstrip(".")
            defined = torch.library.custom_op(
                full_name, binding.call, mutates_args=mutated, schema=str(schema)
            )
            defined.register_fake(binding.fake)


class _Binding:
    def __init__(
        self, namespace: str, name: str, overload: str, schema: Schema, find: Callable[[], Operator]
    ) -> None:
        self._namespace, self._name, self._overload = namespace, name, overload or "default"
        self._schema, self._find = schema, find

    @cached_property
    def _operator(self) -> Operator:
        return self._find()

    @cached_property
    def _symbolic(self) -> Any:
        from .symbolic import SymbolicInference

        return SymbolicInference(self._name)

    def call(self, *given: Any) -> Any:
        values = self._completed(given)
        outputs = self._operator.signature.outputs
        results = self._applied(self._operator, values)
        by_output = zip(outputs, results if len(outputs) > 1 else [results], strict=False)
        made = [result for output, result in by_output if not output.is_in_place]
        if "_symbolic" in vars(self):
            specs = [
                _each(result, lambda tensor: Spec(tuple(tensor.shape), dtype_name(tensor.dtype)))
                for result in made
            ]
            shapes = [tuple(tensor.shape) for tensor in _tensors(values)]
            self._symbolic.confirm(_setting(self._for_inference(values)), shapes, self._answer(specs))
        return _returned(made)

    def fake(self, *given: Any) -> Any:
        values, made = self._for_inference(self._completed(given)), self._schema.made
        tensors = list(_tensors(values))
        if not made:
            return None
        inferred: list[Any] = []

        def infer(shapes: Sequence[tuple[int, ...]]) -> Answer:
            remaining = iter(shapes)
            specs = [
                _each(value, lambda tensor: Spec(next(remaining), dtype_name(tensor.dtype)))
                for value in values
            ]
            outputs = self._applied(self._operator.infer, specs)
            inferred[:] = inferred or [outputs[output.name] for output in made]
            return self._answer([outputs[output.name] for output in made])

        # Inference may read these, and would crash on a tensor that has no values.
        inputs = zip(self._operator.signature.inputs, values, strict=False)
        if any(each.is_read_by_tiling and list(_tensors([value])) for each, value in inputs):
            raise self._needs_values()
        try:
            answer = self._symbolic.answer(_setting(values), [tensor.shape for tensor in tensors], infer)
        except NeedsValues as error:
            raise self._needs_values() from error
        device = next((tensor.device for tensor in tensors if tensor.device.type != "cpu"), "cpu")
        sizes = iter(answer.sizes)

        def empty(output: Parameter, spec: Spec) -> Any:
            shape = list(islice(sizes, 0 if output.has_computed_shape else len(spec.shape)))
            shape += [torch.library.get_ctx().new_dynamic_size() for _ in spec.shape[len(shape) :]]
            return torch.empty(shape, dtype=getattr(torch, library_dtype_name(spec.dtype)), device=device)

        return _returned(
            [_each(specs, partial(empty, each)) for each, specs in zip(made, inferred, strict=True)]
        )

    def _needs_values(self) -> Any:
        """This makes torch run the call outside its graph."""
        packet = getattr(getattr(torch.ops, self._namespace), self._name)
        return DynamicOutputShapeException(getattr(packet, self._overload))

    def _for_inference(self, values: Sequence[Any]) -> list[Any]:
        """It does not see the value of a scalar, which may be a symbol."""
        return [
            ([0] * len(value) if each.type.startswith("Scalar[]") else 0)
            if each.type.startswith("Scalar") and value is not None
            else value
            for each, value in zip(self._schema.arguments, values, strict=True)
        ]

    def _completed(self, given: Sequence[Any]) -> list[Any]:
        """torch leaves out the last arguments, where they have their defaults."""
        return [*given, *(each.default for each in self._schema.arguments[len(given) :])]

    def _applied(self, function: Callable[..., Any], values: Sequence[Any]) -> Any:
        signature, made = self._operator.signature, self._schema.made
        count = len(signature.inputs)
        *names, _ = list(self._operator.__signature__.parameters)[count:]
        keywords = dict(zip(names, values[count:], strict=False))
        if lengths := list(values[count + len(names) :]):
            out = [lengths.pop(0) if output.is_list else None for output in made]
            keywords["out"] = out if len(out) > 1 else out[0]
        return function(*values[:count], **keywords)

    def _answer(self, outputs: Sequence[Any]) -> Answer:
        pairs = [
            (output, spec)
            for output, specs in zip(self._schema.made, outputs, strict=True)
            for spec in (specs if output.is_list else [specs])
        ]
        sizes = (size for output, spec in pairs if not output.has_computed_shape for size in spec.shape)
        return Answer(tuple((spec.dtype, len(spec.shape)) for _, spec in pairs), tuple(sizes))


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    """Changes a tensor or a `Spec`, or those of a list."""
    if isinstance(value, Spec | torch.Tensor):
        return change(value)
    return [_each(item, change) for item in value] if isinstance(value, list | tuple) else value


def _tensors(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        yield from filter(torch.is_tensor, value if isinstance(value, list | tuple) else [value])


def _setting(values: Sequence[Any]) -> Hashable:
    return repr(_each(values, lambda tensor: (tensor.dtype, tensor.ndim)))


def _returned(results: Sequence[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0] if results else None
