"""The language of CANN's compiler, where it is more than the host compiler's."""

from pathlib import Path

import pytest
from support.programs import build, numbers, shell

from opsbuild.emulator.tools.driver.address_spaces import without_address_spaces
from opsbuild.emulator.tools.driver.commands import CommandFailed
from opsbuild.emulator.tools.driver.scanning import Source

PROGRAM = Path(__file__).parent / "fixtures/dialect.asc"
GENERAL = "template <class T> struct Is { enum { value = 0 }; };"
FOR_GM = "template <class T> struct Is<__gm__ T*> { enum { value = 1 }; };"


def test_the_devices_language_compiles_and_computes():
    assert numbers(build(PROGRAM)) == [2, 3, 32, 503, 35, 5, 13, 1234, 3, 4097, 4, 1, 2, 2.5]


def test_an_overload_for_another_address_space_stops_the_kernel():
    errors = shell(build(PROGRAM), "mislead", status=None).stderr
    assert "General" in errors and "overloads differ in address spaces" in errors


@pytest.mark.parametrize(
    "text",
    [
        f"{GENERAL}\n{FOR_GM} int n = Is<int*>::value;",
        "template <class T>\nconstexpr bool kIsGlobal = std::is_same_v<T, __gm__ half*>;",
    ],
)
def test_a_type_that_is_chosen_by_address_space_is_refused_by_name(text):
    with pytest.raises(CommandFailed, match=r"a.h:2: error: opsbuild-unsupported: .* address space"):
        without_address_spaces(Source(f'# 1 "a.h"\n{text}\n'))


@pytest.mark.parametrize(
    "text",
    [
        f"{GENERAL} {FOR_GM}",
        "template <> struct C<1> { C(__gm__ int* p) { a(); } }; template <> struct C<2> { C(int* p) {} };",
        "namespace a { void f(__gm__ int* p) { a(); } } namespace b { void f(__ubuf__ int* p) {} }",
        "void f(__gm__ char* p, Pipe* q) {} void f(__gm__ char* p, __gm__ char* q) {}",
    ],
)
def test_what_does_not_depend_on_an_address_space_only_loses_it(text):
    found = without_address_spaces(Source(f'# 1 "a.h"\n{text}\n'))
    assert found.text.split()[3:] == text.replace("__gm__", " ").replace("__ubuf__", " ").split()
