"""Entry points: each `__global__` function gets a first statement that tells a launch about it."""

import re
from typing import NamedTuple

from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.simt import is_all_simt

VECTOR, CUBE = "{0, 1}", "{1, 0}"
INFERRED = "::opsbuild::emu::InferredCoreRatio()"
TASK_TYPES = {
    "KERNEL_TYPE_AIV_ONLY": VECTOR,
    "KERNEL_TYPE_MIX_AIV_1_0": VECTOR,
    "KERNEL_TYPE_AIC_ONLY": CUBE,
    "KERNEL_TYPE_MIX_AIC_1_0": CUBE,
    "KERNEL_TYPE_MIX_AIC_1_1": "{1, 1}",
    "KERNEL_TYPE_MIX_AIC_1_2": "{1, 2}",
}
MIXES = {"0,1": VECTOR, "1,0": CUBE, "1,1": "{1, 1}", "1,2": "{1, 2}"}

_KEYWORD = re.compile(
    r"__(global|vector|cube|aicpu|kfc_workspace)__\b|__(mix|schedmode|task_type)__\s*(?=\()"
    r"|__attribute__\s*\(\(\s*(ai[cv])\s*\)\)|\[\[\s*bisheng::core_ratio\s*\(([^()]*)\)\s*\]\]"
)
_NAMED = re.compile(r"(?!const \w+$)(.*[ *&>])(\w+)")
_GLOBAL = re.compile(r"\b__global__\b")
_C_LINKAGE = re.compile(r'\bextern\s*"C"')
_NOT_NAMES = {"__mix__", "__schedmode__", "__attribute__", "alignas", "decltype"}


class Keyword(NamedTuple):
    name: str
    start: int
    end: int
    argument: str


class Kernel(NamedTuple):
    name: str
    ratio: str
    is_template: bool
    # Each one's type and name. An unnamed one has the name "".
    parameters: list[tuple[str, str]]
    # After the body, or 0 for a declaration.
    end: int


def drop_c_linkage(source: Source) -> None:
    """A device has no C library, so a kernel may be called floor or abs. Here it must overload those."""
    for entry in source.find_in_users(_GLOBAL):
        start = source.statement_start(entry.start())
        head = source.code[start : source.find_outside_groups("(", entry.end())]
        if linkage := _C_LINKAGE.search(source.text, start, start + len(head)):
            source.replace(*linkage.span(), 'extern "C++"')
        elif not re.search(r"\b(static|extern|template)\b", head):
            source.insert(start + len(head) - len(head.lstrip()), 'extern "C++" ')


def describe_kernels(source: Source, auto_sync: bool, workspace_from_end: int = 0) -> list[Kernel]:
    """Removes the keywords that describe entry points, other than `__global__`, and returns the entry points.

    Older projects give the workspace by its place among the last parameters, and get the user's part of it.
    """
    keywords = _find_keywords(source)
    kernels, all_simt = [], is_all_simt(source)
    for entry in (keyword for keyword in keywords if keyword.name == "global"):
        start = source.statement_start(entry.start)
        body = source.find_outside_groups(";{", entry.end)
        end = source.after_group(body) if source.code[body : body + 1] == "{" else 0
        own = [keyword for keyword in keywords if start <= keyword.start < (end or body)]
        name, parameters, workspace = _read_declarator(source, entry, body)
        is_template = re.search(r"\btemplate\b", source.code[start:body]) is not None
        kernels.append(Kernel(name, VECTOR if all_simt else _ratio(own), is_template, parameters, end))
        if not end:
            continue
        is_users_part = bool(workspace) and _has_matmul_client(source)
        if 0 < workspace_from_end <= len(parameters) and parameters[-workspace_from_end][1]:
            workspace, is_users_part = parameters[-workspace_from_end][1], True
        skip = (
            f" if ({workspace}) {workspace} += ::opsbuild::emu::kSystemWorkspaceBytes;"
            if is_users_part
            else ""
        )
        facts = (
            f"__func__, {_cores(kernels[-1].ratio, own)}, {workspace or 'nullptr'}, {str(auto_sync).lower()}"
        )
        # Each thread comes this way.
        on_host = "::opsbuild::emu::runningCore == nullptr && " if all_simt else ""
        source.insert(
            body + 1, f" if ({on_host}::opsbuild::emu::DescribeKernel({facts})) {{ return; }}{skip}"
        )
    for keyword in keywords:
        if keyword.name != "global":
            source.replace(keyword.start, keyword.end)
    return kernels


def _find_keywords(source: Source) -> list[Keyword]:
    keywords = []
    for found in _KEYWORD.finditer(source.code):
        if found[3]:
            keywords.append(Keyword("cube" if found[3] == "aic" else "vector", *found.span(), ""))
        elif found[4]:
            keywords.append(Keyword("mix", *found.span(), "".join(found[4].split())))
        elif not source.word_before(found.start()):
            end = source.after_group(found.end()) if found[2] else found.end()
            argument = "".join(source.code[found.end() + 1 : end - 1].split())
            keywords.append(Keyword(found[1] or found[2], found.start(), end, argument))
    return keywords


def _ratio(keywords: list[Keyword]) -> str:
    for keyword in keywords:
        if keyword.name == "aicpu":
            raise SourceError(keyword.start, "opsbuild-unsupported: __aicpu__ outside a kernel program")
    for keyword in keywords:
        if keyword.name in ("vector", "cube"):
            return VECTOR if keyword.name == "vector" else CUBE
        if keyword.name == "mix":
            if keyword.argument not in MIXES:
                raise SourceError(keyword.start, "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)")
            return MIXES[keyword.argument]
        if keyword.name == "task_type":
            task_type = keyword.argument.rpartition("::")[2]
            if task_type not in TASK_TYPES:
                raise SourceError(
                    keyword.start, f"this architecture's kernel types are {', '.join(TASK_TYPES)}"
                )
            return TASK_TYPES[task_type]
    return INFERRED


def _cores(ratio: str, keywords: list[Keyword]) -> str:
    """The ratio, with what else the keywords say of how the kernel gets its cores."""
    for keyword in keywords:
        if keyword.name in ("vector", "cube") or keyword.argument.endswith("_ONLY"):
            ratio = f"::opsbuild::emu::Unmixed({ratio})"
        elif keyword.name == "schedmode":
            ratio = f"::opsbuild::emu::Scheduled({ratio}, {keyword.argument})"
    return ratio


def _has_matmul_client(source: Source) -> bool:
    """Only then does CANN keep the start of a __kfc_workspace__ parameter for itself."""
    return "detail::Enrolment(" in source.code and "using Matmul = MatmulClient<" in source.code


def _read_declarator(source: Source, entry: Keyword, body: int) -> tuple[str, list[tuple[str, str]], str]:
    """The kernel's name, its parameters, and the name of the one marked __kfc_workspace__."""
    opening = source.find_outside_groups("(", entry.end)
    while opening < body and source.word_before(source.skip_back(opening)) in _NOT_NAMES:
        opening = source.find_outside_groups("(", source.after_group(opening))
    if opening >= body:
        raise SourceError(entry.start, "__global__ marks functions only")
    parameters, workspace = [], ""
    for start, end in source.split_list(opening + 1, source.after_group(opening) - 1):
        marked = source.code[start:end].partition("=")[0]
        text = " ".join(marked.replace("__kfc_workspace__", "").split())
        named = _NAMED.fullmatch(text)
        if text not in ("", "void"):
            parameters.append((named[1].strip(), named[2]) if named else (text, ""))
        if named and "__kfc_workspace__" in marked:
            workspace = named[2]
    return source.word_before(source.skip_back(opening)), parameters, workspace
