"""Other spellings that CANN's compiler has for keywords and types, turned into those of keywords.h."""

import re

from opsbuild.emulator.tools.driver.scanning import Source

# A subscript is followed by an operator, and these by the rest of a declaration or of a lambda.
_BRACKETED = re.compile(
    r"\[\s*(?:(host\s*,\s*aicore|aicore\s*,\s*host|aicore|host)\s*\](?=\s*(?:[A-Za-z_~{]|\[\[|::))"
    r"|(?<=\) \[)(aicore)\](?=\s*->)|\[\s*(block_local|workgroup_local)\s*\]\])"
)
_RESERVED = re.compile(r"__(?<!\w__)(?:attribute__\s*\(\(\s*cce_(aicore|host|kernel)\s*\)\)|(fp16|bf16)\b)")
_USUAL = {
    "aicore": "__aicore__",
    "host": "__host__",
    "kernel": "__global__",
    "block_local": "thread_local",
    "workgroup_local": "thread_local",
    "fp16": "::half",
    "bf16": "::bfloat16_t",
}


def respell(source: Source) -> None:
    # A user's definition of __aicore__ reaches into the toolkit's headers. The host's have their __fp16.
    for found in (*_BRACKETED.finditer(source.code), *source.find_in_users(_RESERVED)):
        source.replace(*found.span(), f" {_USUAL.get(found[found.lastindex or 0], '__host_aicore__')} ")
