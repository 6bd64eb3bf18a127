"""op_build on compiled definitions, against the signatures that CANN documents."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.emulator.tools.operators.definition import read_operator
from opsbuild.errors import OpsbuildError
from opsbuild.naming import snake_case
from opsbuild.toolkit.emu import EmulatorToolkit


@pytest.fixture(scope="module")
def generate(tmp_path_factory):
    toolkit = EmulatorToolkit("the test chose it")
    toolkit.prepare()
    home, compiler = toolkit.home, find_compiler()
    library = tmp_path_factory.mktemp("definitions") / "libdefinitions.so"
    source = Path(__file__).parent / "fixtures/definitions.cpp"
    flags = ["-std=c++11", "-fPIC", "-shared", f"-I{home}/include", f"-L{home}/lib64", "-lregister"]
    subprocess.run([*compiler.command, *compiler.flags, source, *flags, "-o", library], check=True)

    def run(*arguments: str, **variables: str) -> Path:
        folder = tmp_path_factory.mktemp("generated")
        command = [home / "tools/opbuild/op_build", library, folder, *arguments]
        subprocess.run(command, env={**toolkit.environment(), **variables}, check=True)
        return folder

    return run


@pytest.fixture(scope="module")
def generated(generate):
    return generate("--compute_unit=ascend910b;ascend950")


def description(folder: Path, operator: str, soc: str = "ascend910b") -> dict:
    return json.loads((folder / f"config/{soc}/operators/{operator}.json").read_text())


@pytest.mark.parametrize(
    ("file", "function", "parameters"),
    [
        ("kinds", "Kinds", "T inputX, T biasOptional, const aclTensorList *rest, T yOut, T zOutOptional"),
        (
            "attrs",
            "Attrs",
            "T x, int64_t n, double eps, bool keepDims, char *modeOptional, const aclIntArray *axes, "
            "const aclFloatArray *scalesOptional, T out",
        ),
        ("in_place", "InPlace", "aclTensor *xRef, const aclScalar *alpha"),
        ("values", "Values", "T x, const aclIntArray *sizes, const aclFloatArray *scales, T out"),
        ("values", "ValuesTensor", "T x, T sizes, T scales, T out"),
        ("unique", "Unique", "aclTensor *x, aclTensor *out"),
        ("grown", "Grown", "T x, T out"),
        ("grown_v2", "GrownV2", "T x, T maskOptional, T out"),
    ],
)
def test_signatures(generated, file, function, parameters):
    header = (generated / f"aclnn_{file}.h").read_text()
    (found,) = re.findall(rf"aclnn{function}GetWorkspaceSize\(([^)]*)\)", header)
    expected = parameters.replace("T ", "const aclTensor *")
    assert " ".join(found.split()) == f"{expected}, uint64_t *workspaceSize, aclOpExecutor **executor"


def test_all_generated_code_compiles_as_cpp11(generated, tmp_path):
    whole = tmp_path / "all.cpp"
    whole.write_text("".join(f'#include "{file}"\n' for file in generated.glob("*.cpp")))
    include = f"-I{EmulatorToolkit('').home}/include"
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", include]
    subprocess.run([*find_compiler().command, *flags, whole], check=True)


def test_lists_multiply_the_columns(generated):
    combined = description(generated, "Combined")
    assert [param["dtypes"] for param in combined["inputs"]] == [[1, 1, 0, 0, 3, 3], [3, 9, 3, 9, 3, 9]]
    bits = [np.float16(1.5).view(np.uint16), np.float32(-2).view(np.uint32), 7]
    assert combined["outputs"][0]["initial"] == list(np.repeat(bits, 2))
    # No combination has an int32 x with a float y, so the request to share is void.
    assert combined["compiled_as"] == [0, 1, 2, 3, 4, 5]


def test_defaults_survive(generated):
    attrs = {attr["name"]: attr for attr in description(generated, "Attrs")["attrs"]}
    assert attrs["mode"]["text"] == 'a"\n中'
    assert attrs["axes"]["ints"] == [-1, 2]
    assert attrs["eps"]["float_bits"] == [np.float32(0.5).view(np.uint32)]
    assert ".ATTR(eps, Float, 0.5f)" in (generated / "op_proto.h").read_text()


def test_a_chips_configuration_overrides_the_definition(generated):
    seen = [description(generated, "PerChip", soc) for soc in ("ascend910b", "ascend950")]
    assert [(each["file"], each["outputs"][0]["dtypes"]) for each in seen] == [
        ("per_chip", [0]),
        ("per_chip_apt", [2]),
    ]


def test_an_ai_cpu_operator_has_no_ai_core_description(generated):
    assert "OnCpu" not in (generated / "aic-ascend910b-ops-info.ini").read_text()
    assert "opInfo.kernelSo=libmine.so" in (generated / "aicpu_kernel.ini").read_text()


def test_options(generate):
    folder = generate(OPS_PROJECT_NAME="aclnnInner", OPS_PROTO_SEPARATE="1")
    assert "aclnnInnerKinds(" in (folder / "aclnnInner_kinds.h").read_text()
    assert "REG_OP(Kinds)" in (folder / "kinds_proto.h").read_text()
    assert [file.name for file in folder.glob("config/ascend950/operators/*")] == ["PerChip.json"]
    assert (generate(OPS_ACLNN_GEN="0") / "aclnn_kinds.h").read_text() == ""


@pytest.mark.parametrize(
    ("name", "snake"),
    [
        ("AddCustom", "add_custom"),
        ("ROIAlignV2", "roi_align_v2"),
        ("Conv2D", "conv2_d"),
        ("DIoUGrad", "d_io_u_grad"),
    ],
)
def test_snake_case(name, snake):
    assert snake_case(name) == snake


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([{"name": "x", "dtypes": [0, 1], "formats": [2]}], "x has 2 dtypes, x has 1 formats"),
        ([{"name": "x"}], "x has no dtype"),
        ([{"name": "x", "dtypes_follow": "w"}], "follows 'w', which is not an input"),
        ([{"name": "x", "dtypes_follow": "x"}], "x follows itself"),
        ([{"name": "x);", "dtypes": [0]}], "cannot name a parameter"),
        ([{"name": f"x{n}", "dtypes_list": [0, 1]} for n in range(40)], "over 65536"),
    ],
)
def test_mistakes_are_named(inputs, message):
    with pytest.raises(OpsbuildError, match=re.escape(message)):
        read_operator({"type": "Op", "inputs": inputs, "core": [{}]})
