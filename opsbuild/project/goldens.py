"""Finds an operator's case files, and the files that their functions and inputs are made of."""

import os
from pathlib import Path

from opsbuild.errors import OpsbuildError
from opsbuild.project.items import Operator
from opsbuild.project.python_imports import with_imports

DEFAULT_GOLDEN = "golden.py:golden"
ROW_ELEMENTS = 1 << 20
"""By default, a TTK row with a larger tensor is skipped."""


def cases_file(operator: Operator) -> Path | None:
    files = (operator.folder / "tests" / name for name in ("cases.yaml", "cases.yml"))
    return next(filter(os.path.isfile, files), None)


def ttk_files(operator: Operator) -> list[Path]:
    found = (operator.folder / "tests/st").rglob("[tT][tT][kK]_*.[cC][sS][vV]")
    return sorted(filter(os.path.isfile, found))


def ttk_scripts(operator: Operator) -> list[Path]:
    """The files in which functions for its TTK rows may be registered."""
    tests, folders = operator.folder / "tests", dict.fromkeys(file.parent for file in ttk_files(operator))
    named = [folder / "golden.py" for folder in (tests / "assets", tests, *folders)]
    others = (*sorted((tests / "assets").rglob("[!_.]*.py")), *sorted(tests.rglob("assets/golden.py")))
    found = dict.fromkeys([*named, *others])
    return list(filter(os.path.isfile, found)) if folders else []


def has_cases(operator: Operator) -> bool:
    return bool(cases_file(operator) or ttk_files(operator))


def golden_files(operator: Operator) -> list[Path]:
    """Those that its cases name, and the project's own that they import. Some may not exist.

    A file that cannot be read adds nothing: running the cases reports it.
    """
    file = cases_file(operator)
    return with_imports([*(_named_files(file) if file else ()), *ttk_scripts(operator)])


def _named_files(file: Path) -> set[Path]:
    from opsbuild.project.yaml_file import read_yaml

    try:
        top = read_yaml(file)
        shared = top.get("golden") or DEFAULT_GOLDEN
        goldens = [case.get("golden") or shared for case in top["cases"]]
        given = (each for part in (top, *top["cases"]) for each in (part.get("inputs") or {}).values())
        inputs = [spec for each in given for spec in (each if isinstance(each, list) else [each]) if spec]
        goldens += [spec.get("function") for spec in inputs]
        data = [spec.get("file") for spec in inputs]
    except (OpsbuildError, OSError, AttributeError, KeyError, TypeError):
        goldens, data = [DEFAULT_GOLDEN], []
    scripts = (golden.rpartition(":")[0] for golden in goldens if isinstance(golden, str))
    names = (name for name in (*scripts, *data) if name and isinstance(name, str) and name.isprintable())
    return {Path(os.path.normpath(file.parent / name)) for name in names}
