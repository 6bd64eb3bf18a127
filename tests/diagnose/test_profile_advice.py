"""The waste that a profile names, on kernels that have it and on the same kernels without it."""

import json
import re
from pathlib import Path

import pytest
from support.cli import opsbuild, replace_in, sample_project
from support.programs import build, shell

from opsbuild.cli.main import run
from opsbuild.diagnose.profile.record import finish_counts
from opsbuild.diagnose.profile.results import read_profile

SOURCE = Path(__file__).parent / "fixtures/waste.asc"
PLAN = {
    "blocks": 48,
    "tile": 4096,
    "tiles": 8,
    "extra_tiles_of_first": 0,
    "working_blocks": 48,
    "start": 0,
    "buffers": 2,
    "rereads": 0,
    "by_scalars": 0,
    "bypasses_l2": 0,
}


def stream(**changes):
    return ("stream", *(PLAN | changes).values())


def counted(arguments, folder="now", flags=()):
    Path(folder).mkdir()
    environment = {"OPSBUILD_EMU_PROFILE": f"{folder}/counts.jsonl", "OPSBUILD_EMU_CHECK": "0"}
    shell(build(SOURCE, *flags), *arguments, env=environment)
    finish_counts(Path(folder), str)
    return Path(folder)


def advice(*arguments, flags=()):
    (kernel,) = read_profile(counted(arguments, flags=flags)).kernels
    return {each.kind: each for each in kernel.advice}


def line_of(marker):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(marker))


@pytest.mark.parametrize(
    "arguments",
    [
        stream(),
        # Too little work to share, to double the buffers for, or to copy at once.
        stream(blocks=1, tiles=1, tile=256, buffers=1, start=8),
        stream(blocks=1, tiles=2, buffers=1),
        ("unrolled", 16384),
        ("banks", 0x20000, 0x10100, 1, 1),
        ("banks", 0x8000, 0x10100, 1, 1),
        ("banks", 0x10100, 0x10100, 1, 1),
        ("banks", 0x10000, 0, 1, 1),
        ("banks", 0x10000, 0, 17, 1),
        ("banks", 0x10000, 0, 1, 17),
    ],
    ids=str,
)
def test_no_waste(arguments):
    assert advice(*arguments) == {}


@pytest.mark.parametrize(
    ("arguments", "kind", "detail", "marker"),
    [
        (
            stream(blocks=2, tiles=64),
            "idle-cores",
            "2 of 48 vector cores work; the busiest does 4.0 MiB",
            "the launch",
        ),
        (stream(working_blocks=2, tiles=64), "idle-cores", "2 of 48 vector cores work", "the launch"),
        (stream(extra_tiles_of_first=8), "uneven-cores", "the busiest does 1.0 MiB", "the launch"),
        # 48 cores load 7 tiles of 16 KiB again.
        (
            stream(rereads=1),
            "repeated-load",
            "loads 5.2 MiB that its core has loaded before: the same 16.0 KiB",
            "the load",
        ),
        (stream(tile=1024), "small-copies", "makes 384 copies of 4.0 KiB", "the load"),
        (stream(start=8), "unaligned-copies", "moves 6.0 MiB of its 6.0 MiB", "the load"),
        (
            stream(buffers=1),
            "single-buffer",
            f"336 tiles .* waste.asc:{line_of('the queue')} gives the queue 1",
            "the load",
        ),
        (stream(by_scalars=1, blocks=1, tiles=1), "scalar-loop", "4,096 elements", "the scalar loop"),
        (("unrolled", 0), "single-buffer", "the buffer that the last one did$", None),
        (
            ("banks", 0x20000, 0x10000, 1, 1),
            "bank-two-sources",
            "3,840 of 3,840 repeats.* 0x0 and 0x10000",
            None,
        ),
        (("banks", 0x8040, 0x10100, 1, 1), "bank-source-and-result", "the result at 0x8040", None),
        (("banks", 0x10000, 0, 16, 1), "bank-write-stride", "stride of 16, a repeat takes 8 turns", None),
        (("banks", 0x10000, 0, 1, 8), "bank-read-stride", "stride of 8, a repeat takes 4 turns", None),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_waste_is_named_at_its_line(arguments, kind, detail, marker):
    found = advice(*arguments)
    assert list(found) == [kind]
    spot = found[kind].spots[0]
    assert re.search(detail, spot.detail)
    assert spot.stack[0].text == SOURCE.read_text().splitlines()[spot.stack[0].line - 1].strip()
    assert marker is None or spot.stack[0].line == line_of(marker)


@pytest.mark.parametrize(
    ("arguments", "kinds"),
    [
        # Its operands have loads and stores of their own, and it has no rule of 512 bytes.
        (("banks", 0x20000, 0x10000, 1, 1), []),
        (stream(start=8, blocks=72, working_blocks=72, tiles=4), []),
        (("banks", 0x10000, 0, 1, 8), ["bank-read-stride"]),
        (("banks", 0x10000, 0, 2, 1), ["bank-write-stride"]),
    ],
    ids=str,
)
def test_another_architecture_has_its_own_layout(arguments, kinds):
    assert list(advice(*arguments, flags=("--npu-arch=dav-3510",))) == kinds


@pytest.mark.parametrize(("bypasses", "kinds"), [(0, ["l2-streaming"]), (1, [])])
def test_data_that_does_not_fit_in_l2(bypasses, kinds):
    counts = counted(stream(bypasses_l2=bypasses)) / "counts.jsonl"
    counts.write_text(json.dumps(json.loads(counts.read_text()) | {"l2_bytes": 1 << 20}))
    assert [each.kind for each in read_profile(counts).kernels[0].advice] == kinds


def test_launches_of_other_types_and_sizes_are_kept_apart():
    kernels = read_profile(counted(["fill"])).kernels
    assert [(each.launches, each.global_bytes_written >> 10) for each in kernels] == [
        (2, 256),
        (1, 256),
        (1, 128),
    ]
    # Storing one tile again and again waits for nothing.
    assert "single-buffer" not in [each.kind for kernel in kernels for each in kernel.advice]


def test_an_operators_calls_are_kept_apart_and_its_tiling_chooses_its_cores(tmp_path):
    tiling = sample_project(tmp_path) / "ops/add_example/op_host/add_example_tiling.cpp"
    replace_in(tiling, ".GetCoreNumAiv()", ".GetCoreNumAiv() / 24")
    kernels = json.loads(opsbuild("profile", "add_example", "--case", "tails", "--json").stdout)["kernels"]
    shapes = ("[1]", "[7]", "[3, 343]", "[300007]")
    assert [each["tensors"].partition(": ")[2] for each in kernels] == [
        f"{dtype} {shape}" for dtype in ("float32", "int32") for shape in shapes
    ]
    assert kernels[0]["advice"] == []
    idle = kernels[-1]["advice"][0]
    ((place,),) = (spot["stack"] for spot in idle["spots"])
    assert (idle["kind"], place["file"]) == ("idle-cores", str(tiling))
    assert place["text"].startswith("context->SetBlockDim(")


def test_the_terminal_the_page_and_a_comparison(capsys):
    old, new = counted(stream(buffers=1), "old"), counted(stream(), "new")
    assert run(["profile", "--from", str(old), "--html", "page.html"]) == 0
    caller = f"from waste.asc:{line_of('its caller')}  Load(in, source["
    for text in (capsys.readouterr().out, Path("page.html").read_text()):
        assert (
            caller in text and "DataCopy(tile, from, count);" in text and "Give InitBuffer 2 buffers" in text
        )
    assert "stream&lt;&lt;&lt;" in Path("page.html").read_text()

    assert run(["profile", "--from", str(new), "--compare", str(old)]) == 0
    assert "No longer: Buffers are not doubled [single-buffer]" in capsys.readouterr().out
    assert run(["profile", "--from", str(new), "--compare", str(old), "--json"]) == 0
    assert [each["kind"] for each in json.loads(capsys.readouterr().out)["resolved"]] == ["single-buffer"]


def test_a_damaged_stack_is_refused(capsys):
    counts = counted(stream(blocks=1, tiles=1)) / "counts.jsonl"
    counts.write_text(json.dumps(json.loads(counts.read_text()) | {"stacks": [[]]}))
    assert run(["profile", "--from", str(counts)]) == 1
    assert "counts.jsonl:1: it names a call stack that it lacks" in capsys.readouterr().err
