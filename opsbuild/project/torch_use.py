"""Tells which projects and scripts need torch_npu."""

import re
from pathlib import Path

from opsbuild.project.discovery import cmake_text, read_source

_USES_NPU = re.compile(r"""^[^#\n]*(?:\btorch_npu\b|\.npu\b|["']npu(?::|["']))""", re.MULTILINE)


def finds_torch_npu(cmake_folder: Path) -> bool:
    return "torch_npu" in cmake_text(cmake_folder).lower()


def uses_npu(script: Path) -> bool:
    """Importing torch is enough to load torch_npu, so a script need not name it."""
    text = read_source(script) if script.suffix == ".py" and script.is_file() else ""
    return "torch" in text and bool(_USES_NPU.search(text))
