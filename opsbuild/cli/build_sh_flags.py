"""Reading a command line written for `build.sh`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsbuild.builder.checkout.request import (
    HOST_LIBRARIES,
    KERNELS,
    PACKAGE_TYPES,
    PLUGINS,
    Request,
    check_exclusions,
)
from opsbuild.errors import UsageError, unknown_name

_TESTED_PARTS = (*HOST_LIBRARIES, *KERNELS)

# Each flag's value (empty for a switch) and its line of help.
FLAGS: dict[str, tuple[str, str]] = {
    "--pkg": ("", "Build a package"),
    "--ops": ("A,B", "Only these operators"),
    "--soc": ("SOC", "The chip, such as ascend910b"),
    "--vendor_name": ("NAME", "The vendor that the package installs as"),
    "--experimental": ("", "Use the operators under experimental/"),
    "--jit": ("", "Package kernel sources, and compile none"),
    "--static": ("", "Also pack a static library"),
    "--pkg-type": ("TYPE", "run, rpm, deb or all"),
    "--ophost": ("", "Build the host library"),
    "--opapi": ("", "Build the API library"),
    "--opgraph": ("", "Build the graph library"),
    "--onnxplugin": ("", "Build the ONNX plugin"),
    "--tfplugin": ("", "Build the TensorFlow plugin"),
    "--opkernel": ("", "Compile kernels"),
    "--opkernel_aicpu": ("", "Select AI CPU kernels"),
    "--aicpu": ("", "Has no effect, as in build.sh"),
    "--noaicpu": ("", "Leave AI CPU operators out"),
    "--no_force": ("", "Compile no kernels for mere dependencies"),
    "--module_extension": ("DIR", "Add an extension module"),
    "--build-type": ("TYPE", "Release or Debug"),
    "-O": ("LEVEL", "Optimisation of host code"),
    "--mssanitizer": ("", "Instrument kernels for mssanitizer"),
    "--oom": ("", "Check kernels' accesses to global memory"),
    "--dump_cce": ("", "Keep the kernel compiler's intermediate files"),
    "--bisheng_flags": ("A,B", "Debug settings of the kernel compiler, such as ccec_g,ccec_O0"),
    "--kernel_template_input": ("ARGS", "Compile only these template arguments"),
    "--asan": ("", "Build host code with AddressSanitizer"),
    "--ccache": ("on|off", "Use ccache"),
    "--rule_launch": ("COMMAND", "Start each compile through this command"),
    "--cann_3rd_lib_path": ("DIR", "Where third-party sources are kept"),
    "-j": ("N", "Parallel jobs"),
    "-v": ("", "Show every command"),
    "-u": ("", "Build and run the unit tests"),
    **{f"--{part}_test": ("", f"The same as -u --{part}") for part in _TESTED_PARTS},
    "--noexec": ("", "Build tests or examples, and don't run them"),
    "--cov": ("", "Measure the tests' coverage"),
    "--valgrind": ("", "Run the unit tests under valgrind"),
    "--gtest_filter": ("PATTERN", "Run only these unit tests"),
    "-f": ("FILE", "Only the operators that own the files listed in FILE"),
    "--run_example": ("", "Followed by OP eager|graph [cust]: compile and run an operator's examples"),
    "--example_name": ("NAME", "Only the example test_aclnn_NAME or test_geir_NAME"),
    "--simulator": ("", "Run the example on CANN's simulator"),
    "--genop": ("CLASS/NAME", "Create an operator"),
    "--genop_aicpu": ("CLASS/NAME", "Create an AI CPU operator"),
    "--make_clean": ("", "Delete what was built"),
    "--root": ("DIR", "The project's folder (opsbuild only)"),
    "--toolkit": ("cann|emu|PATH", "The toolkit to use (opsbuild only)"),
    "--device": ("2,3", "The devices that an example sees (opsbuild only)"),
    "--timeout": ("SECONDS", "The time limit of an example or a unit test (opsbuild only)"),
    "--check": ("", "Fail a run on any finding of the checker (opsbuild only)"),
    "--no-check": ("", "Switch the emulator's checker off (opsbuild only)"),
    "--dry-run": ("", "Show the steps, and run none (opsbuild only)"),
    "--help": ("", "Show this text; also -h"),
}
_ALIASES = {"-h": "--help", "--vendor-name": "--vendor_name", "--run-example": "--run_example"}
_CCACHE = {"on": True, "true": True, "enable": True, "off": False, "false": False, "disable": False}

_EVERYWHERE = {"--root", "--dry-run", "-v"}
# The actions that build nothing themselves, and the flags that mean something beside each.
_OTHER_ACTIONS = {
    "--make_clean": set(),
    "--genop": set(),
    "--genop_aicpu": set(),
    "--run_example": {
        *("--soc", "--vendor_name", "--experimental", "--example_name", "--simulator", "--noexec"),
        *("--toolkit", "--device", "--timeout", "--check", "--no-check", "-j", "-f"),
    },
}
RUN_FLAGS = ("--timeout", "--check", "--no-check")
"""For examples and unit tests."""
_EXAMPLES_ONLY = ("--example_name", "--simulator", "--device", *RUN_FLAGS)


@dataclass(frozen=True)
class Line:
    """A checked command line. `flags` maps each flag given to its value, which is empty for a switch."""

    flags: dict[str, str]
    example: tuple[str, ...]
    request: Request

    @property
    def root(self) -> Path | None:
        return Path(self.flags["--root"]) if "--root" in self.flags else None

    @property
    def timeout(self) -> float | None:
        try:
            return float(self.flags["--timeout"]) if "--timeout" in self.flags else None
        except ValueError:
            raise UsageError(
                f"--timeout needs a number, not '{self.flags['--timeout']}'", "Write --timeout=60."
            ) from None


def usage() -> str:
    def spelling(flag: str, value: str) -> str:
        return f"{flag}{'=' if flag.startswith('--') else ' '}{value}" if value else flag

    rows = [f"  {spelling(flag, value):<31} {text}" for flag, (value, text) in FLAGS.items()]
    return "\n".join(
        ["opsbuild takes build.sh's flags. `opsbuild --help` lists its own commands.", "", *rows]
    )


def parse(argv: Sequence[str]) -> Line:
    flags: dict[str, str] = {}
    words: list[str] = []
    for flag, value in _tokens(argv):
        if flag:
            flags[flag] = value
        elif "--run_example" in flags:
            words.append(value)
        else:
            raise UsageError(
                f"unexpected word '{value}' among build.sh's flags",
                "Lists take commas (--ops=a,b). An opsbuild command comes first: opsbuild pkg --soc ...",
            )
    if "--help" in flags:
        return Line(flags, (), Request())
    # Pipelines write --ops=$OPS with nothing in it. build.sh then makes a custom package of everything.
    empty = {flag for flag, value in flags.items() if FLAGS[flag][0] and not value}
    flags = {flag: value for flag, value in flags.items() if flag not in empty}
    if empty & {"--ops", "--vendor_name"} and "--pkg" in flags:
        flags.setdefault("--vendor_name", "custom")
    _check_action(flags)
    if "--run_example" in flags:
        _check_example(flags, words)
    request = _request(flags)
    check_exclusions(request)
    return Line(flags, tuple(words), request)


def _tokens(argv: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs of flag and value. A bare word has no flag."""
    pending = list(argv)
    while pending:
        word = pending.pop(0)
        if not word.startswith("-"):
            yield "", word
            continue
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
        else:
            flag, equals, value = word[:2], "", word[2:]
        flag = _ALIASES.get(flag, flag)
        if flag not in FLAGS:
            raise unknown_name("flag", word.partition("=")[0], FLAGS)
        placeholder = FLAGS[flag][0]
        if not placeholder and equals:
            raise UsageError(f"{flag} takes no value", f"Write just {flag}.")
        if not placeholder and value:
            pending.insert(0, f"-{value}")  # Short switches may be joined: -uv.
            value = ""
        elif placeholder and not value and not equals:
            if not pending or pending[0].startswith("-"):
                raise UsageError(f"{flag} needs a value", f"Write {flag} {placeholder}.")
            value = pending.pop(0)
        yield flag, value


def _check_action(flags: dict[str, str]) -> None:
    if "--check" in flags and "--no-check" in flags:
        raise UsageError("--check cannot be used with --no-check", "Drop one of them.")
    for action, allowed in _OTHER_ACTIONS.items():
        if action in flags:
            for flag in flags:
                if flag not in {action, *allowed, *_EVERYWHERE}:
                    raise UsageError(
                        f"{action} cannot be used with {flag}", f"Give {action} a command of its own."
                    )
            return
    is_testing = any(flag == "-u" or flag.endswith("_test") for flag in flags)
    for flag in _EXAMPLES_ONLY:
        if flag in flags and not (is_testing and flag in RUN_FLAGS):
            raise UsageError(f"{flag} applies to examples only", "Add --run_example OP eager.")


def _check_example(flags: dict[str, str], words: list[str]) -> None:
    form = "Write --run_example OP eager|graph [cust]."
    if "-f" in flags:
        if words:
            raise UsageError("-f chooses the operators, so --run_example takes no words", "Drop one of them.")
    elif len(words) < 2:
        raise UsageError("--run_example needs an operator and a mode", form)
    elif words[1] not in ("eager", "graph"):
        raise unknown_name("example mode", words[1], ("eager", "graph"))
    elif words[2:] not in ([], ["cust"]):
        raise UsageError(f"unexpected '{' '.join(words[2:])}' after the example's mode", form)
    elif "--vendor_name" in flags and "cust" not in words[2:]:
        raise UsageError("--vendor_name names a custom package, but `cust` is missing", form)
    if "--simulator" in flags:
        if "--soc" not in flags:
            raise UsageError("--simulator needs --soc", "Name the chip to simulate: --soc=ascend950.")
        if words[1:2] == ["graph"]:
            raise UsageError("--simulator cannot be used with graph mode", "Use eager mode.")


def _choice(flags: dict[str, str], flag: str, choices: Sequence[str]) -> str:
    if flag not in flags:
        return ""
    for choice in choices:
        if choice.lower() == flags[flag].lower():
            return choice
    raise unknown_name(f"value of {flag}", flags[flag], choices)


def _request(flags: dict[str, str]) -> Request:
    if "-j" in flags and not re.fullmatch(r"0*[1-9][0-9]{0,5}", flags["-j"]):
        raise UsageError(f"-j needs a positive number, not '{flags['-j']}'", "Write -j8.")
    level = _choice(flags, "-O", ("0", "1", "2", "3", "s", "g"))
    tested = {part for part in _TESTED_PARTS if f"--{part}_test" in flags}
    parts = {part for part in (*_TESTED_PARTS, *PLUGINS) if f"--{part}" in flags}
    names = (name.strip() for name in re.split("[,;]", flags.get("--ops", "")))
    third_party = flags.get("--cann_3rd_lib_path")
    # With a list of changed files and nothing else to do, build.sh runs the unit tests.
    tests_changes = "-f" in flags and not flags.keys() & {"--pkg", "--run_example"}
    return Request(
        package="--pkg" in flags,
        package_type=_choice(flags, "--pkg-type", PACKAGE_TYPES),
        operators=tuple(dict.fromkeys(filter(None, names))),
        vendor_name=flags.get("--vendor_name", ""),
        experimental="--experimental" in flags,
        soc=flags.get("--soc", ""),
        parts=frozenset(parts | tested),
        jit="--jit" in flags,
        static="--static" in flags,
        no_aicpu="--noaicpu" in flags,
        no_force="--no_force" in flags,
        module_extension=flags.get("--module_extension", ""),
        build_type=_choice(flags, "--build-type", ("Release", "Debug")),
        optimisation=level and f"-O{level}",
        mssanitizer="--mssanitizer" in flags,
        oom="--oom" in flags,
        dump_cce="--dump_cce" in flags,
        bisheng_flags=flags.get("--bisheng_flags", ""),
        kernel_template_input=flags.get("--kernel_template_input", ""),
        asan="--asan" in flags,
        unit_tests="-u" in flags or bool(tested) or tests_changes,
        no_exec="--noexec" in flags,
        coverage="--cov" in flags,
        valgrind="--valgrind" in flags,
        gtest_filter=flags.get("--gtest_filter", ""),
        jobs=int(flags["-j"]) if "-j" in flags else None,
        verbose="-v" in flags,
        ccache=_CCACHE.get(_choice(flags, "--ccache", list(_CCACHE))),
        rule_launch=flags.get("--rule_launch", ""),
        third_party=Path(third_party).resolve() if third_party else None,
    )
