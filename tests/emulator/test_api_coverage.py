"""Each function of the C API, and each that dav-3510 adds, is called by a case that compares values."""

import functools
import re
import runpy
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from support.kernels import Table
from support.tables import api_names

from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.emulator.tools.driver.scanning import Source

TESTS, KERNEL = Path(__file__).parent, api_names.KERNEL
OLDER, NEWER = 2201, 3510
PUBLIC = {"AscendC", "Reg", "Simt", "Te", "cooperative_groups", "opsbuild", "emu", "builtins", "simt", "own"}
# These headers' functions may share a name with others', so only one folder's cases count for them.
FOLDERS = {"c_api/": "c_api", "basic_api/reg/": "registers", "tensor_api/": "dav3510"}
FOLDERS |= dict.fromkeys(("simt_api/", "opsbuild_emu/simt/"), "simt")
# There the APIs begin with a small letter, and share a namespace with helpers.
WITH_HELPERS = ("opsbuild_emu/", "c_api/")
HELPERS = {"Along", "CheckRegTrait", "LaneGroup"}
TENSOR_COPY = re.compile(r"struct (Copy\w+2\w+)")
# These give no value that a table could compare. Each has the file that tests it.
ELSEWHERE = {
    "LocalMemBar": "checker/faulty/registers.py",
    "asc_dump": "registers/test_register_tools.py",
    "asc_dump_reg": "registers/test_register_tools.py",
    "asc_dcci_entire_atomic": "checker/faulty/c_api.py",
    "clock": "simt/whole.asc",
    "__trap": "checker/faulty/simt.py",
}


@functools.cache
def modelled(arch):
    """Each function's name with its header. Those that only fail by name are left out."""
    headers = [KERNEL / "tensor_api/tensor.h", *sorted(KERNEL.glob("simt_api/*.h")) * (arch == NEWER)]
    source, found = Source(api_names.preprocess(headers, arch)), set()
    for position, head, body in api_names.declarations(source, 0, len(source.code), PUBLIC):
        if header := source.place(position)[0].partition(f"{KERNEL}/")[2]:
            copy = TENSOR_COPY.fullmatch(head)
            name = copy[1] if copy else api_names.declared_name(head, body)
            if name and name not in HELPERS and not (header.startswith(WITH_HELPERS) and name[0].isupper()):
                found.add((name, header))
    return found


def words(code):
    command = [*find_compiler().command, "-w", "-E", "-P", "-x", "c++", "-"]
    return set(
        re.findall(r"\w+", subprocess.check_output(command, input=re.sub("#include.*", "", code), text=True))
    )


@functools.cache
def compared():
    """By architecture and folder, the words of the cases that expect values, with their macros expanded."""
    found = defaultdict(set)
    for file in sorted(TESTS.glob("*/test_*.py")):
        if not re.search(r"^ *(TABLE|ROWS) =", file.read_text(), re.MULTILINE):
            continue
        module, folder = runpy.run_path(str(file)), file.parent.name
        if folder == "simt":
            found[NEWER, folder] |= words("\n".join(row.code for row in module.get("ROWS", ())))
        for table in (each for each in module.values() if isinstance(each, Table)):
            code = "\n".join([table.prelude, *(case.code for case in table.cases if case.expected)])
            found[NEWER if "--npu-arch=dav-3510" in table.flags else OLDER, folder] |= words(code)
    return found


def is_called(name, header, arch):
    folder = next((folder for part, folder in FOLDERS.items() if header.startswith(part)), None)
    # What both chips define alike needs one test.
    archs = (OLDER, NEWER) if all((name, header) in modelled(each) for each in (OLDER, NEWER)) else (arch,)
    return any(
        name in called
        for (on, where), called in compared().items()
        if on in archs and folder in (None, where)
    )


@pytest.mark.parametrize("arch", [OLDER, NEWER])
def test_every_api_is_called(arch):
    wanted = {each for each in modelled(arch) if each[1].startswith("c_api/") or each not in modelled(OLDER)}
    assert len(wanted) > 400
    assert sorted(each for each in wanted if each[0] not in ELSEWHERE and not is_called(*each, arch)) == []


@pytest.mark.parametrize(("name", "file"), ELSEWHERE.items())
def test_the_others_are_called_where_they_are_said_to_be(name, file):
    assert re.search(rf"\b{name}\b", (TESTS / file).read_text())
