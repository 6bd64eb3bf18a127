"""Writes users' compiler flags so that CMake, make and the shell hand them on as they were typed."""

import hashlib
import re
import shlex
from collections.abc import Sequence

from opsbuild.errors import UsageError
from opsbuild.rendering import cmake_quote

_SPECIAL = re.compile(r"[^\w%+=:,./@-]")
_SEVERAL_FLAGS = re.compile(r"-[\w=,./+-]+( +-[\w=,./+-]+)+|-(mllvm|include) [\w=,./+-]+")
# The kernel build takes its own options out before a shell reads the rest, and looks after folders itself.
_NOT_FOR_THE_SHELL = (
    *("--tiling_key=", "--kernel-template-input=", "--input-param-file=", "--kernel-json-file"),
    *("--op_super_kernel_options", "-I/", "-I$"),
)
_TEMPLATE_INPUT = re.compile(r'--kernel-template-input="[^"]*"')
_KEYWORDS = ("OPTIONS", "COMPUTE_UNIT", "SRC", "PACKAGE", "JOBS", "OUT_DIR")


class HostFlags:
    """Host flags pass through CMake's lists, a Makefile and a shell, and no quoting suits all three.

    So a group of flags with a special character goes into a response file, which only the compiler reads.
    """

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """The text of each response file, by its path in CMake's syntax."""

    def words(self, flags: Sequence[str]) -> list[str]:
        """For the inside of quoted CMake arguments. None of them needs escaping."""
        _refuse_empty(flags)
        if not any(_SPECIAL.search(flag) or flag in _KEYWORDS for flag in flags):
            return list(flags)
        text = "".join(f"{_escaped(flag)}\n" for flag in flags)
        # The name follows the text, so that other flags make another command line, and so a new compile.
        digest = hashlib.sha256(ascii(text).encode()).hexdigest()[:16]
        file = f"${{CMAKE_BINARY_DIR}}/flags/{digest}.txt"
        self.files[file] = text
        return [f"@{file}"]


def program_flags(flags: Sequence[str], language: str = "ASC") -> str:
    """One argument of target_compile_options. SHELL: keeps a repeated word, such as a second -mllvm."""
    for flag in flags:
        _require_list_element(flag)
    escapes = {ord(">"): "$<ANGLE-R>", ord(","): "$<COMMA>", ord(";"): "$<SEMICOLON>"}
    line = " ".join(map(_escaped, flags)).translate(escapes)
    return cmake_quote(f"$<$<COMPILE_LANGUAGE:{language}>:SHELL:{line}>")


def flags_variable(flags: Sequence[str]) -> str:
    """What follows -DCMAKE_ASC_FLAGS=. CMake copies that variable into build.ninja as it is."""
    _refuse_empty(flags)
    for flag in flags:
        _require_one_line(flag)
    line = shlex.join(flags).replace("$", "$$")
    # The toolkit appends its own flags with no space before them. `cmake -D` drops a last space, unless
    # the value is in single quotes, which it removes.
    return f"'{line} '"


def kernel_flag(flag: str) -> str:
    """One argument of npu_op_kernel_options. It goes into a plain CMake list, and then to a shell."""
    _require_list_element(flag)
    if ";" in flag and not _TEMPLATE_INPUT.fullmatch(flag):
        raise _refusal(flag, "CMake would cut it at the `;`")
    if flag.endswith("\\"):
        raise _refusal(flag, "CMake would join the next flag to its last `\\`")
    if flag in _KEYWORDS:
        raise UsageError(f"CMake would take the flag {flag} for a keyword", "Join it to the one before.")
    is_ready = flag.startswith(_NOT_FOR_THE_SHELL) or _SEVERAL_FLAGS.fullmatch(flag)
    return cmake_quote(flag if is_ready else _escaped(flag))


def _escaped(flag: str) -> str:
    """A backslash is the one quoting that a shell, a response file and CMake's SHELL: all read alike."""
    return _SPECIAL.sub(r"\\\g<0>", flag)


def _require_list_element(flag: str) -> None:
    _refuse_empty([flag])
    _require_one_line(flag)
    if flag.count("[") != flag.count("]"):
        raise _refusal(flag, "CMake needs a `]` for each `[`")


def _require_one_line(flag: str) -> None:
    if "\n" in flag or "\r" in flag:
        raise _refusal(repr(flag), "it has a line break")


def _refuse_empty(flags: Sequence[str]) -> None:
    if "" in flags:
        raise UsageError("one of the compiler's flags is empty", "Leave it out.")


def _refusal(flag: str, cause: str) -> UsageError:
    return UsageError(
        f"the flag {flag} cannot reach the compiler: {cause}", "Put its definition in a header."
    )
