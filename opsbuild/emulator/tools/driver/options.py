"""bisheng's command line, and what the host compiler gets for it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from opsbuild.emulator.chips import EMULATED_ARCHS, Arch, emulated_arch
from opsbuild.errors import OpsbuildError, UsageError

Goal = Literal["preprocess", "syntax", "object", "archive", "link"]
Language = Literal["asc", "aicpu", "c++", "c"]

ARCH_NAMES = [arch.name for arch in EMULATED_ARCHS]
GOALS: dict[str, Goal] = {
    "-E": "preprocess",
    "-fsyntax-only": "syntax",
    "-c": "object",
    "-dc": "object",
    "-lib": "archive",
    "--cce-build-static-lib": "archive",
}
SUFFIXES: dict[str, Language] = {".asc": "asc", ".cce": "asc", ".aicpu": "aicpu", ".c": "c"}
SUFFIXES.update(dict.fromkeys((".cpp", ".cc", ".cxx"), "c++"))
LANGUAGES: dict[str, Language | None] = {
    "asc": "asc",
    "cce": "asc",
    "aicpu": "aicpu",
    "c++": "c++",
    "c": "c",
    "none": None,
}

PREPROCESSOR = (
    "-D",
    "-U",
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "-Xpreprocessor",
)
TAKES_A_VALUE = {
    *(*PREPROCESSOR, "-MF", "-MT", "-MQ", "-o", "-x", "-mllvm", "-Xclang"),
    *("-L", "-l", "-Xlinker", "-z", "-u", "-Xassembler", "--param", "--sysroot"),
}
LINKING = {"-shared", "--shared", "-z", "-u"}
UNMODELLED = {
    "--aicore-only": "device-only binaries (--aicore-only)",
    "--cce-aicore-only": "device-only binaries (--cce-aicore-only)",
}
OWNS_APIS_UB = "__ASC_DISABLE_RESERVED_UBUF__"
# Each with the macro by which headers know of it.
RELEASES_UB = {
    "--cce-disable-asc-reserved-ubuf": OWNS_APIS_UB,
    "--cce-disable-vf-stack-reserved-ubuf": "__ASC_DISABLE_VF_STACK_RESERVED__",
}
# These steer the device's code generation, or are Clang's own. None changes what a kernel computes.
DEVICE_ONLY = re.compile(
    r"--(cce|asc|npu)-.*|--sanitizer|--run-mode=.*|--gcc-toolchain=.*|-X(aicore|host)-(start|end)|-mllvm=.*"
    r"|-forward-options-to-host-compiler|-gline-tables-only|-ferror-limit=.*|-f(no-)?color-diagnostics"
    r"|-fcce-.*|-Qunused-arguments|-f(no-)?(jump-tables|lto.*|fast-math)"
)
_STACK_SIZE = re.compile(r"--?cce-aicore-function-stack-size=(0x[\da-fA-F]+|[1-9]\d*)")


class Options:
    """A plain class, because importing dataclasses would add to every compile."""

    def __init__(self) -> None:
        self.goal: Goal = "link"
        self.output: str | None = None
        self.sources: list[tuple[str, Language]] = []
        self.arch: Arch | None = None
        self.auto_sync = True
        self.optimize = False
        self.counts_lines = False
        self.stack_bytes = 32 << 10
        self.launcher: list[str] = []
        self.launch_headers: Path | None = None
        self.preprocessor: list[str] = []
        self.dependencies: list[str] = []
        # For compiling and linking alike.
        self.common: list[str] = []
        self.warnings: list[str] = []
        # In order, with each source standing for its object.
        self.link: list[str] = []


def parse(arguments: Sequence[str]) -> Options:
    options = Options()
    language: Language | None = None
    soc_arch = None
    for flag, value in _flags(arguments):
        name, _, setting = flag.partition("=")
        if not flag.startswith("-"):
            if kind := _language_of(flag, language):
                options.sources.append((flag, kind))
            options.link.append(flag)
        elif flag in GOALS:
            options.goal = GOALS[flag]
        elif flag == "-o":
            options.output = value
        elif flag == "-x":
            if value not in LANGUAGES:
                raise unsupported(f"the language '{value}'")
            language = LANGUAGES[value]
        elif flag in ("--asc-aicore-lang", "--cce-aicore-lang"):
            language = "asc"
        elif name in ("--npu-arch", "--cce-aicore-arch"):
            options.arch = arch_of(setting)
        elif name in ("--npu-soc", "--cce-soc-version"):
            soc_arch = arch_of(setting)
        elif name == "--cce-auto-sync":
            options.auto_sync = setting not in ("off", "false")
        elif flag == "--enable-simt":
            options.preprocessor.append("-D__NPU_COMPILER_INTERNAL_PURE_SIMT__")
        elif flag == "--cce-no-dcache-flush":
            options.preprocessor.append("-DOPSBUILD_NO_DCACHE_FLUSH")
        elif flag in RELEASES_UB:
            options.preprocessor.append(f"-D{RELEASES_UB[flag]}")
        elif stack := _STACK_SIZE.fullmatch(
            value or "" if flag == "-mllvm" else flag.removeprefix("-mllvm=")
        ):
            options.stack_bytes = int(stack[1], 0)
        elif name == "--launch-headers":
            options.launch_headers = Path(setting)
        elif flag == "--count-lines":
            options.counts_lines = True
        elif name == "--launcher":
            options.launcher.append(setting)
        else:
            _add_host_flag(options, flag, value)
    options.arch = options.arch or soc_arch
    return options


def arch_of(name: str) -> Arch:
    """For the name of an architecture or of a chip."""
    if arch := emulated_arch(name):
        return arch
    raise UsageError(
        f"the emulator does not model the architecture '{name}'",
        f"It models {' and '.join(ARCH_NAMES)}. Others need CANN.",
    )


def shell_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(
            f"cannot read the options `{text}`: {error}",
            "A shell reads them. Close the quote, or put a backslash before it.",
        ) from None


def unsupported(what: str) -> OpsbuildError:
    return OpsbuildError(
        f"opsbuild-unsupported: {what}", "The emulator does not model this. Build it with CANN."
    )


def _language_of(file: str, chosen: Language | None) -> Language | None:
    suffix = Path(file).suffix
    if suffix in (".o", ".a", ".so") or ".so." in Path(file).name:
        return None
    return chosen or SUFFIXES.get(suffix)


def _add_host_flag(options: Options, flag: str, value: str | None) -> None:
    words = [flag] if value is None else [flag, value]
    if flag in UNMODELLED:
        raise unsupported(UNMODELLED[flag])
    # A program that -s has stripped would give findings no lines.
    if flag in ("-mllvm", "-Xclang", "-s") or DEVICE_ONLY.fullmatch(flag):
        return
    if flag.startswith((*PREPROCESSOR, "-Wp,")):
        options.preprocessor += words
    elif flag.startswith("-M"):
        options.dependencies += words
    elif flag.startswith(("-L", "-l", "-Wl,", "-Xlinker", "-static")) or flag in LINKING:
        options.link += words
    elif flag.startswith("-O"):
        options.optimize = flag != "-O0"
    elif (flag.startswith("-W") and not flag.startswith("-Wa,")) or flag == "-w":
        # The two compilers warn of different things, so a clean build on CANN must not fail here.
        if flag in ("-Wall", "-Wextra", "-w") or flag.startswith("-Wno-"):
            options.warnings.append(flag)
    else:
        options.common += words


def _flags(arguments: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    words = iter([word for argument in arguments for word in _expand(argument)])
    for word in words:
        if word in TAKES_A_VALUE:
            value = next(words, None)
            if value is None:
                raise UsageError(f"{word} needs a value")
            yield word, value
        elif word[:2] in ("-o", "-x"):
            yield word[:2], word[2:]
        elif word.startswith("--npu-") and " " in word:
            # One CMake option that holds several flags.
            yield from _flags(shell_words(word))
        else:
            yield word, None


def _expand(argument: str) -> list[str]:
    if not argument.startswith("@"):
        return [argument]
    return shell_words(Path(argument[1:]).read_text(encoding="utf-8", errors="surrogateescape"))
