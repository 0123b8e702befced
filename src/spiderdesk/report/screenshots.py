"""Whether two stored screenshots show the same picture. The compressor may give one picture different bytes."""

import os
from pathlib import Path


def same_picture(first: Path, second: Path) -> bool:
    """A damaged file is like no other."""
    from PIL import Image

    try:
        (our_form, our_sum), (their_form, their_sum) = _form_and_checksum(first), _form_and_checksum(second)
        # Most screens differ, and decoding them all would add minutes to the report of a run.
        if our_form == their_form and our_sum != their_sum:
            return False
        if first.read_bytes() == second.read_bytes():
            return True
        with Image.open(first, formats=["PNG"]) as ours, Image.open(second, formats=["PNG"]) as theirs:
            return ours.size == theirs.size and ours.convert("RGB").tobytes() == theirs.convert("RGB").tobytes()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False


def _form_and_checksum(path: Path) -> tuple[bytes, bytes]:
    """The PNG's header with zlib's, and zlib's checksum of the rows, which ends the last chunk of data."""
    with open(path, "rb", buffering=0) as file:
        head = file.read(43)
        file.seek(-20, os.SEEK_END)
        # The four bytes that are left out are the compressed size.
        return head[:33] + head[37:], file.read(4)
