"""The conditions of `if` and `while`, and generator expressions."""

import operator
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from opsbuild.project.cmake.state import State, Unreadable, pattern_of
from opsbuild.project.cmake.syntax import elements, is_false

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SPACED = re.compile(r"(ENV|CACHE)\{(.*)\}")
_GENERATOR_MARK = re.compile(r"\$<|>")


class Word(NamedTuple):
    text: str
    is_quoted: bool

    @property
    def keyword(self) -> str:
        return "" if self.is_quoted else self.text


def holds(words: list[Word], state: State) -> bool:
    levels: list[list[Word]] = [[]]
    for word in words:
        if word.keyword == "(":
            levels.append([])
        elif word.keyword == ")" and len(levels) > 1:
            inner = levels.pop()
            levels[-1].append(_result(_flat_holds(inner, state)))
        else:
            levels[-1].append(word)
    return _flat_holds(levels[0], state)


def _result(is_true: bool) -> Word:
    return Word("1" if is_true else "0", True)


def _flat_holds(words: list[Word], state: State) -> bool:
    """CMake's order: tests of one word, comparisons, NOT, and last AND and OR from the left."""
    if len(words) > 1:
        words = _comparisons_made(_tests_made(words, state), state)
    rest: list[Word] = []
    for word in reversed(words):
        rest.append(_result(not _is_true(rest.pop(), state)) if word.keyword == "NOT" and rest else word)
    while len(rest) > 2 and rest[-2].keyword in ("AND", "OR"):
        left, joint, right = _is_true(rest.pop(), state), rest.pop(), _is_true(rest.pop(), state)
        rest.append(_result(left and right if joint.text == "AND" else left or right))
    return len(rest) == 1 and _is_true(rest[0], state)


def _tests_made(words: list[Word], state: State) -> list[Word]:
    done: list[Word] = []
    for word in words:
        outcome = _test(done[-1].keyword, word.text, state) if done else None
        if outcome is None:
            done.append(word)
        else:
            done[-1] = _result(outcome)
    return done


def _test(keyword: str, text: str, state: State) -> bool | None:
    match keyword:
        case "DEFINED":
            spaced = _SPACED.fullmatch(text)
            return (state.find(spaced[2], spaced[1]) if spaced else state.find(text)) is not None
        case "EXISTS" | "IS_READABLE":
            return os.path.exists(text)  # noqa: PTH110 - it never raises
        case "IS_DIRECTORY":
            return os.path.isdir(text)  # noqa: PTH112 - it never raises
        case "IS_SYMLINK":
            return os.path.islink(text)  # noqa: PTH114 - it never raises
        case "IS_ABSOLUTE":
            return text.startswith(("/", "~"))
        case "TARGET":
            return state.has_target(text)
        case "COMMAND":
            return text.lower() in state.procedures
        case "POLICY":
            return True
    return None


def _comparisons_made(words: list[Word], state: State) -> list[Word]:
    done: list[Word] = []
    for word in words:
        outcome = _comparison(done[-2], done[-1].keyword, word, state) if len(done) > 1 else None
        if outcome is None:
            done.append(word)
        else:
            done[-2:] = [_result(outcome)]
    return done


def _comparison(first: Word, keyword: str, second: Word, state: State) -> bool | None:
    left, right = _value(first, state), _value(second, state)
    if keyword == "MATCHES":
        state.note_match(match := pattern_of(second.text).search(left))
        return bool(match)
    if keyword == "IN_LIST":
        return left in state.list_of(second.text)
    return _ordered(keyword, left, right)


def _ordered(keyword: str, left: str, right: str) -> bool | None:
    if keyword in _ORDERS:
        first, second = _NUMBER.match(left), _NUMBER.match(right)
        return bool(first and second and _ORDERS[keyword](float(first[0]), float(second[0])))
    if keyword.startswith("STR") and keyword[3:] in _ORDERS:
        return _ORDERS[keyword[3:]](left, right)
    if keyword.startswith("VERSION_") and keyword[8:] in _ORDERS:
        return _ORDERS[keyword[8:]](_version(left), _version(right))
    return None


def _version(text: str) -> list[int]:
    digits = re.split(r"[^\d.]", text)[0].split(".")
    return ([int(part[:18] or 0) for part in digits] + [0] * 8)[:8]


def _value(word: Word, state: State) -> str:
    value = None if word.is_quoted else state.find(word.text)
    return word.text if value is None else value


def _is_true(word: Word, state: State) -> bool:
    if _NUMBER.fullmatch(word.text):
        return float(word.text) != 0
    if word.text.upper() in ("ON", "YES", "TRUE", "Y"):
        return True
    return not word.is_quoted and not is_false(word.text) and not is_false(state[word.text])


def generated(value: str, state: State) -> list[str]:
    """A property's elements as they are for a C++ file in the build. An unknown expression gives nothing."""
    levels: list[list[str]] = [[]]
    done = 0
    for mark in _GENERATOR_MARK.finditer(value):
        levels[-1].append(value[done : mark.start()])
        done = mark.end()
        if mark[0] == "$<":
            levels.append([])
        elif len(levels) > 1:
            name, _, rest = "".join(levels.pop()).partition(":")
            levels[-1].append(_expression(name, rest, state))
        else:
            levels[-1].append(">")
    return list(filter(None, elements("".join(levels[0]) + value[done:])))


def _expression(name: str, rest: str, state: State) -> str:
    parts = rest.split(",")
    try:
        match name:
            case (
                "1" | "BUILD_INTERFACE" | "BUILD_LOCAL_INTERFACE" | "TARGET_OBJECTS" | "TARGET_NAME_IF_EXISTS"
            ):
                return rest
            case "IF":
                return parts[1] if parts[0] == "1" else ",".join(parts[2:])
            case "COMMA" | "SEMICOLON" | "ANGLE-R":
                return {"COMMA": ",", "SEMICOLON": "\\;", "ANGLE-R": ">"}[name]
            case "TARGET_PROPERTY":
                return state.owners.get(("TARGET", parts[0]), {}).get(parts[-1], "")
        outcome = _generator_test(name, rest, parts, state)
    except (IndexError, Unreadable):
        return ""
    return "" if outcome is None else str(int(outcome))


def _generator_test(name: str, rest: str, parts: list[str], state: State) -> bool | None:
    match name:
        case "BOOL":
            return not is_false(rest)
        case "NOT":
            return rest != "1"
        case "AND":
            return set(parts) == {"1"}
        case "OR":
            return "1" in parts
        case "IN_LIST":
            return parts[0] in elements(parts[1])
        case "TARGET_EXISTS":
            return state.has_target(rest)
        case "COMPILE_LANGUAGE":
            return "CXX" in parts
        case "CONFIG":
            return state["CMAKE_BUILD_TYPE"].lower() in rest.lower().split(",")
        case "CXX_COMPILER_ID":
            return state["CMAKE_CXX_COMPILER_ID"] in parts
    return _ordered(name, parts[0], parts[-1])
