"""GCC 12 crashes where a template passes its own local static to another: `LoadData<float, kConfig>(...)`."""

import re

from opsbuild.emulator.tools.driver.scanning import Source

CRASH = "internal compiler error: in tsubst,"
_CONSTANT = re.compile(r"\b(?:static\s+constexpr|constexpr\s+static)\s+((?:\w*::)*[A-Z]\w*)\s+(\w+)\s*[={]")


def defer_local_statics(source: Source) -> None:
    """With a local class in the constant's type, the call depends on the template's arguments, and waits."""
    for found in source.find_in_users(_CONSTANT):
        scope_end = source.find_outside_groups("}", found.start())
        if re.compile(rf"[<,]\s*{found[2]}\s*[,>]").search(source.code, found.end(), scope_end):
            local = f"struct OpsbuildLocal{found.start()}"
            source.replace(*found.span(1), f"::std::conditional_t<true, {found[1]}, {local}>")
