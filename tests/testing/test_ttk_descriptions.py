"""What the tiling function sees of a row's tensors, and what is built for rows."""

import json

import numpy as np
import pytest
from support.cli import opsbuild, write_files

from opsbuild.call.arguments import make_call
from opsbuild.call.descriptions import Description
from opsbuild.call.exchange import write_call
from opsbuild.call.signature import Parameter, Signature
from opsbuild.errors import UsageError

DEFINITION = """#include "register/op_def_registry.h"
namespace ops {
struct Mirror : OpDef {
    explicit Mirror(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_COMPLEX32}).FormatList({ge::FORMAT_ND});
        Input("n").DataTypeList({ge::DT_INT32}).FormatList({ge::FORMAT_ND}).ValueDepend(OPTIONAL);
        Output("y").DataType({ge::DT_FLOAT16, ge::DT_COMPLEX32}).FormatList({ge::FORMAT_ND});
        Output("seen").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Mirror);
}
"""
TILING = """#include "../op_kernel/seen.h"
#include "register/op_impl_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const auto *x = context->GetInputDesc(0), *y = context->GetOutputDesc(0);
    const auto* shape = context->GetInputShape(0);
    const int64_t count = shape->GetStorageShape().GetShapeSize();
    *context->GetTilingData<Seen>() = {
        {x->GetStorageFormat(), x->GetOriginFormat(), y->GetStorageFormat(), y->GetDataType(), count,
         shape->GetOriginShape().GetDim(0), context->GetInputTensor(1)->GetData<int32_t>()[0]},
        count * ge::GetSizeByDataType(x->GetDataType())};
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Mirror).Tiling(Tile);
"""
KERNEL = """#include "kernel_operator.h"
#include "seen.h"
extern "C" __global__ __aicore__ void mirror(GM_ADDR x, GM_ADDR, GM_ADDR y, GM_ADDR seen, GM_ADDR,
                                            GM_ADDR at) {
    REGISTER_TILING_DEFAULT(Seen);
    GET_TILING_DATA(data, at);
    for (int64_t byte = 0; byte < data.bytes; ++byte) y[byte] = x[byte];
    for (int fact = 0; fact < 7; ++fact) reinterpret_cast<__gm__ int64_t*>(seen)[fact] = data.facts[fact];
}
"""
GOLDEN = """import numpy as np
__golden__ = {"kernel": {"mirror": "mirror"}}
def mirror(x, n, *, facts, told, input_dtypes, input_ori_shapes, input_ori_formats, **kwargs):
    assert [input_dtypes[0], input_ori_formats[0], input_ori_shapes[0], list(x.shape)] == told
    return x, np.array(facts)
"""
# The numbers are those of ge::Format and ge::DataType.
ROWS = {
    "blocked": (
        *("(1,2,1,1,16)", "float16", "NC1HWC0", "(20,1,1,1)", "NCHW"),
        *([3, 0, 3, 1, 32, 20, 9], [1, 2, 1, 1, 16]),
    ),
    "plain": ("(2,3,1,1)", "float16", "NHWC", "(2,3,1,1)", "NHWC", [1, 1, 1, 1, 6, 2, 9], [2, 3, 1, 1]),
    "complex": ("(5,3)", "complex32", "ND", "(5,3)", "ND", [2, 2, 2, 33, 15, 5, 9], [5, 3, 2]),
}
HEADER = (
    "testcase_name;op_name;input_shapes;input_dtypes;input_formats;input_ori_shapes;input_ori_formats;"
    "output_shapes;output_dtypes;output_formats;attributes\n"
)


def line(name, shape, dtype, layout, original, original_layout, facts, array):
    told = f"['{dtype}', '{original_layout}', {original}, {array}]"
    return (
        f"{name};mirror;({shape},());('{dtype}','int32');('{layout}','ND');({original},());"
        f"('{original_layout}','ND');({shape},(7,));('{dtype}','int64');('{layout}','ND');"
        f"{{'n': 9, 'facts': {facts}, 'told': {told}}}\n"
    )


def test_tensors_arrive_as_written_and_no_api_is_built_unless_examples_may_need_it(tmp_path):
    files = {
        "op_host/mirror_def.cpp": DEFINITION,
        "op_host/mirror_tiling.cpp": TILING,
        "op_kernel/seen.h": "#pragma once\n#include <stdint.h>\nstruct Seen { int64_t facts[7], bytes; };\n",
        "op_kernel/mirror.cpp": KERNEL,
        "op_api/aclnn_mirror.cpp": "#error the API is built\n",
        "tests/assets/golden.py": GOLDEN,
        "tests/st/ttk_kernel_mirror.csv": HEADER + "".join(line(name, *row) for name, row in ROWS.items()),
    }
    write_files(tmp_path / "mirror", files)
    command = ("test", "--root", tmp_path, "--json")
    results = json.loads(opsbuild(*command, "--examples", "none", status=None).stdout)["results"]
    assert [(each["verdict"], each["reason"]) for each in results] == [("verified", "")] * len(ROWS)
    assert "the API is built" in opsbuild(*command, status=1).stdout


def test_cann_is_not_given_a_tensor_that_it_would_take_for_another(tmp_path):
    x = Parameter("x", "aclTensor")
    signature = Signature("opdef", "Mirror", (x,), ())
    plain, blocked = (
        make_call(signature, {"x": np.ones(16)}, descriptions={x: [Description(name, "NCHW")]})
        for name in ("NCHW", "NC1HWC0")
    )
    write_call(plain, tmp_path / "plain")
    assert json.loads((tmp_path / "plain/call.json").read_text())["descriptions"] == []
    with pytest.raises(UsageError, match="cannot give x a private format"):
        write_call(blocked, tmp_path / "blocked")
