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
    assert [build() for _ in range(3)] == [(2, "")] * 3
    (file,) = tmp_path.glob("precompiled/*.gch")
    return file


def test_it_is_used_and_the_depfile_still_names_its_headers(build, precompiled, tmp_path):
    before = precompiled.stat().st_mtime_ns
    (tmp_path / "a.cpp").write_text(MAIN.replace("Filler1", "Filler7"))
    assert build() == (8, "") and precompiled.stat().st_mtime_ns > before
    assert (tmp_path / "a.d").read_text().startswith("a.o:") and "big.h" in (tmp_path / "a.d").read_text()


def test_an_edited_header_and_a_damaged_cache_give_the_right_program(build, precompiled, tmp_path):
    precompiled.write_bytes(precompiled.read_bytes()[:5000])
    assert build() == (2, "")
    (tmp_path / "home/big.h").write_text(f"{BULK}constexpr int VALUE = 5;\n")
    assert build() == (6, "")


def test_a_name_that_is_used_before_its_header_is_still_an_error(build, precompiled, tmp_path):
    (tmp_path / "a.cpp").write_text(f"int early = VALUE;\n{MAIN}")
    status, messages = build()
    assert status is None and "a.cpp:1:13: error" in messages


def test_a_warning_before_the_headers_is_given_every_time(build, tmp_path):
    (tmp_path / "a.cpp").write_text(f"inline void Early() {{ int idle; }}\n{MAIN}")
    assert all("unused variable" in build()[1] for _ in range(4))
