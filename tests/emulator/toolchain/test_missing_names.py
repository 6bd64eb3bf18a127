"""An API that the emulator lacks fails by name, and a slip of the keyboard does not pass for one."""

from pathlib import Path

import pytest
from support.programs import shell

from opsbuild.emulator.tools.driver.missing_names import near_miss

KNOWN = {"Add", "Sub", "Sin", "DataCopy", "SoftMaxV2", "ReduceSum", "count"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Datacopy", "DataCopy"),
        ("DataCpoy", "DataCopy"),
        ("DataCoy", "DataCopy"),
        ("Addd", "Add"),
        ("ReduceSun", "ReduceSum"),
        ("Subs", None),
        ("Sinh", None),
        ("Min", None),
        ("SoftMaxV3", None),
        ("ReduceProd", None),
        ("Count", None),
    ],
)
def test_near_misses(name, expected):
    assert near_miss(name, KNOWN) == expected


def verdicts(source):
    Path("k.asc").write_text(source)
    errors = shell("bisheng", "-fsyntax-only", "k.asc", "--npu-arch=dav-2201", status=1).stderr
    lines = [line for line in errors.splitlines() if "opsbuild-unsupported" in line or "is unknown" in line]
    return [line.removeprefix("k.asc:") for line in lines]


def test_compile_errors_are_sorted():
    source = """#include "kernel_operator.h"
        using namespace AscendC;
        void Prepare(TPipe& pipe) {
            AscendC::Teleport(1);
            AscendC::GetBlockIdz();
            pipe.Levitate();
            Materialise(2);
            Preprae(pipe);
            own_variable = 1;
            aclrtWarpDrive();
        }
        AscendC::Wormhole<int> hole;
    """
    assert verdicts(source) == [
        "4: error: opsbuild-unsupported: Teleport",
        "5: note: GetBlockIdz is unknown; did you mean GetBlockIdx?",
        "6: error: opsbuild-unsupported: TPipe::Levitate",
        "7: error: opsbuild-unsupported: Materialise",
        "8: note: Preprae is unknown; did you mean Prepare?",
        "10: error: opsbuild-unsupported: aclrtWarpDrive",
        "12: error: opsbuild-unsupported: Wormhole",
    ]


def test_a_name_is_missed_inside_a_template_too():
    source = """#include "kernel_operator.h"
        using namespace AscendC;
        template <typename T> void Prepare() { Materialise(2); }
    """
    assert verdicts(source) == ["3: error: opsbuild-unsupported: Materialise"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("simt_api/warp.h", ["1: error: opsbuild-unsupported: simt_api/warp.h"]),
        ("acl/acll.h", ["1: note: acl/acll.h is unknown; did you mean acl/acl.h?"]),
        ("my_own.h", []),
    ],
)
def test_missing_headers_are_sorted(header, expected):
    assert verdicts(f'#include "{header}"\n') == expected
