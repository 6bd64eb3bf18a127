"""The emulator stands in front of some of the C library's functions, unless that library comes first."""

from pathlib import Path

from support.cli import write_files
from support.programs import shell, toolkit_home

from opsbuild.emulator.selfbuild.compiler import find_compiler


def test_files_are_read_when_the_c_library_comes_first(tmp_path):
    main = '#include "acl/acl.h"\nint main() { return aclInit("acl.json") == 100009 ? 0 : 1; }\n'
    # Only a runtime that has read the file can refuse its folder.
    settings = '{"dump": {"dump_kernel_data": "all", "dump_path": "missing"}}'
    write_files(tmp_path, {"main.cpp": main, "acl.json": settings})
    home, (compiler, *flags) = toolkit_home(), find_compiler().command
    libraries = (f"-L{home}/lib64", "-Wl,--no-as-needed", "-lc", "-lascendcl")
    shell(Path(compiler).name, *flags, f"-I{home}/include", "main.cpp", *libraries, "-o", "main")
    shell("./main")
