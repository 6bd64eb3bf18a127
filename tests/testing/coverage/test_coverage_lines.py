"""Which lines count, in source that no compiler has seen."""

import pytest

from opsbuild.testing.coverage.lines import count_lines

SOURCES = {
    "branches that each open a brace": """void f() {
#if A
    if (a) {  // counts
#else
    if (b) {
#endif
        g();  // counts
    }
#ifdef B
    h();  // counts
#elif C
    i();  // counts
#endif
}""",
    "macros": """#define CALL(x) \\
    do { x(); } while (0)
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF(int, n);
END_TILING_DATA_DEF;
__aicore__ void f() {
    if ASCEND_IS_AIV {  // counts
        INVOKE(a,  // counts
               { b(); })
    }
    __VEC_SCOPE__ {
        g();  // counts
    }
    h();  // counts
}""",
    "comments and literals": """/* void g() {
    h(); */
void f() {  // 注释 }
    const char* text = R"(  // counts
        i(); })";
    using T = int;
    constexpr int n = 1'000;
    j('}');  // counts
}""",
    "exclusions": """void f() {
    a();  // LCOV_EXCL_LINE
    // LCOV_EXCL_START
    b();
    // LCOV_EXCL_STOP
#if 0
    c(;
#else
    d();  // counts
#endif
    // LCOV_EXCL_START
    e();  // counts
}""",
    "a missing brace": "void f() {\n    a();  // counts\n}\n}\nvoid g() {\n    b();  // counts\n}",
    "a long chain": "void f() {\n" + "if (a) {}  else  // counts\n" * 3000 + "{}\n}",
}


@pytest.mark.parametrize("name", SOURCES)
def test_lines_that_count(name):
    expected = {n: 0 for n, line in enumerate(SOURCES[name].split("\n"), 1) if line.endswith("// counts")}
    assert count_lines(SOURCES[name], {}).counts == expected
