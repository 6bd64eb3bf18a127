"""Leaving out the branches of other tiling keys, whose templates a compiler would still instantiate."""

import re

from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.operators.macro_text import integer

_IF = re.compile(r"\bif\s*(?:constexpr\s*)?\(")
# What TILING_KEY_IS becomes where the key is a constant.
_KEY_TEST = re.compile(r"\(\s*(\d+)UL\s*==\s*\(\s*((?:[^()]|\([^()]*\))*)\)\s*\)")
_BLOCK = re.compile(r"\s*\{")
_JUMP = re.compile(r"\bgoto\b")


def drop_other_keys(source: Source) -> None:
    code = source.only_users().code
    if _JUMP.search(code):
        return
    position = 0
    while branch := _IF.search(code, position):
        position = source.after_group(branch.end() - 1)
        block = _BLOCK.match(source.code, position)
        if block and _is_for_other_keys(source.code[branch.end() : position - 1]):
            position = source.after_group(block.end() - 1)
            source.replace(block.end(), position - 1)


def _is_for_other_keys(condition: str) -> bool:
    """Whether it is only tests of the key that fail, joined by `||`."""
    tests = _KEY_TEST.findall(condition)
    if not tests or re.sub(r"\|\||[\s()]", "", _KEY_TEST.sub("", condition)):
        return False
    return all(integer(tested) not in (None, int(key)) for key, tested in tests)
