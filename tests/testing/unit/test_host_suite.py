"""`opsbuild -u --ophost`, in a project of one's own and in a checkout."""

import json
import re

from support.cli import REPOSITORY, opsbuild, replace_in, sample_project, write_files
from support.operators import checkout, operator

MANUAL = REPOSITORY / "docs/how-to/unit-tests.md"
SHAPE = """#include "register/op_impl_registry.h"
#include "halving.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = gert::Shape{Half(context->GetInputShape(0)->GetDim(0))};
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Halve).InferShape(Infer);
"""
SHARED_PRODUCT = """matmul_tiling::MultiCoreMatmulTiling tiler;
TCubeTiling cube;
tiler.SetDim(2), tiler.SetShape(64, 64, 64), tiler.GetTiling(cube);"""
MAIN = """#include <gtest/gtest.h>
#include "base/registry/op_impl_space_registry_v2.h"
// Loads libnot_this_one.so
int main(int argc, char** argv) {
    const std::string file = getenv("BUILD_PATH") + std::string("/tests/ut/op_host/libophost_demo_ut.so");
    auto registry = std::make_shared<gert::OpImplSpaceRegistryV2>();
    registry->AddSoToRegistry(gert::OppSoDesc({file.c_str()}, "demo"));
    gert::DefaultOpImplSpaceRegistryV2::GetInstance().SetSpaceRegistry(registry);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
"""
HELPER = """#include "op_infer_shape_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
long InferredLength(const char* type, long length) {
    gert::Tensor x({{length}, {length}}, {}, ge::DT_FLOAT);
    auto holder = gert::OpInferShapeContextBuilder().OpType(type).IONum(1, 1).InputTensors({&x}).Build();
    auto registry = gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry();
    registry->GetOpImpl(type)->infer_shape(holder.GetContext());
    return holder.GetContext()->GetOutputShape(0)->GetDim(0);
}
"""
SHAPE_TEST = '#include "lengths.h"\nTEST(Halve, shape) { EXPECT_EQ(InferredLength("Halve", 10), 5); }\n'
SIBLING_TEST = 'TEST(Halve, sibling) { EXPECT_EQ(InferredLength("QuarterV2", 12), 3); }\n'
TILING = """#include "register/op_impl_registry.h"
IMPL_OP_OPTILING(Bare).Tiling([](gert::TilingContext*) -> ge::graphStatus { return 7; });
"""
TILING_TEST = """#include "base/registry/op_impl_space_registry_v2.h"
TEST(Bare, tiles) {
    auto registry = gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry();
    EXPECT_EQ(registry->GetOpImpl("Bare")->tiling(nullptr), 7);
}
"""
BROKEN = "TEST(Stale, one) { mistake; }\n"
REGISTER = (
    "add_modules_ut_sources(UT_NAME ${OP_%s_MODULE_NAME} MODE PRIVATE DIR ${CMAKE_CURRENT_SOURCE_DIR})\n"
)


def rows(root, status):
    report = json.loads(opsbuild("test", "--ophost", "--json", cwd=root, status=status).stdout)
    return {entry["name"].removeprefix("ophost/"): entry for entry in report["results"]}


def test_the_manuals_tiling_test_passes_until_the_tiling_is_wrong(tmp_path):
    folder = sample_project(tmp_path) / "ops/add_example"
    [text] = re.findall(r"```cpp\n(// tests/ut/op_host/.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    write_files(folder, {text.split()[1]: text})
    command = ("-u", "--ophost", "--ops=add_example")
    assert "1 verified" in opsbuild(*command, cwd=tmp_path).stdout

    replace_in(folder / "op_host/add_example_tiling.cpp", "GetCoreNumAiv()", "GetCoreNumAiv() - 1")
    failed = opsbuild(*command, cwd=tmp_path, status=1)
    assert "1 failed" in failed.stdout
    assert "Matmul" not in failed.stderr

    test = folder / text.split()[1]
    replace_in(test, "#include <gtest/gtest.h>", '#include <gtest/gtest.h>\n#include "tiling/tiling_api.h"')
    replace_in(test, "    fe::PlatFormInfos platform;", f"{SHARED_PRODUCT} fe::PlatFormInfos platform;")
    failed = opsbuild(*command, cwd=tmp_path, status=1)
    assert "is not CANN's" in failed.stderr and "Matmul's block sizes" in failed.stderr


def test_a_checkout_uses_its_own_main_helpers_and_registrations(tmp_path):
    shared = {
        "common/inc/halving.h": "long Half(long length);\n",
        "common/src/halving.cpp": "long Half(long length) { return length / 2; }\n",
        "tests/ut/op_host/test_op_host_main.cpp": MAIN,
        "tests/ut/common/lengths.h": "long InferredLength(const char* type, long length);\n",
        "tests/ut/common/lengths.cpp": HELPER,
        "tests/ut/common/unused.h": "",
        "tests/ut/common/unused.cpp": "#error no test includes its header\n",
    }
    root = write_files(checkout(tmp_path), shared)
    files = {
        "op_host/halve_infershape.cpp": SHAPE,
        "op_host/halve_tiling.cpp": "#error shape tests need no tiling\n",
        "tests/ut/op_host/test_halve_infershape.cpp": SHAPE_TEST + SIBLING_TEST,
        "tests/ut/op_host/test_halve_tiling.cpp": BROKEN,
        "tests/ut/op_host/arch35/test_halve_tiling_arch35.cpp": BROKEN,
        "tests/ut/op_host/CMakeLists.txt": 'if(ASCEND_COMPUTE_UNIT STREQUAL "ascend950")\n'
        f"{REGISTER % 'TILING'}endif()\n",
    }
    operator(root / "math/halve", files, socs=["ascend950"])
    quarter = SHAPE.replace("(Halve)", "(QuarterV2)").replace("{Half(", "{Half(Half(").replace("))}", ")))}")
    operator(root / "math/quarter_v2", {"op_host/quarter_v2_infershape.cpp": quarter})
    without_definition = {
        "CMakeLists.txt": "",
        "op_api/aclnn_bare.cpp": '#include "bare.h"\n',
        "op_api/bare.cpp": '#include "bare.h"\n#error host tests need no API\n',
        "op_api/bare.h": "",
        "op_kernel/bare.h": "",
        "op_host/bare_tiling.cpp": f'#include "../op_kernel/bare.h"\n{TILING}',
        "tests/ut/op_host/test_bare_tiling.cpp": TILING_TEST,
    }
    write_files(root / "math/bare", without_definition)
    stale = {f"tests/ut/op_host/test_old_{kind}.cpp": BROKEN for kind in ("infershape", "tiling")}
    operator(
        root / "math/old",
        {**stale, "op_host/old_infershape.cpp": "", "tests/ut/op_host/CMakeLists.txt": REGISTER % "TILING"},
    )

    found = rows(root, status=1)
    assert {name: entry["verdict"] for name, entry in found.items()} == {
        "Bare.tiles": "verified",
        "Halve.shape": "verified",
        "Halve.sibling": "verified",
        "quarter_v2": "skipped",
        "test_halve_tiling.cpp": "skipped",
        "test_old_infershape.cpp": "skipped",
        "test_old_tiling.cpp": "failed",
    }
    assert "leaves it out" in found["test_old_infershape.cpp"]["reason"]

    replace_in(root / "common/src/halving.cpp", "/ 2", "/ 3")
    assert rows(root, status=1)["Halve.shape"]["verdict"] == "failed"
