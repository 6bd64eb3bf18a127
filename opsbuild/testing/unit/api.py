"""The op_api suite: tests of aclnn functions.

With upstream's stubs in the project's tests/ut/op_api/stub/, only the API's code is built, and no kernel is
launched. Without them, the tests call the whole operator, as an example does.
"""

import sysconfig
from collections.abc import Sequence
from pathlib import Path

from opsbuild.builder.failure import BuildError, headline
from opsbuild.builder.operators import build_operator
from opsbuild.builder.plan import HostCode
from opsbuild.builder.third_party import JSON
from opsbuild.cpp_text import only_code
from opsbuild.errors import OpsbuildError
from opsbuild.project.cmake_text import read_calls
from opsbuild.project.discovery import read_source
from opsbuild.project.includes import included_names
from opsbuild.project.sources import API_FOLDERS
from opsbuild.runner.environment import vendor_libraries
from opsbuild.runner.examples import NothingToRun
from opsbuild.testing.unit.protocol import Job, Program, Suite, files_with_cases

_IN_PLACE_OF_STUBS = Path(__file__).with_name("runtime") / "op_api"
_LIBRARIES = ("-lopapi", "-lnnopbase", "-lascendcl", "-lc_sec")
# An API may name built-in operators that the emulator lacks, on paths that no case takes.
_LAZY = "-Wl,--allow-shlib-undefined,-z,lazy"
_LEFT_OUT = "the checkout's CMake leaves it out"


class ApiSuite(Suite):
    part = "opapi"

    def files(self, job: Job) -> list[Path]:
        return [file for name in API_FOLDERS for file in files_with_cases(job.tests / name, _pattern(job))]

    def build(self, job: Job, file: Path) -> Program:
        job.workspace.toolkit.prepare_builtin_api()
        if not job.workspace.project.upstream or _is_registered(job, file.parent):
            return _Build(job).program(file)
        # Of the files that a checkout's CMake leaves out, some are sound and others long stale.
        if "TestPrecision(" in only_code(read_source(file)):
            raise NothingToRun(f"{_LEFT_OUT}, and its TestPrecision cannot work with the checkout's stubs")
        try:
            return _Build(job).program(file)
        except BuildError as error:
            raise NothingToRun(f"{_LEFT_OUT}, and it does not build: {headline(error.first_error)}") from None


SUITE = ApiSuite()


def _pattern(job: Job) -> str:
    """Upstream's build leaves other names out, and many such files no longer compile."""
    return "test_aclnn_*.cpp" if job.workspace.project.upstream else "test_*.cpp"


def _companions(job: Job, folder: Path) -> list[Path]:
    """Files that are named as tests but hold other code, such as an operator's own stubs."""
    others = sorted(set(folder.glob(_pattern(job))) - set(files_with_cases(folder)))
    codes = ((file, only_code(read_source(file))) for file in others)
    # One with a fixture is a test whose cases are switched off.
    return [file for file, code in codes if "{" in code and "testing::Test" not in code]


def _is_registered(job: Job, folder: Path) -> bool:
    calls = job.workspace.project.sources(job.operator, (job.soc,)).description.calls
    if folder == job.tests / "op_api" and any(call.name == "add_all_ut_sources" for call in calls):
        return True
    script = folder / "CMakeLists.txt"
    return script.is_file() and any(call.name == "add_modules_ut_sources" for call in read_calls(script))


def _stubs(job: Job) -> Path | None:
    folder = job.helpers / "op_api/stub"
    return folder if (folder / "opdev/make_op_executor.h").is_file() else None


class _Build:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.workspace.project
        self.stubs = _stubs(job)
        self.helpers = job.helpers / "op_api"
        self.helper_includes = [*sorted(self.helpers.glob("*/inc")), *filter(Path.is_dir, [self.helpers])]
        self.code = HostCode(self.project, job.operator, job.workspace.options)
        first = [_IN_PLACE_OF_STUBS, self.stubs] if self.stubs else []
        self.flags = [*_includes([*first, *self.code.search_path]), *job.toolkit_flags]
        self.flags += job.workspace.options.host_options

    def program(self, file: Path) -> Program:
        job = self.job
        output = job.folder / file.relative_to(job.tests).with_suffix("")
        output.parent.mkdir(parents=True, exist_ok=True)
        flags = self._test_flags(file)
        flags += _includes([*self.code.includes_for(file), *(job.operator.folder / f for f in API_FOLDERS)])
        if self.stubs:
            api = self._api_library(file, output.with_name(f"lib{output.name}.so"))
            program = Program(output, libraries=(api,), caveat="with launches stubbed")
        else:
            vendor = build_operator(job.workspace, job.operator)
            api = vendor.path / "op_api/lib/libcust_opapi.so"
            flags += [f"-I{vendor.path}/op_api/include", f"-I{job.workspace.toolkit.home}/include/aclnnop"]
            env = {"ASCEND_CUSTOM_OPP_PATH": str(vendor.path)}
            libraries = (*vendor_libraries(vendor.path),)
            program = Program(output, env=env, libraries=libraries, source_map=vendor.source_map)
        tests = job.compiler.objects([file, *_companions(job, file.parent)], flags)
        found_at = ["-Xlinker", "-rpath", "-Xlinker", str(api.parent)]
        job.link_tests(output, [*tests, *self._helpers(), api], [*_LIBRARIES, _LAZY, *found_at])
        return program

    def _api_library(self, test: Path, output: Path) -> Path:
        """The operator's API, what that and the test borrow, and the shape functions that they ask for."""
        own = [*self.code.sources.api, *self.code.lent_api()]
        api = [source for source in self.code.with_borrowed([*own, test]) if source != test]
        toolkit_first = dict.fromkeys(api, False)
        for owner in self.code.shape_owners(api):
            for source in self.code.with_borrowed(owner.inference):
                toolkit_first.setdefault(source, "inference" in owner.description.toolkit_first)
        objects = [each for source, first in toolkit_first.items() for each in self._objects(source, first)]
        # Where a project stubs a built-in operator that it also has, the first definition wins.
        stubbed = sorted((self.project.root / "common/stub").glob("*.cpp"))
        objects += [each for source in stubbed for each in self._objects(source)]
        flags = ["-shared", "-Wl,--allow-multiple-definition", _LAZY, *_LIBRARIES]
        return self.job.compiler.link(output, objects, flags)

    def _objects(self, source: Path, toolkit_first: bool = False) -> list[Path]:
        is_own = source.is_relative_to(self.job.operator.folder)
        flags = [
            *self.flags,
            *_includes(self.code.includes_for(source)),
            *self.job.compiler.standard_headers(),
        ]
        if toolkit_first:
            home = self.job.workspace.toolkit.home
            flags[:0] = _includes([home / "include/op_common", home / "pkg_inc/op_common"])
        flags += self.code.sources.host_options if is_own else ()
        return self.job.compiler.objects([source], flags, counted=is_own)

    def _helpers(self) -> list[Path]:
        """The project's `main`, and an archive of the rest."""
        job, mains, others = self.job, list[Path](), list[Path]()
        for source in sorted(self.helpers.rglob("*.cpp")):
            made = job.compiler.objects([source], self._test_flags(source))
            # The API's library needs the stubs, and the linker would not look for them in an earlier archive.
            is_needed = source.parent == self.helpers or (self.stubs and self.stubs in source.parents)
            (mains if is_needed else others).extend(made)
        return [*mains, *([job.compiler.archive(job.folder / "helpers.a", others)] if others else [])]

    def _test_flags(self, file: Path) -> list[str]:
        """For a test or a helper."""
        reached = self.code.reached(file, self.helper_includes)
        names = {name for each in reached for name in included_names(each)}
        flags = [*self.flags, *_includes(self.helper_includes)]
        if "Python.h" in names:
            flags.append(f"-isystem{_python_headers()}")
        if JSON.header in names:
            return [*self.job.test_flags_with(self.job.third_party.flags(JSON), [JSON.header]), *flags]
        return [*self.job.test_flags_with(), *flags]


def _python_headers() -> Path:
    folder = Path(sysconfig.get_path("include"))
    if not (folder / "Python.h").is_file():
        raise OpsbuildError(
            "these unit tests need Python.h, which is not installed",
            "Install it: `apt install python3-dev`, or `dnf install python3-devel`.",
        )
    return folder


def _includes(folders: Sequence[Path]) -> list[str]:
    return [f"-I{folder}" for folder in folders]
