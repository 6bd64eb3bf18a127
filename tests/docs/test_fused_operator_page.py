"""The fused operator's tutorial, followed as it stands on its page."""

import re
import shlex
from pathlib import Path

from support.cli import REPOSITORY, opsbuild

PAGE = REPOSITORY / "docs/tutorial/fused-operator.md"
OPERATOR = "ops/residual_norm"


def run_command(block):
    """The lines after the command must be printed, in this order. `...` stands for any text."""
    command, *expected = block.splitlines()
    result = opsbuild(*shlex.split(command.removeprefix("$ opsbuild ")))
    printed = iter((result.stdout + result.stderr).splitlines())
    for line in (line for line in expected if line.strip() != "..."):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert any(re.fullmatch(pattern, each) for each in printed), f"{line}\n{result.stdout}{result.stderr}"


def patched(text, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1, old
    return text.replace(old, new)


def sources(folder):
    """Without white space, since the repository's copy is formatted."""
    files = (file for file in folder.rglob("*.*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(folder): "".join(file.read_text(encoding="utf-8").split()) for file in files}


def test_the_steps_print_what_the_page_says_and_give_the_repositorys_operator():
    steps = re.findall(r"(?ms)(.*?)\n\n```(\w+)\n(.*?)^```", PAGE.read_text(encoding="utf-8"))
    for prose, language, block in steps:
        if language == "console":
            run_command(block)
        else:
            file = Path(re.search(r"`([^`]+)`:$", prose)[1])
            text = patched(file.read_text(encoding="utf-8"), block) if language == "diff" else block
            file.write_text(text, encoding="utf-8")
    assert sources(Path(OPERATOR)) == sources(REPOSITORY / OPERATOR)
