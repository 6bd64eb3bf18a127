"""Telling an API that the emulator lacks from a slip of the keyboard, in a compiler's errors."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from opsbuild.cpp_text import only_code
from opsbuild.emulator.tools.driver.commands import without_colours

ADVICE = "If CANN has this, the emulator does not model it yet: see docs/reference/apis.md."
MAX_NAMES = 8

_OURS = r"(?P<scope>(?:AscendC|matmul|matmul_tiling|platform_ascendc)\b[\w:]*)"
_NAME = r"(?P<name>\w+)"
# GCC's wording, then Clang's.
_QUALIFIED = (
    rf"'{_NAME}' is not a member of '{_OURS}",
    rf"'{_NAME}' in (?:namespace )?'(?:class |struct )?{_OURS}.*does not name",
    rf"'{_NAME}' has not been declared in '{_OURS}",
    rf"'{_OURS}::{_NAME}' has not been declared",
    rf"'(?:const )?(?:class|struct) {_OURS}.* has no member named '{_NAME}'",
    rf"no (?:member|type|template) named '{_NAME}' in (?:namespace )?'{_OURS}",
)
_UNQUALIFIED = (
    rf"'{_NAME}' (?:was not declared in this scope|does not name a type|has not been declared)",
    rf"there are no arguments to '{_NAME}' that depend",
    rf"(?:undeclared identifier|unknown type name|no template named) '{_NAME}'",
)
_HEADER = re.compile(r"(?:error: (\S+): No such file or directory|error: '(\S+)' file not found)")
_TOOLKIT_HEADER = re.compile(
    r"(lib|(adv|basic|c|micro|reg|simt|tensor|aicpu)_api|reg_compute|acl|hccl|tiling|utils/(std|debug|base))/.*"
    r"|kernel_(operator|vec|cube|struct|utils|tensor|tpipe)\w*\.h|tikicpulib\.h"
)
_TOOLKIT_NAME = re.compile(r"acl(rt|mdl|prof|op|sys|[A-Z])\w+|ACL_\w+|asc_\w+")
_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<text>.*)", re.MULTILINE)
_WORD = re.compile(r"\b[A-Za-z]\w+")


def print_explained(errors: str, home: Path) -> None:
    sys.stderr.write("".join([errors, *(f"{line}\n" for line in explain(errors, home))]))


def explain(errors: str, home: Path) -> list[str]:
    """Lines to print after the compiler's own."""
    errors = without_colours(errors).replace("‘", "'").replace("’", "'")
    found = list(_ERROR.finditer(errors))
    headers = [*(home / "asc/include").rglob("*.h"), *(home / "include/acl").glob("*.h")] if found else []
    known = set(_WORD.findall(_code_of(headers)))
    lines: dict[str, str] = {}
    for error in found:
        if (missing := _missing(error, known, home)) and len(lines) < MAX_NAMES:
            name, near = missing
            place = f"{error['file']}:{error['line']}"
            verdict = (
                f"note: {name} is unknown; did you mean {near}?"
                if near
                else f"error: opsbuild-unsupported: {name}"
            )
            lines.setdefault(name, f"{place}: {verdict}")
    advice = [ADVICE] if any("opsbuild-unsupported" in line for line in lines.values()) else []
    return [*lines.values(), *advice]


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """A known name that differs in case or by one slip. A suffix, as in Subs, makes another API."""
    others = sorted(other for other in known if other != name and abs(len(other) - len(name)) <= 1)
    for other in others:
        if other.lower() == name.lower() and not other.islower() and not other.isupper():
            return other
    for other in others:
        is_variant = re.sub(r"[sh\d]$", "", name) == re.sub(r"\d$", "", other)
        if len(other) > 2 and other[0] == name[0] and not is_variant and _one_slip_apart(name, other):
            return other
    return None


def _missing(error: re.Match[str], known: set[str], home: Path) -> tuple[str, str | None] | None:
    """What the error says is missing, if it could be the toolkit's, and a near miss of it."""
    if header := _HEADER.search(error[0]):
        name = header[1] or header[2]
        if not _TOOLKIT_HEADER.fullmatch(name):
            return None
        roots = (home / "asc/include", home / "include")
        return name, near_miss(
            name, (str(file.relative_to(root)) for root in roots for file in root.rglob("*.h"))
        )
    if found := _first_match(_QUALIFIED, error["text"]):
        scope = found["scope"].removeprefix("AscendC").strip(":")
        return f"{scope}::{found['name']}".lstrip(":"), near_miss(found["name"], known)
    if found := _first_match(_UNQUALIFIED, error["text"]):
        name, file = found["name"], Path(error["file"])
        code = _code_of([file, *file.parent.glob("*.h")])
        # Without a namespace, only its looks tell an API from the user's own name.
        is_called = re.search(rf"\b{name}\s*(\(|<|::)", code) and re.fullmatch(r"[A-Z][a-z]\w*", name)
        if name not in known and (
            _TOOLKIT_NAME.fullmatch(name) or (is_called and "namespace AscendC" in code)
        ):
            return name, near_miss(name, known | set(_WORD.findall(code)))
    return None


def _first_match(patterns: Iterable[str], text: str) -> re.Match[str] | None:
    return next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)


def _code_of(files: Iterable[Path]) -> str:
    text = "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
    return only_code(text)


def _one_slip_apart(first: str, second: str) -> bool:
    """By a letter added, dropped or changed, or two swapped."""
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    swapped = first[1:2] + first[:1] + first[2:]
    return second in (first[1:], swapped) or second[1:] in (first, first[1:])
