"""`opsbuild -u`, through the op_api suite of a project that has stubs as upstream's."""

import json
from xml.etree import ElementTree

import pytest
from support.cli import opsbuild, replace_in, sample_project, write_files
from support.operators import checkout, operator
from support.programs import shell

import opsbuild as library
from opsbuild.builder import third_party
from opsbuild.builder.third_party import EIGEN, GTEST, JSON, ThirdParty
from opsbuild.testing.unit.assertions import Assertion, AssertionReader

STUBS = {
    "tests/ut/op_api/stub/opdev/make_op_executor.h": "#error written against CANN's internals\n",
    "tests/ut/op_api/stub/opdev/platform.h": (
        "namespace op { extern bool isNewChip; enum class SocVersion { OLD, NEW }; }\n"
    ),
    "tests/ut/op_api/stub/opdev/platform.cpp": "namespace op { bool isNewChip = false; }\n",
}
API = """#include "opdev/make_op_executor.h"
OP_TYPE_REGISTER(Halve);
aclnnStatus Halve(const aclTensor* x, int64_t* length, aclOpExecutor** result) {
    if (op::isNewChip) {
        return ACLNN_ERR_PARAM_INVALID;
    }
    if (x == nullptr) {
        return ACLNN_ERR_PARAM_NULLPTR;
    }
    auto owner = CREATE_EXECUTOR();
    aclOpExecutor* executor = owner.get();
    aclTensor* y = executor->AllocTensor(op::Shape(), x->GetDataType());
    INFER_SHAPE(Halve, OP_INPUT(x), OP_OUTPUT(y));
    *length = y->GetViewShape()[0];
    const aclnnStatus status = ADD_TO_LAUNCHER_LIST_AICORE(Halve, OP_INPUT(x), OP_OUTPUT(y));
    owner.ReleaseTo(result);
    return status;
}
"""
SHAPE = """#include "register/op_impl_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = gert::Shape{context->GetInputShape(0)->GetDim(0) / 2};
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Halve).InferShape(Infer);
"""
CASES = """#include <gtest/gtest.h>
#include <unistd.h>
#include "acl/acl.h"
#include "opdev/make_op_executor.h"
aclnnStatus Halve(const aclTensor* x, int64_t* length, aclOpExecutor** result);
struct Api : testing::Test {
    int64_t ten = 10, length = 0;
    aclTensor* x = aclCreateTensor(&ten, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &ten, 1, nullptr);
    aclOpExecutor* executor = nullptr;
};
TEST_F(Api, crashes) { EXPECT_EQ(ten, 10); abort(); }
TEST_F(Api, exits) { EXPECT_EQ(ten, 10); exit(0); }
TEST_F(Api, good_chip) { op::isNewChip = true; EXPECT_EQ(Halve(x, &length, &executor), 161002); }
TEST_F(Api, good_shape) { ASSERT_EQ(Halve(x, &length, &executor), 0); EXPECT_EQ(length, 5); }
TEST_F(Api, wrong) { EXPECT_EQ(length, 7) << "<&>" << op::SocVersion::NEW; }
TEST_F(Api, idle) { if (length) EXPECT_EQ(ten, 10); SUCCEED(); }
TEST_F(Api, launches) {
    aclInit(nullptr), aclrtSetDevice(0), Halve(x, &length, &executor);
    CommonOpExecutorRun(nullptr, 0, executor, nullptr);
}
#define SAME(a, b) ASSERT_EQ(a, b)
TEST_F(Api, pretends) { EXPECT_TRUE(true); EXPECT_FALSE(0); SAME(ten,
    ten); EXPECT_NEAR(1.0, 1.0, ten); }
TEST_F(Api, pretends_with_a_name) { bool ok = true; Halve(x, &length, &executor); EXPECT_TRUE(ok); }
TEST_F(Api, skips) { GTEST_SKIP(); }
TEST_F(Api, DISABLED_off) { FAIL(); }
TEST(Slow, hangs) { pause(); }
TEST(Memory, overruns) { char* volatile bytes = new char[4]; bytes[5] = 1; EXPECT_TRUE(bytes); }
struct Many : testing::TestWithParam<int> {};
TEST_P(Many, odd) { EXPECT_EQ(GetParam() % 2, 1); }
INSTANTIATE_TEST_SUITE_P(Numbers, Many, testing::Values(1, 2));
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("unit"), {"opsbuild.yaml": "", **STUBS})
    files = {"op_api/aclnn_halve.cpp": API, "op_host/halve_infershape.cpp": SHAPE}
    operator(root / "halve", {**files, "tests/ut/op_api/test_halve.cpp": CASES}, socs=["ascend950"])
    operator(root / "broken", {"tests/ut/op_api/test_a.cpp": "TEST(A, b) { mistake; }\n"})
    operator(root / "untested")
    return root


def rows(root, *flags, status, env=None):
    report = json.loads(
        opsbuild("test", "--opapi", "--json", *flags, cwd=root, status=status, env=env).stdout
    )
    return {entry["name"].removeprefix("opapi/"): entry for entry in report["results"]}


def test_each_case_gets_its_own_verdict(root, tmp_path):
    hiding = {"GTEST_TOTAL_SHARDS": "9", "GTEST_SHARD_INDEX": "1"}
    found = rows(root, "--gtest_filter=-Slow.*", "--junit", tmp_path / "j.xml", status=1, env=hiding)
    assert {name: entry["verdict"] for name, entry in found.items()} == {
        "Api.crashes": "failed",
        "Api.exits": "failed",
        "Api.good_chip": "verified",
        "Api.good_shape": "verified",
        "Api.wrong": "failed",
        "Api.idle": "ran",
        "Api.launches": "unsupported",
        "Api.pretends": "ran",
        "Api.pretends_with_a_name": "ran",
        "Api.skips": "skipped",
        "Api.DISABLED_off": "skipped",
        "Memory.overruns": "verified",
        "Numbers/Many.odd/0": "verified",
        "Numbers/Many.odd/1": "failed",
        "test_a.cpp": "failed",
        "untested": "skipped",
    }
    assert found["Api.good_shape"]["evidence"] == "2 assertions held, with launches stubbed"
    assert "test_halve.cpp:15" in found["Api.wrong"]["reason"]
    assert found["Api.wrong"]["reason"].endswith("<&>1")
    assert "mistake" in found["test_a.cpp"]["reason"]
    assert len(ElementTree.parse(tmp_path / "j.xml").findall(".//testcase")) == len(found)


@pytest.mark.parametrize(
    ("operands", "can_fail"),
    [
        (("1", "1"), False),
        (("2 + 0x2U", "-4.0f"), False),
        (("shape.GetDim(0)", "( shape.GetDim( 0 ) )"), False),
        (("ge::GRAPH_SUCCESS", "0"), False),
        (('"one"', '"two"'), False),
        (("!false",), False),
        (("(x->n == x->n) && true",), False),
        (("status == 0 || status != 0",), False),
        (("done || !done",), False),
        (("Check(x) || true",), False),
        (("(a) + (b)", "a) + (b"), True),
        (('Find("a")', 'Find("b")'), True),
        (("N", "8"), True),
        (("RUN_IT(1)", "0"), True),
        (("status", "ge::GRAPH_SUCCESS"), True),
        (("status == 0 || status == 1",), True),
        (("Check(x || true)",), True),
        (("true && x != nullptr",), True),
        ((), True),
    ],
)
def test_an_assertion_that_cannot_fail_is_told_by_its_text(operands, can_fail):
    assert Assertion(operands).can_fail == can_fail


@pytest.mark.parametrize(
    ("code", "can_fail"),
    [
        ("bool ok = true;", False),
        ("/* a\r\n b */ int ok{};\r\n Run(); ok = 1; std::cout << ok;", False),
        ("int two = 2; const auto ok = two * kSize > 3; Run(ok);", False),
        ("ge::graphStatus ok = ge::GRAPH_SUCCESS; // ok = Run();\n if (ok) Run();", False),
        ("bool ok = Run();", True),
        ("bool ok = true; if (Run()) ok = false;", True),
        ("bool ok = false; try { Run(); ok = true; } catch (...) {}", True),
        ("bool ok = true; ok &= Run();", True),
        ("bool ok = true; Run(ok);", True),
        ("bool ok = true; EXPECT_EQ(Run(&ok), 0);", True),
        ("bool ok = true; bool& same = ok; same = Run();", True),
        ("int first = 1; first = Run(); bool ok = first;", True),
        ("Checked ok = 1;", True),
        ("\n#define STEP ok = Run()\n bool ok = true; STEP;", True),
        ("bool ok = true; } void Check(bool ok) {", True),
    ],
)
def test_an_assertion_on_a_settled_variable_cannot_fail(tmp_path, code, can_fail):
    source = f"constexpr int kSize = 4;\nTEST(A, b) {{ {code}\nEXPECT_TRUE(ok); }}\n"
    (tmp_path / "test.cpp").write_bytes(source.encode())
    record = f"../test.cpp\t{source.count(chr(10))}\tok\t\n"
    assert bool(AssertionReader(tmp_path / "objects").read(record)) == can_fail


@pytest.mark.parametrize(
    ("code", "can_fail"),
    [
        ("TEST(A, b) { int got = Run(); auto wanted = got;", False),
        ("TEST(A, b) { int got = Run(); auto wanted = got; got = Run();", True),
        ("int got = 0; TEST(A, b) { auto wanted = got; Run();", True),
    ],
)
def test_a_comparison_with_a_copy_cannot_fail(tmp_path, code, can_fail):
    file = tmp_path / "test.cpp"
    file.write_text(f"{code} EXPECT_EQ(got, wanted); }}")
    assert bool(AssertionReader(tmp_path).read(f"{file}\t1\tgot\twanted\n")) == can_fail


def test_a_case_that_hangs_is_stopped(root):
    said = opsbuild("-u", "--ops=halve", "--gtest_filter=Slow.*", "--timeout=2", cwd=root, status=1)
    assert "was stopped after" in said.stderr


def test_running_nothing_is_green_only_if_that_was_asked_for(root):
    for flag in ("--ops=untested", "--gtest_filter=None.*"):
        assert "nothing was tested" in opsbuild("-u", "--ops=halve", flag, cwd=root, status=1).stderr
    assert "runs nothing" in opsbuild("--opapi_test", "--ops=halve", "--noexec", cwd=root).stderr
    assert "did not build" in opsbuild("-u", "--ops=broken", "--noexec", cwd=root, status=1).stderr
    assert list(rows(root, "--shard", "3/3", status=0)) == ["untested"]


def test_only_an_edited_source_is_compiled_again(root):
    def run():
        return library.test(root=root, ops="halve", unit="opapi", gtest_filter="*good*").ok

    def times():
        return {file.name: file.stat().st_mtime_ns for file in root.glob("build/*/unit/objects/*/*.o")}

    assert run()
    before, shape = times(), root / "halve/op_host/halve_infershape.cpp"
    replace_in(shape, "/ 2", "/ 5")
    assert not run()
    assert [name for name, time in times().items() if time != before[name]] == ["halve_infershape.o"]
    replace_in(shape, "/ 5", "/ 2")


def test_coverage_shows_the_line_that_no_case_reached(root):
    said = opsbuild("-u", "--opapi", "--cov", "--ops=halve", "--gtest_filter=*good*", cwd=root).stdout
    assert "never ran:    halve/op_api/aclnn_halve.cpp:8\n" in said


@pytest.mark.exhaustive
def test_asan_finds_an_overrun(root):
    found = rows(root, "--ops=halve", "--asan", "--gtest_filter=Memory.*:*good_shape", status=1)
    assert "heap-buffer-overflow" in found["Memory.overruns"]["reason"]
    assert found["Api.good_shape"]["verdict"] == "verified"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("test --noexec", "Add --unit"),
        ("test --unit --sweep 3", "Drop --sweep"),
        ("-u --opgraph", "graph compiler"),
        ("-u --valgrind", "use --asan"),
        ("-u --cann_3rd_lib_path=absent", "is not a folder"),
    ],
)
def test_what_cannot_be_honoured_is_refused(root, line, message):
    assert message in opsbuild(*line.split(), cwd=root, status=2).stderr


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("tests/ut/common/faker.cpp", ["lender", "other", "user"]),
        ("lender/op_api/lend.cpp", ["lender", "user"]),
        ("lender/op_host/lender_infershape.cpp", ["lender", "user"]),
        ("other/tests/ut/op_api/test_other.cpp", ["other"]),
    ],
)
def test_changed_follows_helpers_and_borrowed_code(tmp_path, edited, affected):
    lent = {
        "op_api/lend.h": "",
        "op_api/lend.cpp": "INFER_SHAPE(Lender);",
        "op_host/lender_infershape.cpp": "",
    }
    operator(tmp_path / "lender", lent)
    operator(tmp_path / "user", {"op_api/aclnn_user.cpp": '#include "lender/op_api/lend.h"\n'}, ["ascend950"])
    operator(tmp_path / "other")
    write_files(tmp_path, {"opsbuild.yaml": ""})
    for command in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m start"):
        shell("git", *command.split(), cwd=tmp_path)
    write_files(tmp_path, {edited: "// Edited.\n"})
    assert sorted(rows(tmp_path, "--changed", "HEAD", status=0)) == affected


def test_a_stale_file_fails_only_if_the_checkout_builds_it(tmp_path):
    tests = operator(checkout(tmp_path) / "math/stale") / "tests/ut/op_api"
    write_files(tmp_path, STUBS)
    write_files(tests, {"test_aclnn_stale.cpp": "TEST(A, b) { mistake; }\n"})
    assert rows(tmp_path, status=1)["test_aclnn_stale.cpp"]["verdict"] == "skipped"
    write_files(tests, {"CMakeLists.txt": "add_modules_ut_sources(UT_NAME api)\n"})
    assert rows(tmp_path, status=1)["test_aclnn_stale.cpp"]["verdict"] == "failed"
    opsbuild("clean", cwd=tmp_path)
    assert not (tmp_path / "build").exists()


def test_an_api_may_lie_in_a_dependency_whose_shapes_use_the_toolkits_header(tmp_path):
    root = write_files(checkout(tmp_path), STUBS)
    write_files(root, {"common/inc/op_host/infershape_reduce_util.h": "#error the toolkit's comes first\n"})
    lent = {
        "CMakeLists.txt": "add_library(demo_infer_obj OBJECT op_host/halve_infershape.cpp)\n"
        "target_include_directories(demo_infer_obj PRIVATE $ENV{ASCEND_HOME_PATH}/pkg_inc)\n",
        "op_api/aclnn_both.cpp": f'#include "../../front/op_api/aclnn_front.h"\n{API}',
        "op_host/halve_infershape.cpp": f'#include "op_host/infershape_reduce_util.h"\n{SHAPE}',
    }
    operator(root / "math/halve", lent)
    front = {
        "CMakeLists.txt": "set(front_depends halve)\n",
        "op_api/aclnn_front.h": "",
        "tests/ut/op_api/test_aclnn_front.cpp": CASES.replace(
            "EXPECT_EQ(length, 5)", "EXPECT_EQ(length, Five())"
        ).replace("struct Api", "int Five();\nstruct Api"),
        "tests/ut/op_api/test_aclnn_front_stub.cpp": "int Five() { return 5; }\n",
    }
    operator(root / "math/front", front)
    found = rows(root, "--ops=front", "--gtest_filter=*good_shape", status=0)
    assert found["Api.good_shape"]["verdict"] == "verified"


def test_packages_come_from_the_users_folder_or_are_named(root, tmp_path, monkeypatch):
    headers = {"json/include": JSON, "eigen-5.0.0": EIGEN, "googletest-1.14.0/googletest/include": GTEST}
    write_files(tmp_path, {f"{folder}/{package.header}": "" for folder, package in headers.items()})
    for folder, package in headers.items():
        assert ThirdParty(tmp_path).flags(package) == [f"-isystem{tmp_path / folder}"]
    monkeypatch.setattr(third_party, "SYSTEM_PREFIXES", ())
    monkeypatch.setattr("sys.prefix", str(root))
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    with pytest.raises(library.OpsbuildError, match="need gtest") as raised:
        library.test(root=root, unit=True)
    assert "apt install libgtest-dev" in raised.value.hint


VALUES = """#include <gtest/gtest.h>
#include "acl/acl.h"
#include "aclnn_add_example.h"
TEST(Add, doubles) {
    ASSERT_EQ(aclInit(nullptr) | aclrtSetDevice(0), 0);
    int64_t count = 8;
    float values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    void* memory[2];
    aclTensor* tensors[2];
    for (int index : {0, 1}) {
        aclrtMalloc(&memory[index], sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
        tensors[index] =
            aclCreateTensor(&count, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &count, 1, memory[index]);
    }
    aclrtMemcpy(memory[0], sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    ASSERT_EQ(aclnnAddExampleGetWorkspaceSize(tensors[0], tensors[0], tensors[1], &bytes, &executor), 0);
    if (bytes) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    ASSERT_EQ(aclnnAddExample(workspace, bytes, executor, nullptr), 0);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values, sizeof values, memory[1], sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    EXPECT_EQ(values[6], 14);
}
"""


def test_without_stubs_the_kernel_runs(tmp_path):
    write_files(sample_project(tmp_path), {"ops/add_example/tests/ut/op_api/test_values.cpp": VALUES})
    row = rows(tmp_path, "--ops=add_example", status=0)["Add.doubles"]
    assert (row["verdict"], row["kernels"]) == ("verified", 1)
