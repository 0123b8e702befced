"""The least that a sandbox can start on, so that a host can be tried before it has any layer."""

import struct

_START, _HEADERS = 0x400000, 64 + 56
# x86-64 for exit(0). Any program of the host's would need its libraries too.
_CODE = bytes.fromhex("b83c000000 31ff 0f05")
_SIZE = _HEADERS + len(_CODE)

PATH = "/trial"
PROGRAM = (
    struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 2, 62, 1, _START + _HEADERS, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    + struct.pack("<II6Q", 1, 5, 0, _START, _START, _SIZE, _SIZE, 0x1000)
    + _CODE
)
"""An ELF file with one segment."""
