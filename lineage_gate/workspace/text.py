"""Bytes to text."""

from __future__ import annotations

# Latin-1 is for a file with one of the five bytes that Windows-1252 leaves undefined, so that any bytes can be read.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode(data: bytes) -> str:
    """Text with `\\n` line ends, in the encoding that a byte order mark names, else in UTF-8, else in Windows-1252."""
    from charset_normalizer import from_bytes

    # With no sample to judge (`chunk_size`), the first encoding that fits wins, however odd the text looks.
    text = str(from_bytes(data, chunk_size=0, steps=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best())
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
