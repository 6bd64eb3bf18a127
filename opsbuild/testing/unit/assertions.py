"""The assertions that a case reached, and which of them could have failed."""

import os
import re
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from opsbuild.cpp_text import only_code
from opsbuild.project.discovery import read_source
from opsbuild.testing.unit.variables import Variables

_CONSTANT = re.compile(
    r"\b(?:\d[\w.']*|true|false|nullptr|__null|(?:\w+::)*[A-Z][A-Z\d]*_[A-Z\d_]+\b(?!\s*[(\[.]))\b"
)
_COMPARISON = r"==|!=|<=|>="


@dataclass(frozen=True)
class Assertion:
    operands: tuple[str, ...]
    """Their text, with macros expanded: one condition, two values that are compared, or none if unknown."""

    @property
    def can_fail(self) -> bool:
        """For one that has held. Only its text is judged."""
        if len(self.operands) == 1:
            return not _is_settled(self.operands[0])
        return not self.operands or not _says_nothing(*self.operands)


class AssertionReader:
    def __init__(self, compiled_in: Path) -> None:
        """A relative path of a source starts from that folder."""
        self._compiled_in = compiled_in
        self._variables: dict[str, Variables] = {}

    def read(self, record: str) -> tuple[Assertion, ...]:
        """Those that can fail, from what runtime/assertions.cpp wrote."""
        found = []
        for file, line, *texts in (each.split("\t") for each in record.split("\n")[:-1]):
            operands = tuple(filter(None, texts))
            settled = tuple(self._variables_of(file).with_values(text, int(line)) for text in operands)
            if Assertion(operands).can_fail and Assertion(settled).can_fail:
                found.append(Assertion(operands))
        return tuple(found)

    def _variables_of(self, name: str) -> Variables:
        if name not in self._variables:
            file = Path(os.path.normpath(self._compiled_in / name))
            self._variables[name] = Variables(read_source(file) if file.is_file() else "", _is_constant)
        return self._variables[name]


def _is_settled(condition: str) -> bool:
    condition = _bare(condition)
    if len(alternatives := _split(condition, r"\|\|")) > 1:
        opposites = {_bare(each).replace("!=", "==").removeprefix("!") for each in alternatives}
        return len(opposites) < len(set(map(_bare, alternatives))) or any(map(_is_settled, alternatives))
    if len(parts := _split(condition, "&&")) > 1:
        return all(map(_is_settled, parts))
    if len(sides := _split(condition, _COMPARISON)) == 2:
        return _says_nothing(*sides)
    return _is_settled(condition[1:]) if condition.startswith("!") else _is_constant(condition)


def _says_nothing(left: str, right: str) -> bool:
    return _bare(left) == _bare(right) or (_is_constant(left) and _is_constant(right))


def _is_constant(text: str) -> bool:
    return not re.search(r"\w", _CONSTANT.sub("", only_code(text)))


def _bare(text: str) -> str:
    """Without spaces beside punctuation, and without brackets around the whole."""
    text = re.sub(r" *([^\w ]) *", r"\1", text.strip())
    while text.startswith("(") and 0 not in _depths(text)[:-1]:
        text = text[1:-1]
    return text


def _split(text: str, operator: str) -> list[str]:
    """At each `operator` that is outside all brackets."""
    depths = _depths(text)
    cuts = [found.span() for found in re.finditer(operator, only_code(text)) if not depths[found.start()]]
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    return list(accumulate((each in "([{") - (each in ")]}") for each in only_code(text)))
