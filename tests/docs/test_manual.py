"""The manual names every command and setting, and the example pipelines use real flags."""

import inspect
import re
import shlex
from pathlib import Path

import pytest
import yaml
from support.cli import REPOSITORY, opsbuild, write_files

import opsbuild as library
from opsbuild.api.settings import RunningSettings
from opsbuild.cli.main import command_names
from opsbuild.project.config import Config, OperatorSettings, ProgramSettings, read_config
from opsbuild.project.readme_recipe import read_recipe


def test_every_command_is_listed():
    page = (REPOSITORY / "docs/reference/commands.md").read_text(encoding="utf-8")
    assert [name for name in command_names() if not re.search(rf"`{name}[ `]", page)] == []


def test_every_setting_is_listed_and_the_example_is_valid(tmp_path):
    page = (REPOSITORY / "docs/reference/configuration.md").read_text(encoding="utf-8")
    keys = {key for model in (Config, OperatorSettings, ProgramSettings) for key in model.__struct_fields__}
    assert set(re.findall(r"^\| `([a-z0-9_]+)` \|", page, re.MULTILINE)) == keys
    (tmp_path / "opsbuild.yaml").write_text(page.split("```")[1].removeprefix("yaml"))
    assert read_config(tmp_path / "opsbuild.yaml").programs["my_program"].timeout == 30


@pytest.mark.parametrize("name", ["github-actions.yml", "gitlab-ci.yml"])
def test_example_pipelines_use_real_flags(name):
    text = (REPOSITORY / "ci" / name).read_text(encoding="utf-8")
    assert isinstance(yaml.safe_load(text), dict)
    lines = re.findall(r"^[ -]*opsbuild (.*)", text, re.MULTILINE)
    assert lines
    for line in lines:
        known = opsbuild(shlex.split(line)[0], "--help").stdout
        assert [flag for flag in re.findall(r"--[a-z-]+", line) if flag not in known] == []


def test_every_function_and_keyword_of_the_library_is_listed():
    page = (REPOSITORY / "docs/reference/python.md").read_text(encoding="utf-8")
    functions = filter(inspect.isfunction, (getattr(library, name) for name in library.__all__))
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    names = {*library.__all__, *keywords, *RunningSettings.__annotations__} - {"settings"}
    assert names - set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", page)))) == set()


def test_the_example_readme_is_read_as_the_page_says(tmp_path):
    page = (REPOSITORY / "docs/reference/commands.md").read_text(encoding="utf-8")
    block = page.partition("### How a program is run")[2].split("```")[1]
    write_files(tmp_path, {"README.md": f"```{block}```", "scripts/gen_data.py": ""})
    recipe = read_recipe(tmp_path, "dav-2201", {"SCENARIO": "3"})
    assert (recipe.variables, recipe.folders) == ({"SCENARIO": "3"}, [Path("build/output")])
    assert recipe.before == [(str(tmp_path / "scripts/gen_data.py"), "3")]
    assert recipe.programs == [("./demo", "128")]
    assert recipe.after == [("cmp", "output/output.bin", "output/golden.bin")]
