"""Schemas, as torch's own parser reads them."""

import pytest
import torch

from opsbuild.call.runtime import Parameter, Signature
from opsbuild.call.wheel.schemas import obstacle, schemas_of

X, Y = Parameter("x", "aclTensor"), Parameter("y", "aclTensor")


def parsed(*parameters, outputs=(Y,)):
    signature = Signature("opdef", "Op", (*parameters, *(o for o in outputs if not o.is_in_place)), outputs)
    return torch._C.parse_schema(f"op{schemas_of(signature)['']}")


@pytest.mark.parametrize(
    ("kind", "default"),
    [
        ("int64_t", -3),
        ("float", -9.999999747378752e-06),
        ("float", 3.4028234663852886e38),
        ("bool", True),
        ("char", ""),
        ("char", "BSH"),
        ("aclIntArray", ()),
        ("aclIntArray", (1, -2)),
        ("aclFloatArray", (0.5, 2.0)),
        ("aclBoolArray", (True, False)),
    ],
)
def test_a_default_is_read_back_as_it_is(kind, default):
    expected = list(default) if isinstance(default, tuple) else default
    assert parsed(X, Parameter("a", kind, True, default=default)).arguments[1].default_value == expected


@pytest.mark.parametrize(
    ("kind", "default"), [("float", float("inf")), ("char", '") -> (\\'), ("char", "均值")]
)
def test_a_default_that_a_schema_cannot_hold_is_left_to_the_opdef(kind, default):
    argument = parsed(X, Parameter("a", kind, True, default=default)).arguments[1]
    assert (argument.default_value, argument.type.kind()) == (None, "OptionalType")


def test_what_changes_in_place_is_marked_and_not_returned():
    state = Parameter("state", "aclTensorList", is_in_place=True)
    cache = Parameter("cache", "aclTensor", is_optional=True, is_in_place=True)
    schema = parsed(state, X, cache, outputs=(state, Y, cache))
    assert [bool(each.alias_info and each.alias_info.is_write) for each in schema.arguments] == [
        True,
        False,
        True,
    ]
    assert [(str(each.type), each.alias_info) for each in schema.returns] == [("Tensor", None)]


def test_awkward_names_and_an_optional_input_before_a_needed_one():
    schema = parsed(
        Parameter("in", "aclTensor", True), X, Parameter("x", "int64_t"), Parameter("a-b", "bool")
    )
    assert [each.name for each in schema.arguments] == ["in_", "x", "x_", "a_b"]


def test_an_operator_in_place_avoids_the_names_that_torch_traces_it_with():
    state, mode = Parameter("state", "aclTensor", is_in_place=True), Parameter("mode", "int64_t")
    assert parsed(X, mode).arguments[1].name == "mode"
    schema = str(parsed(state, mode, outputs=(state,))).removeprefix("op")

    def add(tensor, amount):
        tensor += amount

    added = torch.library.custom_op("schemas::add", add, mutates_args=["state"], schema=schema)
    assert set(torch.library.opcheck(added, (torch.ones(2), 3)).values()) == {"SUCCESS"}


def test_an_input_that_the_api_takes_as_a_number_is_a_scalar():
    api = Signature("aclnn", "aclnnOp", (X, Parameter("fill", "aclScalar"), Y), (Y,))
    signature = Signature("opdef", "Op", (X, Parameter("fill", "aclTensor"), Y), (Y,), api)
    assert str(schemas_of(signature)[""]) == "(Tensor x, Scalar fill) -> Tensor"


def test_an_attribute_that_torch_has_no_type_for_is_named():
    signature = Signature("opdef", "Op", (X, Parameter("pads", "listListInt"), Y), (Y,))
    assert obstacle(signature) == "its attribute pads is a listListInt"
