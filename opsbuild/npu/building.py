"""Lays out the stand-in for torch_npu in the cache, with its library built against this Python's torch."""

import fcntl
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from opsbuild import process
from opsbuild.emulator import home as emulator_home
from opsbuild.emulator.selfbuild.compiler import STRICT_FLAGS, is_strict
from opsbuild.emulator.selfbuild.components import BASE_LIBRARY
from opsbuild.emulator.selfbuild.layout import write_file
from opsbuild.emulator.selfbuild.record import digest
from opsbuild.errors import OpsbuildError

_HERE = Path(__file__).parent
_TORCH = Path(torch.__file__).parent
_EMULATORS_HEADERS = emulator_home.SOURCES / "include/host"
# The first with c10::DeviceAllocator.
_OLDEST_TORCH = "2.9"
# As the real library does. An extension may leave it to this one to bring in pybind11's casters for tensors.
_LINKED = ("libtorch_cpu.so", "libc10.so", "libtorch_python.so")
_SHOWN_LINES = 30


def build_stand_in(home: Path) -> Path:
    """The package's folder. It stays the same through upgrades of torch, since extensions record it."""
    if torch.__version__ < _OLDEST_TORCH:
        raise OpsbuildError(
            f"the npu device needs torch {_OLDEST_TORCH} or later, and this is {torch.__version__}",
            "Upgrade torch.",
        )
    cache = emulator_home.cache_folder() / "npu"
    package = cache / digest([str(home), str(_TORCH)])[:16] / "torch_npu"
    files = dict(_files())
    library, stamp = package / "lib/libtorch_npu.so", package.with_name("built")
    key = _object_key()
    whole = digest([key, *_LINKED, *files, *(text.hex() for text in files.values())]).encode()

    def is_built() -> bool:
        return (
            stamp.is_file()
            and stamp.read_bytes() == whole
            and all(file.is_file() for file in (library, *(package / name for name in files)))
        )

    if is_built():
        return package
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_built():
            _lay_out(package, files, home)
            _link(_compiled(cache / "objects" / f"{key}.o"), library, home)
            write_file(stamp, whole)
    return package


def _files() -> Iterator[tuple[str, bytes]]:
    source = _HERE / "torch_npu"
    for file in sorted([*source.rglob("*.py"), *source.rglob("*.h")]):
        yield str(file.relative_to(source)), file.read_bytes()
    for row in (_HERE / "headers.txt").read_text(encoding="utf-8").splitlines():
        if not row.startswith("#"):
            name, *included = row.split()
            text = "#pragma once\n" + "".join(f"#include <{each}>\n" for each in included)
            yield f"include/torch_npu/csrc/{name}", text.encode()


def _lay_out(package: Path, files: dict[str, bytes], home: Path) -> None:
    for name, text in files.items():
        write_file(package / name, text)
    # torch_npu brings its own copies of the runtime's headers.
    for folder in (package / "include", package / "include/third_party/acl/inc"):
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("acl", "opsbuild_emu"):
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(home / "include" / name)


def _flags() -> list[str]:
    abi = int(torch.compiled_with_cxx11_abi())
    # Its time goes into torch's own kernels, so optimising it would only make the first use slower.
    flags = ["-std=c++20", "-O0", "-fPIC", "-fvisibility=hidden", f"-D_GLIBCXX_USE_CXX11_ABI={abi}"]
    return [*flags, *(STRICT_FLAGS if is_strict() else ())]


def _object_key() -> str:
    """By content, so installations that share a cache share the slow step."""
    ours = [*(_HERE / "src").iterdir(), *(_HERE / "torch_npu").rglob("*.h")]
    used = [*_EMULATORS_HEADERS.glob("acl/**/*.h")]
    used += [
        _EMULATORS_HEADERS / f"opsbuild_emu/{name}.h"
        for name in ("acl_capture", "device", "framework", "spec/archs")
    ]
    texts = [file.read_bytes().hex() for file in (*sorted(ours), *sorted(used))]
    return digest(
        [torch.__version__, torch.version.git_version, emulator_home.exported_compiler(), _flags(), texts]
    )[:32]


def _compiled(target: Path) -> Path:
    if not target.is_file():
        print("opsbuild: building the npu device (once for this torch)", file=sys.stderr, flush=True)
        # One unit, since reading torch's headers is most of the work.
        unit = target.with_suffix(".cpp")
        write_file(unit, "".join(f"#include <{f.name}>\n" for f in sorted(_HERE.glob("src/*.cpp"))).encode())
        folders = [f"-I{path}" for path in (_HERE / "src", _HERE / "torch_npu/include", _EMULATORS_HEADERS)]
        folders += [f"-isystem{_TORCH / name}" for name in ("include", "include/torch/csrc/api/include")]
        _run([*_flags(), *folders, "-c", str(unit)], target)
    return target


def _link(compiled: Path, library: Path, home: Path) -> None:
    needed = (home / BASE_LIBRARY, *(_TORCH / "lib" / name for name in _LINKED))
    search = [word for file in needed[:2] for word in ("-Xlinker", f"-rpath={file.parent}")]
    options = ["-shared", f"-Wl,-soname,{library.name}", "-Wl,--no-as-needed"]
    _run([*options, *search, *map(str, (compiled, *needed))], library)


def _run(arguments: Sequence[str], target: Path) -> None:
    compiler = emulator_home.exported_compiler()
    draft = target.with_name(f".{target.name}.new")
    draft.parent.mkdir(parents=True, exist_ok=True)
    result = process.run([*compiler.command, *compiler.flags, *arguments, "-o", str(draft)], merge=True)
    if not result.ok:
        errors = [line for line in result.stdout.splitlines() if "error" in line] or [result.stdout]
        raise OpsbuildError(
            "\n".join(
                [f"cannot build the npu device for torch {torch.__version__}:", *errors[:_SHOWN_LINES]]
            ),
            f"{shlex.join(compiler.command)} must know C++20. The device is tested with torch 2.13.",
        )
    draft.replace(target)
