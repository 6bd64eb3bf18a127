"""From one source file to one object."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild.emulator.tools.driver import kernels
from opsbuild.emulator.tools.driver.aicpu import compile_for_aicpu, declare_aicpu_kernels
from opsbuild.emulator.tools.driver.commands import run
from opsbuild.emulator.tools.driver.device_code import DeviceCode
from opsbuild.emulator.tools.driver.dialect import respell
from opsbuild.emulator.tools.driver.host_pass import HostPass
from opsbuild.emulator.tools.driver.inline_functions import rename_for_cube
from opsbuild.emulator.tools.driver.launchers import add_launcher, pointer_casts
from opsbuild.emulator.tools.driver.launches import rewrite_launches
from opsbuild.emulator.tools.driver.options import ARCH_NAMES, Language, Options
from opsbuild.emulator.tools.driver.scanning import Source, user_code
from opsbuild.emulator.tools.driver.toolkit import NAMES_ITS_CORE, NAMES_ITS_SIDE, Pass, Toolkit
from opsbuild.emulator.tools.driver.translation import Translator, in_host_language
from opsbuild.errors import UsageError

_PROGRAM = ("-DOPSBUILD_EMU_PROGRAM", "-include", "opsbuild_emu/launch.h")
# Of core_use.h. Both passes add to it which cores they need.
_CORE_USE = "_ZN8opsbuild3emu7coreUseE"


def compile_source(toolkit: Toolkit, options: Options, file: str, language: Language, output: str) -> None:
    if language == "asc":
        _AscUnit(toolkit, options, file, output).build()
        return
    stage = {"preprocess": "-E", "syntax": "-fsyntax-only"}.get(options.goal, "-c")
    if language == "aicpu":
        sys.stdout.write(compile_for_aicpu(toolkit, options, file, output, stage))
        return
    command = [*options.launcher, *toolkit.compiler, *options.preprocessor, *toolkit.include_flags()]
    if language == "c++":
        # GCC 10 and Clang 14 default to C++14.
        command.append("-std=gnu++17")
    command += [
        *options.dependencies,
        *options.warnings,
        "-O1" if options.optimize else "-O0",
        *options.common,
    ]
    sys.stdout.write(run([*command, stage, "-x", language, file, "-o", output]))


def _ratios(text: str) -> set[str]:
    source = Source(text).rewritten(respell).rewritten(lambda source: declare_aicpu_kernels(source, set()))
    with source.blaming_lines():
        return {kernel.ratio for kernel in kernels.describe_kernels(source, auto_sync=True)}


class _AscUnit:
    def __init__(self, toolkit: Toolkit, options: Options, file: str, output: str) -> None:
        if options.arch is None:
            raise UsageError(
                f"no architecture is given for {file}",
                f"Pass --npu-arch={' or '.join(ARCH_NAMES)}; in CMake, set CMAKE_ASC_ARCHITECTURES.",
            )
        self._toolkit, self._options = toolkit, options
        self._file, self._output = file, output
        self._translator = Translator(toolkit, options, options.arch)
        # What the host's pass makes of the source, if that can differ.
        self._host: HostPass | None = None
        self._host_dependencies = b""
        self._flags = [*_PROGRAM, *self._side_macro("DEVICE")]

    def build(self) -> None:
        text = self._preprocess([], None)
        code = "\n".join([user_code(text), *self._options.preprocessor])
        flags = list(self._flags)
        if NAMES_ITS_SIDE.search(code):
            self._read_host_pass(text)
        core = None
        if NAMES_ITS_CORE.search(code):
            passes = self._passes(text)
            if len(passes) == 2 and self._options.goal not in ("preprocess", "syntax"):
                self._build_both_passes()
                return
            core = passes[-1]
        source = self._translate([], core) if core or flags != self._flags else self._rewrite(text)
        if self._options.goal != "preprocess":
            self._compile(source, [], core, self._output)
            if core == "cube" and self._options.goal != "syntax":
                rename_for_cube(self._toolkit, source.text, self._output)
        elif self._output == "-":
            sys.stdout.buffer.write(os.fsencode(DeviceCode(source).plain()))
        else:
            Path(self._output).write_bytes(os.fsencode(DeviceCode(source).plain()))

    def _read_host_pass(self, device: str) -> None:
        # The toolkit's own macros must expand as they do for the device, whose declarations are kept.
        flags = [*_PROGRAM, *self._side_macro("HOST"), "-DASCENDC_TPL_KERNEL"]
        command = self._translator.command(None, flags, for_host=True)
        depfile = self._depfile()
        own_dependencies = depfile.read_bytes() if depfile else b""
        self._host = HostPass(
            in_host_language(self._translator.preprocess([*command, *self._dependency_flags(), self._file]))
        )
        if depfile:
            self._host_dependencies = depfile.read_bytes()
            depfile.write_bytes(own_dependencies + self._host_dependencies)
        self._flags += [word for file in self._host.missing_headers(device) for word in ("-include", file)]

    def _side_macro(self, side: str) -> list[str]:
        """The compiler of the older projects defines neither."""
        return [] if self._options.launch_headers else [f"-D__NPU_{side}__"]

    def _passes(self, text: str) -> list[Pass]:
        # A kernel may exist in one pass only.
        ratios = _ratios(text) or _ratios(self._preprocess([], "cube")) | _ratios(
            self._preprocess([], "vector")
        )
        if ratios == {kernels.CUBE}:
            return ["cube"]
        return ["vector"] if ratios <= {kernels.VECTOR} else ["cube", "vector"]

    def _build_both_passes(self) -> None:
        """The cube's copy of everything is made private, and launches find it through launch.h's registry."""
        import zlib

        flags = [f"-DOPSBUILD_EMU_UNIT={zlib.crc32(os.fsencode(Path(self._output).absolute()))}U"]
        cube, vector, private = (f"{self._output}.{part}.o" for part in ("cube", "vector", "private"))
        join = [*self._toolkit.compiler, "-r", "-nostdlib", "-fno-sanitize=all"]
        try:
            self._compile(self._translate(flags, "cube"), flags, "cube", cube)
            self._compile(self._translate(flags, "vector"), flags, "vector", vector)
            run([*join, "-Wl,--force-group-allocation", cube, "-o", private])
            hiding = ["--wildcard", f"--localize-symbol=!{_CORE_USE}", "--localize-symbol=*"]
            run([self._toolkit.tool("objcopy"), *hiding, private])
            run([*join, vector, private, "-o", self._output])
        finally:
            for part in (cube, vector, private):
                Path(part).unlink(missing_ok=True)

    def _compile(self, source: Source, flags: Sequence[str], core: Pass | None, output: str) -> None:
        self._translator.compile(source, lambda more: self._translate([*flags, *more], core), output)

    def _translate(self, flags: Sequence[str], core: Pass | None) -> Source:
        return self._rewrite(self._preprocess(flags, core))

    def _preprocess(self, flags: Sequence[str], core: Pass | None) -> str:
        command = self._translator.command(core, [*self._flags, *flags])
        text = self._translator.preprocess([*command, *self._dependency_flags(), self._file])
        if self._host and (depfile := self._depfile()):
            depfile.write_bytes(depfile.read_bytes() + self._host_dependencies)
        return text

    def _rewrite(self, text: str) -> Source:
        options = self._options
        on_aicpu: set[str] = set()

        def rewrite(source: Source) -> None:
            found = kernels.describe_kernels(source, options.auto_sync, self._workspace_from_end())
            for kernel in found:
                if options.launch_headers and kernel.end and not kernel.is_template:
                    add_launcher(source, kernel, options.launch_headers)
            rewrite_launches(source, pointer_casts(found) if options.launch_headers else None, on_aicpu)

        source = in_host_language(text)
        source = source.rewritten(self._host.give_code) if self._host else source
        if "__aicpu__" in text:
            source = source.rewritten(lambda source: declare_aicpu_kernels(source, on_aicpu))
        return source.rewritten(rewrite)

    def _workspace_from_end(self) -> int:
        defined = {flag.removeprefix("-D").partition("=")[0] for flag in self._options.preprocessor}
        if self._options.launch_headers is None or "HAVE_WORKSPACE" not in defined:
            return 0
        return 2 if "HAVE_TILING" in defined else 1

    def _dependency_flags(self) -> list[str]:
        """Preprocessing has no -o to take the defaults from."""
        flags = list(self._options.dependencies)
        if flags and not any(flag.startswith("-MF") for flag in flags):
            flags += ["-MF", str(Path(self._output).with_suffix(".d"))]
        if flags and not any(flag.startswith(("-MT", "-MQ")) for flag in flags):
            flags += ["-MQ", self._output]
        return flags

    def _depfile(self) -> Path | None:
        flags = self._dependency_flags()
        names = [flag[3:] or flags[index + 1] for index, flag in enumerate(flags) if flag.startswith("-MF")]
        return Path(names[-1]) if names else None
