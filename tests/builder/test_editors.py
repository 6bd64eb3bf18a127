"""build/compile_commands.json, as clangd reads it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support.cann import make_cann
from support.cli import REPOSITORY, opsbuild, replace_in, sample_project, write_files
from support.projects import KERNEL_LAUNCH, NEWER_MSOPGEN, OLDER_MSOPGEN, inside, operator

needs_clangd = pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")

# Its tiling struct comes from the host, and its headers lean on what was included before them.
OLDER = {
    "op_host/older_def.cpp": """#include "register/op_def_registry.h"
namespace ops {
static const std::vector<ge::DataType> kTypes = {ge::DT_BF16, ge::DT_FLOAT};
struct Older : OpDef {
    explicit Older(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType(kTypes).FormatList({ge::FORMAT_NCHW});
        Input("index").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).Follow("x");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Older);
}
""",
    "op_host/older_tiling.cpp": '#include "register/tilingdata_base.h"\n#include "older_tiling.h"\n',
    "op_host/older_tiling.h": """namespace optiling {
constexpr int kCores = 48;
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(OlderTiling)
TILING_DATA_FIELD_DEF_ARR(uint32_t, kCores, lengths);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Older, OlderTiling)
REGISTER_TILING_DATA_CLASS(Twin, OlderTiling)
}
""",
    "op_kernel/older.cpp": """#include "kernel_operator.h"
#include "../add_example/add_example_tiling_data.h"
#include "steps.h"
static_assert(std::is_same_v<DTYPE_Y, bfloat16_t> && std::is_same_v<DTYPE_INDEX, int64_t>);
static_assert(ORIG_DTYPE_X == DT_BF16 && FORMAT_X == FORMAT_NCHW && sizeof(OlderTiling::lengths) == 192);
extern "C" __global__ __aicore__ void older(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR w, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
#if TILING_KEY_VAR == 7
    Step(data, {});
#else
#error no such key
#endif
}
""",
    "op_kernel/steps.h": """__aicore__ inline float Step(const OlderTiling& data, AddExampleTilingData) {
    AscendC::LocalTensor<DTYPE_X> local;
    return data.inner.scale;
}
""",
}
# It has no tiling code of its own.
TWIN = {
    "op_host/CMakeLists.txt": "add_modules_sources(OPTYPE twin ACLNNTYPE aclnn DEPENDENCIES older)\n",
    "op_host/twin_def.cpp": OLDER["op_host/older_def.cpp"].replace("Older", "Twin"),
    "op_kernel/twin.cpp": """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void twin(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR w, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    *(__gm__ float*)y = data.inner.scale;
}
""",
}
FAILING = ("build", "--ops", "older", "--host-option=-fno-such-flag")
OURS = sorted(
    str(file.relative_to(REPOSITORY))
    for file in (REPOSITORY / "ops").rglob("*")
    if file.suffix in (".h", ".cpp", ".asc") and file.parent.name != "examples"
)


def errors(root, name):
    result = subprocess.run(
        # On the lines that are named, it also tries out its refactorings, and some always fail.
        ["clangd", f"--check={root / name}", "--check-lines=99999", "--log=error", "--enable-config=false"],
        capture_output=True,
        text=True,
    )
    assert bool(result.returncode) == bool(result.stderr), result.stderr
    return result.stderr


def database(root):
    rows = json.loads((root / "build/compile_commands.json").read_text())
    return {str(Path(row["file"]).relative_to(root)): row["arguments"] for row in rows}


def flags(root, name):
    (file,) = (word[1:] for word in database(root)[name] if word.startswith("@"))
    return Path(file).read_text().splitlines()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Only one program is built."""
    root = sample_project(tmp_path_factory.mktemp("editors") / "a 项目", without=())
    write_files(root, inside("ops/older", OLDER) | inside("ops/twin", TWIN))
    opsbuild("build", "--ops", "dump_add", cwd=root)
    return root


@needs_clangd
@pytest.mark.parametrize("name", [*OURS, *inside("ops/older", OLDER), "ops/twin/op_kernel/twin.cpp"])
def test_clangd_reports_no_error(root, name):
    assert name in database(root)
    assert errors(root, name) == ""


@needs_clangd
@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("ops/older/op_kernel/steps.h", "inner.scale", "inner.scael", "no member named 'scael'"),
        ("ops/add_example/op_kernel/add_example.h", "GetBlockIdx", "GetBlokIdx", "'GetBlokIdx'"),
        ("ops/add_example/op_host/add_example_tiling.cpp", "SetBlockDim(", "SetBlocks(", "'SetBlocks'"),
        ("ops/dump_add/dump_add.asc", ">>>(", ">>>(1, 2, ", "too many arguments"),
    ],
)
def test_a_real_mistake_is_reported(root, name, old, new, message):
    text = (root / name).read_text()
    replace_in(root / name, old, new)
    try:
        assert message in errors(root, name)
    finally:
        (root / name).write_text(text)


@needs_clangd
@pytest.mark.parametrize(
    "files",
    [NEWER_MSOPGEN | operator("Twice", 2), OLDER_MSOPGEN | operator("Twice", 2), KERNEL_LAUNCH],
    ids=["newer msopgen", "older msopgen", "kernel launch"],
)
def test_clangd_reports_no_error_in_a_project_with_its_own_cmake(tmp_path, files):
    write_files(tmp_path, files)
    opsbuild("build")
    names = [name for name in files if name.endswith((".cpp", ".h"))]
    assert {name: errors(tmp_path, name) for name in names} == dict.fromkeys(names, "")


def test_it_names_no_copy(root):
    assert [name for name in database(root) if name.startswith("build/")] == []


def test_it_follows_the_sources_even_if_the_build_fails(tmp_path):
    root = write_files(sample_project(tmp_path), inside("ops/older", OLDER))
    kernel = "ops/older/op_kernel/older.cpp"
    opsbuild(*FAILING, "--dry-run")
    assert not (root / "build").exists()
    opsbuild(*FAILING, status=1)
    assert "-DDTYPE_X=bfloat16_t" in flags(root, kernel)
    replace_in(root / "ops/older/op_host/older_def.cpp", "DT_BF16", "DT_FLOAT16")
    shutil.rmtree(root / "ops/dump_add")
    opsbuild(*FAILING, "--soc", "ascend910b", "--kernel-option=-DMINE", status=1)
    assert {"-DDTYPE_X=half", "-DMINE"} <= set(flags(root, kernel))
    assert "ops/dump_add/dump_add.asc" not in database(root)
    opsbuild("clean")
    assert not (root / "build").exists()
    assert (root / "ops/add_example/op_kernel/add_example_tiling_data.h").is_file()


def test_a_build_updates_the_other_items_also_in_a_copy_of_the_project(tmp_path):
    root = write_files(sample_project(tmp_path / "first"), inside("ops/older", OLDER))
    opsbuild(*FAILING, cwd=root, status=1)
    write_files(root, {"ops/add_example/op_kernel/new.h": ""})
    opsbuild(*FAILING, cwd=root, status=1)
    assert "ops/add_example/op_kernel/new.h" in database(root)
    copy = shutil.copytree(root, tmp_path / "second", symlinks=True, ignore=shutil.ignore_patterns("emu-*"))
    opsbuild(*FAILING, cwd=copy, status=1)
    assert database(copy).keys() == database(root).keys()
    assert str(root) not in (copy / "build/compile_commands.json").read_text()


@pytest.mark.parametrize("when", ["before any build", "over ours", "as a link"])
def test_the_users_own_files_stay(tmp_path, when):
    root = write_files(sample_project(tmp_path), inside("ops/older", OLDER))
    if when != "before any build":
        opsbuild(*FAILING, status=1)
    if when == "as a link":
        (root / "build/compile_commands.json").unlink()
        (root / "build/compile_commands.json").symlink_to(root / "compile_commands.json")
    own = {".clangd": "{}", "compile_commands.json": "[]", "build/compile_commands.json": "[]"}
    write_files(root, own)
    opsbuild(*FAILING, "--kernel-option=-DMINE", status=1)
    opsbuild("clean")
    assert {name: (root / name).read_text() for name in own} == own
    assert (root / "build/compile_commands.json").is_symlink() == (when == "as a link")
    assert not (root / "build/.opsbuild-editor").exists()


def test_a_build_does_not_depend_on_it(root):
    folder = root / "build/.opsbuild-editor"
    (draft := folder / "compile_commands.json").mkdir()
    (root / "build/compile_commands.json").unlink()
    assert "was not updated for editors" in opsbuild("build", "--ops", "dump_add", cwd=root).stderr
    draft.rmdir()
    opsbuild("build", "--ops", "dump_add", cwd=root)
    assert "ops/dump_add/dump_add.asc" in database(root)


def test_with_cann_it_names_the_headers_of_cann(tmp_path):
    root, cann = sample_project(tmp_path / "project"), make_cann(tmp_path / "cann")
    opsbuild("build", "--ops", "add_example", "--toolkit", cann.home, cwd=root)
    kernel = flags(root, "ops/add_example/op_kernel/add_example.cpp")
    assert {f"-isystem{cann.home}/asc/include", "-DASCENDC_CPU_DEBUG=1", "-D__NPU_ARCH__=2201"} <= set(kernel)
    assert f"-isystem{cann.home}/include" in flags(root, "ops/add_example/op_host/add_example_tiling.cpp")
