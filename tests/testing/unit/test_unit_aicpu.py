"""The op_kernel_aicpu suite, on a kernel and helpers of our own."""

import json

import pytest
from support.cli import opsbuild, replace_in, write_files

KERNEL = """#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "log.h"
#include "scaling.h"
#include "utils/kernel_util.h"
namespace aicpu {
static const char* const kAbove = "Above";
// Keeps the values above `limit`, times each of `factors`.
struct Above : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override {
        KERNEL_HANDLE_ERROR(NormalCheck(ctx, 1, 1))
        if (ctx.Input(0)->GetDataType() != DT_FLOAT) return KERNEL_STATUS_PARAM_INVALID;
        const float* x = static_cast<float*>(ctx.Input(0)->GetData());
        float* y = static_cast<float*>(ctx.Output(0)->GetData());
        int64_t kept = 0;
        for (uint64_t at = 0; at < ctx.Input(0)->GetDataSize() / sizeof(float); ++at) {
            if (x[at] <= ctx.GetAttr("limit")->GetFloat()) continue;
            y[kept] = x[at];
            for (int64_t factor : ctx.GetAttr("factors")->GetListInt()) Scale(y[kept], factor);
            ++kept;
        }
        ctx.Output(0)->GetTensorShape()->SetDimSizes({kept});
        return KERNEL_STATUS_OK;
    }
};
REGISTER_CPU_KERNEL(kAbove, Above);
}
"""
CASES = """#include <fstream>
#include "gtest/gtest.h"
#define private public
#include "node_def_builder.h"
#undef private
#include "cpu_kernel_register.h"
#include "fwk_adpt_struct.h"
#include "utils/running.h"
using namespace aicpu;
static_assert(offsetof(FWKAdapter::ResultSummary, raw_data_size) == 24);
struct Node : testing::Test {
    float x[4] = {1, 5, 2, 7}, y[4] = {};
    std::shared_ptr<NodeDef> node = CpuKernelUtils::CreateNodeDef();
    NodeDefBuilder Describe(const char* type = "Above", DataType dtype = DT_FLOAT) {
        return NodeDefBuilder(node.get(), "one", type)
            .Input({"x", dtype, {2, 2}, x}).Output({"y", dtype, {4}, y})
            .Attr("limit", 2.5).Attr("factors", std::vector<int64_t>{2, 5});
    }
};
TEST_F(Node, values) {
    Describe();
    EXPECT_EQ(RunNode(node.get()), KERNEL_STATUS_OK);
    EXPECT_EQ(std::vector<float>(y, y + 4), (std::vector<float>{50, 70, 0, 0}));
    EXPECT_EQ(node->MutableOutputs(0)->GetTensorShape()->GetDimSizes(), std::vector<int64_t>{2});
}
TEST_F(Node, status) {
    Describe();
    EXPECT_EQ(RunNode(node.get()), KERNEL_STATUS_OK);
    if (y[0] != 50) std::cout << "output[0] = " << y[0] << ", expect_output[0] = 50" << std::endl;
}
TEST_F(Node, shape) {
    Describe();
    RunNode(node.get());
    EXPECT_EQ(node->MutableOutputs(0)->NumElements(), 2);
    if (y[1] != 70) std::cout << "output[1] = " << y[1] << ", expect_output[1] = 70" << std::endl;
}
void Succeeds(NodeDef* node) { const auto code = RunNode(node); ASSERT_TRUE(code == 0); }
TEST_F(Node, helped) { Describe(); Succeeds(node.get()); EXPECT_EQ(x[1], 5); }
TEST_F(Node, direct) {
    Describe();
    CpuKernelContext ctx(HOST);
    ctx.Init(node.get());
    EXPECT_EQ(CpuKernelRegister::Instance().GetCpuKernel("Above")->Compute(ctx), 0);
}
template <typename T> bool IsSpecial() { return false; }
TEST(Helper, special) { EXPECT_TRUE(IsSpecial<float>()); }
TEST(Cores, lost) {
    CpuKernelContext ctx(HOST);
    ctx.device_ = nullptr;
    EXPECT_EQ(CpuKernelUtils::ParallelFor(ctx, 4, 1, nullptr), KERNEL_STATUS_INNER_ERROR);
}
TEST_F(Node, refusal) {
    Describe("Above", DT_INT32);
    EXPECT_EQ(RunNode(node.get()), KERNEL_STATUS_PARAM_INVALID);
}
TEST_F(Node, null) {
    Describe();
    node->MutableOutputs(0)->SetData(nullptr);
    EXPECT_EQ(RunNode(node.get()), KERNEL_STATUS_PARAM_INVALID);
}
TEST_F(Node, misnamed) { Describe("Abov"); EXPECT_NE(RunNode(node.get()), 0); }
TEST_F(Node, attributes) {
    Describe().Attr("limit", 9.0).Attr("count", 3).Attr("box", {4, 5}, "shape");
    auto attributes = node->Attrs();
    EXPECT_EQ(attributes["limit"]->GetFloat(), 2.5);
    EXPECT_EQ(attributes["count"]->GetInt(), 3);
    EXPECT_FALSE(attributes["count"]->GetBool());
    EXPECT_EQ(attributes["box"]->GetTensorShape()->NumElements(), 20);
    EXPECT_EQ(CpuKernelUtils::GetTensorName(node->MutableInputs(0).get()), "x");
    EXPECT_EQ(node->MutableInputs(1), nullptr);
}
TEST(Data, found) {
    EXPECT_EQ(std::ifstream("../../../../above/tests/ut/op_kernel_aicpu/data.txt").get(), '7');
}
"""
FILES = {
    "opsbuild.yaml": "",
    "above/op_kernel_aicpu/above_aicpu.cpp": KERNEL,
    "above/op_kernel_aicpu/above.json": '{"Above": {}}',
    "above/tests/ut/op_kernel_aicpu/test_above.cpp": CASES,
    "above/op_api/log.h": "#error the toolkit's comes first\n",
    "above/op_api/log.cpp": "#error this is host code\n",
    "common/inc/scaling.h": "void Scale(float& value, long factor);\n",
    "common/src/common/scaling.cpp": "void Scale(float& value, long factor) { value *= factor; }\n",
    "above/tests/ut/op_kernel_aicpu/data.txt": "7",
    "tests/ut/op_kernel_aicpu/utils/special.cpp": "template <typename T> bool IsSpecial();\n"
    "template <> bool IsSpecial<float>() { return true; }\n",
    "tests/ut/op_kernel_aicpu/utils/running.h": "uint32_t RunNode(aicpu::NodeDef* node);\n",
    "tests/ut/op_kernel_aicpu/utils/running.cpp": """#include "cpu_kernel_register.h"
uint32_t RunNode(aicpu::NodeDef* node) {
    aicpu::CpuKernelContext ctx(aicpu::HOST);
    ctx.Init(node);
    return aicpu::CpuKernelRegister::Instance().RunCpuKernel(ctx);
}
""",
}

NO_VALUE = "it checks no value: it also passes when its kernel does nothing and succeeds"


def results(root, status):
    shown = opsbuild("test", "--opkernel_aicpu", "--json", cwd=root, status=status)
    return {entry["name"].partition(".")[2]: entry for entry in json.loads(shown.stdout)["results"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("aicpu"), FILES)


@pytest.fixture(scope="module")
def tested(root):
    return results(root, status=0)


@pytest.mark.parametrize(
    ("name", "verdict", "reason"),
    [
        ("values", "verified", ""),
        ("status", "ran", NO_VALUE),
        ("helped", "ran", NO_VALUE),
        ("direct", "ran", NO_VALUE),
        ("shape", "verified", ""),
        ("refusal", "verified", ""),
        ("misnamed", "ran", "no kernel is registered as Abov"),
        ("attributes", "verified", ""),
        ("found", "verified", ""),
        ("lost", "verified", ""),
        ("special", "verified", ""),
        ("null", "verified", ""),
    ],
)
def test_verdicts(tested, name, verdict, reason):
    assert (tested[name]["verdict"], tested[name]["reason"]) == (verdict, reason)


@pytest.mark.usefixtures("tested")
def test_a_wrong_kernel_fails(root):
    replace_in(root / "above/op_kernel_aicpu/above_aicpu.cpp", "y[kept] = x[at]", "y[kept] = -x[at]")
    failed = {name: e["reason"] for name, e in results(root, status=1).items() if e["verdict"] == "failed"}
    assert failed.keys() == {"values", "status", "shape"}
    assert "a comparison that failed: output[0] = -50" in failed["status"]
