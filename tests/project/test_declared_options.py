"""Kernel options, and above all auto-sync, from wherever upstream's build reads them."""

import json

import pytest

from opsbuild.errors import UsageError
from opsbuild.project.declared_options import OPTIONS_TABLE, declared_options
from opsbuild.project.project import open_project
from opsbuild.toolkit.soc import find_soc

OFF = "--cce-auto-sync=off"


def options(root, cmake="", table=""):
    (root / "CMakeLists.txt").write_text(cmake)
    (root / OPTIONS_TABLE).parent.mkdir(parents=True)
    (root / OPTIONS_TABLE).write_text(table)
    soc = find_soc("ascend910b")
    return declared_options(
        root, root, "RowSum", soc, open_project(root).description(root, (soc,), False).calls
    )


def entry(name="RowSum", compute_units=("ascend910b",), **more):
    return json.dumps({"name": name, "compute_units": compute_units, **more})


@pytest.mark.parametrize(
    ("cmake", "expected"),
    [
        (f"add_ops_compile_options(RowSum OPTIONS {OFF} -DA=1)", [OFF, "-DA=1"]),
        (f"add_ops_compile_options(OP_NAME RowSum OPTIONS {OFF} -Werror -g -O0 ${{MORE}})", [OFF]),
        (f"add_ops_compile_options(ALL COMPUTE_UNIT Ascend910B4 OPTIONS {OFF})", [OFF]),
        (f"add_ops_compile_options(ALL COMPUTE_UNIT Ascend950 Unknown OPTIONS {OFF})", []),
        (f"add_ops_compile_options(Other OPTIONS {OFF})", []),
        (f"npu_op_kernel_options(kernels RowSum OPTIONS {OFF})", [OFF]),
        (f"if(A)\nadd_ops_compile_options(ALL OPTIONS --oom {OFF})\nendif()", []),
        (f"if(BUILD_OPEN_PROJECT)\nadd_ops_compile_options(ALL OPTIONS -DA {OFF})\nendif()", ["-DA", OFF]),
        (f"add_ops_compile_options(${{FROM_A_PROGRAM}} OPTIONS {OFF})", [OFF]),
        ("if(A)\nendif()\nadd_ops_compile_options(ALL OPTIONS -DA)", ["-DA"]),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", []),
    ],
)
def test_cmake_calls(tmp_path, cmake, expected):
    assert options(tmp_path, cmake) == expected


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry(auto_sync=False)], [OFF]),
        ([entry(auto_sync=True)], []),
        ([entry()], []),
        ([entry(auto_sync=False), entry(auto_sync=True)], []),
        ([entry(auto_sync=False), entry()], [OFF]),
        ([entry("RowSumV2", auto_sync=False), entry(compute_units=["ascend950"], auto_sync=False)], []),
        ([entry(compute_units=["ascend950"]), entry(auto_sync={"ascend910b": False})], [OFF]),
        ([entry(auto_sync={"ascend910b": True, "ascend950": False})], []),
        ([entry(compile_options={"ascend910b": ["-mllvm -x"], "ascend950": ["-DB"]})], ["-mllvm", "-x"]),
    ],
)
def test_the_table(tmp_path, entries, expected):
    assert options(tmp_path, table="[\n" + "".join(f"{each},\n" for each in entries) + "]") == expected


def test_own_options_replace_the_tables_but_do_not_switch_auto_sync_on(tmp_path):
    table = entry(auto_sync=False, compile_options={"ascend910b": ["-DTABLE"]})
    assert options(tmp_path, "add_kernel_sources(AUTO_SYNC true OPTIONS -DOWN)", table) == ["-DOWN", OFF]


def test_a_broken_entry_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"ascendc_config.json:2: cannot read the entry of RowSum"):
        options(tmp_path, table='[\n{"name": "RowSum", "auto_sync": False}]')
