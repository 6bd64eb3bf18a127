"""build.sh's syntax: its translation for generated projects, and a checkout's own CMake on CANN."""

import inspect
import os
import shlex
import subprocess

import pytest
from support.cann import make_cann
from support.cli import REPOSITORY, opsbuild, sample_project, write_files

from opsbuild.cli import build_sh
from opsbuild.cli.build_sh_flags import FLAGS
from opsbuild.cli.commands import build, clean, new, pkg, run_example
from opsbuild.errors import UsageError
from opsbuild.package.archive import read_manifest


def as_text(value):
    return " ".join(value) if isinstance(value, list) else value


@pytest.fixture
def translate(project, monkeypatch):
    """The commands that a line calls, each with the arguments that are not their defaults."""
    found = []

    def recorder(name, command):
        def record(*arguments):
            given = inspect.signature(command).bind(*arguments).arguments
            given.update(vars(given.pop("flags")) if "flags" in given else {})
            shown = (f"{key}={as_text(value)}" for key, value in given.items() if value)
            found.append(" ".join([name, *shown]))

        return record

    for module in (build, clean, new, pkg, run_example):
        monkeypatch.setattr(module, "command", recorder(module.__name__.split(".")[-1], module.command))

    def commands(line):
        found.clear()
        build_sh.main(line.split())
        return "; ".join(found).replace(str(project), ".")

    return commands


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("--pkg --soc=ascend910b --ops=a,b -j4", "pkg ops=a b soc=ascend910b jobs=4"),
        ("--pkg --ops= -O3 --build-type=debug", "pkg build_type=Debug vendor_name=custom host_options=-O3"),
        ("--opkernel --ops=a --oom", "build ops=a kernel_options=--oom"),
        ("--pkg --mssanitizer", "pkg kernel_options=-g -sanitizer"),
        ("--pkg --bisheng_flags=ccec_g,ccec_O0", "pkg kernel_options=-g -O0"),
        (
            "--pkg --ops=a --kernel_template_input=A=1,2;B=3",
            'pkg ops=a kernel_options=--kernel-template-input="A=1,2;B=3"',
        ),
        ("--pkg --jit --ccache=on", "pkg defines=ENABLE_BINARY_PACKAGE=False launcher=ccache"),
        ("--run_example a graph --timeout=5", "run_example name=a kind=graph timeout=5.0"),
        (
            "--vendor_name=v --run_example a eager cust",
            "run_example name=a kind=eager package=cust no_build=True vendor_name=v",
        ),
        (
            "--run_example a eager --simulator --soc=ascend950",
            "run_example name=a kind=eager soc=ascend950 mode=sim",
        ),
        ("--genop=examples/a", "new path=examples/a kind=aicore root=."),
        ("--genop_aicpu=examples/a", "new path=examples/a kind=aicpu root=."),
        ("--make_clean", "clean"),
    ],
)
def test_translation(cann, translate, line, command):
    assert translate(line) == command


def test_8_5_has_no_kernel_template_input(translate, tmp_path):
    old = make_cann(tmp_path / "old", "8.5.0")
    with pytest.raises(UsageError, match=r"CANN 8\.5\.0 cannot take .*--kernel-template-input"):
        translate(f"--pkg --ops=a --kernel_template_input=A=1 --toolkit={old.home}")


def test_a_list_of_changed_files_chooses_the_operators(project, translate):
    (project / "changed").write_bytes("\ufeffops/add_example/op_kernel/算子.h\r\n\r\nREADME.md\r\n".encode())
    assert translate("--pkg -f changed") == "pkg ops=add_example"
    (project / "changed").write_text("README.md\n")
    assert translate("--pkg -f changed") == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--pgk", "unknown flag"),
        ("--pkg stray", "unexpected word"),
        ("--pkg -j", "needs a value"),
        ("--pkg=yes", "takes no value"),
        ("--soc=ascend910b", "nothing to be built"),
        ("--pkg --soc=ascend91", "unknown SoC"),
        ("--ops=a --ophost", "cannot be used with"),
        ("--pkg -u", "cannot be used with"),
        ("--pkg --opapi", "cannot be used with"),
        ("--pkg --genop=a/b", "cannot be used with"),
        ("--pkg --build-type=Fast", "unknown value"),
        ("--pkg --build-type=Debug --oom", "cannot be used with"),
        ("--pkg --mssanitizer --oom", "cannot be used with"),
        ("--pkg --bisheng_flags=oom --dump_cce", "cannot be used with"),
        ("--pkg --kernel_template_input=1 --ops=a,b", "exactly one operator"),
        ("--static", "only be used with --pkg"),
        ("--pkg --pkg-type=rpm --ops=a", "cannot be used with"),
        ("--pkg --static --jit --ops=a", "custom package"),
        ("--opkernel --jit", "cannot be used with"),
        ("--run_example a", "needs an operator and a mode"),
        ("--run_example a eager --simulator", "needs --soc"),
        ("--run_example a graph --simulator --soc=ascend950", "graph mode"),
        ("-u --valgrind", "only to an upstream checkout"),
        ("--pkg --static", "only to an upstream checkout"),
        ("--pkg --asan", "applies to unit tests only"),
        ("--pkg --oom", "needs CANN"),
        ("--pkg --jit", "needs CANN"),
    ],
)
def test_refusals(translate, line, message):
    with pytest.raises(UsageError, match=message):
        translate(line)


@pytest.mark.parametrize(
    "line",
    [
        "--pkg --ops=add_example --soc=Ascend910B3 --vendor_name=v -O1 -j3 --ccache=off",
        "--run_example add_example eager --no-check --timeout=5 --example_name=add_example",
    ],
)
def test_v_shows_a_command_that_does_the_same(tmp_path, line):
    sample_project(tmp_path)
    first = opsbuild(*line.split(), "--toolkit=emu", "--dry-run", "-v")
    (shown,) = (text for text in first.stderr.splitlines() if text.startswith("$ opsbuild "))
    assert first.stdout and opsbuild(*shlex.split(shown)[2:]).stdout == first.stdout


def test_every_flag_is_in_the_help_and_the_migration_page():
    page, shown = (REPOSITORY / "docs/how-to/migration.md").read_text(), opsbuild("--pkg", "-h").stdout
    assert [flag for flag in FLAGS if f"`{flag}" not in page or f"  {flag}" not in shown] == []


CHECKOUT = {
    "build.sh": "",
    "cmake/func.cmake": "macro(add_modules_sources)\nendmacro()\n# ENABLE_MSSANITIZER\n",
    "image/scale/op_host/scale_def.cpp": 'OP_ADD(Scale); AddConfig("ascend910b");',
    "image/scale/op_kernel/scale.cpp": "",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(demo NONE)
set(record "${CMAKE_SOURCE_DIR}/calls")
file(APPEND ${record} "configure ${ASCEND_OP_NAME} ${VENDOR_NAME} ${OPC_NUM_ascend910b}\\n")
foreach(name prepare_binary_compile_ascend910b ophost_demo binary package)
  add_custom_target(${name} COMMAND echo ${name} >> ${record}
    COMMAND sh ${CMAKE_SOURCE_DIR}/step.sh ${name} ${ASCEND_COMPUTE_UNIT})
endforeach()
""",
    "step.sh": """set -e
tree=binary/packages/vendors/my_demo
test "$BUILD_PATH" = "$PWD"
case $1 in
prepare*) mkdir -p binary/$2/bin/opc_cmd; printf 'a\\nb\\n' > binary/$2/bin/opc_cmd/opc_cmd.sh ;;
ophost*) touch libophost_demo.so ;;
binary)
    test -e "$ASCEND_CUSTOM_OPP_PATH/op_impl/ai_core/tbe/op_tiling/liboptiling.so"
    if [ -e ../broken ]; then cat ../broken; exit 1; fi
    mkdir -p $tree/op_impl/ai_core/tbe/kernel/ascend910b
    touch $tree/op_impl/ai_core/tbe/kernel/ascend910b/Scale_1.o ;;
package)
    tar -czf payload -C binary packages
    { echo "filesizes=\\"$(wc -c < payload)\\""; cat payload; } > ../build_out/demo.run ;;
esac
""",
}


def test_a_checkout_that_compiles_kernels_with_one_job_keeps_to_that(cann, tmp_path):
    root = write_files(tmp_path / "checkout", CHECKOUT)
    for in_script, jobs in (("-j1 # for now", 1), ("-j $JOBS # not -j1", 4)):
        (root / "build.sh").write_text(f"cmake --build . --target binary -- {in_script}\n")
        shown = opsbuild("--pkg", "--ops=scale", "-j4", "--dry-run", cwd=root).stdout
        assert f"--target binary -- -j {jobs}" in shown and "--target package -- -j 4" in shown


def test_a_checkout_is_built_by_its_own_cmake_and_repacked(cann, tmp_path):
    root = write_files(tmp_path / "checkout", CHECKOUT)
    line, package = ("--pkg", "--ops=scale", "--vendor_name=my"), root / "build_out/demo.run"
    assert "--target binary" in opsbuild(*line, "--dry-run", cwd=root).stdout
    assert "never read ENABLE_OOM" in opsbuild(*line, "--oom", cwd=root, status=2).stderr
    assert not (root / "build").exists()

    assert '"demo.run" successfully created' in opsbuild(*line, "--soc=Ascend910B3", cwd=root).stdout
    assert (root / "calls").read_text().splitlines() == [
        *["configure scale my "] * 2,
        "prepare_binary_compile_ascend910b",
        *("configure scale my 2", "ophost_demo", "binary"),
        *("configure scale my 2", "package"),
    ]
    assert read_manifest(package).toolkit_version == "9.0.0"
    assert read_manifest(package).is_stale("scale", "the digest of other sources")
    subprocess.run(["sh", package, f"--install-path={tmp_path}"], check=True)
    assert list(tmp_path.glob("vendors/my_demo/**/Scale_1.o"))

    opsbuild("pkg", "--ops", "scale", "--out", tmp_path / "out", cwd=root)
    assert package.exists()
    assert read_manifest(tmp_path / "out/demo.run").vendor == "my_demo"

    assert "no ascend950 kernel for scale" in opsbuild(*line, "--soc=ascend950", cwd=root, status=1).stderr
    assert not package.exists()
    (root / "broken").write_text("scale.cpp:3:1: error: no such type")
    assert "error: no such type" in opsbuild("pkg", "--ops", "scale", cwd=root, status=1).stderr
    (root / "broken").write_text("c++: fatal error: Killed signal terminated program cc1plus")
    assert "lack of memory" in opsbuild("pkg", "--ops", "scale", cwd=root, status=1).stderr


def test_a_checkouts_objects_follow_content_and_the_users_files_stay(cann, tmp_path):
    lists = CHECKOUT["CMakeLists.txt"].replace("NONE", "CXX")
    lists += "add_executable(host host.cpp)\nadd_dependencies(ophost_demo host)\n"
    mine = dict.fromkeys(("build_out/driver.run", "build_out/notes/a", "build/llvm/CMakeCache.txt"), "mine")
    mine["build/llvm/CMakeFiles/a.dir/a.o"] = "mine"
    root = write_files(tmp_path / "checkout", {**CHECKOUT, **mine, "CMakeLists.txt": lists})
    for status in (1, 2):
        (root / "host.cpp").write_text(f"int main() {{ return {status}; }}")
        os.utime(root / "host.cpp", (10**9, 10**9))
        opsbuild("pkg", "--ops", "scale", cwd=root)
        assert subprocess.run([root / "build/host"]).returncode == status
    opsbuild("clean", cwd=root)
    left = (
        file for folder in ("build", "build_out") for file in (root / folder).rglob("*") if file.is_file()
    )
    assert {str(file.relative_to(root)): file.read_text() for file in left} == mine
