"""Judges a process's output as it arrives, since only the end of a long one is kept."""

import re
from collections import Counter

from opsbuild.process import printable

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0-B])|[\0\ufeff]")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
# A line with none of these says nothing, which spares most output the patterns of statements.py.
_KEY_WORDS = (
    *("fail", "error", "match", "wrong", "correct", "differ", "equal", "expected", "pass", "succe", "ok"),
    *("fatal", "fault", "traceback", "toleran", "❌", "✗", "✘"),
    *("失败", "通过", "成功", "错", "不", "未", "误", "异常"),
)
_KEY_WORD = re.compile("|".join(_KEY_WORDS))
# They mark the lines of a sanitizer, of the emulator and of the loader.
_TOOL_MARKS = (
    "======",
    "sanitizer",
    "exited ",
    "temporarily ignored",
    "opsbuild-unsupported",
    "undefined symbol",
)
# The lines of one of the emulator's findings.
_OF_FINDING = re.compile(r"(.+:\d+|opsbuild): (error|warning): .+ \[[a-z][a-z0-9-]*\]|(fix|other line): .+")
_MOST_LINES_PER_MARK = 100_000
_LONGEST_LINE = 1 << 20
_LONGEST_QUOTE = 300


class Transcript:
    def __init__(self, success_line: str = "") -> None:
        """`success_line` takes the place of the known ones."""
        self.failure = ""
        """The first line that says that something failed."""
        self.finding = ""
        """The same among the lines that look like the emulator's findings, which its journal weighs."""
        self.success = ""
        """The last line that says that the results are right."""
        self._success_line = success_line.strip()
        self._tool_lines: list[str] = []
        self._marks: Counter[str] = Counter()
        self._unfinished: dict[bool, str] = {}

    @property
    def tool_output(self) -> str:
        return "".join(f"{line}\n" for line in self._tool_lines)

    @property
    def lacks_stated_line(self) -> bool:
        return bool(self._success_line) and not self.success

    def add(self, text: str, is_error: bool = False) -> None:
        lines, _, rest = (self._unfinished.get(is_error, "") + text).rpartition("\n")
        self._read(lines)
        if len(rest) > _LONGEST_LINE:
            self._read(rest)
            rest = rest[-2 * _LONGEST_QUOTE :]
        self._unfinished[is_error] = rest

    def finish(self) -> None:
        while self._unfinished:
            self._read(self._unfinished.popitem()[1])

    def _read(self, text: str) -> None:
        text = _TERMINAL_CODE.sub("", text)
        if any(mark in text for mark in _TOOL_MARKS):
            self._keep_tool_lines(printable(text))
        if not text.isascii():
            text = "\n".join(map(_with_gbk, text.split("\n")))
        if self.failure:
            return
        lower = text.lower()
        if not self._success_line and not any(word in lower for word in _KEY_WORDS):
            return
        # Not at the top, as its patterns take long to compile.
        from opsbuild.runner.statements import says_failed, says_passed

        for line in dict.fromkeys(map(str.strip, text.splitlines())):
            if line and line == self._success_line:
                self.success = line
            elif _KEY_WORD.search(line.lower()):
                words = " ".join(line.split())
                if _OF_FINDING.fullmatch(line):
                    self.finding = self.finding or (line[:_LONGEST_QUOTE] if says_failed(words) else "")
                    continue
                if says_failed(words):
                    self.failure = line[:_LONGEST_QUOTE]
                    return
                if not self._success_line and says_passed(words):
                    self.success = line

    def _keep_tool_lines(self, text: str) -> None:
        for line in text.splitlines():
            mark = next((mark for mark in _TOOL_MARKS if mark in line), None)
            if mark and self._marks[mark] < _MOST_LINES_PER_MARK:
                self._marks[mark] += 1
                self._tool_lines.append(line)


def _with_gbk(line: str) -> str:
    """A line that is not UTF-8 is read as GBK too, in which sources saved on Chinese Windows print."""
    if not _RAW_BYTE.search(line):
        return line
    return line.encode("utf-8", "surrogateescape").decode("gbk", "replace") + "\n" + printable(line)
