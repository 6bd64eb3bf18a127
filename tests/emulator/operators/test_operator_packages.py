"""A project of npu_op_* calls, built by plain CMake and called through aclnn."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from opsbuild.toolkit.emu import EmulatorToolkit

FIXTURE = Path(__file__).parent / "fixtures/project"
X = np.arange(1, 5)
CALLS = [
    ("Scale float 3 1", -3 * X),
    ("Scale int32 2 7", -2 * X + np.resize([10, 20, 30], 4)),
    ("Pick float 3 0", X + 3),
    ("Pick float 40 1", -(X + 40)),
    ("Pick int32 40 0", X + 40),
    ("SumList float 0 0", [3, 21, 0, 0]),
    ("SumList float 5 0", [8, 26, 0, 0]),
    ("SumList float 0 1", [3, -1, 0, 0]),
    ("Places float 1 0", [-4, 40, 1, 2]),
    ("Cores float 1 0", [0, 1, 0, 0]),
    ("Cores float 2 0", [100, 2, 2, 0]),
]


class Project:
    def __init__(self, folder: Path, *definitions: str, generator: str = "Ninja") -> None:
        import cmake
        import ninja

        toolkit = EmulatorToolkit("the test chose it")
        toolkit.prepare()
        self.source, self.folder = folder / "source 算子", folder / "build"
        self.vendor = self.folder / "staged/packages/vendors/fixture"
        self._cmake = f"{cmake.CMAKE_BIN_DIR}/cmake"
        self._environment = {**toolkit.environment(), "ASCEND_CUSTOM_OPP_PATH": str(self.vendor)}
        self._environment["PATH"] += f":{ninja.BIN_DIR}"
        self._log = folder / "compiled.txt"
        launcher = folder / "launcher"
        launcher.write_text(f'#!/bin/sh\necho "$*" >>"{self._log}"\nexec "$@"\n')
        launcher.chmod(0o755)
        shutil.copytree(FIXTURE, self.source)
        options = [f"-D{text}" for text in (f"CMAKE_CXX_COMPILER_LAUNCHER={launcher}", *definitions)]
        self.check(self._cmake, "-G", generator, "-S", self.source, "-B", self.folder, *options)
        self.build()

    def run(self, *command) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, timeout=900)

    def check(self, *command) -> str:
        result = self.run(*command)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def build_command(self, target: str = "install") -> tuple:
        return self._cmake, "--build", self.folder, "--target", target

    def build(self, target: str = "install") -> list[str]:
        """The compiler's command lines."""
        self._log.write_text("")
        self.check(*self.build_command(target))
        return self.compiled()

    def compiled(self) -> list[str]:
        return self._log.read_text().splitlines()

    def call(self, arguments: str) -> list[float]:
        return [float(word) for word in self.check(self.folder / "calls", *arguments.split()).split()]

    def edit(self, name: str, old: str, new: str) -> None:
        file = self.source / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def variants(self, operator: str) -> list[dict]:
        (index,) = self.vendor.glob(f"op_impl/ai_core/tbe/kernel/ascend910b/*/{operator}.json")
        return json.loads(index.read_text())["variants"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("operators"))


@pytest.mark.parametrize(("call", "expected"), CALLS, ids=[call for call, _ in CALLS])
def test_the_tiling_key_and_the_dtypes_choose_the_kernel(project, call, expected):
    assert project.call(call) == list(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("Scale float 1 5", "Scale has no kernel for the tiling key 5"),
        ("Pick float 2 0", "Pick has no kernel for the tiling key 0"),
        ("Pick float 9 0", "step = 9 is not in its ASCENDC_TPL_UINT_DECL"),
    ],
)
def test_a_key_without_a_kernel_is_named(project, call, message):
    result = project.run(project.folder / "calls", *call.split())
    assert result.returncode != 0
    assert message in result.stderr


def test_combinations_share_an_object_unless_the_kernel_tells_them_apart(project):
    assert [variant["combinations"] for variant in project.variants("Scale")] == [[0, 1], [2, 3]]
    assert [len(variant["keys"]) for variant in project.variants("Pick")] == [4, 4]
    assert [sorted(variant["objects"]) for variant in project.variants("Cores")] == [
        ["vector"],
        ["cube", "vector"],
    ]


def test_combinations_whose_text_is_the_same_are_compiled_once(project):
    first, second = project.variants("Places")
    assert first["objects"] == second["objects"]
    project.edit("kernels/places.cpp", "!= 0);", "> 0);")
    assert len(project.build()) == 1


def test_the_staged_tree_is_the_toolkits_and_has_no_path_into_the_emulator(project):
    tbe = project.vendor / "op_impl/ai_core/tbe"
    info = json.loads((tbe / "config/ascend910b/aic-ascend910b-ops-info.json").read_text())
    assert info["Scale"]["input0"]["dtype"] == "float32,float32,int32,int32"
    assert (tbe / "op_tiling/liboptiling.so").resolve().name == "libcust_opmaster_rt2.0.so"
    assert (tbe / "fixture_impl/dynamic/scale.cpp").is_file()
    assert (project.vendor / "op_api/include/aclnn_sum_list.h").is_file()
    for binary in (*project.vendor.rglob("*.so"), *project.vendor.rglob("*.o")):
        assert "PATH" not in project.check("readelf", "-d", binary)


def test_the_package_target_makes_an_installer(project, tmp_path):
    project.build("package")
    (package,) = project.folder.glob("staged/custom_opp_*.run")
    project.check(package, f"--install-path={tmp_path}/opp")
    assert (tmp_path / "opp/vendors/fixture/op_api/lib/libcust_opapi.so").is_file()


def test_only_what_changed_is_compiled(project):
    assert project.build() == []
    (project.source / "CMakeLists.txt").touch()
    (project.source / "kernels/scale.cpp").touch()
    assert project.build() == []
    project.edit("kernels/scale_offset.h", "= 0", "= 1")
    try:
        compiled = project.build()
        assert len(compiled) == 2
        assert all("-Scale-" in command for command in compiled)
        assert project.call("Scale float 3 1") == list(-3 * X + 1)
    finally:
        project.edit("kernels/scale_offset.h", "= 1", "= 0")
        project.build()


def test_a_broken_kernel_names_its_file_and_leaves_no_objects(project):
    project.edit("kernels/scale_offset.h", "= 0", "= undeclared")
    try:
        result = project.run(*project.build_command())
        assert result.returncode != 0
        assert "scale_offset.h:3" in result.stdout
        assert "does not compile with DTYPE_X=float" in result.stdout
        assert not list(project.folder.glob("kernels/binary/*/Scale/*/*"))
    finally:
        project.edit("kernels/scale_offset.h", "= undeclared", "= 0")
        project.build()


@pytest.mark.parametrize(
    "damage", ["", '{"format": 1', '{"format": 2}', '{"format": 1, "type": 3}', "[" * 9999]
)
def test_a_damaged_description_asks_for_a_rebuild(project, damage):
    file = project.vendor / "op_impl/ai_core/tbe/config/ascend910b/operators/Scale.json"
    original = file.read_bytes()
    file.write_text(damage)
    result = project.run(project.folder / "calls", "Scale", "float", "1", "1")
    file.write_bytes(original)
    assert result.returncode == 1
    assert "Build the package again" in result.stderr


def test_kernels_on_demand_compile_at_their_first_launch_and_then_with_the_build(tmp_path):
    project = Project(tmp_path, "OPSBUILD_KERNELS_ON_DEMAND=ON")
    assert [variant["combinations"] for variant in project.variants("Scale")] == [[0]]
    assert project.variants("Places") == []
    for call, expected in CALLS:
        assert project.call(call) == list(expected)
    assert sum("-Places-" in command for command in project.compiled()) == 1
    project.edit("kernels/scale_offset.h", "= 0", "= 1")
    compiled = project.build()
    assert project.call("Scale int32 1 1") == list(1 - X)
    assert project.compiled() == compiled


@pytest.mark.parametrize(
    ("kind", "generator"),
    [
        ("STATIC", "Ninja"),
        pytest.param("SHARED", "Ninja", marks=pytest.mark.exhaustive),
        pytest.param("STATIC", "Unix Makefiles", marks=pytest.mark.exhaustive),
        pytest.param("RUN", "Unix Makefiles", marks=pytest.mark.exhaustive),
    ],
)
def test_each_kind_of_package_runs_and_rebuilds_nothing(tmp_path, kind, generator):
    project = Project(tmp_path, f"PACKAGE_TYPE={kind}", generator=generator)
    for call, expected in CALLS:
        assert project.call(call) == list(expected)
    assert project.build() == []
    project.edit("kernels/cores.cpp", "[1] = 1;", "[1] = 9;")
    project.build()
    assert project.call("Cores float 1 0") == [0, 9, 0, 0]
