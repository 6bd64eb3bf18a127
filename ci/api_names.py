"""Finds the names that the emulator's headers define, for the reference page on APIs."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from opsbuild.emulator.chips import EMULATED_ARCHS
from opsbuild.emulator.home import SOURCES
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.toolkit import KERNEL_INCLUDES, arch_macros

KERNEL, HOST = SOURCES / "include/kernel", SOURCES / "include/host"
PUBLIC_NAMESPACES = {"AscendC", "Std", "matmul", "matmul_tiling", "platform_ascendc"}
NOT_NAMES = {"__attribute__", "decltype", "static_assert", "alignas", "noexcept", "sizeof", "operator"}


def preprocess(headers: list[Path], arch: int = EMULATED_ARCHS[0].number) -> str:
    folders = [*(KERNEL / name for name in KERNEL_INCLUDES), HOST]
    command = [
        *find_compiler().command,
        "-std=c++17",
        *arch_macros(arch),
        *(f"-I{folder}" for folder in folders),
    ]
    text = "".join(f'#include "{header}"\n' for header in [KERNEL / "kernel_operator.h", *headers])
    return subprocess.check_output([*command, "-E", "-x", "c++", "-"], input=text, text=True)


def declarations(
    source: Source, start: int, end: int, public: set[str] = PUBLIC_NAMESPACES
) -> Iterator[tuple[int, str, str]]:
    """The position, head and body of each declaration in the range and in its public namespaces."""
    while (stop := source.find_outside_groups(";{", start)) < end:
        after = source.after_group(stop) if source.code[stop] == "{" else stop + 1
        head = " ".join(source.code[start:stop].split())
        namespace = re.fullmatch(r'(?:inline )?namespace ?([\w:]*).*|extern "+', head)
        if namespace is None or "=" in head:
            yield stop, head, source.text[stop:after]
        elif namespace[1] is None or set(namespace[1].split("::")) <= public:
            prefix = "Std::" if head.endswith("Std") else ""
            for position, inner, body in declarations(source, stop + 1, after - 1, public):
                yield position, prefix + "\n" + inner if prefix else inner, body
        start = after


def declared_name(head: str, body: str) -> str | None:
    scope, _, head = head.rpartition("\n")
    if re.match(r"\{\s*(static_assert|[\w:]*Unsupported)\([^;]*;\s*\}$", body):
        return None
    while (shorter := re.sub(r"(?<== )\([^()]*\)|<[^<>()]*>|__attribute__ ?\(\(.*?\)\)+", "", head)) != head:
        head = shorter
    head = re.sub(r"<.*?>(?=\s+\w)", "", head) if re.match(r"template <", head) else head
    found = re.match(
        r"(?:template )?\s*(?:class |using std::|(?<=template )\s*using )\s*(\w+)", head
    ) or re.match(r"[^=(]*?\b(\w+) ?\(", head)
    return scope + found[1] if found and found[1] not in NOT_NAMES and "operator" not in head else None


def names_by_header() -> dict[str, set[str]]:
    kernel = sorted(set(KERNEL.rglob("*.h")) - set(KERNEL.glob("opsbuild_emu/**/*.h")))
    host = sorted([*HOST.glob("acl/*.h"), *HOST.glob("tiling/**/*.h")])
    found: dict[str, set[str]] = {}
    for header in kernel:
        if macros := re.findall(
            r"^#define (?!OPSBUILD|_)(\w+)\(", header.read_text(encoding="utf-8"), re.MULTILINE
        ):
            found[str(header.relative_to(KERNEL))] = set(macros)
    for root, headers in ((KERNEL, kernel), (HOST, host)):
        source = Source(preprocess(headers))
        for position, head, body in declarations(source, 0, len(source.code)):
            file = Path(source.location(position).rpartition(":")[0])
            if file in headers and (name := declared_name(head, body)):
                found.setdefault(str(file.relative_to(root)), set()).add(name)
    return found
