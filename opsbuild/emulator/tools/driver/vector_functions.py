"""A __simd_vf__ function may be called like any other, so its body must open the vector function."""

import re

from opsbuild.emulator.tools.driver.scanning import Source

_KEYWORD = re.compile(r"__simd_vf__\b")
# The variable of __VEC_SCOPE__, which only a chip with vector registers has.
_VARIABLE = "opsbuildVectorScope"
_ENTRY = f"{{ const ::opsbuild::emu::reg::Scope {_VARIABLE}; if (!{_VARIABLE}.runs) return;"


def open_vector_scopes(source: Source) -> None:
    if _VARIABLE not in source.code:
        return
    for keyword in source.find_in_users(_KEYWORD):
        body = source.find_outside_groups(";{", keyword.end())
        if source.code[body : body + 1] == "{":
            source.replace(body, body + 1, _ENTRY)
