"""On the emulator, a checkout is built as its own CMake describes."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.cli import opsbuild, write_files
from support.operators import operator

from opsbuild.builder.missing_headers import header_hint
from opsbuild.builder.plan import plan_operators
from opsbuild.builder.render import render_operators
from opsbuild.project.project import open_project
from opsbuild.workspace import BuildOptions

OURS = Path(__file__).parents[2] / "ops/add_example"
CHECKOUT = {
    "build.sh": "",
    "CMakeLists.txt": """
        project(ops-demo)
        option(FAST "" OFF)
        execute_process(COMMAND false)
        include(cmake/parts.cmake)
        add_definitions(-DEVERYWHERE=1)
        add_library(interface INTERFACE)
        target_include_directories(interface INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kit/inc>)
        target_compile_options(interface INTERFACE -Werror -include ${PROJECT_SOURCE_DIR}/kit/forced.h)
        target_compile_definitions(interface INTERFACE _GLIBCXX_USE_CXX11_ABI=0 $<$<BOOL:${FAST}>:IS_FAST>)
        add_ops_compile_options(OP_NAME ALL OPTIONS -DIN_KERNELS=$ENV{DEMO_LEVEL}0)
        install(DIRECTORY kit/device/ DESTINATION impl/ascendc/common)
        add_subdirectory(family)
    """,
    "cmake/parts.cmake": """
        macro(add_modules_sources)
          if(NOT TARGET demo_tiling_obj)
            add_library(demo_tiling_obj OBJECT)
            target_link_libraries(demo_tiling_obj PRIVATE interface)
            target_compile_definitions(demo_tiling_obj PRIVATE PART="tiling")
          endif()
          file(GLOB found *_tiling.cpp ${ASCEND_COMPUTE_UNIT}/*.cpp)
          target_sources(demo_tiling_obj PRIVATE ${found})
        endmacro()
    """,
    "family/CMakeLists.txt": """
        file(COPY parts/ DESTINATION ${CMAKE_CURRENT_SOURCE_DIR}/add_example/op_kernel/copied)
    """,
    "family/parts/part.h": "constexpr int kCopied = 3;\n",
    "kit/inc/kit.h": "int FromHelper();\n",
    "kit/forced.h": "constexpr int kForced = 1;\n",
    "kit/device/device_kit.h": "constexpr int kShared = 2;\n",
    "family/helper/op_host/CMakeLists.txt": "add_modules_sources()",
    "family/helper/op_host/helper_tiling.cpp": "int FromHelper() { return kForced; }\n",
}


def planned(root, name, **variables):
    write_files(root, {"opsbuild.yaml": f"defines: {variables}"})
    project = open_project(root)
    return plan_operators(project, [project.find_operator(name)], BuildOptions())


def test_targets_conditions_and_functions_decide(tmp_path):
    write_files(tmp_path, CHECKOUT)
    cmake = """
        set(one_depends family/helper family/two CACHE INTERNAL "")
        target_sources(op_host_aclnnInner PRIVATE one_def.cpp)
        add_modules_sources()
        if(FAST)
          target_sources(demo_tiling_obj PRIVATE fast.cpp)
          set_source_files_properties(fast.cpp PROPERTIES COMPILE_DEFINITIONS ONLY_HERE)
        endif()
    """
    names = ("fast.cpp", "ascend910b/chip.cpp", "ascend950/other.cpp", "old_tiling.cc")
    operator(
        tmp_path / "family/one",
        {"op_host/CMakeLists.txt": cmake, **{f"op_host/{name}": "" for name in names}},
    )
    operator(tmp_path / "family/two")
    plan = planned(tmp_path, "one")
    one, two = (each.sources for each in plan.operators)
    assert [file.name for file in one.tiling] == ["chip.cpp", "one_tiling.cpp", "helper_tiling.cpp"]
    assert (one.definitions[0][1], two.operator.name) == ("aclnn_inner", "two")
    assert plan.host_includes == (tmp_path / "kit/inc", tmp_path)
    forced = ["-include", f"{tmp_path}/kit/forced.h"]
    assert plan.library_options("tiling") == ["-DEVERYWHERE=1", '-DPART="tiling"', *forced]
    assert plan.library_options("api") == ["-DEVERYWHERE=1"]

    fast = planned(tmp_path, "one", FAST="ON")
    assert "-DIS_FAST" in fast.library_options("tiling")
    options = fast.operators[0].sources.description.file_options
    assert options == {tmp_path / "family/one/op_host/fast.cpp": ("-DONLY_HERE",)}


@pytest.mark.parametrize(
    ("order", "is_first"), [("${OPBASE_INC_DIRS} .", True), (". ${OPBASE_INC_DIRS}", False)]
)
def test_opbases_headers_come_first_where_the_checkout_says_so(tmp_path, order, is_first):
    write_files(tmp_path, CHECKOUT)
    cmake = "find_package(OPBASE)\nadd_modules_sources()\n"
    cmake += f"target_include_directories(demo_tiling_obj PRIVATE {order})"
    operator(tmp_path / "family/one", {"op_host/CMakeLists.txt": cmake})
    assert ("op_tiling BEFORE" in render_operators(planned(tmp_path, "one"))) == is_first


def test_a_borrowed_file_gets_the_options_of_its_own_library(tmp_path):
    plain = {**CHECKOUT, "CMakeLists.txt": "project(ops-demo)\nadd_subdirectory(family)"}
    write_files(tmp_path, plain)
    cmake = "add_modules_sources()\ntarget_compile_options(demo_tiling_obj PRIVATE -DFOR_TILING)\n"
    cmake += "target_compile_options(demo_opapi_obj PRIVATE -DFOR_API)"
    includes = '#include "../../two/op_host/split.h"\n#include "../../two/op_api/call.h"\n'
    files = {"op_host/CMakeLists.txt": cmake, "op_api/aclnn_one.cpp": includes}
    operator(tmp_path / "family/one", files)
    lent = ("op_host/split.h", "op_host/split.cpp", "op_api/call.h", "op_api/call.cpp")
    operator(tmp_path / "family/two", dict.fromkeys(lent, ""), ["ascend950"])
    text = render_operators(planned(tmp_path, "one"))
    options = dict(re.findall(r'(\w+)\.cpp" APPEND PROPERTY COMPILE_OPTIONS (.*)\)', text))
    assert ("-DFOR_TILING" in options["split"], "-DFOR_API" in options["split"]) == (True, False)
    assert ("-DFOR_TILING" in options["call"], "-DFOR_API" in options["call"]) == (False, True)


def test_a_family_shares_tiling_that_nothing_declares(tmp_path):
    (operator(tmp_path / "each/first") / "op_host/first_tiling.cpp").unlink()
    write_files(tmp_path, {"each/utils/op_host/each_tiling_all.cpp": "IMPL_OP_OPTILING(First).Tiling(All);"})
    (first,) = planned(tmp_path, "first").operators
    assert first.sources.tiling == (tmp_path / "each/utils/op_host/each_tiling_all.cpp",)


def test_a_kernel_includes_a_helper_folder_as_either_build_lays_it_out(tmp_path):
    kernel = '#include "../common/a.h"\n#include "../common/op_kernel/a.h"\n'
    operator(tmp_path / "kind/one", {"op_kernel/one.cpp": kernel})
    write_files(tmp_path, {"kind/common/op_kernel/a.h": ""})
    assert list(planned(tmp_path, "one").kernel_copies) == [
        "one/one.cpp",
        "common/a.h",
        "common/op_kernel/a.h",
    ]


def test_sources_see_their_own_folders_and_not_another_operators(tmp_path):
    for name in ("one", "two"):
        files = {
            "op_host/arch22/chip_tiling.cpp": '#include "limits.h"\n#include "three/op_host/three.h"\n',
            "op_host/limits.h": "",
            "op_kernel/arch22/chip.h": '#include "base.h"\n',
            "op_kernel/base.h": "",
        }
        operator(tmp_path / "kind" / name, files)
    write_files(tmp_path, {"kind/three/op_host/three.h": ""})
    project = open_project(tmp_path)
    plan = plan_operators(project, project.select(["one", "two"]), BuildOptions())
    assert plan.host_includes == ()
    for each in plan.operators:
        assert each.nearby_includes == (tmp_path / "kind" / each.name / "op_host", tmp_path / "kind")
        assert each.kernel.copy_includes == (each.name,)


@pytest.mark.parametrize(
    ("error", "hint"),
    [
        (
            "fatal error: log/shared.h: No such file or directory",
            "is in kit/inc. Add `include: [kit/inc]` to",
        ),
        ("fatal error: 'shared.h' file not found", "shared.h is in kit/inc/log. Add"),
        ("fatal error: ../log/shared.h: No such file or directory", "is in kit/inc. Correct the path"),
        ("fatal error: lib/gemm.hpp: No such file or directory", "third_party/lib is empty"),
    ],
)
def test_a_missing_header_is_located(tmp_path, error, hint):
    files = {
        "kit/inc/log/shared.h": "",
        "build/log/shared.h": "",
        ".gitmodules": "\tpath = third_party/lib\n",
    }
    assert hint in header_hint(error, write_files(tmp_path, files))


def test_a_described_checkout_builds_and_its_cmake_is_an_input(tmp_path, monkeypatch):
    write_files(tmp_path, CHECKOUT)
    folder = Path(shutil.copytree(OURS, tmp_path / "family/add_example"))
    host = """
        #include "kit.h"
        static_assert(EVERYWHERE == kForced && sizeof(PART) == 7 && FROM_YAML == 4);
        static const int called = FromHelper();
    """
    kernel = '#include "device_kit.h"\n#include "copied/part.h"\n'
    kernel += "static_assert(kShared + kCopied + IN_KERNELS == 15);\n"
    files = {
        "op_host/CMakeLists.txt": "add_modules_sources(DEPENDENCIES helper)",
        "op_host/ascend910b/more.cpp": host,
        "op_kernel/copied/part.h": "stale",
        "op_kernel/add_example.cpp": kernel + (folder / "op_kernel/add_example.cpp").read_text(),
    }
    write_files(folder, files)
    write_files(tmp_path, {"opsbuild.yaml": "host_options: [-DFROM_YAML=4]\n"})
    monkeypatch.setenv("DEMO_LEVEL", "1")
    for _ in range(2):
        opsbuild("pkg", cwd=tmp_path)
    assert (folder / "op_kernel/copied/part.h").read_text() == "stale"
    monkeypatch.setenv("DEMO_LEVEL", "2")
    assert "static assertion failed" in opsbuild("pkg", cwd=tmp_path, status=1).stderr.replace("_", " ")


def test_a_borrowed_source_searches_the_toolkit_first_if_its_library_does(tmp_path):
    operator(write_files(tmp_path, CHECKOUT) / "family/one")
    plan = planned(tmp_path, "one")
    [own] = plan.operators
    description = replace(own.sources.description, toolkit_first=frozenset({"inference"}))
    plan = replace(
        plan,
        operators=(replace(own, sources=replace(own.sources, description=description)),),
        borrowed_sources=(tmp_path / "axes_infershape.cpp", tmp_path / "axes_tiling.cpp"),
    )
    ordered = re.findall(r'(\w+\.cpp)" APPEND PROPERTY INCLUDE_DIRECTORIES', render_operators(plan))
    assert ordered == ["axes_infershape.cpp"]
