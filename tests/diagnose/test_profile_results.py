"""`opsbuild profile --from`, on small tables with the columns and quirks of msprof's."""

import json
from pathlib import Path

import pytest
from support.cli import write_files

from opsbuild.cli.main import run

BASIC = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,\n{name},vector,{duration},2,NA,\n"
PIPES = """block_id,sub_block_id,aic_time(us),aic_cube_ratio,aiv_time(us),aiv_vec_ratio,aiv_mte2_ratio,
0,vector0,NA,NA,3.0,0.10,0.40,
1,vector0,NA,NA,1.0,0.20,0.30,
"""
MEMORY = """block_id,sub_block_id,aiv_time(us),GM_to_L1_datas(KB),GM_to_UB_datas(KB),
0,vector0,3.0,NA,16.0,
1,vector0,1.0,NA,8.5,
"""
MIXED_PIPES = """block_id,sub_block_id,aic_time(us),aic_cube_ratio,aiv_time(us),aiv_scalar_ratio,
0,cube0,8.0,0.55,NA,NA,
0,vector0,NA,NA,10.0,0.9,
0,vector1,NA,NA,5.0,0.0,
"""
SUMMARY = '''\
Op Name,Task Type,Start Time,Task Duration(us),Block Num,Input Shapes,aic_mac_ratio,aiv_vec_ratio
small,N/A,1.5\t,1.0,0,N/A,0.0,0.25
big,AI_CORE,2.5\t,10.0,20,"""8,16;1""",0.7,0.0
big,AI_CORE,3.5\t,14.0,20,"""8,16;1""",0.9,0.0
'''
OLDER_SUMMARY = "Op Name,Task Duration(us),Block Dim,vec_exe_ratio,mac_exe_ratio\nold,2.5,1,0.6,0.0\n"
INSTRUCTIONS = """instr,addr,pipe,call_count,cycles,running_time(us),detail
WAIT_FLAG,4,VECTOR,1,900,0.5,"PIPE:MTE2,FLAGID:0,"
MOV,8,MTE2,1,300,0.2,"Src:OUT,Dst:UB"
VADD,12,VECTOR,4,100,0.1,
"""


@pytest.fixture
def profile(capsys):
    def call(*arguments, status=0):
        assert run(["profile", *map(str, arguments)]) == status
        return capsys.readouterr()

    return call


@pytest.fixture
def kernels(profile):
    def read(files):
        return json.loads(profile("--from", write_files(Path("in"), files), "--json").out)["kernels"]

    return read


def kernel_files(name="add", duration=4.0):
    basic = BASIC.format(name=name, duration=duration)
    return {"OpBasicInfo.csv": basic, "PipeUtilization.csv": PIPES, "Memory.csv": MEMORY}


@pytest.mark.parametrize(
    "respell", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").replace("aiv_", "AIV_")]
)
def test_one_kernel(kernels, respell):
    (kernel,) = kernels({name: respell(text) for name, text in kernel_files("加法").items()})
    assert (kernel["name"], kernel["duration_us"], kernel["blocks"]) == ("加法", 4.0, 2)
    assert kernel["pipe_ratios"] == pytest.approx({"aiv_vec": 0.15, "aiv_mte2": 0.35})
    assert (kernel["bound_by"], kernel["bound_core"]) == ("aiv_mte2", None)
    assert kernel["balance"] == pytest.approx(2 / 3)
    assert kernel["bytes_moved"] == {"GM to UB": 24.5 * 1024}


def test_the_slowest_core_bounds_a_mixed_kernel(kernels):
    (kernel,) = kernels({"PipeUtilization.csv": MIXED_PIPES})
    assert [kernel[f"bound_{key}"] for key in ("by", "ratio", "core")] == [
        "aiv_scalar",
        0.9,
        "block 0 vector0",
    ]
    assert kernel["balance"] == 0.75


def test_launches_come_in_order(kernels):
    files = {f"OPPROF_1/add/{n}/OpBasicInfo_{n}.csv": BASIC.format(name="add", duration=n) for n in (10, 2)}
    assert [kernel["duration_us"] for kernel in kernels(files)] == [2, 10]


def test_application(kernels):
    big, small = kernels({"PROF_1/out/op_summary_1.csv": SUMMARY})
    assert [big[key] for key in ("launches", "duration_us", "shortest_us", "blocks")] == [2, 12, 10, 20]
    assert (big["kind"], big["pipe_ratios"]) == ("AI_CORE on [8,16;1]", {"aic_cube": pytest.approx(0.8)})
    assert (small["kind"], small["blocks"], small["pipe_ratios"]) == (None, None, {"aiv_vec": 0.25})


def test_application_on_an_older_chip(kernels):
    (kernel,) = kernels({"op_summary.csv": OLDER_SUMMARY})
    assert (kernel["blocks"], kernel["pipe_ratios"]) == (1, {"vec": 0.6, "cube": 0})


def test_simulator(kernels):
    files = {}
    for core, end in (("core0.veccore0", 4), ("core0.veccore1", 2)):
        events = [{"ph": "M"}, {"ts": 1, "dur": 0.5, "pid": core}, {"ts": end, "dur": 1}]
        files[f"simulator/{core}/{core}_instr_exe.csv"] = INSTRUCTIONS
        files[f"simulator/{core}/{core}_code_exe.csv"] = "code,call_count,cycles\nadd.h:7,1,50\n"
        files[f"simulator/{core}/trace.json"] = json.dumps({"traceEvents": events})
    (kernel,) = kernels(files)
    assert (kernel["pipe_cycles"], kernel["bound_by"]) == ({"aiv_mte2": 600, "aiv_vec": 200}, "aiv_mte2")
    assert (kernel["duration_us"], kernel["balance"], kernel["line_cycles"]) == (4, 0.75, {"add.h:7": 100})


def test_comparison_and_page(profile):
    write_files(Path("new"), kernel_files("add<b>", 3.0))
    write_files(Path("old"), kernel_files("add<b>", 4.0))
    table = profile("--from", "new", "--compare", "old", "--html", "out/page.html").out
    assert "3.000 us  -25.0%, was 4.000 us" in table
    page = Path("out/page.html").read_text()
    assert "add&lt;b&gt;" in page and "add<b>" not in page and 'style="width: 35.00%"' in page
    (change,) = json.loads(profile("--from", "new", "--compare", "old", "--json").out)["changes"]
    assert (change["figure"], change["value"], change["baseline"]) == ("Duration", 3, 4)


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        ({"notes.txt": ""}, 2, "found no profile"),
        ({"OpBasicInfo.csv": ""}, 1, "has no column 'op name'"),
        ({"PipeUtilization.csv": PIPES[:-12]}, 1, "PipeUtilization.csv:3: the line has 5 of 7 columns"),
        ({"PipeUtilization.csv": PIPES.replace("0.40", "x")}, 1, "'x' under aiv_mte2_ratio is not a number"),
        ({"op_summary.csv": SUMMARY, **kernel_files()}, 2, "several kinds"),
        ({"counts.jsonl": '{"version": 9}'}, 1, "its version is 9"),
        ({"counts.jsonl": '{"version": 1, "ker'}, 1, "counts.jsonl:1:"),
    ],
)
def test_bad_results(profile, files, status, message):
    assert message in profile("--from", write_files(Path("in"), files), status=status).err


def test_choosing_kernels(profile):
    write_files(Path("in"), {"op_summary.csv": SUMMARY})
    assert "big" not in profile("--from", "in", "--kernel", "sm").out
    assert "Did you mean big?" in profile("--from", "in", "--kernel", "bigg", status=2).err


def changes(profile, new, old, *options):
    folders = [write_files(Path(name), files) for name, files in (("new", new), ("old", old))]
    result = json.loads(profile("--from", folders[0], "--compare", folders[1], "--json", *options).out)
    figures = [c for c in result["changes"] if c["figure"] in ("Duration", "Read from GM")]
    return [(c["value"], c["baseline"]) for c in figures], [row["only_in"] for row in result["unpaired"]]


def summary(column, *rows):
    return {"op_summary.csv": "\n".join([f"Op Name,Task Duration(us),{column}", *rows])}


@pytest.mark.parametrize("column", ["Input Shapes", "Input Data Types", "Input Formats", "Output Shapes"])
def test_like_is_compared_with_like(profile, column):
    new = summary(column, "add,10,a", "add,80,b", "add,7,c")
    old = summary(column, "add,100,a", "add,50,b", "add,9,d")
    assert changes(profile, new, old) == ([(80, 50), (10, 100)], ["profile", "baseline"])
    assert (
        f"not in the baseline (it has {column.lower()} c" in profile("--from", "new", "--compare", "old").out
    )


@pytest.mark.parametrize(
    ("new", "old", "options", "pairs"),
    [
        (["add,1,a"], ["add,2,b"], [], []),
        (["add,1,a"], ["mul,2,a"], [], []),
        (["add,1,a"], ["mul,2,a"], ["--kernel", "add,mul"], [(1, 2)]),
        (["add,1,a"], ["add,2,N/A"], [], [(1, 2)]),
        (["add,1,a", "add,3,b"], ["add,2,N/A"], [], []),
    ],
)
def test_a_lone_row_is_not_always_a_partner(profile, new, old, options, pairs):
    assert (
        changes(profile, summary("Input Shapes", *new), summary("Input Shapes", *old), *options)[0] == pairs
    )


def counts(*launches):
    tally = dict.fromkeys(["core", "line", "calls", "read", "written", "repeats", "lanes", "active_lanes"], 0)
    tally |= {"cube": False, "file": "", "api": "DataCopy", "pipe": "MTE2", "multiply_adds": 0}
    common = {
        "version": 1,
        "kernel": "add",
        "chip": "c",
        "faulted": False,
        "cube_cores": 0,
        "vector_cores": 1,
    }
    lines = (
        {**common, "blocks": blocks, "memories": [], "trace": []}
        | {"tallies": [{**tally, "global_read": read, "global_written": written}]}
        for blocks, read, written in launches
    )
    return {"counts.jsonl": "\n".join(map(json.dumps, lines))}


def test_counts_are_paired_by_their_output_and_launches(profile):
    old = counts((1, 10, 64), (8, 900, 4096))
    assert changes(profile, counts((16, 800, 4096), (8, 20, 64)), old) == ([(800, 900), (20, 10)], [])
    twice = counts((1, 10, 64), (1, 10, 64))
    assert changes(profile, twice, counts((1, 10, 64))) == ([], ["profile", "baseline"])


@pytest.mark.parametrize("duration", ["1e308", "-1", "nan", "inf", "1e999"])
def test_an_impossible_duration(profile, duration):
    folder = write_files(Path("in"), summary("Input Shapes", *[f"add,{duration},a"] * 2))
    assert f"op_summary.csv:2: '{duration}' under" in profile("--from", folder, status=1).err
