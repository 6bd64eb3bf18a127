"""CANN's library files, which stand for the emulator's components."""

from collections.abc import Mapping
from pathlib import Path

from opsbuild.emulator.selfbuild.components import BASE_LIBRARY, Component, with_needs

# Projects name these whether or not they call into them, so each resolves even if no component answers to it.
SHARED = """
    acl_mdl acl_op_executor
    acl_op_compiler acl_prof acl_rt acl_rtc acl_tdt_channel alog ascend_dump ascend_hal ascend_protobuf
    ascend_trace ascendalog ascendcl c_sec error_manager exe_graph ge_common ge_common_base ge_compiler
    ge_executor ge_runner gert graph graph_base hccl hccl_fwk hcomm lowering metadef mmpa msprofiler nnopbase
    npu_drv_camodel opapi opapi_cv opapi_math opapi_nn opapi_transformer opp_registry ops_base platform
    profapi register runtime runtime_camodel slog unified_dlog
"""

# CANN has these only as archives, so nothing loads them, and each can be a linker script.
ARCHIVES = ("ascendc_runtime", "rt2_registry", "tiling_api")

# Libraries of AI CPU kernels link these. They are empty, as the emulator's headers hold it all.
EMPTY_ARCHIVES = (
    *("aicpu_context", "aicpu_context_host", "aicpu_nodedef_host"),
    *("base_ascend_protobuf", "host_ascend_protobuf"),
)


def library_links(components: Mapping[str, Component], built: set[str], processor: str) -> dict[str, str]:
    """Each shared library is a link to a component's, which `dlopen` can load and binaries record."""
    # Binaries of earlier releases ask for each part of the base library by its own name.
    files = {
        f"libopsbuild_{c.name}.so": c.file for c in components.values() if c.name in built and not c.program
    }
    for name in {*SHARED.split(), *(name for c in components.values() for name in c.link_names)} - {
        *ARCHIVES
    }:
        files[f"lib{name}.so"] = _answering(name, components, built)[0]
    # CANN keeps stubs in these for linking only. Here a program that loads one gets the library.
    folders = ("lib64", "lib64/stub", f"lib64/stub/linux/{processor}")
    links = {f"{folder}/{name}": file for folder in folders for name, file in files.items()}
    links[f"lib64/stub/{processor}"] = folders[-1]
    return {link: file for link, file in links.items() if link != file}


def archives(home: Path, components: Mapping[str, Component], built: set[str]) -> dict[str, str]:
    """Their paths and texts. A binary records only the components that it uses."""
    texts = {f"lib64/lib{name}.a": "!<arch>\n" for name in EMPTY_ARCHIVES}
    for name in ARCHIVES:
        inputs = "".join(
            f'INPUT(AS_NEEDED("{home / file}"))\n' for file in _answering(name, components, built)
        )
        texts[f"lib64/lib{name}.a"] = f"/* The opsbuild emulator's lib{name}. */\n{inputs}"
    return texts


def _answering(name: str, components: Mapping[str, Component], built: set[str]) -> list[str]:
    """The libraries behind a link name, each before those that it needs."""
    named = with_needs((c.name for c in components.values() if name in c.link_names), components)
    return [*(c.file for c in reversed(named) if c.on_demand and c.name in built), BASE_LIBRARY]
