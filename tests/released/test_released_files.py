"""Reports, settings, cases and dumps from earlier releases open whole, and mean what they meant."""

import json
import shutil
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from support.cli import opsbuild
from support.released import RELEASED, copy_project

from opsbuild.diagnose.dump import read_tensors
from opsbuild.project.config import read_config
from opsbuild.testing.formats.yaml import read_cases

SHARDS = [RELEASED / "shard-1.json", RELEASED / "shard-2.json"]


def cut_to(old, new):
    """`new` without the keys that were added since. A key that has gone is a KeyError."""
    if isinstance(old, dict) and old:
        return {key: cut_to(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_shards_merge_and_lose_no_field():
    shown = opsbuild("report", *SHARDS, "--json", "--junit", "junit.xml", "--html", "report.html", status=1)
    merged = json.loads(shown.stdout)
    entries = [entry for shard in SHARDS for entry in json.loads(shard.read_bytes())["results"]]
    entries.sort(key=lambda entry: (entry["path"], entry["soc"]))
    assert cut_to(entries, merged["results"]) == entries
    assert merged["counts"] == {"verified": 1, "ran": 1, "failed": 2, "unsupported": 2, "skipped": 1}
    assert (merged["project"], merged["toolkit"], merged["checked"]) == ("demo", "emu", True)

    junit = ElementTree.parse("junit.xml")
    assert [len(junit.findall(f".//{tag}")) for tag in ("testcase", "failure", "error", "skipped")] == [
        7,
        2,
        2,
        1,
    ]
    page = unescape(Path("report.html").read_text(encoding="utf-8"))
    assert [entry for entry in entries if entry["name"] not in page or entry["reason"] not in page] == []


def test_an_old_shard_merges_with_one_from_this_release():
    copy_project()
    new = opsbuild("test", "--soc", "ascend910b,ascend950", "--shard", "2/2", "--json").stdout
    Path("new.json").write_text(new)
    merged = json.loads(opsbuild("report", SHARDS[0], "new.json", "--json", status=1).stdout)
    assert merged["counts"] == {"verified": 1, "ran": 1, "failed": 1, "unsupported": 1, "skipped": 1}
    assert "shard 2/2 is missing" in opsbuild("report", SHARDS[0], status=2).stderr


@pytest.mark.parametrize("version", ["0.2.0", "0.3.0"])
def test_the_cases_of_a_release_get_the_same_data_and_verdicts(version):
    release = RELEASED.with_name(version)
    old = json.loads((release / "report.json").read_bytes())
    opened = json.loads(opsbuild("report", release / "report.json", "--json", status=1).stdout)
    assert cut_to(old["results"], opened["results"]) == old["results"]

    copy_project()
    shutil.rmtree("ops/flip/examples")
    shutil.copytree(release, "ops/flip/tests", dirs_exist_ok=True)
    new = json.loads(opsbuild("test", "--check", "--json", status=1).stdout)

    def meaning(report):
        """A mismatch's reason ends with the values of its first wrong element."""
        return [(each["name"], each["verdict"], each["reason"][-60:]) for each in report["results"]]

    assert meaning(new) == meaning(old)


@pytest.mark.parametrize(("name", "read"), [("opsbuild", read_config), ("cases", read_cases)])
def test_every_key_is_read_as_it_was(name, read, monkeypatch):
    monkeypatch.chdir(RELEASED / "every_key")
    old = json.loads(Path(f"{name}.read.json").read_bytes())
    new = json.loads(msgspec.json.encode(read(Path(f"{name}.yaml")), enc_hook=str))
    assert cut_to(old, new) == old


def test_a_dump_gives_its_text_and_its_tensor():
    (tensor,) = read_tensors(RELEASED / "dump", descs=[7])
    assert (tensor.core.id, tensor.loop, tensor.array.dtype) == (0, 0, np.float32)
    np.testing.assert_array_equal(tensor.array, -np.arange(1, 9))
    assert "length 8" in opsbuild("dump", RELEASED / "dump", "parsed", "--npy").stdout
    (file,) = Path("parsed").glob("PARSER_*/dump_data/0/asc_kernel_data_aiv_0_index_7_loop_0.npy")
    np.testing.assert_array_equal(np.load(file), tensor.array)
