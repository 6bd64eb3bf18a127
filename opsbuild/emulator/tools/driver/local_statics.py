"""GCC 12 crashes where a template passes a static of its own to another: `LoadData<float, kConfig>(...)`."""

import re

from opsbuild.emulator.tools.driver.scanning import Source

CRASH = "internal compiler error: "
_CONSTANT = re.compile(
    r"\b(?:inline\s+)?(?:static\s+(?:inline\s+)?constexpr|constexpr\s+(?:inline\s+)?static)\s+(?:const\s+)?"
    r"((?:\w*::)*[A-Z]\w*)\s+(\w+)\s*[={]"
)


def defer_local_statics(source: Source) -> None:
    """With a class of its own scope in the constant's type, the call depends on the template's arguments.

    The constant may be a local, or a member, which functions above it or outside its class use.
    """
    for found in source.find_in_users(_CONSTANT):
        starts_statement = source.code[source.skip_back(found.start()) - 1] in ";{}:"
        if starts_statement and re.compile(rf"[<,:]\s*{found[2]}\s*[,>]").search(source.code):
            local = f"OpsbuildLocal{found.start()}"
            source.insert(found.start(), f"struct {local}; ")
            source.replace(*found.span(1), f"::std::conditional_t<true, {found[1]}, {local}>")
