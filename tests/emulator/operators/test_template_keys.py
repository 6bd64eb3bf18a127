"""Reading tiling keys out of a kernel's preprocessed text."""

import re

import pytest

from opsbuild.emulator.home import SOURCES
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.operators.kernel_scan import read_scan
from opsbuild.emulator.tools.operators.key_branches import drop_other_keys
from opsbuild.emulator.tools.operators.macro_text import integer
from opsbuild.emulator.tools.operators.template_keys import template_keys
from opsbuild.errors import OpsbuildError


@pytest.fixture(autouse=True)
def headers(tmp_path, monkeypatch):
    (tmp_path / "include").symlink_to(SOURCES / "include/host")
    monkeypatch.setenv("OPSBUILD_EMU_HOME", str(tmp_path))


def keys_of(declared: str, *selected: str):
    groups = ", ".join(f"ASCENDC_TPL_ARGS_SEL({group})" for group in selected)
    text = f"opsbuild_scan_declare({declared}); opsbuild_scan_select({groups});"
    return template_keys(Source(re.sub(r"\$", "ASCENDC_TPL_", text)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("10UL", 10),
        ("0x1Fu", 31),
        ("010", 8),
        ("1'000", 1000),
        ("(1 << 4) | 3", 19),
        ("static_cast<uint64_t>(7)", 7),
        ("true", 1),
        ("kName", None),
        ("1 / 0", None),
        ("print(1)", None),
        ("(" * 5000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_integers(text, value):
    assert integer(text) == value


def test_a_selection_after_a_groups_bracket_belongs_to_that_group():
    early_bracket = "$BOOL_SEL(a, 0)), $BOOL_SEL(b, 0, 1"
    keys = keys_of(
        "$BOOL_DECL(a, 0, 1), $BOOL_DECL(b, 0, 1)", early_bracket, "$BOOL_SEL(a, 1), $BOOL_SEL(b, 1)"
    )
    assert [key.arguments for key in keys] == [[0, 0], [0, 1], [1, 1]]


def test_unsigned_values_are_packed_by_place_and_others_by_value_from_the_lowest_bit():
    keys = keys_of(
        "$DTYPE_DECL(d, 10, 20), $UINT_DECL(n, 4, 2, 2, 0, 2, 3, 5, 10, 12), $BOOL_DECL(b, 0, 1)",
        "$BOOL_SEL(b, 1), $DTYPE_SEL(d, 20), $UINT_SEL(n, 1, 4, 12), $KERNEL_TYPE_SEL(7),",
    )
    assert [(key.key, key.arguments) for key in keys] == [
        (20 | 4 << 8 | 1 << 12, [20, 4, 1]),
        (20 | 7 << 8 | 1 << 12, [20, 12, 1]),
    ]
    assert keys[0].kernel_type == "KERNEL_TYPE_MIX_AIC_1_2"


@pytest.mark.parametrize(
    ("declared", "selected", "message"),
    [
        ("$UINT_DECL(n, 1, 1, 0, 1, 2)", "$UINT_SEL(n, 1, 0)", "more values than 1 bits"),
        ("$UINT_DECL(n, 1, 1, 0)", "$UINT_SEL(n, 1, 1)", "n = 1, which its declaration does not list"),
        ("$BOOL_DECL(a, 0), $BOOL_DECL(b, 0)", "$BOOL_SEL(a, 0)", "no value for b"),
        ("$BOOL_DECL(a, kOn)", "$BOOL_SEL(a, 0)", "has the value kOn"),
        ("$UINT_DECL(n, 60, 0, 1, 0, 999999999999)", "$UINT_SEL(n, 1, 0)", "over 65536"),
    ],
)
def test_mistakes_are_named(declared, selected, message):
    with pytest.raises(OpsbuildError, match=message):
        keys_of(declared, selected)


@pytest.mark.parametrize(
    ("source", "uses_y", "constant_key"),
    [
        ("DTYPE_X a; // DTYPE_Y\n/* TILING_KEY_VAR */", False, False),
        ("#define TYPE(name) DTYPE_ ## name", True, False),
        ("constexpr int k = 1; if (TILING_KEY_IS(k)) {}", False, False),
        ("if constexpr (TILING_KEY_IS(1)) { DTYPE_Y y; }", True, True),
        ("#if A && \\\n TILING_KEY_IS(1)", False, True),
        ("#define RUN(key) if (TILING_KEY_IS(key)) {}", False, False),
        ("#define FIRST TILING_KEY_IS(1)\n#define EARLY FIRST\n#if EARLY", False, True),
        ("#if TILING_KEY_VAR == 1\n#include <unseen.h>", True, True),
        ("Run<TILING_KEY_VAR % 10>();", False, True),
    ],
)
def test_what_a_source_depends_on(tmp_path, source, uses_y, constant_key):
    file = tmp_path / "kernel.cpp"
    file.write_text(source)
    code = re.sub(r"(?s)/\*.*?\*/|#(\\\n|[^\n])*", "", source).replace("TILING_KEY_VAR", "g_tilingKey")
    code = re.sub(r"TILING_KEY_IS(\(\w+\))", r"(opsbuild_scan_key == \1)", code)
    scan = read_scan(Source(f'# 1 "{file}" 1\n{code}'), [], [])
    assert (scan.uses("DTYPE_Y"), scan.needs_constant_key) == (uses_y, constant_key)


def test_an_if_may_leave_a_dtype_without_keys():
    assert keys_of("$BOOL_DECL(a, 0, 1)") == []


@pytest.mark.parametrize(
    ("condition", "stays"),
    [
        ("(7UL == (7))", True),
        ("(7UL == (8))", False),
        ("(7UL == ((4 + 4))) || (7UL == (9UL))", False),
        ("(7UL == (8)) || (7UL == (7))", True),
        ("(7UL == (8)) || other", True),
        ("!(7UL == (8))", True),
        ("(7UL == (kNamed))", True),
    ],
)
def test_only_branches_that_are_surely_for_other_keys_are_left_out(condition, stays):
    text = f'# 1 "kernel.cpp"\nif ({condition}) {{\n{{ First(); }}\n}} else {{ Second(); }}\n'
    result = Source(text).rewritten(drop_other_keys).text
    assert ("First" in result, "Second" in result, result.count("\n")) == (stays, True, 4)
