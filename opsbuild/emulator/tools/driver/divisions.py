"""Puts off the fault of an integer division by zero until its result is used.

Pipelined kernels work out the next tile's index before they ask whether there is a next tile. What a device
gives for such a division is not documented, so any statement that names the variable stops the kernel.
Only `type name = ... / divisor;` is handled, and `type name = 0; if (...) { name = ... / divisor; }`.
Any other division stops it at once.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from opsbuild.emulator.tools.driver.outline import outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError

_DIVISION = re.compile(
    r"[;{}]\s*(?P<declaration>(?:const\s+)?(?:u?int\d+_t|size_t|int|unsigned|auto)\s+(?P<name>\w+)\s*=)"
    r"(?:\s*\d\w*\s*;\s*if(?:\s+constexpr)?\s*\([^(){};]*\)\s*\{\s*(?P<assignment>(?P=name)\s*=))?"
    r"(?P<value>[\w\s.:+\-*/%()>]+[/%]\s*(?P<divisor>[A-Za-z_](?:[\w.]|::|->)*))\s*;"
    r"(?(assignment)\s*\}(?!\s*else\b))"
)
_CORE_QUERY = re.compile(r"\bGet(?:Sub)?Block(?:Idx|Num)\(\)")
# The divisor is read first, so nothing before it may change it, or guard the division.
_MAY_HAVE_EFFECTS = re.compile(r"[\w>)]\s*\(|\+\+|--|\b(?:and|or)\b")
# In these, the start of a statement is not where it seems, or can be jumped over.
_IRREGULAR = re.compile(r"\b(?:goto|struct|class|union|do\b(?!\s*\{))\b")
_BRANCHES = re.compile(r"\b(?:if|for|while)\b")
_HEAD = re.compile(r"\s*(?:if(?:\s+constexpr)?|for|while)\s*\(")
_BRACE = re.compile(r"\s*\{")
_ELSE = re.compile(r"\s*else\b")
_SPACE = re.compile(r"\s*")


def defer_divisions_by_zero(source: Source) -> None:
    # Brackets that do not match are for the compiler to explain.
    with suppress(SourceError):
        found = list(_divisions(source))
        functions = [each for each in outline(source) if each.body and each.side != "host"] if found else []
        for division, uses in found:
            function = next((each for each in functions if each.body <= division.start() < each.end), None)
            if function and not _IRREGULAR.search(source.code, function.body, function.end):
                _defer(source, division, uses)


def _divisions(source: Source) -> Iterator[tuple[re.Match[str], list[int]]]:
    """Those whose result may go unused, each with the starts of the statements that use it."""
    for start, end in source.user_ranges:
        while division := _DIVISION.search(source.code, start, end):
            start = division.end() - 1
            if _MAY_HAVE_EFFECTS.search(_CORE_QUERY.sub("0", division["value"])):
                continue
            uses = list(_uses(source, re.compile(rf"\b{division['name']}\b"), division.end()))
            if not uses or _BRANCHES.search(source.code, division.end(), uses[0]):
                yield division, uses


def _uses(source: Source, name: re.Pattern[str], position: int) -> Iterator[int]:
    """To the end of the block. Every way to a mention of the name passes one of these."""
    code = source.code
    while not code.startswith("}", token := _after_space(code, position)) and token < len(code):
        bodies = _bodies(source, position)
        end = bodies[-1][1] if bodies else _statement_end(source, position)
        # What lies between the bodies: the conditions, or else the whole statement.
        bounds = [position, *(bound for body in bodies for bound in body), end]
        if any(name.search(code, *gap) for gap in zip(bounds[::2], bounds[1::2], strict=True)):
            # A pragma must stay next to its loop.
            yield position if "#pragma" in source.text[position:token] else token
            return
        for opening, closing in bodies:
            if name.search(code, opening, closing):
                yield from _uses(source, name, opening + 1)
        position = end


def _bodies(source: Source, position: int) -> list[tuple[int, int]]:
    """Of a block, a loop or a chain of ifs. Empty for any other statement, or if a body has no braces."""
    code, bodies = source.code, []
    while True:
        if head := _HEAD.match(code, position):
            position = source.after_group(head.end() - 1)
        if not (brace := _BRACE.match(code, position)):
            return []
        position = source.after_group(brace.end() - 1)
        bodies.append((brace.end() - 1, position))
        if not (otherwise := _ELSE.match(code, position)):
            return bodies
        position = otherwise.end()


def _statement_end(source: Source, position: int) -> int:
    """One that ends with a brace takes the next statement with it."""
    while True:
        end = source.find_outside_groups(";", position)
        if source.code.startswith("}", end):
            return end
        position = end + 1
        if not _ELSE.match(source.code, position):
            return position


def _after_space(code: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(code, position)) else position


def _defer(source: Source, division: re.Match[str], uses: list[int]) -> None:
    name, result = division["name"], f"decltype({source.one_line(*division.span('value'))})"
    is_undefined = f"opsbuild_undefined_{name}"
    test = f'::opsbuild::emu::DividesByZero<{result}>({division["divisor"]}, "{name}")'
    if division["assignment"]:
        source.insert(division.start("declaration"), f"[[maybe_unused]] bool {is_undefined} = false; ")
        source.insert(division.start("assignment"), f"{is_undefined} = {test}; ")
    else:
        source.insert(division.start("declaration"), f"const bool {is_undefined} = {test}; ")
    source.insert(division.start("value"), f" {is_undefined} ? ::opsbuild::emu::Undefined<{result}>() :")
    for use in uses:
        source.insert(use, f' if ({is_undefined}) ::opsbuild::emu::UseUndefined("{name}"); ')
