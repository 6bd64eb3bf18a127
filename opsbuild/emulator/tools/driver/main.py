"""bisheng's entry point: compile each source, then link or archive."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild import __version__
from opsbuild.emulator.tools.driver.commands import CommandFailed, run
from opsbuild.emulator.tools.driver.compiling import compile_source
from opsbuild.emulator.tools.driver.options import ARCH_NAMES, Options, parse
from opsbuild.emulator.tools.driver.toolkit import Toolkit
from opsbuild.errors import OpsbuildError, UsageError

HELP = f"""bisheng (the opsbuild emulator, {__version__}): compiles Ascend C to run on the CPU

usage: bisheng FILE... --npu-arch={"|".join(ARCH_NAMES)} [-o OUTPUT] [options]

  -c, -dc               stop at an object
  -shared, -lib         make a shared or a static library
  -x asc, -x aicpu      take the files that follow as Ascend C, or as AI CPU kernels
  -E                    print the C++ that the host compiler gets
  --cce-auto-sync=off   leave all synchronisation to the kernel
  --launch-headers=DIR  define aclrtlaunch_<kernel> for each kernel, and write its header to DIR
  --count-lines         count how often each statement runs, for `opsbuild test --coverage`
  --launcher=PROGRAM    run the host compiler through PROGRAM, such as ccache

Other options are those of the host compiler."""


def main(arguments: Sequence[str]) -> int:
    if {"--version", "--help", "-help"} & set(arguments):
        print(HELP.partition("\n")[0] if "--version" in arguments else HELP)
        return 0
    try:
        toolkit = Toolkit()
        _build(toolkit, parse(arguments))
    except CommandFailed as failure:
        from opsbuild.emulator.tools.driver.missing_names import print_explained

        print_explained(str(failure), toolkit.home)
        return 1
    except OpsbuildError as error:
        print(f"bisheng: error: {error}\n{error.hint or ''}".strip(), file=sys.stderr)
        return 1
    except OSError as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


def _build(toolkit: Toolkit, options: Options) -> None:
    if not options.sources and (not options.link or options.goal not in ("link", "archive")):
        raise UsageError(
            "no input files", "Name an .asc file, or put `-x asc` before a file with another suffix."
        )
    if options.goal in ("object", "preprocess"):
        if options.output and len(options.sources) > 1:
            raise UsageError("-o names one file, but there are several sources")
        for file, language in options.sources:
            default = "-" if options.goal == "preprocess" else f"{Path(file).stem}.o"
            compile_source(toolkit, options, file, language, options.output or default)
    elif not options.sources:
        _link(toolkit, options, options.link)
    else:
        import tempfile

        with tempfile.TemporaryDirectory(prefix="bisheng-") as folder:
            objects = {}
            for index, (file, language) in enumerate(options.sources):
                objects[file] = f"{folder}/{index}-{Path(file).stem}.o"
                compile_source(toolkit, options, file, language, objects[file])
            if options.goal != "syntax":
                _link(toolkit, options, [objects.get(word, word) for word in options.link])


def _link(toolkit: Toolkit, options: Options, inputs: list[str]) -> None:
    output = options.output or "a.out"
    files = [Path(word) for word in inputs if word.endswith((".o", ".a")) and Path(word).is_file()]
    if options.goal == "archive":
        Path(output).unlink(missing_ok=True)
        run([toolkit.tool("ar"), "qcs", str(Path(output).absolute()), *map(str, files)])
        return
    names = [word[2:] for word in inputs if word.startswith("-l")]
    runtime = toolkit.link_flags(files, names)
    sys.stdout.write(run([*toolkit.compiler, *options.common, *inputs, *runtime, "-o", output]))
