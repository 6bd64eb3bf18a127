"""`pkg` keeps its package only if that was made from the sources as they are."""

from support import cli

import opsbuild
from opsbuild.builder.editors import update
from opsbuild.package.archive import read_manifest


def test_a_header_that_is_saved_just_before_the_build_gets_into_the_next_manifest(tmp_path, monkeypatch):
    cli.write_files(tmp_path, {"opsbuild.yaml": "name: t\n", "far/extra.h": "// one\n"})
    cli.opsbuild("new", "ops/item", cwd=tmp_path)
    kernel = tmp_path / "ops/item/op_kernel/item.cpp"
    (tmp_path / "opsbuild.yaml").write_text(f"name: t\nkernel_options: [-I{tmp_path}/far]\n")
    kernel.write_text(f'#include "extra.h"\n{kernel.read_text()}')
    with monkeypatch.context() as patch:
        # This step comes after the sources' digests are taken, and before the ledger begins.
        patch.setattr(
            update, "describe_operators", lambda *_: (tmp_path / "far/extra.h").write_text("// two\n")
        )
        first = read_manifest(opsbuild.pkg(root=tmp_path))
    (tmp_path / "build/compile_commands.json").touch()
    assert read_manifest(opsbuild.pkg(root=tmp_path)).operators != first.operators
