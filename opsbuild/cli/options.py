"""Flags that several commands share. A command takes a whole group as one dataclass parameter."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from opsbuild.api.settings import RunningSettings
from opsbuild.cli.help import BUILDING, OUTPUT, RUNNING, TARGET
from opsbuild.errors import OpsbuildError
from opsbuild.project.project import open_project
from opsbuild.runner.options import DEFAULT_TIMEOUT
from opsbuild.toolkit.soc import SOCS


def flag(group: str, names: str, description: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(*names.split(), help=description, metavar=metavar, rich_help_panel=group, **more)


def complete_names() -> list[str]:
    try:
        return list(open_project().by_name)
    except OpsbuildError:
        return []


Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="An operator's or a program's name or path.", autocompletion=complete_names
    ),
]
Arguments = Annotated[list[str] | None, typer.Argument(metavar="[-- ARGUMENTS]", help="For the program.")]
Ops = Annotated[
    list[str] | None,
    typer.Option(
        "--ops", metavar="A,B", help="Names or paths; all by default.", autocompletion=complete_names
    ),
]
Root = Annotated[
    Path | None, typer.Option("--root", metavar="DIR", help="The project; by default the one you are in.")
]
ToolkitName = Annotated[
    str | None, typer.Option("--toolkit", metavar="cann|emu|PATH", help="By default CANN, if there is one.")
]
Experimental = Annotated[bool, typer.Option("--experimental", help="Use what is under experimental/.")]
Graph = Annotated[bool, typer.Option("--graph", help="Run an operator's graph examples.")]
NoBuild = Annotated[bool, typer.Option("--no-build", help="Use the installed package, and never build one.")]
ExampleName = Annotated[
    str | None,
    typer.Option("--example-name", "--example_name", metavar="NAME", help="One example; all by default."),
]
CaseLabel = Annotated[
    str | None,
    typer.Option(
        "--case",
        metavar="NAME[/DTYPE/SHAPE]",
        help="A case in place of an example. With no example, the first.",
    ),
]
Dump = Annotated[
    bool, flag(OUTPUT, "--dump", "Keep the kernels' printf and DumpTensor output, parsed, in build/dumps.")
]
Json = Annotated[bool, flag(OUTPUT, "--json", "Print the result as JSON.")]
DryRun = Annotated[bool, flag(OUTPUT, "--dry-run", "Show what would be done, and change nothing.")]
Verbose = Annotated[bool, flag(OUTPUT, "-v --verbose", "Show every command and its output.")]


@dataclass(frozen=True)
class TargetFlags:
    root: Root = None
    experimental: Experimental = False
    soc: Annotated[
        list[str] | None,
        flag(
            TARGET,
            "--soc --npu-arch",
            "ascend910b by default. Also a model, or dav-2201. A package may be for several.",
            "SOC",
            autocompletion=lambda: list(SOCS),
        ),
    ] = None
    mode: Annotated[str | None, flag(TARGET, "--mode", "Where kernels run.", "npu|cpu|sim")] = None
    build_type: Annotated[
        str | None,
        flag(TARGET, "--build-type", "Release by default; or Debug, RelWithDebInfo, MinSizeRel.", "TYPE"),
    ] = None
    vendor_name: Annotated[
        str | None, flag(TARGET, "--vendor-name --vendor_name", "`custom` by default.", "NAME")
    ] = None
    kernel_options: Annotated[
        list[str] | None, flag(BUILDING, "--kernel-option", "A flag for the kernel compiler.", "FLAG")
    ] = None
    host_options: Annotated[
        list[str] | None, flag(BUILDING, "--host-option", "A flag for operators' host code.", "FLAG")
    ] = None
    cann_3rd_lib_path: Annotated[
        Path | None,
        flag(
            BUILDING,
            "--cann_3rd_lib_path",
            "Holds opbase, gtest and the like; third_party/ by default.",
            "DIR",
        ),
    ] = None

    @property
    def settings(self) -> RunningSettings:
        """Each field is named as its setting is. For a list that was not typed, typer may give []."""
        return cast(RunningSettings, {name: value for name, value in vars(self).items() if value != []})


@dataclass(frozen=True)
class BuildFlags(TargetFlags):
    toolkit: ToolkitName = None
    jobs: Annotated[
        int | None, flag(BUILDING, "-j --jobs", "By default what the CPUs and memory allow.", "N", min=1)
    ] = None
    defines: Annotated[list[str] | None, flag(BUILDING, "-D", "A CMake variable.", "NAME=VALUE")] = None
    launcher: Annotated[
        str | None, flag(BUILDING, "--launcher", "ccache, sccache or distcc, before compilers.", "PROGRAM")
    ] = None
    dry_run: DryRun = False
    verbose: Verbose = False


@dataclass(frozen=True)
class RunFlags(BuildFlags):
    device: Annotated[
        list[str] | None, flag(RUNNING, "--device", "The NPUs that programs may see.", "2,3")
    ] = None
    check: Annotated[
        bool | None,
        flag(
            RUNNING,
            "--check/--no-check",
            "Fail on any finding (on CANN, run mssanitizer), or check nothing. "
            "By default the emulator checks, and faults fail.",
        ),
    ] = None
    timeout: Annotated[
        float | None,
        flag(
            RUNNING,
            "--timeout",
            f"Stop a program after this long; {DEFAULT_TIMEOUT:.0f} by default, 0 for never.",
            "SECONDS",
            min=0,
        ),
    ] = None
