"""Floats of 4 bits. An array has a byte for each, and a device keeps two in a byte, low half first."""

PACKED = ("float4_e2m1", "float4_e1m2")
_LOW = bytes(byte & 0xF for byte in range(256))
_HIGH = bytes(byte >> 4 for byte in range(256))
_RAISED = bytes(byte << 4 & 0xF0 for byte in range(256))


def pack(codes: bytes) -> bytes:
    low, high = codes[::2].translate(_LOW), codes[1::2].translate(_RAISED)
    return (int.from_bytes(low, "little") | int.from_bytes(high, "little")).to_bytes(len(low), "little")


def unpack(pairs: bytes, count: int) -> bytes:
    codes = bytearray(2 * len(pairs))
    codes[::2], codes[1::2] = pairs.translate(_LOW), pairs.translate(_HIGH)
    return bytes(codes[:count])
