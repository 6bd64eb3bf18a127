"""A precompiled start changes how long a compile takes, and nothing else."""

import subprocess

import pytest
from support.cli import write_files

from opsbuild.emulator.tools.precompiling import launcher

BULK = "".join(f"inline int Filler{number}() {{ return {number}; }}\n" for number in range(4000))
MAIN = '#include "big.h"\nint main() { return VALUE + Filler1(); }\n'


@pytest.fixture
def build(tmp_path, monkeypatch, capfd):
    """Gives the program's exit status, or None if it does not compile, and the compiler's messages."""
    write_files(tmp_path, {"home/big.h": f"{BULK}constexpr int VALUE = 1;\n", "a.cpp": MAIN})
    monkeypatch.setenv("OPSBUILD_EMU_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run():
        flags = ["-Wall", f"-I{tmp_path}/home", "-MD", "-MT", "a.o", "-MF", "a.d"]
        if launcher.main(["g++", *flags, "-o", "a.o", "-c", "a.cpp"]):
            return None, capfd.readouterr().err
        subprocess.run(["g++", "a.o"], check=True)
        return subprocess.run(["./a.out"]).returncode, capfd.readouterr().err

    return run


@pytest.fixture
def precompiled(build, tmp_path):
    for edit in range(3):
        (tmp_path / "a.cpp").write_text(f"{MAIN}int edit = {edit};\n")
        assert build() == (2, "")
    (file,) = tmp_path.glob("precompiled/*.gch")
    return file


def test_it_is_used_and_the_depfile_still_names_its_headers(build, precompiled, tmp_path):
    before = precompiled.stat().st_mtime_ns
    (tmp_path / "a.cpp").write_text(MAIN.replace("Filler1", "Filler7"))
    assert build() == (8, "") and precompiled.stat().st_mtime_ns > before
    assert (tmp_path / "a.d").read_text().startswith("a.o:") and "big.h" in (tmp_path / "a.d").read_text()


def test_an_edited_header_and_a_damaged_cache_give_the_right_program(build, precompiled, tmp_path):
    precompiled.write_bytes(precompiled.read_bytes()[:5000])
    (tmp_path / "a.cpp").write_text(MAIN)
    assert build() == (2, "")
    (tmp_path / "home/big.h").write_text(f"{BULK}constexpr int VALUE = 5;\n")
    assert build() == (6, "")


def test_the_same_text_is_not_compiled_again_unless_its_object_is_damaged(build, tmp_path):
    assert build() == build() == (2, "")
    (kept,), (uses,) = tmp_path.glob("precompiled/*.object"), tmp_path.glob("precompiled/*.uses")
    assert uses.stat().st_size == 1
    kept.write_bytes(kept.read_bytes()[:-1] + b"?")
    assert build() == (2, "") and uses.stat().st_size == 2


def test_a_file_that_the_assembler_includes_is_read_every_time(build, tmp_path):
    source = 'asm("byte: .incbin \\"byte\\"");\nextern char byte;\nint main() { return byte; }\n'
    for value in (3, 4):
        write_files(tmp_path, {"a.cpp": source, "byte": chr(value)})
        assert build() == (value, "")


def test_a_name_that_is_used_before_its_header_is_still_an_error(build, precompiled, tmp_path):
    (tmp_path / "a.cpp").write_text(f"int early = VALUE;\n{MAIN}")
    status, messages = build()
    assert status is None and "a.cpp:1:13: error" in messages


def test_a_warning_before_the_headers_is_given_every_time(build, tmp_path):
    (tmp_path / "a.cpp").write_text(f"inline void Early() {{ int idle; }}\n{MAIN}")
    assert all("unused variable" in build()[1] for _ in range(4))
