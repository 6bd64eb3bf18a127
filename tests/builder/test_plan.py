from pathlib import Path

import pytest
from support.cli import opsbuild, write_files
from support.operators import checkout, op_def, operator

from opsbuild.builder.plan import NotForThisSoc, plan_operators
from opsbuild.builder.render import render_operators
from opsbuild.errors import UsageError
from opsbuild.naming import snake_case
from opsbuild.project.cmake_text import read_calls
from opsbuild.project.definitions import read_definitions
from opsbuild.project.project import open_project
from opsbuild.toolkit.soc import find_socs
from opsbuild.workspace import BuildOptions


def plan(root: Path, *names: str, soc="ascend910b"):
    project = open_project(root)
    options = BuildOptions(socs=find_socs(soc.split(",")))
    return plan_operators(project, [project.find_operator(name) for name in names], options)


def names(files) -> list[str]:
    return [file.name for file in files]


@pytest.mark.parametrize(
    ("op_type", "snake"),
    [
        ("AddCustom", "add_custom"),
        ("ROIAlignV2", "roi_align_v2"),
        ("Conv2D", "conv2_d"),
        ("DIoUGrad", "d_io_u_grad"),
    ],
)
def test_snake_case_follows_cann(op_type, snake):
    assert snake_case(op_type) == snake


def test_cmake_text_reads_comments_lists_case_crlf_and_a_bom(tmp_path):
    text = '\ufeff# 注释 set(A no)\r\nSET(A "x;y")\r\nlist(APPEND A z)\r\n'
    text += '#[[ f(no)\r\n]]\r\nF(KEY ${A} # (\r\n  NEXT "a b")\r\n'
    (tmp_path / "c.txt").write_bytes(text.encode())
    call = read_calls(tmp_path / "c.txt")[-1]
    assert (call.name, call.line, call.values("KEY"), call.values("NEXT")) == (
        "f",
        6,
        ("x", "y", "z"),
        ("a b",),
    )


def test_cmake_variables_that_double_are_bounded(tmp_path):
    (tmp_path / "c.txt").write_text("set(A x)\n" + 'set(A "${A}${A}")\n' * 200)
    assert len(read_calls(tmp_path / "c.txt")[-1].arguments[1]) <= 1 << 17


def test_each_soc_has_its_own_entry_file(tmp_path):
    code = """class Abs : public OpDef { Abs() {
        // this->AICore().AddConfig("ascend310p");
        OpAICoreConfig config;
        this->AICore().AddConfig("ascend910b", config);
        config.DynamicFormatFlag(true).ExtendCfgInfo("opFile.value", "abs_apt");
        this->AICore().AddConfig("ascend950", config);
    } }; OP_ADD(Abs, Info);"""
    (tmp_path / "d.cpp").write_text(code)
    assert read_definitions(tmp_path / "d.cpp")[0].kernel_files == (
        ("ascend910b", "abs"),
        ("ascend950", "abs_apt"),
    )


def test_an_operator_with_no_tiling_brings_the_one_that_registers_it(tmp_path):
    (operator(tmp_path / "first") / "op_host/first_tiling.cpp").unlink()
    operator(tmp_path / "second", {"op_host/second_tiling.cpp": "IMPL_OP_OPTILING(First)\n  .Tiling(Both);"})
    operator(tmp_path / "third", {"op_host/third_tiling.cpp": "IMPL_OP_OPTILING(FirstV2).Tiling(Other);"})
    assert names(plan(tmp_path, "first").operators) == ["first", "second"]


def test_what_an_example_calls_is_built_to_run_it_and_is_not_packed(tmp_path):
    includes = '#include "aclnnop/aclnn_decode.h"\n#include "aclnn_built_in.h"\n#include "aclnn_encode.h"'
    operator(tmp_path / "encode", {"examples/test_aclnn_encode.cpp": includes})
    operator(tmp_path / "decode")
    assert names(plan(tmp_path, "encode").operators) == ["encode"]
    project = open_project(tmp_path)
    to_run = plan_operators(project, [project.find_operator("encode")], BuildOptions(), for_examples=True)
    assert names(to_run.operators) == ["encode", "decode"]


def test_a_dependency_for_another_soc_gives_the_api_that_an_example_calls(tmp_path):
    checkout(tmp_path)
    declaration = "add_all_modules_sources(OPTYPE {} ACLNNTYPE aclnn_exclude {})"
    example = {"examples/test_aclnn_fast.cpp": '#include "aclnnop/aclnn_swap.h"'}
    operator(
        tmp_path / "any/fast",
        {"CMakeLists.txt": declaration.format("fast", "DEPENDENCIES general"), **example},
    )
    api = {
        "CMakeLists.txt": declaration.format("general", ""),
        "op_api/aclnn_swap.h": "",
        "op_api/aclnn_swap.cpp": "",
    }
    operator(tmp_path / "any/general", api, socs=("ascend950",))
    assert names(plan(tmp_path, "fast").operators) == ["fast"]
    project = open_project(tmp_path)
    to_run = plan_operators(project, [project.find_operator("fast")], BuildOptions(), for_examples=True)
    assert names(to_run.operators) == ["fast", "general"]


def test_an_example_gets_the_api_of_a_neighbour_that_nothing_declares(tmp_path):
    checkout(tmp_path)
    declaration = "add_all_modules_sources(OPTYPE {} ACLNNTYPE aclnn_exclude)"
    example = {"examples/test_aclnn_fast.cpp": '#include "aclnnop/aclnn_swap_2d.h"'}
    operator(tmp_path / "any/fast", {"CMakeLists.txt": declaration.format("fast"), **example})
    api = {"op_host/op_api/aclnn_swap_2d.h": "", "op_host/op_api/aclnn_swap_2d.cpp": ""}
    operator(tmp_path / "any/general", {"CMakeLists.txt": declaration.format("general"), **api})
    project = open_project(tmp_path)
    to_run = plan_operators(project, [project.find_operator("fast")], BuildOptions(), for_examples=True)
    assert names(to_run.operators) == ["fast", "general"]


def test_declarations_choose_tiling_api_kernel_and_dependencies(tmp_path):
    checkout(tmp_path)
    declaration = """set(UNITS "ascend950" "ascend910b")
        add_dependent_ops(third)
        add_all_modules_sources(OPTYPE first ACLNNTYPE aclnn_exclude COMPUTE_UNIT ${UNITS}
            TILING_DIR new old DEPENDENCIES second elsewhere)"""
    files = {
        "CMakeLists.txt": declaration,
        "op_host/new/a_tiling.cpp": "",
        "op_host/old/b_tiling.cpp": "",
        "op_host/unused.cpp": "",
        "op_api/aclnn_first.cpp": "",
        "op_api/aclnn_first.h": "",
        "op_kernel/old/entry.cpp": "",
        "op_kernel/CMakeLists.txt": "add_kernel_sources(KERNEL_SRC old/entry.cpp AUTO_SYNC false)",
    }
    operator(tmp_path / "any/first", files)
    operator(
        tmp_path / "any/second",
        {"op_host/CMakeLists.txt": "add_modules_sources(OPTYPE second ACLNNTYPE aclnn_inner)"},
    )
    operator(tmp_path / "other/third")
    operator(tmp_path / "other/elsewhere", socs=["ascend950"])
    planned = plan(tmp_path, "first")
    first, second, third = (entry.sources for entry in planned.operators)
    assert names(first.tiling) == ["first_tiling.cpp", "b_tiling.cpp"]
    assert [sources.definitions[0][1] for sources in (first, second, third)] == [
        "aclnn_exclude",
        "aclnn_inner",
        "aclnn",
    ]
    assert (first.kernels[0].entry, first.kernels[0].options) == ("old/entry.cpp", ("--cce-auto-sync=off",))
    assert planned.vendor == "custom_demo"
    assert "foreach(name first second)" in render_operators(planned)


def test_an_api_borrows_only_what_it_includes(tmp_path):
    checkout(tmp_path)
    common = ["inc/op_host/used.h", "inc/op_host/unused.h", "src/op_host/used.cpp", "src/op_host/unused.cpp"]
    write_files(tmp_path / "common", dict.fromkeys(common, ""))
    includes = (
        '#include "math/near/op_api/near.h"\n#include "math/far/op_api/far.h"\n#include "op_host/used.h"\n'
    )
    operator(tmp_path / "math/user", {"op_api/aclnn_user.cpp": includes})
    for name, soc in (("near", "ascend910b"), ("far", "ascend950")):
        api = [f"op_api/{name}.h", f"op_api/{name}.cpp", f"op_api/aclnn_{name}.cpp"]
        operator(tmp_path / "math" / name, dict.fromkeys(api, ""), [soc])
    planned = plan(tmp_path, "user")
    assert [(entry.name, names(entry.sources.api)) for entry in planned.operators] == [
        ("user", ["aclnn_user.cpp"]),
        ("near", ["near.cpp"]),
    ]
    assert names(planned.borrowed_sources) == ["far.cpp", "used.cpp"]


def test_kernel_includes_bring_other_kernel_folders(tmp_path):
    operator(tmp_path / "a/one", {"op_kernel/arch22/x.h": '#include "../../two/y.h"\n#include "../z.h"\n'})
    operator(tmp_path / "b/two", {"op_kernel/y.h": '#include "../three/y.h"\n#include "../one/one.cpp"\n'})
    operator(tmp_path / "b/three", {"op_kernel/y.h": '#include "../../../shared.h"\n'})
    write_files(tmp_path, {"shared.h": ""})
    (one,) = plan(tmp_path, "one").operators
    assert [kernels.name for kernels in one.kernel.folders] == ["one", "two", "three"]
    assert one.kernel.includes == (tmp_path / "b/three/op_kernel",)


def test_only_code_and_what_it_includes_is_taken_from_a_kernel_folder(tmp_path):
    strays = dict.fromkeys(("one.cpp.orig", "one.h~", "notes.md", "core.1234", "data/x.bin"), "")
    code = {
        "one.h": '#include "tables/first.txt"\n',
        "tables/first.txt": '#include "second"\n',
        "tables/second": "",
    }
    operator(tmp_path / "one", {f"op_kernel/{name}": text for name, text in {**strays, **code}.items()})
    (kernels,) = plan(tmp_path, "one").kernel_folders
    assert sorted(names(kernels.files)) == ["first.txt", "one.cpp", "one.h", "second"]


def test_operators_for_only_some_socs_keep_their_own_lists(tmp_path):
    operator(tmp_path / "one", socs=["ascend910b", "ascend950"])
    operator(tmp_path / "two")
    text = render_operators(plan(tmp_path, "one", "two", soc="ascend910b,ascend950"))
    assert "JOIN_OP_DEF True" in text
    assert "OP_TYPE One COMPUTE_UNIT Ascend950" in text
    assert "OP_TYPE Two COMPUTE_UNIT Ascend950" not in text


@pytest.mark.parametrize(
    ("files", "error", "message"),
    [
        ({"one/op_host/one_def.cpp": op_def("One", "ascend950")}, NotForThisSoc, "is for ascend950"),
        ({"one/op_host/one_def.cpp": op_def("Two")}, UsageError, "both define Two"),
        ({"opsbuild.yaml": "operators: {one: {dependencies: [tow]}}"}, UsageError, "one depends on tow"),
        ({"opsbuild.yaml": "operators: {oen: {}}"}, UsageError, "operators.oen"),
        (
            {"one/CMakeLists.txt": "\nadd_all_modules_sources(OPTYPE one ACLNNTYPE acln)"},
            UsageError,
            ":2: unknown",
        ),
    ],
)
def test_mistakes_are_named(tmp_path, files, error, message):
    operator(tmp_path / "one")
    operator(tmp_path / "two")
    write_files(tmp_path, files)
    with pytest.raises(error, match=message):
        plan(tmp_path, "one", "two")


def test_generate_needs_no_toolkit_and_keeps_a_users_file(tmp_path):
    operator(tmp_path / "ops/one")
    opsbuild("generate", "--out", "out", "--mode", "sim", env={"OPSBUILD_TOOLKIT": "/missing"})
    assert str(tmp_path) not in (tmp_path / "out/CMakeLists.txt").read_text()
    (tmp_path / "out/CMakeLists.txt").write_text("mine")
    opsbuild("generate", "--out", "out", status=2)
    assert (tmp_path / "out/CMakeLists.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "command", [["pkg"], ["build"], ["run", "one"], ["run-example", "one"], ["test"], ["clean"]]
)
def test_a_dry_run_writes_nothing(tmp_path, command):
    operator(tmp_path / "one", {"examples/test_aclnn_one.cpp": ""})
    before = sorted(tmp_path.rglob("*"))
    opsbuild(*command, "--dry-run")
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "config", "near"),
    [
        (["pkg", "--ops", "frist"], "", "first"),
        (["pkg", "--soc", "ascend91b"], "", "ascend910b"),
        (["pkg", "--vendr-name", "x"], "", "--vendor-name"),
        (["pkg"], "vendorname: x", "vendor_name"),
        (["run-example", "first", "eagre"], "", "eager"),
        (["biuld"], "", "build"),
        (["new", "ops/MyOp"], "", "my_op"),
        (["new", "ops/conv_2d"], "", "conv2d"),
        (["new", "ops/float"], "", "my_float"),
        (["test", "--shard", "3/2"], "", "1/4"),
    ],
)
def test_bad_usage_exits_2_with_a_near_match(tmp_path, arguments, config, near):
    operator(tmp_path / "first")
    write_files(tmp_path, {"opsbuild.yaml": config})
    assert near in opsbuild(*arguments, status=2).stderr


def test_helpers_come_with_their_headers_unless_they_are_another_architectures(tmp_path):
    helpers = [
        f"op_host/{name}.{suffix}" for name in ("util/shapes", "arch35/new") for suffix in ("h", "cpp")
    ]
    tiling = '#include "util/shapes.h"\n#include "arch35/new.h"\n'
    operator(tmp_path / "one", {**dict.fromkeys(helpers, ""), "op_host/one_tiling.cpp": tiling})
    assert names(plan(tmp_path, "one").borrowed_sources) == ["shapes.cpp"]
