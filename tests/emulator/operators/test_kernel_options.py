"""What the kernels' build makes of its options and of the host's structs. No compiler runs."""

import pytest

from opsbuild.emulator.tools.driver.kernels import drop_c_linkage
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.operators.kernel_compiler import read_options
from opsbuild.emulator.tools.operators.kernel_source import tiling_structs
from opsbuild.errors import OpsbuildError


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-DA=1 -DB=2", "-mllvm -some-pass"], ["-DA=1", "-DB=2"]),
        (
            ["-include", "a.h", "-include b.h", "-include", "a.h"],
            ["-include", "a.h", "-include", "b.h", "-include", "a.h"],
        ),
        (["-DTEXT='\"a -b\"'", '-DWORD=\\"c\\"'], ['-DTEXT="a -b"', '-DWORD="c"']),
        (['-DTYPE="unsigned int"'], ["-DTYPE=unsigned int"]),
        (["-I/my project/it's here", "-I/a -I/b"], ["-I/my project/it's here", "-I/a", "-I/b"]),
        (["-I/my\\ folder"], ["-I/my folder"]),
        (["--kernel-template-input=A=1, 2", "--op_super_kernel_options=x", "-DA"], ["-DA"]),
    ],
)
def test_options_are_read_as_canns_shell_reads_them(options, words):
    parsed = read_options(options)
    assert (parsed.preprocessor, parsed.common) == (words, [])


@pytest.mark.parametrize(
    ("option", "message"), [("-DA=b c", "'c' is among"), ("-DA='b", "closing quotation")]
)
def test_options_that_a_shell_would_break_are_refused(option, message):
    with pytest.raises(OpsbuildError, match=message):
        read_options([option])


@pytest.mark.parametrize("folder", ["{home}", "/emulator", "./cache"])
def test_the_toolkits_structs_are_not_declared_again_under_any_prefix_map(tmp_path, folder):
    (tmp_path / "include/tiling").mkdir(parents=True)
    (tmp_path / "include/tiling/theirs.h").touch()
    header = f"{folder.format(home=tmp_path)}/include/tiling/theirs.h"
    inner = {"struct": {"name": "Theirs", "file": header}, "fields": []}
    field = {"name": "inner", "type": "Theirs", "count": 0, "offset": 0, "nested": inner}
    outer = {"struct": {"name": "Mine", "file": "./include/tiling/mine.h"}, "fields": [field]}
    text, default = tiling_structs({"Op": outer}, "Op", tmp_path)
    assert default == "Mine"
    assert text.count("struct ") == 1 and "Theirs inner;" in text


@pytest.mark.parametrize(
    ("written", "compiled"),
    [
        ('extern "C" __global__ void abs();', 'extern "C++" __global__ void abs();'),
        ('__global__ extern "C" void abs();', '__global__ extern "C++" void abs();'),
        (
            'extern "C" { int f(); __global__ void abs(); }',
            'extern "C" { int f(); extern "C++" __global__ void abs(); }',
        ),
        ("static __global__ void abs();", "static __global__ void abs();"),
    ],
)
def test_only_a_kernel_loses_its_c_linkage(written, compiled):
    marker = '# 1 "abs.cpp"\n# 1 "abs.cpp"\n'
    assert Source(marker + written).rewritten(drop_c_linkage).text == marker + compiled
