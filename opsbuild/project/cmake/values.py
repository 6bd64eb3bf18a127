"""CMake's commands for variables, lists, text and numbers."""

import ast
import operator
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from opsbuild.project.cmake.state import State, Unreadable, pattern_of
from opsbuild.project.cmake.syntax import elements

_ARITHMETIC: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    ast.Mod: lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: lambda a, b: a << (b & 63),
    ast.RShift: lambda a, b: a >> (b & 63),
}
_TEXT_CHANGES: dict[str, Callable[[str], str]] = {
    "TOLOWER": str.lower,
    "TOUPPER": str.upper,
    "STRIP": str.strip,
    "LENGTH": lambda text: str(len(text.encode(errors="replace"))),
    "MAKE_C_IDENTIFIER": lambda text: re.sub(r"[^A-Za-z0-9_]|^(?=\d)", "_", text),
}


def by_keyword(words: Iterable[str], keywords: Sequence[str]) -> dict[str, list[str]]:
    """The words after each keyword. Those before the first are under ""."""
    found: dict[str, list[str]] = {"": []}
    current = found[""]
    for word in words:
        if word in keywords:
            current = found.setdefault(word, [])
        else:
            current.append(word)
    return found


def set_(state: State, words: list[str]) -> None:
    name, *values = words
    if name.startswith("ENV{"):
        state.environment[name[4:-1]] = "".join(values[:1])
    elif "CACHE" in values[-4:-2]:
        place = len(values) - 1 - values[::-1].index("CACHE")
        if name not in state.cache or values[-1] == "FORCE" or values[place + 1] == "INTERNAL":
            state.cache[name] = ";".join(values[:place])
            state.scopes[-1].pop(name, None)
    else:
        is_outer = values[-1:] == ["PARENT_SCOPE"]
        scope = state.scopes[-1 - is_outer]
        if len(values) > is_outer:
            scope[name] = ";".join(values[: len(values) - is_outer])
        else:
            scope.pop(name, None)


def unset(state: State, words: list[str]) -> None:
    if words[1:] == ["CACHE"]:
        state.cache.pop(words[0], None)
    else:
        set_(state, words)


def option(state: State, words: list[str]) -> None:
    if state.find(words[0]) is None:
        state.cache[words[0]] = words[2] if len(words) > 2 else "OFF"


def list_(state: State, words: list[str]) -> None:
    action, name, *rest = words
    if action == "APPEND":
        if rest:
            state[name] = ";".join([state[name], *rest] if state[name] else rest)
        return
    items = state.list_of(name)
    if (answer := _list_answer(action, items, rest[:-1])) is not None:
        state[rest[-1]] = answer
    elif action == "TRANSFORM":
        parts = by_keyword(rest, ("OUTPUT_VARIABLE",))
        state[parts.get("OUTPUT_VARIABLE", [name])[0]] = ";".join(_transformed(items, parts[""]))
    elif action in ("POP_FRONT", "POP_BACK"):
        for output in rest or [""]:
            state[output] = items.pop(0 if action == "POP_FRONT" else -1) if items else ""
        state[name] = ";".join(items)
    elif state.find(name) is not None or action in ("PREPEND", "INSERT"):
        state[name] = ";".join(_changed_list(action, items, rest))


def _list_answer(action: str, items: list[str], rest: list[str]) -> str | None:
    match action:
        case "LENGTH":
            return str(len(items))
        case "GET":
            return ";".join(items[int(index)] for index in rest)
        case "FIND":
            return str(items.index(rest[0]) if rest[0] in items else -1)
        case "JOIN":
            return rest[0].join(items)
        case "SUBLIST":
            return ";".join(items[int(rest[0]) :][: None if rest[1] == "-1" else int(rest[1])])
    return None


def _changed_list(action: str, items: list[str], rest: list[str]) -> Iterable[str]:
    match action:
        case "PREPEND":
            return [*rest, *items]
        case "INSERT":
            return [*items[: int(rest[0])], *rest[1:], *items[int(rest[0]) :]]
        case "REMOVE_ITEM":
            removed = set(elements(";".join(rest)))
            return [item for item in items if item not in removed]
        case "REMOVE_AT":
            places = {range(len(items))[int(index)] for index in rest}
            return [item for place, item in enumerate(items) if place not in places]
        case "REMOVE_DUPLICATES":
            return dict.fromkeys(items)
        case "FILTER":
            pattern = pattern_of(rest[2])
            return [item for item in items if bool(pattern.search(item)) == (rest[0] == "INCLUDE")]
        case "REVERSE":
            return reversed(items)
        case "SORT":
            return sorted(
                items, key=str.lower if "INSENSITIVE" in rest else str, reverse="DESCENDING" in rest
            )
    raise Unreadable


def _transformed(items: list[str], words: list[str]) -> list[str]:
    action, *rest = words
    count = {"APPEND": 1, "PREPEND": 1, "REPLACE": 2}.get(action, 0)
    selector = rest[count:]

    def changed(place: int, item: str) -> str:
        if selector[:1] == ["REGEX"] and not pattern_of(selector[1]).search(item):
            return item
        if selector[:1] == ["AT"] and place not in {range(len(items))[int(index)] for index in selector[1:]}:
            return item
        if action == "REPLACE":
            return _replaced(rest[0], rest[1], item)
        return (
            _TEXT_CHANGES[action](item)
            if not count
            else item + rest[0]
            if action == "APPEND"
            else rest[0] + item
        )

    return [changed(place, item) for place, item in enumerate(items)]


def _replaced(pattern: str, replacement: str, text: str) -> str:
    def filled(match: re.Match[str]) -> str:
        groups = {str(index): group for index, group in enumerate((match[0], *match.groups("")))}
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", **groups}.get(escape[1], escape[1]), replacement)

    return pattern_of(pattern).sub(filled, text)


def string(state: State, words: list[str]) -> None:
    match words:
        case ["APPEND", name, *rest]:
            state[name] += "".join(rest)
        case ["PREPEND", name, *rest]:
            state[name] = "".join(rest) + state[name]
        case ["CONCAT", name, *rest]:
            state[name] = "".join(rest)
        case ["JOIN", glue, name, *rest]:
            state[name] = glue.join(rest)
        case ["REPLACE", old, new, name, *rest]:
            state[name] = "".join(rest).replace(old, new) if old else "".join(rest)
        case ["REGEX", "REPLACE", pattern, new, name, *rest]:
            state[name] = _replaced(pattern, new, "".join(rest))
        case ["REGEX", "MATCH", pattern, name, *rest]:
            state.note_match(found := pattern_of(pattern).search("".join(rest)))
            state[name] = found[0] if found else ""
        case ["REGEX", "MATCHALL", pattern, name, *rest]:
            state[name] = ";".join(each[0] for each in pattern_of(pattern).finditer("".join(rest)))
        case ["FIND", text, part, name, *reverse]:
            state[name] = str(text.rfind(part) if reverse else text.find(part))
        case ["SUBSTRING", text, start, length, name]:
            state[name] = text[int(start) :][: None if length == "-1" else int(length)]
        case ["COMPARE", "EQUAL" | "NOTEQUAL" as kind, left, right, name]:
            state[name] = str(int((left == right) == (kind == "EQUAL")))
        case [action, text, name] if action in _TEXT_CHANGES:
            state[name] = _TEXT_CHANGES[action](text)


def math(state: State, words: list[str]) -> None:
    def value(node: ast.AST) -> int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.UnaryOp(op=sign, operand=operand):
                inner = value(operand)
                return (
                    -inner
                    if isinstance(sign, ast.USub)
                    else ~inner
                    if isinstance(sign, ast.Invert)
                    else inner
                )
            case ast.BinOp(left=left, op=sign, right=right):
                return (_ARITHMETIC[type(sign)](value(left), value(right)) + (1 << 63)) % (1 << 64) - (
                    1 << 63
                )
        raise Unreadable

    try:
        state[words[1]] = str(value(ast.parse(words[2].strip()[:1000], mode="eval").body))
    except (SyntaxError, ZeroDivisionError) as error:
        raise Unreadable from error


def separate_arguments(state: State, words: list[str]) -> None:
    state[words[0]] = ";".join(shlex.split(words[-1]) if len(words) > 2 else state[words[0]].split())


def cmake_parse_arguments(state: State, words: list[str]) -> None:
    if words[0] == "PARSE_ARGV":
        given = [state[f"ARGV{index}"] for index in range(int(words[1]), int(state["ARGC"]))]
        words = words[2:]
    else:
        given = list(filter(None, elements(";".join(words[4:]))))
    prefix, (flags, single, several) = words[0], map(elements, words[1:4])
    found = by_keyword(given, (*flags, *single, *several))
    unparsed = [*found[""], *(word for name in flags for word in found.get(name, ()))]
    unparsed += [word for name in single for word in found.get(name, [])[1:]]
    results = {name: found.get(name, [])[: 1 if name in single else None] for name in (*single, *several)}
    results.update(
        {name: ["TRUE" if name in found else "FALSE"] for name in flags}, UNPARSED_ARGUMENTS=unparsed
    )
    for name, values in results.items():
        if values:
            state[f"{prefix}_{name}"] = ";".join(values)
        else:
            state.scopes[-1].pop(f"{prefix}_{name}", None)


def execute_process(state: State, words: list[str]) -> None:
    """Nothing is started. The program is taken to succeed, and to print nothing."""
    for keyword, name in pairwise(words):
        if keyword in ("RESULT_VARIABLE", "OUTPUT_VARIABLE", "ERROR_VARIABLE"):
            state[name] = "0" if keyword == "RESULT_VARIABLE" else ""


def find_package(state: State, words: list[str]) -> None:
    """Each is taken to be the toolkit's. The generated project adds its other include folders."""
    state[f"{words[0]}_FOUND"] = "TRUE"
    for name in ("INC_DIRS", "INCLUDE_DIRS"):
        state[f"{words[0].upper()}_{name}"] = f"{state.cache.get('ASCEND_CANN_PACKAGE_PATH')}/include"


def project(state: State, words: list[str]) -> None:
    state["PROJECT_NAME"] = words[0]
    state.cache.setdefault("CMAKE_PROJECT_NAME", words[0])
    for side in ("SOURCE", "BINARY"):
        folder = state[f"CMAKE_CURRENT_{side}_DIR"]
        state[f"PROJECT_{side}_DIR"] = state.cache[f"{words[0]}_{side}_DIR"] = folder


COMMANDS = {
    command.__name__.rstrip("_"): command
    for command in (
        *(set_, unset, option, list_, string, math, separate_arguments, cmake_parse_arguments),
        *(execute_process, find_package, project),
    )
}
