"""C++ that bisheng accepts, being a Clang, and GCC refuses.

What a scan can find is rewritten before the first compile, since a large kernel takes long even to fail.
The rest is found by GCC's errors.
"""

import re

from opsbuild.emulator.tools.driver.dependent_values import retype_dependent_values
from opsbuild.emulator.tools.driver.scanning import Source

_INLINING = re.compile(r"__attribute__\s*\(\(\s*_*(?:always_inline|noinline|hot|cold)_*\s*\)\)")
_REPEATED = [
    re.compile(rf"{word}(?:__)?\s+(?:(?:\w+|__attribute__\s*\(\(\w+\)\))\s+)*?((?:__)?{word}(?:__)?)\b")
    for word in ("inline", "static", "const", "constexpr")
]
_SPECIALIZATION = re.compile(r"template\s*<\s*>")
_ARGUMENTS_OF_CALL = re.compile(r"<(?<!template <)(?<!_cast<)(?=[^;{}]{0,400}>\s*\()")
_TEMPLATE_HEAD = re.compile(r"\s*template\s*<")
_KEYWORDS = {"template", "operator", "sizeof", "alignof", "decltype", "noexcept", "void", "bool", "int"}


def rewrite_for_gcc(source: Source, flags: list[str]) -> None:
    """Edits the program into one that means the same, and adds the flags that it then needs."""
    _declare_templates(source)
    retype_dependent_values(source)
    # GCC refuses these after a function's parameters, and forced inlining slows it a great deal.
    for found in source.find_in_users(_INLINING):
        source.replace(*found.span())
    for found in (found for pattern in _REPEATED for found in source.find_in_users(pattern)):
        if source.word_before(found.start()) in ("", "__"):
            source.replace(*found.span(1))
    if not any(source.find_in_users(_SPECIALIZATION)):
        return
    from opsbuild.emulator.tools.driver.specializations import rewrite_specializations

    if rewrite_specializations(source):
        flags.append("-fconcepts")


def _declare_templates(source: Source) -> None:
    """For `f<T>(x)`, where only the type of x leads to f.

    Once GCC has seen any template of the name, it looks in the arguments' namespaces as Clang does.
    Nothing can choose the template that is declared here, as no argument fits its parameter.
    """
    used = set()
    for found in source.find_in_users(_ARGUMENTS_OF_CALL):
        end = source.skip_back(found.start())
        name = source.word_before(end)
        if name and source.code[end - len(name) - 1] not in ":.>":
            used.add(name)
    names = [name for name in used - _KEYWORDS if _is_only_a_function_template(source, name)]
    if names:
        declared = "".join(f"template <Unmatched*> void {name}(Unmatched&);" for name in sorted(names))
        source.prepend(
            f"namespace opsbuild {{ struct Unmatched; namespace lookup {{ {declared} }} }} "
            "using namespace opsbuild::lookup;"
        )


def _is_only_a_function_template(source: Source, name: str) -> bool:
    """A type or a variable of that name would become ambiguous."""
    is_template = False
    for found in re.finditer(rf"{name}(?<=[\s&*]{name})\s*([^\w<])", source.code):
        word = source.word_before(source.skip_back(found.start()))
        if word in ("class", "struct", "union", "using", "namespace") or (word and found[1] in "=;["):
            return False
        if found[1] == "(" and not is_template:
            is_template = bool(_TEMPLATE_HEAD.match(source.code, source.statement_start(found.start())))
    return is_template
