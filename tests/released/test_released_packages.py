"""A package from release 0.1.0, and the vendor that it installed, can be read, upgraded and removed."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.cli import opsbuild, replace_in
from support.packages import snapshot
from support.released import LOADS_HERE, PACKAGE, RELEASED, copy_project, restore_vendor

from opsbuild.emulator.home import ensure_home

FORCE = [] if LOADS_HERE else ["--force"]
OUTDATED = "was built for another version of the emulator (ABI 1,"


def shell(*words):
    return subprocess.check_output(["sh", *words], text=True)


def contents(folder):
    return {name: content for name, (_, content) in snapshot(folder).items()}


def test_the_package_lists_and_extracts_every_file_of_the_vendor():
    files, listing = contents(restore_vendor()), shell(PACKAGE, "--list")
    assert [name for name in files if f"packages/vendors/custom_demo/{name}" not in listing] == []
    assert re.search(r"Operators: +flip\nABI: +1\n", shell(PACKAGE, "--info"))
    shell(PACKAGE, "--noexec", "--extract=unpacked")
    assert contents(Path("unpacked/packages/vendors/custom_demo")) == files


def test_it_installs_as_it_did_and_says_that_it_cannot_run(tmp_path, monkeypatch):
    before = snapshot(restore_vendor().parent)
    monkeypatch.setenv("OPSBUILD_HOME", str(tmp_path / "other"))
    assert OUTDATED in opsbuild("install", PACKAGE, *FORCE).stderr
    assert snapshot(tmp_path / "other/opp/vendors") == before


def test_the_vendor_is_listed_with_its_operators_and_its_manifest():
    vendor = restore_vendor()
    shown = opsbuild("vendors", "--json")
    (listed,) = json.loads(shown.stdout)["vendors"]
    assert (listed["name"], listed["op_types"], listed["socs"]) == ("custom_demo", ["Flip"], ["ascend910b"])
    assert listed["active"] and not listed["problem"]
    assert listed["manifest"].items() >= json.loads((vendor / "opsbuild-manifest.json").read_bytes()).items()
    assert OUTDATED in shown.stderr
    assert OUTDATED in opsbuild("doctor", status=None).stdout


@pytest.mark.parametrize("by_its_own_script", [False, True])
def test_the_vendor_is_uninstalled(by_its_own_script):
    vendor = restore_vendor()
    if by_its_own_script:
        shell(vendor / "scripts/uninstall.sh")
    else:
        opsbuild("uninstall", "custom_demo")
    assert list(vendor.parent.glob("[!.]*")) == []


def test_the_vendor_asks_for_a_rebuild_and_runs_once_it_is_upgraded():
    root, vendor = copy_project(), restore_vendor()
    example = ["run-example", "flip", "eager", "cust"]
    refused = opsbuild(*example, status=1).stderr
    assert OUTDATED in refused and "opsbuild pkg --ops flip" in refused

    (old_kernel,) = vendor.glob("op_impl/ai_core/tbe/kernel/ascend910b/flip/*.o")
    old_code = old_kernel.read_bytes()
    opsbuild("pkg")
    assert "warning" not in opsbuild("install").stderr
    assert old_code not in contents(vendor).values()
    assert (vendor.parent / "config.ini").read_text() == "load_priority=custom_demo\n"
    assert "last -8\n" in opsbuild(*example, "--dump").stdout
    (dump,) = root.glob("build/dumps/test_aclnn_flip/*/printf")
    opsbuild("dump", dump, "--diff", RELEASED / "dump")

    report = json.loads(opsbuild("test", "--no-build", "--examples", "none", "--json").stdout)
    assert [(entry["name"], entry["verdict"]) for entry in report["results"]] == [("case blocks", "verified")]
    # A seed still draws the same data, so an old report's command repeats its failure.
    (drawn,) = root.glob("build/*/flip-*/cases/trials/0/x.0.bin")
    assert drawn.read_bytes() == (RELEASED / "first_input.bin").read_bytes()


def test_old_libraries_ask_for_a_rebuild_even_without_their_manifest():
    copy_project()
    (restore_vendor() / "opsbuild-manifest.json").unlink()
    refused = opsbuild("run-example", "flip", "eager", "cust", status=1)
    assert "Flip was built for version 1" in refused.stderr and "Rebuild the package" in refused.stderr
    assert refused.stdout == ""


def test_the_index_leads_to_the_old_tiling_library_which_asks_for_a_rebuild():
    """A launch by OpDef passes the aclnn library by, and reads the index of operators itself."""
    replace_in(copy_project() / "ops/flip/tests/cases.yaml", "cases:", "launch: opdef\ncases:")
    (restore_vendor() / "opsbuild-manifest.json").unlink()
    refused = opsbuild("test", "--no-build", "--examples", "none", status=1).stderr
    assert "Flip was built for an older version" in refused and "Rebuild the package" in refused


def test_the_old_index_of_kernels_leads_to_the_old_kernel_which_asks_for_a_rebuild():
    replace_in(copy_project() / "ops/flip/tests/cases.yaml", "cases:", "launch: opdef\ncases:")
    vendor = restore_vendor()
    (vendor / "opsbuild-manifest.json").unlink()
    opsbuild("pkg")
    (package,) = Path("build_out").glob("*.run")
    shell(package, "--noexec", "--extract=new")
    tiling = "op_impl/ai_core/tbe/op_tiling"
    shutil.rmtree(vendor / tiling)
    shutil.copytree(Path("new/packages/vendors/custom_demo", tiling), vendor / tiling, symlinks=True)
    refused = opsbuild("test", "--no-build", "--examples", "none", status=1).stderr
    assert re.search(r"cannot load the kernel of Flip: \S+/Flip_\w+\.o", refused)
    assert "Build the package again" in refused


def test_an_old_kernel_program_asks_for_a_rebuild():
    environment = {**os.environ, "LD_LIBRARY_PATH": str(ensure_home() / "lib64")}
    refused = subprocess.run([RELEASED / "empty_kernel"], env=environment, capture_output=True, text=True)
    assert refused.returncode == 1
    assert "Rebuild the program" in refused.stderr


# Only these load the old binaries, which another kind of machine cannot do.
test_old_libraries_ask_for_a_rebuild_even_without_their_manifest.__test__ = LOADS_HERE
test_the_index_leads_to_the_old_tiling_library_which_asks_for_a_rebuild.__test__ = LOADS_HERE
test_the_old_index_of_kernels_leads_to_the_old_kernel_which_asks_for_a_rebuild.__test__ = LOADS_HERE
test_an_old_kernel_program_asks_for_a_rebuild.__test__ = LOADS_HERE
