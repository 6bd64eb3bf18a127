from pathlib import Path

import pytest
from support.cli import write_files

from opsbuild.errors import UsageError
from opsbuild.project.discovery import discover
from opsbuild.project.own_project import read_architectures
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.readme_recipe import read_recipe

README = """# 样例
```bash
cmake -DCMAKE_ASC_ARCHITECTURES=dav-3510 -DOTHER=1 ..
./other
```
  ```bash
  CASE=2 ARCH=dav-2201
  mkdir -p build && cd build;   # 创建
  cmake .. -DCMAKE_ASC_ARCHITECTURES=$ARCH -DCASE=${CASE};make -j;
  python3 ../scripts/make.py -case=$CASE
  rm -rf ..
  python3 /etc/elsewhere.py
  ./demo 128   # it's the program
  python3 ../scripts/compare.py a.bin b.bin
  ```
"""


@pytest.mark.parametrize(
    ("plain", "typed"),
    [("\n", "\n"), ("\n", "\r\n"), ("\n", "\r"), (" ", "\u00a0"), (" ", "\u3000"), ("```", "~~~")],
)
@pytest.mark.parametrize(("overrides", "case"), [({}, "2"), ({"CASE": "5"}, "5")])
def test_the_readme_gives_variables_scripts_and_arguments(tmp_path, plain, typed, overrides, case):
    write_files(tmp_path, {"scripts/make.py": "", "scripts/compare.py": ""})
    (tmp_path / "README.md").write_bytes(README.replace(plain, typed).encode("utf-8-sig"))
    recipe = read_recipe(tmp_path, "dav-2201", overrides)
    assert recipe.variables == {"CASE": case}
    assert recipe.before == [(str(tmp_path / "scripts/make.py"), f"-case={case}")]
    assert recipe.programs == [("./demo", "128")]
    assert recipe.after == [(str(tmp_path / "scripts/compare.py"), "a.bin", "b.bin")]


def test_without_a_readme_the_scripts_names_decide(tmp_path):
    write_files(tmp_path, {"scripts/gen_data.py": "", "scripts/verify_result.py": ""})
    recipe = read_recipe(tmp_path, "dav-2201", {})
    assert recipe.before == [(str(tmp_path / "scripts/gen_data.py"),)]
    assert recipe.after[0][1:] == ("output/output.bin", "output/golden.bin")


@pytest.mark.parametrize(
    "rest",
    [
        "python3.11 -u ../scripts/verify_result.py a 2\n```",
        "X=1 /usr/bin/python ../scripts/verify_result.py a $N 2>&1\n```",
        "../scripts/verify_result.py a 2\n```",
        "```\nThen:\n```\npython3 ../scripts/verify_result.py a $N\n```",
        "```\nCheck it with `python scripts/verify_result.py build/a 2`.",
    ],
)
def test_a_check_is_found_however_the_readme_spells_it(tmp_path, rest):
    readme = f"```\nN=2\ncmake ..\n./demo 2>&1 | tee run.log\n{rest}"
    write_files(
        tmp_path, {"scripts/verify_result.py": "", "scripts/compare_speed.py": "", "README.md": readme}
    )
    recipe = read_recipe(tmp_path, "dav-2201", {})
    assert (recipe.programs, recipe.printed_to) == ([("./demo",)], "run.log")
    assert recipe.after == [(str(tmp_path / "scripts/verify_result.py"), "a", "2")]
    assert recipe.unused_checks == ["scripts/compare_speed.py"]


def test_a_check_that_the_readme_leaves_out_still_runs(tmp_path):
    write_files(tmp_path, {"check_output.py": "", "README.md": "```\ncmake ..\n./demo\n```"})
    recipe = read_recipe(tmp_path, "dav-2201", {})
    assert [Path(command[0]).name for command in recipe.after] == ["check_output.py"]
    assert recipe.guessed == recipe.after


def test_a_readme_may_compare_files_itself(tmp_path):
    write_files(tmp_path, {"README.md": "```\ncmake ..\n./demo\ncd ..\ncmp build/out golden\n```"})
    assert read_recipe(tmp_path, "dav-2201", {}).after == [("cmp", "out", "golden")]


def test_the_readme_makes_folders_only_inside_the_run_folder(tmp_path):
    readme = (
        "```\nmkdir -p build dumps /etc/x ../up $HOME/y && cd build\n```\n```\nmkdir -p logs/a ../../z\n```"
    )
    write_files(tmp_path, {"README.md": readme})
    assert read_recipe(tmp_path, "dav-2201", {}).folders == [Path("dumps"), Path("build/logs/a")]


def test_stated_commands_replace_the_readme(tmp_path):
    write_files(tmp_path, {"scripts/make.py": "", "scripts/compare.py": "", "README.md": README})
    settings = ProgramSettings(commands=("demo 'a b'",), before=("python3 scripts/make.py 1",), checks=())
    recipe = read_recipe(tmp_path, "dav-2201", {}, settings)
    assert (recipe.variables, recipe.programs, recipe.after) == ({}, [("demo", "a b")], [])
    assert recipe.before == [(str(tmp_path / "scripts/make.py"), "1")]
    assert recipe.unused_checks == ["scripts/compare.py"]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"checks": ("gone.py",)}, "there is no gone.py"),
        ({"commands": ("demo | tee x",)}, "not one command"),
        ({"commands": ("demo 'a",)}, "no closing quotation"),
        ({"folders": ("../../x",)}, "outside"),
        ({"cmake": {"A": "1"}}, "no CMakeLists.txt"),
    ],
)
def test_a_recipe_that_cannot_be_followed_is_refused(tmp_path, stated, cause):
    with pytest.raises(UsageError, match=cause):
        read_recipe(tmp_path, "dav-2201", {}, ProgramSettings(**stated))


@pytest.mark.parametrize(
    ("cmake", "readme", "allowed"),
    [
        ("target_compile_options(d PRIVATE --npu-arch=dav-3510)", "dav-2201", ("dav-3510",)),
        ("set(CMAKE_ASC_ARCHITECTURES dav-3510)", "", ("dav-3510",)),
        ('set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "")', "", ()),
        ('set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "")', "dav-3510", ("dav-3510",)),
        (
            "if(CASE EQUAL 2)\nset(CMAKE_ASC_ARCHITECTURES dav-3510)\nendif()",
            "dav-2201",
            ("dav-3510", "dav-2201"),
        ),
        ("# --npu-arch=dav-3510", "", ()),
        (
            'set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")',
            "dav-2201\n| Ascend 950PR | 9.1 |",
            ("dav-2201", "dav-3510"),
        ),
        (
            'set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")',
            "dav-2201\n| Ascend 950PR | Not supported |",
            ("dav-2201",),
        ),
    ],
)
def test_a_project_may_fix_its_architecture(tmp_path, cmake, readme, allowed):
    write_files(tmp_path, {"CMakeLists.txt": cmake, "README.md": readme})
    assert read_architectures(tmp_path).allowed == allowed


def test_a_superbuild_is_one_item(tmp_path):
    inner = "project(inner)\nfind_package(ASC REQUIRED)"
    outer = "project(outer)\nExternalProject_Add(op SOURCE_DIR op)"
    write_files(tmp_path, {"both/CMakeLists.txt": outer, "both/op/CMakeLists.txt": inner})
    assert [item.name for item in discover(tmp_path, tmp_path)] == ["both"]


def test_a_profilers_application_is_the_command(tmp_path):
    (tmp_path / "data.py").touch()
    (tmp_path / "README.md").write_text(
        '```sh\ncmake ..\nmsprof --application="python3 ../data.py 3"\n'
        'msopprof --application="./demo 128" --output=./result\nmsprof --application=./demo\n```\n'
    )
    recipe = read_recipe(tmp_path, "dav-2201", {})
    assert (recipe.before, recipe.programs) == ([(str(tmp_path / "data.py"), "3")], [("./demo", "128")])
