import pytest

from opsbuild.runner.transcript import Transcript

FAILURES = """
opsbuild: aclrtSynchronizeStream: not a live stream (error 107003)
case 0 failed
Test 0 FAILED
test failed at 0
test failed: 0
result check failed: output is not as expected
output is not as expected
test not passed
accuracy check didn't pass
test pass: false
{"passed": false}
0 of 5 passed
Summary: 4/5 passed
0 tests passed
3 passed, 1 failed
0 failed in add, 2 failed in mul
pass=3 fail=1
fail_count=2
wrongNum: 12
errors: 3
found 2 mismatches
[ERROR] result error
Error: cannot open the file
max error 0.5 exceeds tolerance
results do not match
verification unsuccessful
测试不通过
精度校验未通过
结果不一致
通过: 3, 失败: 2
用例0失败
add测试FAILED了
"""
HARMLESS = """
opsbuild: aclrtFreeHost: 0x7ffc0010 is not a live allocation from aclrtMallocHost (error 107000)
opsbuild: aclrtDestroyStream: not a live stream (error 107003)
0 failed
failures: 0
Tests failed: 0
0 of 5 failed
mismatch count: 0
error ratio: 0.0000, tolerance: 0.0001
max error 1e-6
MAX ERROR: 0.001
error: 1.5e-07
no errors found
Error message:
the call failed as expected
wrote /tmp/failed-runs/out.bin
[ERROR] OP(api.cpp:3): the check of x failed
/my ops/k.h:7: warning: this is wrong on a device [race]
失败: 0, 最大误差 0.001
没有错误
Test 1/3 passed
ReadFile golden.bin success!
run graph success
starting test pass 2
second verification pass
prints test pass! if all is well
expected: PASS
the test will pass
[PASS] device opened
check bypassed
device init: PASS
"""
SUCCESSES = """
test pass!
[Success] Case accuracy verification passed.
CompareResult golden.bin success!
my_op graph check passed
2025-01-02 03:04:05,678 - INFO - [run]: Output verification PASSED
mul: PASSED
[  PASSED  ] 3 tests.
== Summary: 5/5 passed ==
5 passed, 0 failed
total=4 pass=4 fail=0
精度验证通过！
"""


def heard(*pieces):
    transcript = Transcript()
    for piece in pieces:
        transcript.add(piece)
    transcript.finish()
    return transcript


@pytest.mark.parametrize("line", FAILURES.strip().splitlines())
def test_a_failure_wins_in_any_dress(line):
    in_gbk = line.encode("gbk").decode("utf-8", "surrogateescape")
    for text in (line, f"\x1b[1;31m{line}\x1b[0m\r\n", f"50%\r{line}\rdone", in_gbk):
        assert heard("test pass!\n", text, "\ntest pass!\n").failure == line


@pytest.mark.parametrize("line", HARMLESS.strip().splitlines())
def test_other_lines_say_nothing(line):
    transcript = heard(line)
    assert (transcript.failure, transcript.success) == ("", "")


@pytest.mark.parametrize("line", SUCCESSES.strip().splitlines())
def test_a_whole_known_line_is_a_success(line):
    transcript = heard(f"\x1b[32m{line}\x1b[0m\r\n")
    assert (transcript.failure, transcript.success) == ("", line)


def test_nothing_is_lost_between_pieces_or_in_long_output():
    filler = "1\n" * 100_000
    assert heard("====== ERROR: illegal read\n", filler).tool_output == "====== ERROR: illegal read\n"
    assert heard("." * (2 << 20) + " test fai", "led\n", filler).failure
