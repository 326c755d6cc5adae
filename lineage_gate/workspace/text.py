"""Bytes to text, for files as people really save them."""

from __future__ import annotations

import codecs
from contextlib import suppress

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    """Text with `\\n` line ends. What is not valid in the encoding that it announces is read as Windows-1252."""
    try:
        text = data.decode(encoding := _encoding(data))
        if encoding == "utf-16" and text.startswith("{"):
            text = _before_redirection(text)
    except UnicodeDecodeError:
        # Five bytes have no meaning there; escaping keeps them distinct, so that an edit to them still shows.
        text = data.decode("cp1252", "backslashreplace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _before_redirection(text: str) -> str:
    """Windows PowerShell's `>` takes a program's UTF-8 for the console's code page, so that `ö` arrives as `├╢`."""
    for code_page in ("cp437", "cp850"):
        with suppress(UnicodeError):
            return text.encode(code_page).decode("utf-8")
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Our inputs open with ASCII, which UTF-16 pads with a zero byte.
    if data[1:2] == data[3:4] == b"\0" and data[:1] != b"\0":
        return "utf-16-le"
    if data[:1] == data[2:3] == b"\0" and data[1:2] != b"\0":
        return "utf-16-be"
    return "utf-8"
