"""Partial specialisations that match a value with a parameter of another integer type.

Given `template <typename T, T... Ns> struct List`, Clang deduces a `size_t... Ns` from `List<T, Ns...>`
whatever T is. GCC wants the types to be the same, so the parameter is given the type T.
"""

import re

from opsbuild.emulator.tools.driver.scanning import Source

_PRIMARY = re.compile(
    r"template\s*<\s*(?:typename|class)\s+(\w+)\s*,\s*\1\b[\s.]*\w+\s*>\s*(?:struct|class)\s+(\w+)\s*[{;:]"
)
_SPECIALIZATION = re.compile(r"template\s*<([^<>;{}]*)>\s*(?:struct|class)\s+\w+\s*<([^;{}]*)")
_INTEGER = r"(?:std\s*::\s*)?(?:size_t|u?int\d+_t|int|unsigned)"


def retype_dependent_values(source: Source) -> None:
    if not (lists := {found[2] for found in source.find_in_users(_PRIMARY)}):
        return
    use = re.compile(rf"\b(?:{'|'.join(sorted(lists))})\s*<\s*(\w+)\s*,\s*(\w+)[\s.]*>")
    for found in source.find_in_users(_SPECIALIZATION):
        for type_name, value in dict.fromkeys(use.findall(found[2])):
            declared = rf"\b(?:typename|class)\s+{type_name}\s*,.*?\b({_INTEGER})[\s.]+{value}\s*(?:,|$)"
            is_used_once = len(re.findall(rf"\b{value}\b", found[2])) == 1
            if is_used_once and (parameter := re.search(declared, found[1], re.DOTALL)):
                start = found.start(1)
                source.replace(start + parameter.start(1), start + parameter.end(1), type_name)
