"""Running the host's compiler on one operator's kernel, and never twice for the same result."""

import fcntl
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from opsbuild.emulator.tools.driver.commands import CommandFailed, run
from opsbuild.emulator.tools.driver.kernels import drop_c_linkage
from opsbuild.emulator.tools.driver.launches import drop_launches
from opsbuild.emulator.tools.driver.options import Options, arch_of, parse
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.toolkit import Pass, Toolkit
from opsbuild.emulator.tools.driver.translation import Translator, in_host_language
from opsbuild.emulator.tools.operators.kernel_scan import Scan, read_scan
from opsbuild.emulator.tools.operators.key_branches import drop_other_keys
from opsbuild.emulator.tools.operators.support import (
    PREFIX_MAP,
    Json,
    default_jobs,
    digest,
    option_words,
    take_depfile,
    write_if_changed,
)
from opsbuild.emulator.tools.operators.template_keys import TemplateKey
from opsbuild.errors import OpsbuildError
from opsbuild.freshness.step import remembered

# With this macro, the branches of other keys than TILING_KEY_VAR are left out.
ONLY_ITS_KEY = "OPSBUILD_ONLY_ITS_KEY"
# For CANN's kernel build itself, not for its compiler.
_BUILD_OPTIONS = (
    *("--oom", "--save-temp-files", "--tiling_key=", "--kernel-template-input="),
    *("--input-param-file=", "--kernel-json-file", "-sanitizer", "--impl-mode="),
    *("--op_relocatable_kernel_binary", "--op_super_kernel_options"),
)


def _mode_macros(options: Sequence[str]) -> list[str]:
    """CANN tells a kernel which implementation to choose. Its default is the fast one."""
    modes = [option.partition("=")[2] for option in options if option.startswith("--impl-mode=")]
    chosen = modes[-1] if modes else "high_performance"
    known = [f"-D{mode.upper()}=1" for mode in ("high_performance", "high_precision") if mode in chosen]
    return [*known, "-DDETERMINISTIC_MODE=0"]


def read_options(options: Sequence[str]) -> Options:
    """CANN takes its build's own options out first, so no shell reads those."""
    words = option_words(option for option in options if not option.startswith(_BUILD_OPTIONS))
    parsed = parse([word for word in words if not word.startswith(_BUILD_OPTIONS)])
    if stray := [word for word in parsed.link if not word.startswith("-") and "/" not in word]:
        raise OpsbuildError(
            f"'{stray[0]}' is among the kernel's options, and is not one",
            "A shell reads them, so quote a value that holds a space: -DNAME='a b'.",
        )
    # The hot loops are in the emulator's library, so optimising would only slow the build.
    parsed.goal, parsed.optimize = "object", False
    parsed.warnings = [flag for flag in parsed.warnings if flag.startswith("-Wno-")]
    return parsed


class Built(NamedTuple):
    library: Path
    text: str  # A digest of what was compiled. Libraries with the same one are the same.


class KernelCompiler:
    def __init__(
        self, entry: Path, soc: str, options: Sequence[str], launcher: Sequence[str], work: Path
    ) -> None:
        self._toolkit = toolkit = Toolkit()
        self._entry, self._work = entry, work
        self._options = parsed = read_options(options)
        self.counts_lines = parsed.counts_lines
        parsed.launcher = list(launcher)
        parsed.common.append("-fvisibility=hidden")
        parsed.preprocessor.append(f"-iquote{entry.parent.parent}")
        self._translator = Translator(toolkit, parsed, arch_of(soc), ("include/op_common", "pkg_inc"))
        self._flags = [
            *(
                "-DASCENDC_TPL_KERNEL",
                f"-DOPSBUILD_AUTO_SYNC={int(parsed.auto_sync)}",
                *_mode_macros(options),
            ),
            *("-include", "opsbuild_emu/builtins.h"),
        ]
        self.inputs: set[str] = set()
        self._libraries: dict[str, Path] = {}  # By `Built.text`.
        self._turns: dict[str, threading.Lock] = {}

    def scan(self, macros: dict[str, str], core: Pass) -> Scan:
        stem, command = self._prepare({**macros, "OPSBUILD_EMU_SCAN": "1"}, core, "", "")

        def make() -> Json:
            with self._failing_as("does not compile"):
                source = Source(self._translator.preprocess(command))
                with source.blaming_lines():
                    found = read_scan(source, take_depfile(Path(f"{stem}.d")), self._options.preprocessor)
            return found._asdict()

        state = self._remembered(stem, command, make)
        scan = Scan(**{field: state[field] for field in Scan._fields})
        keys = scan.template_keys
        return scan._replace(template_keys=keys and [TemplateKey(*key) for key in keys])

    def build(
        self, macros: dict[str, str], core: Pass | None, before: str, after: str, purpose: str
    ) -> Built:
        """A shared object of the entry file between the texts `before` and `after`."""
        stem, command = self._prepare(macros, core, before, after)
        library = Path(f"{stem}.so")

        def translate(flags: Sequence[str]) -> Source:
            # The sanitizer's code holds the file name of the first line, and a package must hold no path.
            text = re.sub(r'\A(# \d+ ").*/', r"\1", self._translator.preprocess([*command, *flags]))
            return in_host_language(text.replace(stem.name, "operator")).rewritten(rewrite)

        def rewrite(source: Source) -> None:
            drop_launches(source)
            drop_c_linkage(source)
            if ONLY_ITS_KEY in macros:
                drop_other_keys(source)

        def make() -> Json:
            with _job_slot(self._work.parent):
                with self._failing_as(f"does not compile{purpose}"):
                    source = translate([])
                identity = digest(source.text)
                with self._turns.setdefault(identity, threading.Lock()):
                    if twin := self._libraries.get(identity):
                        shutil.copy(twin, library)
                    else:
                        self._compile(source, translate, library, purpose)
                        self._libraries[identity] = library
            return {"inputs": take_depfile(Path(f"{stem}.d")), "text": identity}

        identity = self._remembered(stem, command, make, library)["text"]
        self._libraries.setdefault(identity, library)
        return Built(library, identity)

    def _compile(
        self, source: Source, translate: Callable[[Sequence[str]], Source], library: Path, purpose: str
    ) -> None:
        compiled = library.with_suffix(".o")
        with self._failing_as(f"does not compile{purpose}"):
            self._translator.compile(source, translate, str(compiled))
        with self._failing_as(f"does not link{purpose}"):
            self._link(compiled, library)
        compiled.unlink()

    def _remembered(self, stem: Path, command: list[str], make: Callable[[], Json], *outputs: Path) -> Json:
        state = remembered(Path(f"{stem}.json"), command, make, outputs)
        self.inputs.update(state["inputs"])
        return state

    @contextmanager
    def _failing_as(self, summary: str) -> Iterator[None]:
        try:
            yield
        except CommandFailed as failure:
            from opsbuild.emulator.tools.driver.missing_names import print_explained

            print_explained(str(failure), self._toolkit.home)
            raise OpsbuildError(f"{self._entry} {summary}") from failure

    def _prepare(
        self, macros: dict[str, str], core: Pass | None, before: str, after: str
    ) -> tuple[Path, list[str]]:
        # Neither the file's text nor its name has the checkout's path, so a compiler cache can share it.
        entry = f"{self._entry.parent.name}/{self._entry.name}"
        structs = f'#line 1 "<the tiling data that the host registers>"\n{before}#line 1 "<the build>"\n'
        text = f'#include "opsbuild_emu/operator_kernel.h"\n{structs}#include "{entry}"\n{after}'
        flags = [*self._flags, *(f"-D{name}={value}" for name, value in macros.items())]
        command = self._translator.command(core, flags)
        stem = self._work / digest([self._without_place(flag) for flag in command], text)
        write_if_changed(Path(f"{stem}.cpp"), text)
        return stem, [*command, "-MD", "-MT", "object", "-MF", f"{stem}.d", f"{stem}.cpp"]

    def _without_place(self, flag: str) -> str:
        if flag.startswith(PREFIX_MAP):
            return PREFIX_MAP
        option = next((option for option in ("-iquote", "-I") if flag.startswith(f"{option}/")), None)
        if option is None or flag.startswith(f"{option}{self._toolkit.home}"):
            return flag
        return option + os.path.relpath(flag.removeprefix(option), self._work)

    def _link(self, compiled: Path, library: Path) -> None:
        flags = self._toolkit.link_flags([compiled])
        # A package holds no path into the emulator's folder.
        start = flags.index("-rpath") - 1
        del flags[start : start + 4]
        command = [*self._toolkit.compiler, *self._options.common, "-shared", str(compiled), *flags]
        # Clang leaves a sanitizer's runtime to the executable.
        if not any(word.startswith("-fsanitize") for word in command):
            command.append("-Wl,-z,defs")
        run([*command, "-o", str(library)])


@contextmanager
def _job_slot(folder: Path) -> Iterator[None]:
    """The build tool runs several operators at once, and each has several variants. All share these slots."""
    with ExitStack() as files:
        locks = [files.enter_context((folder / f"slot-{n}").open("a")) for n in range(default_jobs())]
        while not any(map(_try_lock, locks)):
            time.sleep(0.02)
        yield


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
