"""Turning `kernel<<<blocks, l2, stream>>>(arguments)` into a call to opsbuild_emu/launch.h."""

import re
from collections.abc import Container, Mapping, Sequence

from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.simt import is_all_simt

FORM = "a launch has the form kernel<<<blocks, nullptr, stream>>>(arguments)"
SIMT_SETTINGS = 4
TAKE_A_CONDITION = {"if", "for", "while", "switch", "constexpr"}
STATEMENT_WORDS = {"else", "do", "return"}

# Formatters split the brackets, and so does Clang's preprocessor.
_OPEN = re.compile(r"<<\s*<")
_CLOSE = re.compile(r">\s*>\s*>\s*\(")
_NAME = re.compile(r"[\w:\s]+(<.*>\s*)?", re.DOTALL)
# These mean something only where the parameter's type is known, so they cannot go through `auto`.
_UNTYPED = re.compile(r"0|__null|\{.*\}", re.DOTALL)


def rewrite_launches(
    source: Source, casts: Mapping[str, Sequence[str]] | None = None, on_aicpu: Container[str] = ()
) -> None:
    """`casts` has, by kernel, the type that each pointer is converted to, and "" for other arguments."""
    for opening, closing in _find_launches(source):
        settings = source.one_line(opening.end(), closing.start())
        if not settings:
            raise SourceError(opening.start(), FORM)
        count = len(source.split_list(opening.end(), closing.start()))
        if "<" not in settings and count == SIMT_SETTINGS and not is_all_simt(source):
            raise SourceError(
                opening.start(), "a launch with four settings is SIMT's, and needs --enable-simt"
            )
        start = _callee_start(source, opening.start())
        name = source.code[start : opening.start()].partition("<")[0].rpartition("::")[2].strip()
        if name in on_aicpu:
            source.insert(start, f'::opsbuild::emu::AicpuLauncher("{name}", ')
            source.replace(*opening.span(), ", ")
            source.replace(closing.start(), closing.end() - 1, ")")
            continue
        parameters, arguments = _pass_arguments(source, closing.end() - 1, (casts or {}).get(name, ()))
        # A graph keeps the lambda, so it copies. What a longer expression uses may not be copyable.
        is_name = _NAME.fullmatch(source.code[start : opening.start()])
        source.insert(start, f"::opsbuild::emu::Launcher([{'=' if is_name else '&'}]({parameters}) {{ ")
        source.replace(opening.start(), opening.end(), f"({arguments}); }}, ")
        source.replace(closing.start(), closing.end() - 1, ")" if is_name else ").ByReference()")


def drop_launches(source: Source) -> None:
    """An operator's entry file may also hold a host function that launches it. Nothing calls that one."""
    for opening, closing in _find_launches(source):
        source.replace(_callee_start(source, opening.start()), closing.end() - 1, "[](auto&&...) {}")


def _find_launches(source: Source) -> list[tuple[re.Match[str], re.Match[str]]]:
    """The brackets around the settings of each."""
    openings = [
        found
        for found in _OPEN.finditer(source.code)
        if source.word_before(source.skip_back(found.start())) != "operator"
    ]
    limits = [*(opening.start() for opening in openings[1:]), len(source.code)]
    return [
        (opening, _find_closing(source, opening, limit))
        for opening, limit in zip(openings, limits, strict=False)
    ]


def _find_closing(source: Source, opening: re.Match[str], limit: int) -> re.Match[str]:
    """The last candidate, since the settings may call templates of their own."""
    closing, position = None, opening.end()
    while (bracket := source.find_outside_groups(";(", position)) < limit and source.code[bracket] == "(":
        closing = _CLOSE.search(source.code, position, bracket + 1) or closing
        position = source.after_group(bracket)
    if closing is None:
        raise SourceError(opening.start(), FORM)
    return closing


def _pass_arguments(source: Source, opening: int, casts: Sequence[str]) -> tuple[str, str]:
    """The parameters of the lambda that calls the kernel, and the arguments of that call."""
    items = source.split_list(opening + 1, source.after_group(opening) - 1)
    texts = [source.code[start:end].strip() for start, end in items]
    casts = casts if len(casts) == len(items) else [""] * len(items)
    is_plain = not any(casts) and not any(map(_UNTYPED.fullmatch, texts))
    if is_plain or any(text.count("<") > text.count(">") for text in texts):
        return "auto&... opsbuild_arguments", "opsbuild_arguments..."
    names = [f"opsbuild_argument{index}" for index in range(len(items))]
    parameters = ", ".join(f"[[maybe_unused]] auto& {name}" for name in names)
    for index, (start, end) in enumerate(items):
        if _UNTYPED.fullmatch(texts[index]):
            names[index] = source.one_line(start, end)
            source.replace(start, end, "0")
        elif casts[index]:
            names[index] = f"({casts[index]})static_cast<const volatile void*>({names[index]})"
    return parameters, ", ".join(names)


def _callee_start(source: Source, end: int) -> int:
    """Walks back over names, template arguments, subscripts, calls and what joins them."""
    start = end
    while True:
        position = source.skip_back(start)
        while source.code[position - 1] in ">)]":
            is_group = source.code[position - 1] == ")"
            group = source.before_group(position)
            position = source.skip_back(group)
            word = source.word_before(position)
            if is_group and word in TAKE_A_CONDITION:
                return start
            start = group
            if is_group and not word and source.code[position - 1] != ">":
                return start
        word = source.word_before(position)
        if not word or word in STATEMENT_WORDS:
            if start == end:
                raise SourceError(end, FORM)
            return start
        start = position - len(word)
        position = source.skip_back(start)
        if source.word_before(position) == "template":
            position = source.skip_back(position - len("template"))
        joint = next((joint for joint in ("::", "->", ".") if source.code.endswith(joint, 0, position)), None)
        if joint is None:
            return start
        start = position - len(joint)
