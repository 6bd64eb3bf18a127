"""`__ubuf__ T a[N];` and `extern __ubuf__ T a[];` name memory in UB, which a block's threads share.

With the qualifier merely removed they would be private, so each becomes a reference to that memory.
So does an array in one of the cube's memories.
"""

import re
from typing import NamedTuple

from opsbuild.emulator.tools.driver.outline import Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError

_CUBE_MEMORIES = {
    "cbuf": "kL1",
    "ca": "kL0a",
    "cb": "kL0b",
    "cc": "kL0c",
    "biasbuf": "kBias",
    "fbuf": "kFixpipe",
}
_SPACE = re.compile(rf"__(ubuf|{'|'.join(_CUBE_MEMORIES)})__\b")
_QUALIFIER = re.compile(rf"{_SPACE.pattern}(?![\w\s:]*[*&()])")
_ALIGNMENT = re.compile(r"\balignas\s*(?=\()|__attribute__\s*\(\(\s*_*aligned_*\s*(?=\()")
_STORAGE = re.compile(rf"\b(?:extern|static)\b|{_SPACE.pattern}")
_NO_VARIABLE = re.compile(r"\b(?:typedef|using|template|return)\b")
_DECLARATOR = re.compile(r"(?P<type>[^*&()=[\]]*?)\b(?P<name>[A-Za-z_]\w*)\s*(?:\[.*\]\s*)?", re.DOTALL)


class _Variable(NamedTuple):
    name: str
    # Beside its type, and in a function that uses it.
    key: str
    reference: str


def share_ub_arrays(source: Source) -> None:
    own = source.only_users()
    starts = sorted({own.statement_start(found.start()) for found in own.find_in_users(_QUALIFIER)})
    if not starts:
        return
    declarations = outline(source)
    for start in starts:
        end = own.find_outside_groups(";{", start)
        around = next((each for each in declarations if each.start <= end < each.end), None)
        if around is None or (not around.body and around.owner):
            continue
        variables = _declare_types(own, start, end)
        if variables:
            own.insert(
                end + 1, "".join(each.key + (each.reference if around.body else "") for each in variables)
            )
        if not around.body:
            _refer_in_functions(own, [each for each in declarations if each.start > end], variables)
    source.take_edits(own)


def _declare_types(source: Source, start: int, end: int) -> list[_Variable]:
    """Makes a typedef of the statement, if it declares variables in UB."""
    code, alignment, attributes = source.code[start:end], "1", []
    for found in _ALIGNMENT.finditer(source.code, start, end):
        after = source.after_group(found.end())
        alignment = source.one_line(found.end(), after)
        if "__attribute__" in found[0]:
            after = source.after_group(source.code.index("(", found.start()))
        attributes.append((found.start(), after))
        code = code[: found.start() - start].ljust(after - start) + code[after - start :]
    if _NO_VARIABLE.search(code):
        return []
    # Whatever a size holds, it says nothing of the declaration's form.
    code = re.sub(r"\[[^][]*\]", lambda size: "[".ljust(len(size[0]) - 1) + "]", code)
    statement = Source(f"({code})", f"({code})")
    items = [(first - 1, last - 1) for first, last in statement.items(0, len(code) + 2)]
    heads = [code[first:last].partition("=")[0] for first, last in items]
    declarators = [parts for head in heads if (parts := _DECLARATOR.fullmatch(head))]
    if len(declarators) < len(heads) or not (
        space := _SPACE.search(declarators[0]["type"].partition("<")[0])
    ):
        return []
    if source.code[end] != ";" or "=" in code:
        # Without brackets, the type may be an alias of a pointer.
        if "[" in heads[0]:
            raise SourceError(end, f"a {space[0]} array cannot have an initialiser. Let the kernel fill it.")
        return []
    for span in attributes:
        source.replace(*span)
    for found in _STORAGE.finditer(source.code, start, start + declarators[0].start("name")):
        source.replace(*found.span(), "typedef" if found[1] else "")
    variables = []
    for (first, _), declarator in zip(items, declarators, strict=True):
        name, position = declarator["name"], start + first + declarator.start("name")
        kind, key = f"opsbuild_type_of_{name}", f"opsbuild_key_of_{name}"
        source.replace(position, position + len(name), kind)
        if space[1] in _CUBE_MEMORIES:
            memory = f"::opsbuild::emu::Memory::{_CUBE_MEMORIES[space[1]]}"
            address = f"StaticCubeArray({memory}, &{key}, sizeof({kind}), {alignment})"
            key = f" [[maybe_unused]] static char {key};"
        elif re.search(r"\bextern\b", code):
            key, address = "", "DynamicUbArray()"
        else:
            address = f'StaticUbArray(&{key}, "{name}", sizeof({kind}), {alignment})'
            key = f" [[maybe_unused]] static char {key};"
        reference = f" [[maybe_unused]] {kind}& {name} = *({kind}*)::opsbuild::emu::{address};"
        variables.append(_Variable(name, key, reference))
    return variables


def _refer_in_functions(source: Source, functions: list[Declaration], variables: list[_Variable]) -> None:
    for variable in variables:
        name = re.compile(rf"(?<![\w.>]){variable.name}\b")
        for function in (each for each in functions if each.body and each.side == "device"):
            if name.search(source.code, function.body, function.end) and not name.search(
                source.code, function.start, function.body
            ):
                # The body may declare the name again.
                source.insert(function.body + 1, variable.reference + " {")
                source.insert(function.end - 1, "}")
