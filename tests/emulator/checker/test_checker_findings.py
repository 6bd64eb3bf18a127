"""Every rule finds its faulty kernel at the right line, and passes the corrected twin."""

import platform
import runpy
from pathlib import Path

import pytest
from support.faulty import FAULT, PRELUDE, RULES, SILENT, WARNING, faulty
from support.kernels import Table
from support.programs import runner
from support.tables import reference_pages

DIVISION = faulty(
    "divide-by-zero", "division-by-zero", FAULT, "zGm.SetValue(0, 7 / flagGm.GetValue(0));  // here"
)
# Clean as they are under the compiler's own synchronisation, which the second table switches off.
COMPILER_ORDERED = [
    faulty("vector-after-vector", "pipe-race", SILENT, """
        auto a = Ones(64);
        Exp(a, a, 64);  // other
        if (FIXED) PipeBarrier<PIPE_V>();
        Abs(a, a, 64);  // here"""),
    faulty("before-a-high-level-call", "pipe-race", SILENT, """
        auto a = Ones(64), b = Ones(64);
        Exp(a, a, 64);  // other
        FIXED ? Sigmoid(b, a, 64) : Tanh(b, a, 64);  // here"""),
    faulty("after-a-high-level-call", "pipe-race", SILENT, """
        auto a = Ones(64), b = Ones(64);
        FIXED ? Tanh(b, a, 64) : Acos(b, a, 64);  // other
        Abs(b, b, 64);  // here"""),
    faulty("around-a-high-level-call", "pipe-race", SILENT, """
        auto a = Ones(64), b = Ones(64), c = Ones(64);
        Exp(c, c, 64);  // other
        FIXED ? Acos(b, a, 64) : Log(b, a, 64);
        Abs(c, c, 64);  // here"""),
    faulty("scalar-after-load", "pipe-race", SILENT, """
        auto a = Scratch<float>(8);
        DataCopy(a, xGm, 8);  // other
        if (FIXED) Sync<HardEvent::MTE2_S>();
        zGm.SetValue(0, a.GetValue(0));  // here"""),
    faulty("store-after-scalar", "pipe-race", SILENT, """
        auto a = Ones(8);
        a.SetValue(0, 2.0F);  // other
        if (FIXED) Sync<HardEvent::S_MTE3>();
        DataCopy(zGm, a, 8);  // here"""),
    faulty("vector-after-a-reference", "pipe-race", SILENT, """
        auto a = Ones(8);
        a(1) = a(0) + 1;  // other
        if (FIXED) Sync<HardEvent::S_V>();
        Abs(a, a, 8);  // here"""),
    faulty("pointer-after-load", "pipe-race", SILENT, """
        auto a = Scratch<float>(8);
        DataCopy(a, xGm, 8);  // other
        if (FIXED) Sync<HardEvent::MTE2_S>();
        zGm.SetValue(0, *reinterpret_cast<__ubuf__ float*>(a.GetPhyAddr()));  // here"""),
    faulty("store-after-pointer", "pipe-race", SILENT, """
        auto a = Ones(8);
        ++*reinterpret_cast<__ubuf__ float*>(a.GetPhyAddr());  // other
        if (FIXED) Sync<HardEvent::S_MTE3>();
        DataCopy(zGm, a, 8);  // here"""),
    faulty("write-after-scalar-read", "pipe-race", SILENT, """
        auto a = Ones(8);
        if (!FIXED) a.SetValue(7, 2.0F);  // other
        if (a.GetValue(0) > 0) Muls(a, a, a.GetValue(1), 8);  // here"""),
    faulty("write-before-a-value-is-used", "pipe-race", SILENT, """
        auto a = Ones(8), b = Ones(8);
        const float first = a.GetValue(0);  // other
        const float second = b.GetValue(0);
        FIXED ? Sync<HardEvent::S_V>() : void();
        Duplicate(a, 2.0F, 8);  // here
        Duplicate(b, first + second, 8);"""),
    *(faulty(f"barrier-for-{name}", "pipe-race", SILENT, f"""
        auto a = Ones(8);
        a.SetValue(0, 2.0F);  // other
        FIXED ? DataSyncBarrier<MemDsbT::UB>() : DataSyncBarrier<MemDsbT::{name}>();
        Abs(a, a, 8);  // here""") for name in ("DDR", "SEQ")),
]  # fmt: skip

# Each file of faulty/ has a list FAULTY, and perhaps its own C++ in PRELUDE and FLAGS. Each is one program.
FAMILIES = {
    file.stem: runpy.run_path(str(file)) for file in sorted(Path(__file__).parent.glob("faulty/*.py"))
}
TABLES = {
    name: Table(f["FAULTY"], PRELUDE + f.get("PRELUDE", ""), f.get("FLAGS", ()))
    for name, f in FAMILIES.items()
}
# Other processors divide by zero without a signal.
DIVIDING = [DIVISION] if platform.machine() == "x86_64" and not runner() else []
USUAL = Table([*DIVIDING, *COMPILER_ORDERED], PRELUDE)
BY_HAND = Table(COMPILER_ORDERED, PRELUDE, ("--cce-auto-sync=off",))
EACH = pytest.mark.parametrize(
    ("table", "case"),
    [
        pytest.param(table, case, id=f"{family}-{case.name}")
        for family, table, cases in [
            *((name, TABLES[name], family["FAULTY"]) for name, family in FAMILIES.items()),
            ("signals", USUAL, DIVIDING),
            ("by-hand", BY_HAND, COMPILER_ORDERED),
        ]
        for case in cases
    ],
)


def run(table, case, *, fixed, check):
    case.given["flag"][0] = fixed
    return table.run(case, **({} if check is None else {"OPSBUILD_EMU_CHECK": str(int(check))}))


def marked(case, mark):
    return [number for number, line in enumerate(case.code.splitlines(), 1) if f"// {mark}" in line]


def test_every_rule_has_a_faulty_kernel_and_a_twin():
    # tests/emulator/host has the host's.
    hosts = reference_pages.rows_in("rules/host")
    wanted = [row for row in reference_pages.rows_in("rules/") if row not in hosts]
    assert {rule for rule, _ in RULES.values()} == {rule["id"] for rule in wanted}


@EACH
def test_is_reported_at_its_line(table, case):
    result = run(table, case, fixed=False, check=True)
    [finding] = [finding for finding in result.findings if finding["id"] == RULES[case.name][0]]
    assert finding["rule"] == finding["id"].partition("/")[0] and f"[{finding['rule']}]" in result.stderr
    assert [site["line"] for site in finding["sites"]] == marked(case, "here") + marked(case, "other")
    assert all(site["file"].endswith(f"{case.name}.asc") for site in finding["sites"])
    assert (
        finding["severity"] == "error"
        and finding["kernel"].startswith("Case")
        and " core " in finding["core"]
    )
    assert finding["message"] in result.stderr and finding["fix"] in result.stderr
    assert not case.name.startswith("asc_") or case.name.partition("-")[0] in finding["message"]


@EACH
def test_twin_is_clean(table, case):
    result = run(table, case, fixed=True, check=True)
    assert not result.findings and not result.faulted, result.stderr


@EACH
def test_by_default_a_fault_is_an_error_and_a_breach_a_warning(table, case):
    rule = RULES[case.name][0]
    [finding] = [found for found in run(table, case, fixed=False, check=None).findings if found["id"] == rule]
    assert (finding["weight"], finding["severity"]) in {("fault", "error"), ("breach", "warning")}


@EACH
def test_without_the_checker(table, case):
    result = run(table, case, fixed=False, check=False)
    severities = {FAULT: ["error"], WARNING: ["warning"], SILENT: []}[RULES[case.name][1]]
    assert [finding["severity"] for finding in result.findings] == severities, result.stderr
    assert result.faulted == (severities == ["error"])


@BY_HAND.each
def test_the_compilers_own_synchronisation_counts(case):
    assert not run(USUAL, case, fixed=False, check=True).findings


def test_repeats_are_folded():
    case = next(case for case in FAMILIES["memory"]["FAULTY"] if case.name == "tails-overlap")
    [finding] = run(TABLES["memory"], case, fixed=False, check=True).findings
    assert finding["count"] == case.blocks - 1
