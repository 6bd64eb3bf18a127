"""`pkg --wheel`, and the wheel once pip has installed it."""

import base64
import csv
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from support.cann import make_cann
from support.cli import opsbuild, replace_in, write_files
from support.operators import operator
from support.programs import toolkit_home

import opsbuild as library

FIXTURES = Path(__file__).with_name("fixtures")
CALL = "import numpy, custom_kit; print(custom_kit.resize(numpy.arange(2, dtype='f'), [5]))"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return shutil.copytree(FIXTURES / "project", tmp_path_factory.mktemp("wheel") / "project")


@pytest.fixture(scope="module")
def wheel(project, tmp_path_factory):
    return Path(shutil.copy(library.pkg(root=project, wheel=True), tmp_path_factory.mktemp("kept")))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("site"))


def install(wheel, folder):
    """With no index, pip fails if the wheel asks for anything."""
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-compile", "--target", folder]
    subprocess.run([*command, wheel], check=True)
    return folder


def python(site, code, without=("torch",), **variables):
    hidden = f"import sys; sys.modules.update(dict.fromkeys({without!r})); "
    environment = {**os.environ, "PYTHONPATH": str(site), **{k: str(v) for k, v in variables.items()}}
    result = subprocess.run(
        [sys.executable, "-c", hidden + code], env=environment, capture_output=True, text=True
    )
    return result.stdout + result.stderr


def changed(site, folder, **package):
    """A copy of the installed wheel, which says that it was built otherwise."""
    file = shutil.copytree(site, folder) / "custom_kit/opsbuild-wheel.json"
    manifest = json.loads(file.read_text())
    manifest["package"].update(package)
    file.write_text(json.dumps(manifest))
    return folder


def test_torch_calls_checks_and_compiles_its_operators(site):
    file = shutil.copy(FIXTURES / "with_torch.py", "with_torch.py")
    assert " 9 passed" in (said := python(site, f"import pytest; pytest.main([{file!r}])", without=())), said


def test_a_test_of_the_installed_wheel_does_not_verify_the_sources(project, site, monkeypatch):
    test = """
import custom_kit, numpy as np, pytest

@pytest.mark.parametrize("where", ["sources", "wheel"])
def test_it(ops, where):
    resize = ops.resize if where == "sources" else custom_kit.resize
    assert resize(np.arange(2, dtype="f"), [3]).tolist() == [0, 1, 0]
"""
    write_files(project, {"resize/tests/test_it.py": test})
    monkeypatch.setenv("PYTHONPATH", str(site))
    results = library.test(root=project, ops=["resize"]).results
    shutil.rmtree(project / "resize/tests")
    assert [(each.verdict, each.kernels) for each in results] == [("verified", 1), ("ran", 1)]


def test_it_is_a_valid_wheel_for_this_cpu_that_needs_nothing_from_an_index(wheel):
    name, version, tag = wheel.stem.split("-", 2)
    assert (name, tag) == ("custom_kit", f"py3-none-linux_{platform.machine()}")
    assert version.startswith("0+emu.")
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    info = f"custom_kit-{version}.dist-info"
    recorded = {row[0]: row[1:] for row in csv.reader(files.pop(f"{info}/RECORD").decode().splitlines())}
    assert recorded.pop(f"{info}/RECORD") == ["", ""]
    digests = {name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()) for name, data in files.items()}
    assert recorded == {
        name: [f"sha256={digests[name].decode()[:-1]}", str(len(files[name]))] for name in files
    }
    assert message_from_bytes(files[f"{info}/WHEEL"])["Tag"] == tag
    metadata = message_from_bytes(files[f"{info}/METADATA"])
    assert metadata.get_all("Requires-Dist") == ['torch>=2.4; extra == "torch"']
    assert json.loads(files["custom_kit/opsbuild-wheel.json"])["format"] == 1


def test_the_output_folder_holds_only_the_newest_wheel(project, wheel):
    out = project / "build_out"
    theirs = write_files(out, {"theirs-1-py3-none-any.whl": "not ours"}) / "theirs-1-py3-none-any.whl"
    copy = Path(shutil.copy(wheel, out / "release.whl"))
    flags = ["--wheel", "--torch-namespace", "other", "--wheel-version", "1.2rc1", "--json"]
    other = Path(json.loads(opsbuild("pkg", *flags, cwd=project).stdout)["wheel"])
    assert other.name.startswith("custom_kit-1.2rc1+emu.")
    assert set(out.glob("*.whl")) == {other, theirs, copy}
    assert (out / "previous" / wheel.name).is_file()
    with zipfile.ZipFile(other) as archive:
        assert json.loads(archive.read("custom_kit/opsbuild-wheel.json"))["torch_namespace"] == "other"

    assert library.pkg(root=project, wheel=True).read_bytes() == wheel.read_bytes()
    opsbuild("pkg", "--wheel", "--ops", "missing", cwd=project, status=2)
    assert set(out.glob("*.whl")) == {theirs, copy}
    opsbuild("clean", cwd=project)
    assert set(out.rglob("*.whl")) == {theirs, copy}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--wheel", "--torch-namespace", "a::b"], "'a::b' cannot be a namespace"),
        (["--wheel", "--torch-namespace", "aten"], "'aten' cannot be a namespace"),
        (["--wheel", "--wheel-version", "1-2"], "'1-2' cannot be a wheel's version"),
        (["--wheel", "--vendor-name", "3d"], "would be 3d_kit"),
        (["--torch-namespace", "mine"], "Add --wheel"),
    ],
)
def test_a_bad_name_is_refused_before_the_build(tmp_path, flags, said):
    shutil.copytree(FIXTURES / "project", tmp_path, dirs_exist_ok=True)
    assert said in opsbuild("pkg", *flags, status=2).stderr
    assert not (tmp_path / "build").exists()


def test_the_variable_switches_the_checker_off(site):
    code = "import numpy, custom_kit; x = numpy.ones(900, 'f')\n"
    code += "print(custom_kit.axpy(x, x * 2, also='overrun')[0])"
    assert "KernelFault" in python(site, code)
    assert python(site, code, OPSBUILD_EMU_CHECK=0).startswith("2.0\n")


def test_an_emulator_wheel_refuses_what_it_was_not_built_for(site, tmp_path):
    assert python(site, CALL) == "[0. 1. 0. 1. 0.]\n"
    assert "it is not on PyPI" in python(site, "import custom_kit", without=("opsbuild",))
    said = python(site, CALL, OPSBUILD_EMU_SOC="Ascend950PR_9599")
    assert "custom_kit was built for ascend910b, and this chip is 'Ascend950PR_9599'" in said
    said = python(
        site, "import custom_kit", OPSBUILD_TOOLKIT="", ASCEND_HOME_PATH=make_cann(tmp_path / "c").home
    )
    assert (
        "ImportError: custom_kit was built for the CPU emulator, and the toolkit here is CANN 9.0.0" in said
    )
    assert "(ABI 0, and this one has" in python(
        changed(site, tmp_path / "old", emulator_abi=0), "import custom_kit"
    )


def test_the_code_for_cann_calls_an_operator_without_opsbuild(site, tmp_path):
    """The emulator's libraries stand in for CANN's."""
    site = changed(site, tmp_path / "site", toolkit_kind="cann", toolkit_version="9.0.0")
    home = write_files(tmp_path / "cann", {"compiler/version.info": "Version=9.0.1\n"})
    (home / "lib64").symlink_to(toolkit_home() / "lib64")
    (site / "custom_kit/libopsbuild_inference.so").symlink_to(home / "lib64/libnnopbase.so")
    variables = {"ASCEND_HOME_PATH": home, "LD_LIBRARY_PATH": home / "lib64"}
    assert python(site, CALL, without=("torch", "opsbuild"), **variables) == "[0. 1. 0. 1. 0.]\n"


def test_a_cann_wheel_refuses_what_it_was_not_built_for(tmp_path, monkeypatch):
    cann = make_cann(tmp_path / "cann")
    operator(write_files(tmp_path / "p", {"opsbuild.yaml": "name: kit\n"}) / "resize")
    # The stand-in has no headers to compile this against.
    monkeypatch.setattr(
        "opsbuild.api.wheel.build_inference", lambda _, file: write_files(file.parent, {file.name: ""})
    )
    wheel = library.pkg(root=tmp_path / "p", toolkit=cann.home, wheel=True, wheel_version="1.0")
    assert wheel.name.startswith("custom_kit-1.0-py3")
    site = install(wheel, tmp_path / "site")

    def said(home, code="import custom_kit"):
        return python(site, code, without=("torch", "opsbuild"), ASCEND_HOME_PATH=home)

    vendor = site / "custom_kit/opp/vendors/custom_kit"
    assert (
        said(cann.home, "import custom_kit, os; print(os.getenv('ASCEND_CUSTOM_OPP_PATH'))") == f"{vendor}\n"
    )
    assert "built for CANN 9.0.0, and the toolkit here is opsbuild's CPU emulator" in said(toolkit_home())
    assert f"built for CANN 9.0.0, which is not in {tmp_path / 'none'}" in said(tmp_path / "none")
    shutil.copytree(site / "custom_kit", site / "twin")
    assert f"the imported {vendor} both have Resize" in said(cann.home, "import custom_kit, twin")
    source = 'extern "C" const char* aclrtGetSocName() { return "Ascend910_9399"; }'
    command = ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", cann.home / "lib64/libascendcl.so"]
    subprocess.run(command, input=source, text=True, check=True)
    assert "this chip is 'Ascend910_9399'\nMake the wheel again, with --soc ascend910_93." in said(
        cann.home, CALL
    )
    replace_in(cann.home / "compiler/version.info", "9.0.0", "8.5.0")
    assert "is the older CANN 8.5.0" in said(cann.home)
