"""The one way from Ascend C to an object, for programs and operators alike: preprocess, compile, check."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path

from opsbuild.emulator.chips import Arch
from opsbuild.emulator.tools.driver.address_registers import pass_loop_counters
from opsbuild.emulator.tools.driver.address_spaces import without_address_spaces
from opsbuild.emulator.tools.driver.commands import CommandFailed, Refused, capture, run
from opsbuild.emulator.tools.driver.device_code import DeviceCode
from opsbuild.emulator.tools.driver.dialect import respell
from opsbuild.emulator.tools.driver.divisions import defer_divisions_by_zero
from opsbuild.emulator.tools.driver.headers import with_true_owners
from opsbuild.emulator.tools.driver.instrumenting import Instrumentation
from opsbuild.emulator.tools.driver.lenience import rewrite_for_gcc
from opsbuild.emulator.tools.driver.options import OWNS_APIS_UB, Options
from opsbuild.emulator.tools.driver.refusals import Compiled, Limits, refusals
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.simt import prepare_simt
from opsbuild.emulator.tools.driver.thread_divisions import flush_divisions
from opsbuild.emulator.tools.driver.thread_lines import mark_thread_lines
from opsbuild.emulator.tools.driver.toolkit import Pass, Toolkit, arch_macros
from opsbuild.emulator.tools.driver.ub_arrays import share_ub_arrays
from opsbuild.emulator.tools.driver.unused_values import mark_unused_values
from opsbuild.emulator.tools.driver.vector_functions import mark_vector_functions
from opsbuild.emulator.tools.precompiling.store import shortened

_FOLDING = ("-O1", "-g", "-fno-inline", "-fno-sanitize=all", "-fno-semantic-interposition")
_MAX_MENDS = 6


def in_host_language(preprocessed: str) -> Source:
    """It keeps the keywords that say where a function runs."""
    source = Source(preprocessed).rewritten(respell).rewritten(prepare_simt).rewritten(pass_loop_counters)
    return without_address_spaces(source.rewritten(share_ub_arrays))


def _mended(source: Source, errors: str) -> Source:
    from opsbuild.emulator.tools.driver.mending import mend

    return source.rewritten(lambda source: mend(source, errors))


class Translator:
    def __init__(self, toolkit: Toolkit, options: Options, arch: Arch, headers: Sequence[str] = ()) -> None:
        """`headers` are folders of the toolkit to search after the usual ones."""
        self._toolkit, self._options, self._arch = toolkit, options, arch
        self._includes = [*toolkit.include_flags(), *(f"-isystem{toolkit.home / name}" for name in headers)]
        # The checks read warnings, so nothing may silence them all.
        compiler = [word for word in toolkit.compiler if word != "-w"]
        self._compiler = [*compiler, "-std=c++17", *toolkit.kernel_flags(), *options.common]
        self._instrumentation = Instrumentation(self._compiler, toolkit.is_clang)
        allows_narrowing = any(flag.endswith("narrowing") for flag in options.warnings)
        confined = arch if f"-D{OWNS_APIS_UB}" in options.preprocessor else None
        self._limits = Limits(options.stack_bytes, allows_narrowing, toolkit.is_clang, set(), confined)
        self._checking = self._limits.warning_flags()
        # The hot loops are in the library, so more optimisation would only slow the build.
        self._level = "-O1" if options.optimize else "-O0"
        self._shows_warnings = bool({"-Wall", "-Wextra"} & set(options.warnings))

    def command(self, core: Pass | None, flags: Sequence[str], *, for_host: bool = False) -> list[str]:
        """What preprocesses the file that is put after it. It has every flag that the object depends on."""
        command = [*self._compiler, self._level, *self._warnings(), "-DOPSBUILD_EMU_DRIVER_PASS", "-D__CCE__"]
        command += [] if for_host else arch_macros(self._arch.number, core)
        # No header reads this. It makes other limits another command, and so a new compile.
        command += [f"-DOPSBUILD_EMU_LIMITS={self._limits.stack_bytes},{self._limits.allows_narrowing:d}"]
        command += ["-include", "opsbuild_emu/device_limits.h", "-include", "opsbuild_emu/dialect.h", *flags]
        command += [*self._options.preprocessor, *self._includes]
        if not self._toolkit.is_clang:
            command += ["-ftrack-macro-expansion=0", "-fno-working-directory"]
        return [*command, "-E", "-x", "c++"]

    def preprocess(self, command: Sequence[str]) -> str:
        """`command` starts with what `command` gave."""
        text, system_headers = with_true_owners(run(command), self._toolkit.home)
        self._limits.system_headers.update(system_headers)
        return text

    def compile(self, source: Source, translate: Callable[[Sequence[str]], Source], output: str) -> None:
        """`source` is preprocessed and rewritten. `translate` makes it again, with more flags."""
        source = source.rewritten(mark_vector_functions)
        if not self._options.auto_sync:
            source = source.rewritten(mark_unused_values)
        source = source.rewritten(defer_divisions_by_zero).rewritten(mark_thread_lines)
        source, flags = self._for_gcc(source.rewritten(flush_divisions))
        compiled, complaints = self._accepted(source, flags, output)

        def optimised(form: Callable[[DeviceCode], str]) -> Compiled | None:
            again = self._for_gcc(translate(["-DOPSBUILD_EMU_FOLDING_PASS"]))[0]
            code = DeviceCode(reduce(_mended, complaints, again))
            # If not everything can be inlined, nothing is known.
            with suppress(CommandFailed):
                return self._to_assembly(code, form(code), [*flags, *_FOLDING], output)
            return None

        if errors := refusals(compiled, self._limits, self._toolkit, optimised):
            raise Refused("".join(f"{error}\n" for error in errors))
        if self._options.optimize or self._shows_warnings:
            stage = ["-fsyntax-only"] if self._options.goal == "syntax" else ["-c", "-o", output]
            final = [*flags, self._level, *self._warnings(), *stage]
            sys.stderr.write(self._run(compiled.code.plain(), final, output))
        elif self._options.goal != "syntax":
            self._assemble(compiled.assembly, output)
        if self._options.goal != "syntax":
            if self._options.counts_lines:
                self._compile_with_probes(compiled.code.source, flags, output)
            run(
                [
                    self._toolkit.tool("objcopy"),
                    *self._instrumentation.renaming(),
                    str(Path(output).absolute()),
                ]
            )

    def _compile_with_probes(self, source: Source, flags: list[str], output: str) -> None:
        """After the checks, which so see the same code as in any other build."""
        from opsbuild.emulator.tools.coverage.probes import with_probes

        self._run(
            DeviceCode(with_probes(source)).plain(), [*flags, self._level, "-w", "-c", "-o", output], output
        )

    def _accepted(self, source: Source, flags: list[str], output: str) -> tuple[Compiled, list[str]]:
        """The first form of the text that compiles, and the errors that led to it."""
        complaints: list[str] = []
        while True:
            code = DeviceCode(source)
            try:
                return self._to_assembly(code, code.with_probes(), flags, output), complaints
            except CommandFailed as failure:
                errors = str(failure)
            if (mended := _mended(source, errors)).text == source.text or len(complaints) == _MAX_MENDS:
                break
            source = mended
            complaints.append(errors)
        # This gives the user's errors without our probes and warnings. If it passes, a probe was at fault.
        self._run(code.plain(), [*flags, *self._warnings(), "-fsyntax-only"], output)
        return self._to_assembly(code, code.plain(), flags, output), complaints

    def _for_gcc(self, source: Source) -> tuple[Source, list[str]]:
        flags: list[str] = []
        if not self._toolkit.is_clang:
            source = source.rewritten(lambda source: rewrite_for_gcc(source, flags))
        return source, flags

    def _warnings(self) -> list[str]:
        return [*self._options.warnings, "-Wno-deprecated-declarations"] if self._shows_warnings else ["-w"]

    def _to_assembly(self, code: DeviceCode, text: str, flags: Sequence[str], output: str) -> Compiled:
        file = Path(f"{output}.s")
        try:
            # The checks need line numbers, whatever the user's flags say.
            lines = [] if any(re.fullmatch(r"-g(gdb)?[23]?", flag) for flag in self._compiler) else ["-g1"]
            flags = ["-O0", *lines, *self._checking, *flags]
            warnings = self._run_precompiled(text, flags, ["-S", "-o", str(file)], output)
            return Compiled(code, os.fsdecode(file.read_bytes()), warnings)
        finally:
            file.unlink(missing_ok=True)

    def _run_precompiled(self, text: str, flags: Sequence[str], stage: Sequence[str], output: str) -> str:
        """Only the whole text can fail, so a damaged cache changes no verdict."""
        if not self._toolkit.is_clang and not self._options.launcher:
            compiler = [*self._compiler, *self._instrumentation.flags, *flags]
            if short := shortened(text, compiler, self._toolkit.home):
                with suppress(CommandFailed):
                    return self._run(short, [*flags, *stage], output)
        return self._run(text, [*flags, *stage], output)

    def _run(self, text: str, flags: Sequence[str], output: str) -> str:
        """Returns the warnings."""
        file = Path(f"{output}.ii")
        try:
            file.write_bytes(os.fsencode(text))
            compiler = [*self._options.launcher, *self._compiler, *self._instrumentation.flags]
            return capture([*compiler, *flags, str(file)])[1]
        finally:
            file.unlink(missing_ok=True)

    def _assemble(self, assembly: str, output: str) -> None:
        file = Path(f"{output}.s")
        try:
            file.write_bytes(os.fsencode(assembly))
            run([*self._compiler, "-w", "-c", str(file), "-o", output])
        finally:
            file.unlink(missing_ok=True)
