"""The quick start's commands and files, as they stand on its page."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from support.cli import REPOSITORY, opsbuild


def steps(page):
    """Each command, and each Python file as the command that saves it."""
    text = (REPOSITORY / "docs/tutorial" / page).read_text(encoding="utf-8")
    for file, language, block in re.findall(r"(?:`(\S+)`[:：]\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL):
        yield from block.splitlines() if language == "sh" else [f"cat >{file} <<'END'\n{block}END"]


def test_both_languages_give_the_same_steps():
    assert list(steps("quickstart.md")) == list(steps("quickstart.zh.md"))


def test_the_steps_do_what_the_page_says(tmp_path):
    environment = {
        **os.environ,
        "CHECKOUT": str(REPOSITORY),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        # pip really installs opsbuild and the wheel. It finds torch and the rest here, and may fetch nothing.
        "PYTHONPATH": str(Path(find_spec("torch").origin).parents[1]),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
    }
    printed, folder = {}, tmp_path
    for step in steps("quickstart.md"):
        script = ["bash", "-ec", f"{step}\npwd"]
        result = subprocess.run(script, cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, step + "\n" + result.stdout + result.stderr
        printed[step.partition(" -c ")[0]], folder = result.stdout, result.stdout.splitlines()[-1]
    assert printed["opsbuild run my_op"].count("2.000000") == 8
    assert " 2 passed" in printed["pytest"]
    assert printed["opsbuild run-example my_op eager cust"].count("2.000000") == 8
    assert "tensor([2., 2., 2., 2.])" in printed["../fresh/bin/python"]
    assert "test pass!" in printed["opsbuild run my_kernel"]
    said = opsbuild("test", "--ops", "my_op", "--examples", "none", cwd=folder).stderr
    assert len(re.findall(r"^verified +my_op: test_my_op.py::", said, re.MULTILINE)) == 2
