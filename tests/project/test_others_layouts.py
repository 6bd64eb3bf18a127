"""What is read from the layouts, presets and run scripts of others' projects."""

import json
from pathlib import Path

import pytest
from support.cli import opsbuild, write_files
from support.programs import shell
from support.projects import CALLER, KERNEL_LAUNCH, LAUNCHED_KERNEL, inside, operator

from opsbuild.api.settings import open_workspace
from opsbuild.errors import UsageError
from opsbuild.project.presets import preset_variables
from opsbuild.project.project import open_project
from opsbuild.project.script_recipe import read_run_script

KERNEL = {"op_kernel/k.cpp": LAUNCHED_KERNEL}


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({**KERNEL, "op_host/launch.cpp": ""}, "library"),
        ({**KERNEL, "op_host/launch.h": ""}, "operator"),
        ({"op_kernel/k.cpp": LAUNCHED_KERNEL + "void f() { scale<<<1, nullptr, 0>>>(); }"}, "library"),
        ({**KERNEL, "op_host/def.cpp": "class K : public OpDef {};"}, "operator"),
        ({**KERNEL, "op_host/tiling.cpp": "IMPL_OP_OPTILING(K);"}, "operator"),
        (KERNEL, None),
        ({"k.cpp": LAUNCHED_KERNEL, "binding.cpp": "#include <torch/all.h>"}, "library"),
        ({"k.asc": LAUNCHED_KERNEL}, "library"),
        ({"k.asc": LAUNCHED_KERNEL, "main.cpp": "int main() {}"}, "program"),
        ({"k.cpp": LAUNCHED_KERNEL, "main.cpp": "int main() {}"}, None),
        ({"k.cpp": f"/* {LAUNCHED_KERNEL} */"}, None),
        ({"cuda.cpp": "__global__ void k() {} void f() { k<<<1, 1>>>(); }"}, None),
        (inside("tests", {"k.cpp": LAUNCHED_KERNEL}), None),
        ({**KERNEL_LAUNCH, "more/k.cpp": LAUNCHED_KERNEL}, "project"),
        (CALLER, "project"),
    ],
)
def test_kinds(tmp_path, files, kind):
    write_files(tmp_path / "it", files)
    found = [(item.name, item.kind) for item in open_project(tmp_path).items]
    assert found == ([("it", kind)] if kind else [])


def test_a_project_at_the_top_hides_no_operator(tmp_path):
    write_files(tmp_path, {**KERNEL_LAUNCH, **inside("ops/twice", operator("Twice", 2))})
    assert [item.kind for item in open_project(tmp_path).items] == ["project", "operator"]


def test_a_kernel_that_needs_an_operators_tiling_says_so(tmp_path):
    kernel = LAUNCHED_KERNEL.replace("for (", "GET_TILING_DATA(t, y); for (")
    write_files(tmp_path / "it", {"op_kernel/k.cpp": kernel, "op_host/launch.cpp": ""})
    assert "it has no OpDef" in opsbuild("build", "--dry-run", status=2).stderr


def test_a_library_of_asc_files_is_built(tmp_path):
    launcher = 'extern "C" void start(GM_ADDR x) { scale<<<1, nullptr, nullptr>>>(x, x, 1); }'
    write_files(tmp_path, {"mine/k.asc": LAUNCHED_KERNEL + launcher})
    built = json.loads(opsbuild("build", "--kernel-option=-DFACTOR=2", "--json").stdout)["outputs"]
    assert [Path(file).name for file in built] == ["libmine.so"]
    assert " T start" in shell("nm", "-D", built[0]).stdout


def test_msopgens_vendor_gets_no_suffix(tmp_path):
    root = write_files(tmp_path / "mine", operator("Twice", 2))
    vendors = [open_workspace({"root": root, "vendor_name": name}).vendor for name in ("customize", "acme")]
    assert vendors == ["customize", "acme_mine"]


def test_presets_are_read_as_cmake_reads_them(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTER", "outer")
    first = {"name": "first", "hidden": True, "cacheVariables": {"A": "first", "GONE": "1"}}
    second = {"name": "second", "cacheVariables": {"A": "second", "B": {"type": "BOOL", "value": False}}}
    chosen = {
        "name": "default",
        "inherits": ["first", "second"],
        "environment": {"INNER": "${presetName}-$penv{OUTER}"},
        "cacheVariables": {"GONE": None, "C": "${sourceDir}/$env{INNER}"},
    }
    (tmp_path / "more.json").write_text(json.dumps({"configurePresets": [first]}))
    text = json.dumps({"include": ["more.json"], "configurePresets": [second, chosen]})
    (tmp_path / "CMakePresets.json").write_text(text, encoding="utf-8-sig")
    assert preset_variables(tmp_path) == {"A": "first", "B": "False", "C": f"{tmp_path}/default-outer"}


@pytest.mark.parametrize(
    ("preset", "cause"),
    [
        ('{"name": "a", "inherits": "b"}', "'b' is missing"),
        ('{"name": "a", "inherits": "a"}', "in a circle"),
        ('{"name": "a", "cacheVariables": {"A": ["x"]}}', "A is not a string"),
        ('{"name": "a",}', "line 1"),
        ("", "no `configurePresets`"),
    ],
)
def test_a_broken_preset_is_refused(tmp_path, preset, cause):
    (tmp_path / "CMakePresets.json").write_text(f'{{"configurePresets": [{preset}]}}')
    with pytest.raises(UsageError, match=cause):
        preset_variables(tmp_path)


@pytest.mark.parametrize(
    "own_folder",
    [
        '$(cd "$(dirname "$0")" && pwd)',
        "$(\n  cd $(dirname ${BASH_SOURCE:-$0})\n  pwd\n)",
        '"$(dirname "$(readlink -f "$0")")"',
        "$(realpath $(dirname $0))",
        "`pwd`",
    ],
)
def test_a_run_script_is_followed_from_folder_to_folder(tmp_path, own_folder):
    script = f"""TOP={own_folder}
SIZE=${{1:-64}}
case $1 in -s | --size) SIZE="$2" ;; esac
rm -rf $HOME/log /tmp/*
(cd scripts && python3 make.py $SIZE > log.txt 2>&1)
cd /usr/local; ./tool
cd $TOP/output
LD_LIBRARY_PATH=$X ./call --size=$SIZE $TOP/input | tee log
cd -; cd $TOP
said=`python3 $TOP/scripts/judge.py output/y.bin`
"""
    write_files(
        tmp_path, {"run.sh": script.replace("\n", "\r\n"), "scripts/make.py": "", "scripts/judge.py": ""}
    )
    recipe = read_run_script(tmp_path, {})
    assert recipe.places == {
        (f"{tmp_path}/scripts/make.py", "64"): Path("scripts"),
        ("./call", "--size=64", "../input"): Path("output"),
        (f"{tmp_path}/scripts/judge.py", "output/y.bin"): Path(),
    }
    assert [*recipe.before, *recipe.programs, *recipe.after] == list(recipe.places)
    assert read_run_script(tmp_path, {"SIZE": "8"}).programs == [("./call", "--size=8", "../input")]
