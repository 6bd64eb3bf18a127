"""An operator's inference for shapes that hold torch's symbols."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from torch.fx.experimental.symbolic_shapes import statically_known_true

from ..runtime import CallError
from .formulas import Answer, Formula, Pattern, Point, Study, Variable, filled, study

# Stands for a size that an earlier kernel decides.
_ANY_SIZE = 64

Infer = Callable[[Sequence[tuple[int, ...]]], Answer]


@dataclass(frozen=True)
class _Promise:
    """What torch was told of all the calls whose shapes fit a pattern."""

    pattern: Pattern
    lowest: Point
    kinds: tuple[tuple[str, int], ...]
    formulas: tuple[Formula, ...]

    def expected(self, shapes: Sequence[tuple[int, ...]]) -> Answer | None:
        pairs = (pair for both in zip(self.pattern, shapes, strict=True) for pair in zip(*both, strict=True))
        values = {each.number: size for each, size in pairs if isinstance(each, Variable)}
        point = [values[number] for number in range(len(self.lowest))]
        if filled(self.pattern, point) != list(shapes) or any(map(int.__lt__, point, self.lowest)):
            return None
        return Answer(self.kinds, tuple(formula(point) for formula in self.formulas))


class SymbolicInference:
    """A `setting` is all that inference sees of a call, other than its tensors' sizes."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._studies: dict[Hashable, Study] = {}
        self.promises: dict[Hashable, frozenset[_Promise]] = {}

    def answer(self, setting: Hashable, shapes: Sequence[Sequence[Any]], infer: Infer) -> Answer:
        """A size that no formula can follow is fixed, so torch compiles again when that size changes."""
        while True:
            pattern, symbols = _pattern_of(shapes)
            start = tuple(_ANY_SIZE if each.node.hint is None else int(each.node.hint) for each in symbols)
            lowest = tuple(2 if statically_known_true(each >= 2) else 0 for each in symbols)
            exact = infer(filled(pattern, start))
            key = (setting, pattern, start, lowest)
            if not symbols:
                self._studies[key] = Study(tuple(map(Formula, exact.sizes)))
            elif key not in self._studies:
                self._studies[key] = study(pattern, start, lowest, _forgiving(infer))
            found = self._studies[key]
            if not found.obstacles:
                break
            shapes = filled(pattern, _narrowed(symbols, start, sorted(found.obstacles)))
        if symbols or sum(rank for _, rank in exact.kinds) > len(exact.sizes):
            promise = _Promise(pattern, lowest, exact.kinds, found.formulas)
            self.promises[setting] = self.promises.get(setting, frozenset()) | {promise}
        return Answer(exact.kinds, tuple(formula(symbols) for formula in found.formulas))

    def confirm(self, setting: Hashable, shapes: Sequence[tuple[int, ...]], real: Answer) -> None:
        """No number of answers proves a formula, so each real call is held against it."""
        for promise in self.promises.get(setting, ()):
            if (expected := promise.expected(shapes)) not in (None, real):
                raise CallError(
                    f"{self._name}: for inputs of the shapes {list(map(list, shapes))}, torch's compiler was "
                    f"told {expected}, but the call gave {real}",
                    "If the sizes differ, compile with dynamic=False. If a rank does, make the operator's "
                    "InferShapeRange give the rank that its kernel writes.",
                )


def _pattern_of(shapes: Sequence[Sequence[Any]]) -> tuple[Pattern, list[Any]]:
    # Comparing or hashing a symbol would fix it, so they are told apart by their texts.
    symbols = {str(size): size for shape in shapes for size in shape if not str(size).isdecimal()}
    variables = {text: Variable(number) for number, text in enumerate(symbols)}
    pattern = tuple(tuple(variables.get(str(size)) or int(str(size)) for size in shape) for shape in shapes)
    return pattern, list(symbols.values())


def _narrowed(symbols: Sequence[Any], start: Point, obstacles: Sequence[int]) -> list[Any]:
    """With fewer symbols. Sizes that are equal may only have to stay equal. torch guards each choice."""
    values = list(symbols)
    for number in obstacles:
        twin = next(other for other in obstacles if start[other] == start[number])
        if twin != number and symbols[twin] == symbols[number]:
            values[number] = symbols[twin]
    if all(value is symbol for value, symbol in zip(values, symbols, strict=True)):
        return [int(value) if number in obstacles else value for number, value in enumerate(values)]
    return values


def _forgiving(infer: Infer) -> Callable[[Sequence[tuple[int, ...]]], Answer | None]:
    def attempt(shapes: Sequence[tuple[int, ...]]) -> Answer | None:
        try:
            return infer(shapes)
        except CallError:
            return None

    return attempt
