"""The driver's text handling, which needs no compiler."""

import pytest

from opsbuild.emulator.tools.driver import kernels
from opsbuild.emulator.tools.driver.launches import drop_launches, rewrite_launches
from opsbuild.emulator.tools.driver.options import parse
from opsbuild.emulator.tools.driver.scanning import Source, SourceError, user_files
from opsbuild.emulator.tools.driver.specializations import rewrite_specializations
from opsbuild.errors import OpsbuildError


def rewritten(text):
    source = Source(text)
    rewrite_launches(source)
    return source.edited()


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    ("before", "callee"),
    [
        ("{", "add"),
        ("{", "add<half, 2>"),
        ("{", "add<Pair<int, (3 > 2)>, sizeof(T)>"),
        ("{", "add<Box<Box<int>>>"),
        ("{", "::ns::inner::add<T>"),
        ("{", "Family<T>::template add<U>"),
        ("{", "table[i + 1]"),
        ("{", "self->kernels.first"),
        ("{", "choose<T>(1)"),
        ("{ if (ready)", "add"),
        ("{ if (ready)", "::add"),
        ("{ if constexpr (a > b)", "(*pointer)"),
        ("{ if (a) {} else", "::add"),
        ("{ return", "(add<T>)"),
        ("{ case 1:", "add"),
        ("{ ready ?", "add<decltype(p->x)>"),
    ],
)
def test_the_callee_is_found(before, callee):
    is_name = callee.startswith(("add", "::", "Family"))
    capture, mark = ("=", "") if is_name else ("&", ".ByReference()")
    call = f"[{capture}](auto&... opsbuild_arguments) {{ {callee}(opsbuild_arguments...); }}"
    expected = f"{before} ::opsbuild::emu::Launcher({call}, 8, nullptr, s){mark}(x, y);"
    assert squeezed(rewritten(f"{before} {callee}<<<8, nullptr, s>>>(x, y);")) == squeezed(expected)


@pytest.mark.parametrize(
    "settings",
    ["n >> 1, 0, s", "Count<A<B<int>>>(x), 0, s", "static_cast<int>(n), nullptr, get()", "a > b ? a : b"],
)
def test_settings_are_kept_whole(settings):
    assert squeezed(rewritten(f"{{ k<<<{settings}>>>(x); }}")).endswith(squeezed(f"}}, {settings})(x); }}"))


@pytest.mark.parametrize(
    "text",
    [
        'puts("k<<<1, 0, s>>>(x)");',
        'puts("\\"k<<<1>>>(x)");',
        'auto t = R"x(a\n" k<<<1>>>(y) )" \n)x";',
        'char c = \'"\'; puts("<<<");',
        "int n = 1'000; puts(\"'<<<\");",
        "friend Out& operator<<<T>(Out&, Box<T>);",
        "friend Out& operator<< <>(Out&, Box<T>);",
        '#pragma message k<<<1>>>(x)\n# 3 "a<<<b.h"\n',
    ],
)
def test_what_only_looks_like_a_launch_is_left_alone(text):
    assert rewritten(text) == text


def test_every_token_stays_on_its_line():
    text = '{ add\n<T>\n<<\n<8,\n# 40 "a.asc"\n0, s>>\n>\n(x,\n{1,\n# 60 "a.asc"\n2},\ny);\nafter;'
    lines = rewritten(text).split("\n")
    for index, line in enumerate(text.split("\n")):
        if line.startswith("#") or line in ("y);", "after;"):
            assert lines[index] == line


@pytest.mark.parametrize("launch", ["k<<<1, 0, s>>(x);", "k<<<>>>(x);", "k<<<1>>>;", "<<<1>>>(x);"])
def test_a_malformed_launch_names_the_users_line(launch):
    source = Source(f'# 1 "main.asc"\nint a;\n# 7 "路径/a b.h" 1\n\nvoid f() {{ {launch} }}\n')
    with pytest.raises(SourceError, match="a launch has the form") as raised:
        rewrite_launches(source)
    assert source.location(raised.value.position) == "路径/a b.h:8"


@pytest.mark.parametrize(
    ("entry", "facts"),
    [
        ("__global__ __vector__ void k(int* x) {}", "Unmixed({0, 1}), nullptr"),
        ("template <class T> __cube__ __global__ void k(T x = {}) {}", "Unmixed({1, 0}), nullptr"),
        ("__schedmode__(1) __mix__(1, 1) __global__ void k() {}", "Scheduled({1, 1}, 1), nullptr"),
        ("__global__ __mix__( 1,2 ) void k(char* a, __kfc_workspace__ uint8_t* w, int n) {}", "{1, 2}, w"),
        ("__global__ void k() { __task_type__(KERNEL_TYPE_MIX_AIC_1_1); }", "{1, 1}, nullptr"),
        ("__global__ __cube__ void other(); __global__ void k() {}", "InferredCoreRatio(), nullptr"),
    ],
)
def test_an_entry_point_describes_itself(entry, facts):
    source = Source(entry)
    kernels.describe_kernels(source, auto_sync=False)
    text = source.edited().replace("::opsbuild::emu::", "")
    assert text.count("DescribeKernel") == 1
    assert f"DescribeKernel(__func__, {facts}, false)" in text
    assert "__" not in text.replace("__func__", "").replace("__global__", "")


def test_an_impossible_ratio_is_refused():
    with pytest.raises(SourceError, match="__mix__ takes"):
        kernels.describe_kernels(Source("__global__ __mix__(2, 1) void k() {}"), auto_sync=True)


def test_other_kinds_of_kernel_are_refused_by_name():
    with pytest.raises(SourceError, match="opsbuild-unsupported: __aicpu__"):
        kernels.describe_kernels(Source("extern __global__ __aicpu__ int k(void*);"), auto_sync=True)
    with pytest.raises(SourceError, match="needs --enable-simt"):
        rewritten("{ k<<<grid, threads, 0, stream>>>(x); }")


def test_an_operators_launch_is_dropped():
    source = Source("{ if (a) ns::k<T, (1 > 0)><<<Count<T>(), 0, s>>>(x); }")
    drop_launches(source)
    assert squeezed(source.edited()) == "{if(a)[](auto&&...){}(x);}"


@pytest.mark.parametrize(
    ("general", "special", "reason"),
    [
        ("template <class T> int f(T); template <class T> int f(T*);", "int f(int*) {}", "overloaded"),
        ("template <class T> int f(T*); int f(long);", "int f<int>(int*) {}", "overloaded"),
        ("using Base::f; template <class T> int f(T);", "int f(int) {}", "overloaded"),
        ("template <class T> int f(const T&);", "int f(const char* const&) {}", "pointer by reference"),
        ("template <class T> int f(T); int g() { f<int>(1); }", "int f(int) {}", "given elsewhere"),
        ("template <class... T> int f();", "int f<int>() {}", "not every template parameter"),
        (
            "template <class T> struct B {}; template <class T> struct B<T*> {};",
            "struct B<int*> {};",
            "partial",
        ),
    ],
)
def test_a_rewrite_that_could_change_the_callee_is_refused(general, special, reason):
    source = Source(f'# 1 "a.h"\nstruct S {{ {general}\ntemplate <> {special} }};')
    with pytest.raises(SourceError, match=f"opsbuild-unsupported: specialising .*{reason}") as raised:
        rewrite_specializations(source)
    assert source.location(raised.value.position) == "a.h:2"


def test_an_overload_that_follows_the_specialisation_counts_too():
    text = (
        "struct S { template <class T> int f(T); template <> int f(int*) {} template <class T> int f(T*); };"
    )
    with pytest.raises(SourceError, match="overloaded"):
        rewrite_specializations(Source(f'# 1 "a.h"\n{text}'))


def test_user_files_leave_out_system_headers():
    text = '# 0 "a.asc"\n# 0 "<built-in>"\n# 1 "/usr/x.h" 1 3 4\n# 1 "\\346\\267\\273 \\"q\\".h" 1\n'
    assert user_files(text) == {"a.asc", '添 "q".h'}


def test_the_real_compilers_flags_are_translated():
    options = parse(
        [
            *(
                "-dc",
                "--npu-soc=Ascend950PR_9599",
                "--npu-arch=dav-2201",
                "--cce-auto-sync=off",
                "--sanitizer",
            ),
            *(
                "-mllvm",
                "-cce-aicore-stack-size=0x8000",
                "-Xaicore-start",
                "-DA=1",
                "-Xaicore-end",
                "-Werror",
            ),
            *("-O3", "-g", "-I", "inc", "-x", "asc", "k.cpp", "lib.a", "-ok.o", "--launcher=ccache"),
        ]
    )
    assert (options.goal, options.output, options.arch.number) == ("object", "k.o", 2201)
    assert (options.auto_sync, options.optimize, options.launcher) == (False, True, ["ccache"])
    assert options.sources == [("k.cpp", "asc")]
    assert (options.preprocessor, options.common, options.warnings) == (["-DA=1", "-I", "inc"], ["-g"], [])


def test_flags_keep_their_values_and_repeats():
    typed = ["-include", "a b.h", "-include", "c.h", '-DTEXT="x -y"', "-Wp,-DB", "-UB", "-Wp,-DB"]
    options = parse([*typed, "--param", "a=1", "-Wa,-q", "-z", "now"])
    assert (options.preprocessor, options.common) == (typed, ["--param", "a=1", "-Wa,-q"])
    assert options.link == ["-z", "now"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--npu-arch=dav-2002"], "does not model the architecture 'dav-2002'"),
        (["--npu-soc=Ascend910B"], "does not model"),
        (["-x", "cuda"], "opsbuild-unsupported: the language 'cuda'"),
        (["-o"], "-o needs a value"),
    ],
)
def test_bad_flags_are_refused(flags, message):
    with pytest.raises(OpsbuildError, match=message):
        parse(flags)
