"""What `build.sh` can be asked to build, and the combinations that it rules out."""

from dataclasses import dataclass
from pathlib import Path

from opsbuild.errors import UsageError

HOST_LIBRARIES = ("ophost", "opapi", "opgraph")
PLUGINS = ("onnxplugin", "tfplugin")
KERNELS = ("opkernel", "opkernel_aicpu")
PACKAGE_TYPES = ("run", "rpm", "deb", "all")


@dataclass(frozen=True)
class Request:
    """One build, in `build.sh`'s terms. None and the empty string mean that a flag was not given."""

    package: bool = False
    package_type: str = ""
    operators: tuple[str, ...] = ()
    vendor_name: str = ""
    experimental: bool = False
    soc: str = ""
    parts: frozenset[str] = frozenset()
    jit: bool = False
    static: bool = False
    no_aicpu: bool = False
    no_force: bool = False
    module_extension: str = ""

    build_type: str = ""
    optimisation: str = ""
    mssanitizer: bool = False
    oom: bool = False
    dump_cce: bool = False
    bisheng_flags: str = ""
    kernel_template_input: str = ""
    asan: bool = False

    unit_tests: bool = False
    no_exec: bool = False
    coverage: bool = False
    valgrind: bool = False
    gtest_filter: str = ""

    jobs: int | None = None
    verbose: bool = False
    ccache: bool | None = None
    rule_launch: str = ""
    third_party: Path | None = None
    defines: tuple[str, ...] = ()

    @property
    def custom(self) -> bool:
        """Whether this is a vendor's package rather than the whole built-in one."""
        return bool(self.operators or self.vendor_name or self.experimental)


def check_exclusions(request: Request) -> None:
    """Refuse what `build.sh` refuses. Its rules on kernel options hold here without `--pkg` too."""
    given = {
        "--pkg": request.package,
        "--ops": bool(request.operators),
        "-u": request.unit_tests,
        "--cov": request.coverage,
        "--jit": request.jit,
        "--static": request.static,
        "--mssanitizer": request.mssanitizer,
        "--oom": request.oom,
        "--dump_cce": request.dump_cce,
        "--bisheng_flags": bool(request.bisheng_flags),
        "--build-type=Debug": request.build_type == "Debug",
        "--vendor_name": bool(request.vendor_name),
        "--experimental": request.experimental,
        **{f"--{part}": True for part in request.parts},
    }
    libraries = [f"--{part}" for part in HOST_LIBRARIES]
    instrumented = ["--mssanitizer", "--oom", "--dump_cce"]
    rules = [
        ("--pkg", ["-u"], "Package and test with two commands."),
        ("--pkg", ["--cov"], "Package and test with two commands."),
        ("--pkg", libraries, "A package holds every library already."),
        ("--build-type=Debug", instrumented, "Instrumented kernels need an optimised build."),
        ("--mssanitizer", ["--oom"], "Choose one kind of memory check."),
        ("--bisheng_flags", instrumented, "List them all in it instead: --bisheng_flags=oom,dump_cce"),
        ("--jit", [f"--{part}" for part in KERNELS], "--jit means that no kernel is compiled."),
    ]
    if not request.unit_tests:
        rules.append(("--ops", libraries, "That library holds all operators; drop --ops, or add -u."))
    if request.package_type not in ("", "run"):
        flag = f"--pkg-type={request.package_type}"
        given[flag] = True
        others = ["--static", "--jit", "--ops", "--vendor_name", "--experimental"]
        rules.append((flag, others, "Only the whole built-in package comes as rpm or deb."))
    for flag, others, hint in rules:
        for other in others:
            if given.get(flag) and given.get(other):
                raise UsageError(f"{flag} cannot be used with {other}", hint)

    for flag, used in (("--pkg-type", bool(request.package_type)), ("--static", request.static)):
        if used and not request.package:
            raise UsageError(f"{flag} can only be used with --pkg", "Add --pkg.")
    if request.static and request.jit and request.custom:
        raise UsageError(
            "--static cannot be used with --jit for a custom package",
            "Drop --jit: the static library embeds compiled kernels.",
        )
    if request.kernel_template_input and len(request.operators) != 1:
        raise UsageError("--kernel_template_input needs exactly one operator", "Name it with --ops=NAME.")
    for flag, used in (
        ("--valgrind", request.valgrind),
        ("--gtest_filter", bool(request.gtest_filter)),
    ):
        if used and not request.unit_tests:
            raise UsageError(f"{flag} applies to unit tests only", "Add -u.")
