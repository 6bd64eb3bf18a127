"""Finds how the sizes of an operator's outputs follow from those of its inputs.

Its inference is C++ that takes plain numbers. So it is asked about many sizes, and a formula must give every
answer.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

_EVERY_SIZE_UP_TO = 1024
_LARGEST_POWER = 26
_LARGE_SIZES = 100
_MIXED_POINTS = 200
_MOST_WEIGHTINGS = 64
# Inference may count elements in an int.
_MOST_ELEMENTS = 2**31 - 1

Point = tuple[int, ...]
"""A value for each variable."""


class Variable(NamedTuple):
    number: int


Pattern = tuple[tuple[int | Variable, ...], ...]
"""The shapes of a call's tensors."""


class Answer(NamedTuple):
    kinds: tuple[tuple[str, int], ...]
    """The dtype and the rank of each output tensor."""
    sizes: tuple[Any, ...]
    """All of theirs, but for the tensors whose shape the kernel decides."""


@dataclass(frozen=True)
class Formula:
    """step * ((times * u + plus) // over) + rest, where u is a sum or a product of variables."""

    rest: int
    weights: tuple[int, ...] = ()
    """How often each variable is in u."""
    is_product: bool = False
    step: int = 0
    times: int = 0
    plus: int = 0
    over: int = 1

    def __call__(self, values: Sequence[Any]) -> Any:
        """They may be torch's symbols."""
        if not self.step:
            return self.rest
        scaled = self.times * _combined(values, self.weights, self.is_product) + self.plus
        return self.step * (scaled if self.over == 1 else scaled // self.over) + self.rest


@dataclass(frozen=True)
class Study:
    formulas: tuple[Formula, ...] = ()
    """One for each of an answer's sizes, unless there are obstacles."""
    obstacles: frozenset[int] = frozenset()
    """The variables that the formulas cannot follow."""


def filled(pattern: Pattern, point: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(point[s.number] if isinstance(s, Variable) else s for s in shape) for shape in pattern]


def study(
    pattern: Pattern, start: Point, lowest: Point, infer: Callable[[list[tuple[int, ...]]], Answer | None]
) -> Study:
    """`infer` gives None for shapes that the operator refuses, and takes those at `start`."""
    variables = range(len(start))
    limit = max(_MOST_ELEMENTS, 8 * max(map(math.prod, filled(pattern, start))))
    answers: dict[Point, Answer] = {}

    def is_taken(point: Point) -> bool:
        shapes = filled(pattern, point)
        if point not in answers and max(map(math.prod, shapes)) <= limit and (answer := infer(shapes)):
            answers[point] = answer
        return point in answers

    def moved(variable: int, size: int) -> Point:
        return (*start[:variable], size, *start[variable + 1 :])

    def is_free(variable: int) -> bool:
        size = start[variable]
        return any(
            is_taken(moved(variable, other)) for other in {size + 1, 2 * size, size // 2} - {size, 0, 1}
        )

    is_taken(start)
    if tied := frozenset(variable for variable in variables if not is_free(variable)):
        return Study(obstacles=tied)
    chance = random.Random(0)
    lines = [
        [point for size in _sizes(lowest[v], start[v], chance) if is_taken(point := moved(v, size))]
        for v in variables
    ]
    mixed = (tuple(_any_size(lines[v], chance)[v] for v in variables) for _ in range(4 * _MIXED_POINTS))
    list(islice(filter(is_taken, mixed), _MIXED_POINTS))

    def changing(part: Callable[[Answer], object]) -> list[int]:
        return [v for v in variables if any(part(answers[p]) != part(answers[start]) for p in lines[v])]

    if any(answer.kinds != answers[start].kinds for answer in answers.values()):
        return Study(obstacles=frozenset(changing(lambda answer: answer.kinds) or variables))
    formulas = []
    for index in range(len(answers[start].sizes)):
        causes = changing(lambda answer: answer.sizes[index])  # noqa: B023 - called at once
        uses = [sum(shape.count(Variable(v)) for shape in pattern) * (v in causes) for v in variables]
        samples = {point: answer.sizes[index] for point, answer in answers.items()}
        fitting = (each for each in _candidates(samples, uses) if all(each(p) == samples[p] for p in samples))
        if (formula := next(fitting, None)) is None:
            return Study(obstacles=frozenset(causes or variables))
        formulas.append(formula)
    return Study(tuple(formulas))


def _sizes(lowest: int, start: int, chance: random.Random) -> list[int]:
    """All small ones, round ones and their neighbours, and some at random."""
    round_ones = [factor << power for factor in (1, 3) for power in range(_LARGEST_POWER)]
    round_ones += [factor * 10**power for factor in (1, 2, 5) for power in range(8)]
    near = (size + step for size in (*round_ones, start, 2 * start) for step in (-1, 0, 1))
    large = (int(2 ** chance.uniform(10, _LARGEST_POWER)) for _ in range(_LARGE_SIZES))
    return sorted(size for size in {*range(_EVERY_SIZE_UP_TO), *near, *large} if size >= min(lowest, start))


def _any_size(line: Sequence[Point], chance: random.Random) -> Point:
    """Mostly small, so that many variables together still make a tensor that could exist."""
    return line[int(len(line) * chance.random() ** 2)]


def _candidates(samples: dict[Point, int], uses: Sequence[int]) -> Iterator[Formula]:
    first = next(iter(samples.values()))
    if not any(uses):
        yield Formula(first)
        return
    common = math.gcd(*(size - first for size in samples.values()))
    weightings = product(*(range(1, count + 1) if count else [0] for count in uses))
    for weights, is_product, step in product(
        islice(weightings, _MOST_WEIGHTINGS), (True, False), {1, common}
    ):
        rest = first % step
        pairs = [(_combined(p, weights, is_product), (size - rest) // step) for p, size in samples.items()]
        (least, bottom), (most, top) = min(pairs), max(pairs)
        for longest in (1, 64, 4096) if least < most else ():
            slope = Fraction(top - bottom, most - least).limit_denominator(longest)
            times, over = slope.numerator, slope.denominator
            plus = max(over * size - times * u for u, size in pairs)
            yield Formula(rest, weights, is_product, step, times, plus, over)


def _combined(values: Sequence[Any], weights: Sequence[int], is_product: bool) -> Any:
    terms = [value for value, weight in zip(values, weights, strict=True) for _ in range(weight)]
    return math.prod(terms) if is_product else sum(terms)
