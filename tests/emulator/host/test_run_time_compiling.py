"""aclrtc compiles kernels that the program then loads, launches and has checked."""

from pathlib import Path

from support import programs


def test_kernels_compile_run_and_are_checked(tmp_path):
    program = programs.build(Path(__file__).parent / "fixtures/run_time_compiling.cpp", "-lacl_rtc")
    (temporary := tmp_path / "a folder").mkdir()
    result = programs.shell(program, env={"TMPDIR": str(temporary)}, status=None)
    # The statuses are those of CANN's list: too early for a name, no compilation, and an invalid parameter.
    assert result.stdout.split() == ["176006", "176003", "1", "0", "42", "100000"], result.stderr
    assert "[gm-bounds]" in result.stderr and "scale.asc:8" in result.stderr
    assert not list(temporary.iterdir())
