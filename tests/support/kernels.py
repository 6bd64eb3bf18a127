"""Tables of small kernels that share one program.

A case's code sees each of its arrays as a LocalTensor of that name, and as a GlobalTensor with `Gm` after
the name. An array that is expected and not given starts as zeros. `pipe` is a TPipe, and
`Scratch<T>(count)` takes more of UB.
"""

import functools
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support import programs

bfloat16 = ml_dtypes.bfloat16
_NAMES = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}

_FRAME = """\
#include <stdio.h>
#include <stdlib.h>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

template <typename T>
GlobalTensor<T> Global(GM_ADDR arrays, int index, uint32_t count) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T**>(arrays)[index], count);
    return tensor;
}
template <typename T, typename Other>
GlobalTensor<T> Retyped(const GlobalTensor<Other>& other) {
    GlobalTensor<T> tensor;
    const uint64_t count = other.GetSize() * opsbuild::emu::kBits<Other> / opsbuild::emu::kBits<T>;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(other.GetPhyAddr(0)), count);
    return tensor;
}
template <typename T>
LocalTensor<T> Scratch(uint32_t count) {
    TBuf<TPosition::VECCALC> buffer;
    GetTPipePtr()->InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>(count);
}
template <typename T>
LocalTensor<T> StageIn(const GlobalTensor<T>& global) {
    const LocalTensor<T> local = Scratch<T>(global.GetSize());
    const DataCopyExtParams all{1, static_cast<uint32_t>(global.GetSize() * sizeof(T)), 0, 0, 0};
    DataCopyPad(local, global, all, DataCopyPadExtParams<T>{});
    PipeBarrier<PIPE_ALL>();
    return local;
}
template <typename T>
void StageOut(const GlobalTensor<T>& global, const LocalTensor<T>& local) {
    PipeBarrier<PIPE_ALL>();
    const DataCopyExtParams all{1, static_cast<uint32_t>(global.GetSize() * sizeof(T)), 0, 0, 0};
    DataCopyPad(global, local, all);
}
// DataCopyPad's page lists no bool for dav-2201.
inline LocalTensor<bool> StageIn(const GlobalTensor<bool>& global) {
    return StageIn(Retyped<uint8_t>(global)).ReinterpretCast<bool>();
}
inline void StageOut(const GlobalTensor<bool>& global, const LocalTensor<bool>& local) {
    StageOut(Retyped<uint8_t>(global), local.ReinterpretCast<uint8_t>());
}
"""

_MAIN = """\
int main(int argc, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    void* arrays[16] = {};
    size_t sizes[16];
    static char content[1 << 26];
    for (int index = 0; index + 2 < argc; ++index) {
        FILE* file = fopen(argv[index + 2], "rb");
        sizes[index] = fread(content, 1, sizeof(content), file);
        fclose(file);
        aclrtMalloc(&arrays[index], sizes[index], ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(arrays[index], sizes[index], content, sizes[index], ACL_MEMCPY_HOST_TO_DEVICE);
    }
    uint8_t* table;
    aclrtMalloc(reinterpret_cast<void**>(&table), sizeof(arrays), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(table, sizeof(arrays), arrays, sizeof(arrays), ACL_MEMCPY_HOST_TO_DEVICE);
    LaunchCase(atoi(argv[1]), table);
    const bool faulted = aclrtSynchronizeDevice() != ACL_SUCCESS;
    for (int index = 0; index + 2 < argc; ++index) {
        aclrtMemcpy(content, sizes[index], arrays[index], sizes[index], ACL_MEMCPY_DEVICE_TO_HOST);
        FILE* file = fopen(argv[index + 2], "wb");
        fwrite(content, 1, sizes[index], file);
        fclose(file);
    }
    return faulted;
}
"""


def type_name(dtype) -> str:
    name = np.dtype(dtype).name
    return _NAMES.get(name, f"{name}_t")


@dataclass(eq=False)
class Case:
    name: str
    code: str
    given: dict[str, np.ndarray] = field(default_factory=dict)
    expected: dict[str, np.ndarray] = field(default_factory=dict)
    rtol: float = 0
    atol: float = 0
    blocks: int = 1
    cores: str = "__mix__(0, 1)"
    staged: bool = True
    """If not, the code gets only the global tensors."""
    has_pipe: bool = True

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {**{name: np.zeros_like(array) for name, array in self.expected.items()}, **self.given}

    def kernel(self, number: int) -> str:
        """The code is reached through a pointer, so that it is free of the device compiler's limits."""
        lines = [
            f"__host_aicore__ static void Body{number}(GM_ADDR arrays) {{",
            "TPipe pipe;" * self.has_pipe,
        ]
        for index, (name, array) in enumerate(self.arrays.items()):
            lines.append(f"auto {name}Gm = Global<{type_name(array.dtype)}>(arrays, {index}, {array.size});")
            lines += [f"auto {name} = StageIn({name}Gm);"] * self.staged
        lines += [f'#line 1 "{self.name}.asc"', self.code, '#line 1 "frame.asc"']
        lines += [f"StageOut({name}Gm, {name});" for name in self.expected if self.staged]
        lines += ["}", f"static const volatile auto body{number} = Body{number};"]
        lines += [f"__global__ {self.cores} void Case{number}(GM_ADDR arrays) {{ body{number}(arrays); }}"]
        return "\n".join(lines)


@dataclass
class Run:
    arrays: dict[str, np.ndarray]
    faulted: bool
    findings: list[dict]
    stdout: str
    stderr: str


class Table:
    """`prelude` is C++ that goes before the kernels, and `flags` go to the compiler."""

    def __init__(self, cases, prelude: str = "", flags: tuple[str, ...] = ()):
        self.cases = list(cases)
        self.prelude = prelude
        self.flags = flags
        self._tried = False
        self.each = pytest.mark.parametrize("case", self.cases, ids=[case.name for case in self.cases])

    @functools.cached_property
    def _program(self) -> Path:
        assert not self._tried, "the table does not compile; see its first case"
        self._tried = True
        launches = [
            f"if (number == {number}) Case{number}<<<{case.blocks}, nullptr, nullptr>>>(arrays);"
            for number, case in enumerate(self.cases)
        ]
        kernels = [case.kernel(number) for number, case in enumerate(self.cases)]
        parts = [_FRAME, self.prelude, *kernels, "void LaunchCase(int number, uint8_t* arrays) {", *launches]
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "table.asc")
            source.write_text("\n".join([*parts, "}", _MAIN]))
            return programs.build(source, "-O0", *self.flags)

    def run(self, case: Case, **env: str) -> Run:
        files = {name: Path(f"{name}.bin") for name in case.arrays}
        for name, array in case.arrays.items():
            files[name].write_bytes(array.tobytes())
        journal = Path("journal.jsonl").absolute()
        journal.write_text("")
        env["OPSBUILD_EMU_JOURNAL"] = str(journal)
        result = programs.shell(self._program, self.cases.index(case), *files.values(), env=env, status=None)
        assert result.returncode in (0, 1), result.stderr
        events = [json.loads(line) for line in journal.read_text().splitlines()]
        return Run(
            {
                name: np.fromfile(files[name], array.dtype).reshape(array.shape)
                for name, array in case.arrays.items()
            },
            result.returncode != 0,
            [event for event in events if event["event"] == "finding"],
            result.stdout,
            result.stderr,
        )

    def check(self, case: Case, **env: str) -> None:
        """Runs the case and compares it. With no tolerance, the sign of a zero must agree too."""
        assert case.expected
        run = self.run(case, **env)
        assert not run.faulted and not run.findings, run.stderr
        for name, expected in case.expected.items():
            actual = run.arrays[name]
            if expected.dtype.kind in "iub":
                np.testing.assert_array_equal(actual, expected, err_msg=name)
                continue
            actual, wanted = actual.astype(np.float64), expected.astype(np.float64)
            np.testing.assert_allclose(actual, wanted, rtol=case.rtol, atol=case.atol, err_msg=name)
            if case.rtol == case.atol == 0:
                zeros = wanted == 0
                np.testing.assert_array_equal(
                    np.signbit(actual[zeros]), np.signbit(wanted[zeros]), err_msg=name
                )
