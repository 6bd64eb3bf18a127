"""The formulas that torch's compiler is given, against inference functions that are written here."""

import math
import random

import pytest

from opsbuild.call.wheel.formulas import Answer, Variable, filled, study

A, B, C = map(Variable, range(3))


def studied(pattern, start, infer):
    def answer(shapes):
        shape = infer(*shapes)
        return None if shape is None else Answer((("float32", len(shape)),), tuple(shape))

    return study(pattern, start, (2,) * len(start), answer)


@pytest.mark.parametrize(
    ("pattern", "start", "infer"),
    [
        pytest.param(((A, B),), (4, 9), lambda x: x[::-1], id="transposed"),
        pytest.param(((A, B, 3),), (4, 9), lambda x: [math.prod(x)], id="flattened"),
        pytest.param(((A, A),), (4,), lambda x: [math.prod(x)], id="square"),
        pytest.param(((A, 8), (B, 8), (A, 8)), (4, 9), lambda *xs: [sum(x[0] for x in xs), 8], id="joined"),
        pytest.param(((A,),), (100,), lambda x: [-(-x[0] // 128)], id="blocks"),
        pytest.param(((A,),), (100,), lambda x: [-(-x[0] // 16) * 16 + 1], id="aligned"),
        pytest.param(((A,),), (20,), lambda x: [(x[0] - 5) // 3 + 1] if x[0] >= 5 else None, id="window"),
        pytest.param(((A, B),), (3, 64), lambda x: None if x[1] % 2 else [x[0], x[1] // 2], id="halved"),
        pytest.param(((A, B, C),), (2, 3, 4), lambda x: [x[0] * x[1], x[2] + 1, 7], id="several"),
    ],
)
def test_a_formula_holds_for_sizes_that_were_never_tried(pattern, start, infer):
    found = studied(pattern, start, infer)
    assert not found.obstacles
    chance = random.Random(1)
    for _ in range(200):
        point = [2 * chance.randrange(3, 10**6) for _ in start]
        assert [formula(point) for formula in found.formulas] == list(infer(*filled(pattern, point)))


@pytest.mark.parametrize(
    "infer",
    [
        pytest.param(lambda x: [x[0], min(x[1], 100_000)], id="capped far away"),
        pytest.param(lambda x: [x[0], 3 if x[1] == 777 else x[1]], id="one small exception"),
        pytest.param(lambda x: [x[0], 3 if x[1] == 8192 else x[1]], id="one round exception"),
        pytest.param(lambda x: [x[0], x[1].bit_length()], id="logarithm"),
        pytest.param(lambda x: [x[0]] if x[1] > 5000 else x, id="another rank"),
        pytest.param(lambda x: x if x[1] == 9 else None, id="no other size is taken"),
    ],
)
def test_only_the_size_that_no_formula_follows_is_given_up(infer):
    assert studied(((A, B),), (4, 9), infer).obstacles == {1}


def test_a_rule_that_needs_two_sizes_to_be_large_is_noticed():
    assert studied(((A, B),), (4, 9), lambda x: [x[0] + (min(x) > 50), x[1]]).obstacles
