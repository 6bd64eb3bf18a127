"""C++ that bisheng accepts, being a Clang, and GCC refuses.

What a scan can find is rewritten before the first compile, since a large kernel takes long even to fail.
The rest is found by GCC's errors.
"""

import re

from opsbuild.emulator.tools.driver.scanning import Source

_INLINING = re.compile(r"__attribute__\s*\(\(\s*_*(?:always_inline|noinline|hot|cold)_*\s*\)\)")
_REPEATED = [
    re.compile(rf"{word}(?:__)?\s+(?:(?:\w+|__attribute__\s*\(\(\w+\)\))\s+)*?((?:__)?{word}(?:__)?)\b")
    for word in ("inline", "static")
]
_SPECIALIZATION = re.compile(r"template\s*<\s*>")
_CALL_WITH_ARGUMENTS = re.compile(r"(?<![\w:.>])(\w+)\s*<(?=[^;{}]{0,400}>\s*\()")
_TEMPLATE_HEAD = re.compile(r"template\s*<[^;{}]*")
_CALLED = re.compile(r"[\s&*](\w+)\s*\(")
_KEYWORDS = {"template", "operator", "sizeof", "alignof", "decltype", "noexcept", "void", "bool", "int"}
_TYPE = re.compile(r"(?:class|struct|using)\s+(\w+)\b(?!\s*::)")


def rewrite_for_gcc(source: Source) -> list[str]:
    """Edits the program into one that means the same. Returns the flags that it then needs."""
    own = source.only_users()
    _declare_templates(source, own.code)
    # GCC refuses these after a function's parameters, and forced inlining slows it a great deal.
    for found in _INLINING.finditer(own.code):
        source.replace(*found.span())
    for found in (found for pattern in _REPEATED for found in pattern.finditer(own.code)):
        if source.word_before(found.start()) in ("", "__"):
            source.replace(*found.span(1))
    if not _SPECIALIZATION.search(own.code):
        return []
    from opsbuild.emulator.tools.driver.specializations import rewrite_specializations

    needs_concepts = rewrite_specializations(own)
    source.take_edits(own)
    return ["-fconcepts"] if needs_concepts else []


def _declare_templates(source: Source, own: str) -> None:
    """For `f<T>(x)`, where only the type of x leads to f.

    Once GCC has seen any template of the name, it looks in the arguments' namespaces as Clang does.
    Nothing can choose the template that is declared here, as no argument fits its parameter.
    """
    names = set(_CALL_WITH_ARGUMENTS.findall(own))
    names &= set(_CALLED.findall(" ".join(_TEMPLATE_HEAD.findall(source.code))))
    # A type or a variable of that name would become ambiguous.
    names -= {*_TYPE.findall(source.code), *_KEYWORDS}
    if names:
        names -= set(re.findall(rf"\b({'|'.join(names)})\s*[=;\[]", re.sub(r"::\s*\w+", "", own)))
    if names:
        declared = "".join(f"template <Unmatched*> void {name}(Unmatched&);" for name in sorted(names))
        source.prepend(
            f"namespace opsbuild {{ struct Unmatched; namespace lookup {{ {declared} }} }} "
            "using namespace opsbuild::lookup;"
        )
