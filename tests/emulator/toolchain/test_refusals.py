"""What CANN's compiler refuses is refused, at the user's line, and nothing else is."""

import re
from pathlib import Path

import pytest
from support.cli import opsbuild, replace_in, sample_project, write_files
from support.programs import build, numbers, shell

from opsbuild.emulator.tools.driver.outline import outline
from opsbuild.emulator.tools.driver.scanning import Source

FIXTURES = Path(__file__).parent / "fixtures/refusals"
COMPILE = ("bisheng", "--npu-arch=dav-2201", "-c")


def errors_by_line(file: Path, *flags: str) -> dict[int, str]:
    errors = shell(*COMPILE, file, *flags, status=1).stderr
    found = re.findall(rf"{file.name}:(\d+):(?:\d+:)? error: (.*)", errors)
    return {int(line): text for line, text in found}


@pytest.mark.parametrize(
    ("name", "flags", "remarks"),
    [
        ("front_end.asc", [], "refused|plain"),
        ("front_end.asc", ["--npu-arch=dav-3510", "-O2", "-w", f"-ffile-prefix-map={FIXTURES}=."], "refused"),
        ("back_end.asc", [], "refused|plain"),
        ("back_end.asc", ["--npu-arch=dav-3510", "-g0"], "refused"),
    ],
)
def test_each_mistake_is_refused_at_its_line(name, flags, remarks):
    lines = enumerate((FIXTURES / name).read_text().splitlines(), start=1)
    marks = {number: re.search(f"// (?:{remarks}): (.*)", line) for number, line in lines}
    expected = {number: mark[1] for number, mark in marks.items() if mark}
    errors = errors_by_line(FIXTURES / name, *flags)
    assert errors.keys() == expected.keys()
    assert all(re.search(words, errors[number]) for number, words in expected.items()), errors
    assert not list(Path().glob("*.o*"))


def test_near_misses_compile_and_compute():
    assert numbers(build(FIXTURES / "allowed.asc")) == [15 + 8, 0.25 + 4, 8 + 5 + 4 + 4, 3 + 2, 1]


def test_invalid_cpp_is_refused_although_gcc_could_let_it_pass(tmp_path):
    write_files(tmp_path, {"a.asc": "int* Loose(const int* p) {\n  return p;\n}\n"})
    assert list(errors_by_line(tmp_path / "a.asc")) == [2]


def test_the_flags_that_lift_a_limit_on_cann_lift_it_here(tmp_path):
    body = "volatile char bytes[40000]; bytes[n] = 1; unsigned list[] = {n};"
    write_files(tmp_path, {"a.asc": f"__global__ __vector__ void k(long n) {{ {body} }}\n"})
    shell(*COMPILE, "a.asc", "-Wno-c++11-narrowing", "-mllvm", "-cce-aicore-function-stack-size=0x10000")
    assert (tmp_path / "a.o").is_file()


def test_a_templates_member_may_narrow_only_where_clang_overlooks_it(tmp_path):
    source = """
        struct Copy { __aicore__ Copy(short rows = 0, int = 0) : rows(rows) {} short rows; };
        template <int kSize> struct Op {
            unsigned rows = kSize;
            __aicore__ int Run() {
                Copy assigned;
                assigned = {
                    rows, 0};
                Copy declared = {rows, 0};
                struct { short rows; } plain = {0};
                decltype(plain) other = {1};
                if (rows) plain = {rows};
                return assigned.rows + declared.rows + plain.rows + other.rows;
            }
        };
        __global__ __vector__ void k(__gm__ int* out) { *out = Op<1>().Run(); }
    """
    write_files(tmp_path, {"a.asc": source})
    assert list(errors_by_line(tmp_path / "a.asc")) == [9, 12]


def test_an_operators_kernel_is_held_to_the_same(tmp_path):
    kernel = sample_project(tmp_path) / "ops/add_example/op_kernel/add_example.cpp"
    line = kernel.read_text().count("\n") + 1
    with kernel.open("a") as file:
        file.write("__aicore__ inline float Mean(float sum, uint32_t n) { return sum / (float)n; }\n")
    result = opsbuild("run", "add_example", status=1)
    assert f"add_example.cpp:{line}: error: this chip has no cast" in result.stderr


def test_mistakes_are_found_in_system_headers_and_in_included_lines(tmp_path):
    library = """
        __aicore__ inline float Mean(float sum, unsigned n) { return sum / (float)n; }
        __aicore__ inline int Narrow(long n) { return int{n}; }
    """
    source = """
        #include <library.h>
        int Unmarked(int n);
        __global__ __vector__ void k(__gm__ int* data) {
        #include "lines.inc"
            data[1] = Unmarked(2);
        #line 70 "generated.y"
            data[2] = Unmarked(3);
        }
    """
    write_files(
        tmp_path, {"a.asc": source, "lib/library.h": library, "lines.inc": "data[0] = Unmarked(1);\n"}
    )
    errors = shell(*COMPILE, "a.asc", "-isystem", "lib", status=1).stderr
    found = re.findall(r"([\w.]+:\d+): error", errors)
    assert sorted(found) == ["a.asc:6", "generated.y:70", "library.h:2", "lines.inc:1"]


def test_host_code_has_its_own_constants_and_types(tmp_path):
    assert numbers(build(FIXTURES / "two_sides.asc")) == [220, 440, 4, 1, 7, 100, 200, 8, 2, 7, 101, 5]
    errors = shell(*COMPILE, FIXTURES / "two_sides.asc", "-DUSES_A_MEMBER", status=1).stderr
    assert "opsbuild-unsupported: host code that uses Sizes::kTile" in errors


def test_host_code_sees_no_macro_of_the_device(tmp_path):
    source = """
        #include <cstdio>
        #include "acl/acl.h"
        #if defined(__NPU_ARCH__) && __CCE_AICORE__ >= 220
        #define SIDE 1
        #else
        #define SIDE 2
        __aicore__ inline void ForAnotherChip() { NoSuchFunction(); }
        #endif
        __global__ __vector__ void Say() { printf("%d\\n", SIDE); }
        #ifndef __CCE_AICORE__
        #include <string>
        #include "host_only.h"
        #endif
        int main() {
            aclrtStream stream;
            aclInit(nullptr);
            aclrtSetDevice(0);
            aclrtCreateStream(&stream);
            Say<<<1, nullptr, stream>>>();
        #ifdef __DAV_C220_VEC__
            Say<<<1, nullptr, stream>>>();
        #endif
            aclrtSynchronizeStream(stream);
        #ifdef __NPU_HOST__
            printf("%d %d\\n", SIDE, Length());
        #endif
        }
    """
    header = 'inline int Length() { return std::string("abc").size(); }\n'
    write_files(tmp_path, {"a.asc": source, "host_only.h": header})
    shell(*COMPILE, "a.asc", "-MD")
    shell("bisheng", "a.o", "-o", "demo")
    assert shell("./demo").stdout.split() == ["1", "2", "3"]
    assert "host_only.h" in (tmp_path / "a.d").read_text()

    replace_in(tmp_path / "a.asc", "SIDE, Length()", "SIDE, __NPU_ARCH__")
    assert list(errors_by_line(tmp_path / "a.asc")) == [26]


@pytest.mark.parametrize(
    ("text", "functions"),
    [
        ('extern "C" { namespace a::b { __global__ void k(int x = f()) {} } }', [("", "k", "device")]),
        ("struct S : B<(1 > 2)> { S() : a{1}, b(2) {} int n{f()}; ~S(); };", [("S", "S", "host")] * 2),
        (
            "template <class T = A<int>> class C; template <> __aicore__ void f<int>() {}",
            [("", "f", "device")],
        ),
        ("class C {}; template <class T> __aicore__ auto C<T>::g() -> A<T> {}", [("C", "g", "device")]),
        (
            "struct S { __aicore__ bool operator<(S) const {} int operator()(); };",
            [("S", "operator", "device"), ("S", "operator", "host")],
        ),
        ("enum class E { a = f() }; auto l = [] { g(); }; __host__ __aicore__ int h();", [("", "h", "both")]),
        ("static_assert(f()); __attribute__((cold)) A<int(int)> g() {}", [("", "g", "host")]),
    ],
)
def test_functions_are_found_with_their_class_and_side(text, functions):
    found = outline(Source(f'# 1 "a.h"\n{text}\n'))
    assert [(each.owner, each.name, each.side) for each in found if each.name] == functions
