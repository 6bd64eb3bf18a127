"""The emulator's folder is put right whatever was done to the cache."""

import shutil
from pathlib import Path

from opsbuild.emulator.home import ensure_home
from opsbuild.emulator.selfbuild.record import RECORD_NAME


def contents(home):
    files = (file for file in home.rglob("*") if file.name != RECORD_NAME)
    return {
        file.relative_to(home): file.readlink()
        if file.is_symlink()
        else (file.read_bytes().replace(bytes(home), b""), file.stat().st_mode & 0o100)
        for file in files
        if file.is_symlink() or file.is_file()
    }


def test_a_damaged_or_moved_cache_mends_itself(emulator_cache, tmp_path, monkeypatch):
    ensure_home()
    shutil.copytree(emulator_cache / "emulator/objects", tmp_path / "cache/emulator/objects")
    monkeypatch.setenv("OPSBUILD_CACHE", str(tmp_path / "cache"))
    home = ensure_home()
    whole = contents(home)
    library = home / "lib64/libopsbuild_machine.so"
    stored = [f for f in (home.parent / "objects").iterdir() if f.stat().st_size == library.stat().st_size]
    link = home / "runtime/include"
    damages = [
        (home / "asc/include/kernel_operator.h").unlink,
        lambda: (home / "include/acl/acl.h").write_text("#error"),
        lambda: (home / "include/cstdint").write_text("#error"),
        lambda: (home / "bin/bisheng").chmod(0o644),
        lambda: (link.unlink(), link.mkdir()),
        lambda: [
            file.write_bytes(b"")
            for file in (library, *stored)
            if not file.suffix.endswith("o") or file == library
        ],
        lambda: (home / RECORD_NAME).write_text("[]"),
    ]
    for damage in damages:
        damage()
        assert contents(ensure_home()) == whole

    monkeypatch.setenv("OPSBUILD_CACHE", str(Path(tmp_path / "cache").rename(tmp_path / "restored")))
    assert contents(ensure_home()) == whole
