"""Checks on a request: who may send one, and how large its body may be."""

from __future__ import annotations

import asyncio
import base64
import hmac
import zlib
from collections.abc import AsyncIterator
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_DRAIN_SECONDS, _SILENCE_SECONDS = 30, 1


def is_loopback(host: str) -> bool:
    """Whether the host is a loopback address or `localhost`. No name is looked up, since its owner could repoint it."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(request: Request, token: str | None) -> Response | None:
    host = request.headers.get("host", "").lower()
    # A page elsewhere can point its own name at loopback, and would then count as our origin.
    if not token and not is_loopback(_host_name(host)):
        return _refuse(403, "Without a token, only requests to localhost are answered.")
    origin = request.headers.get("origin")
    follows_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
    from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link
    if from_elsewhere or (origin is not None and origin.lower().partition("://")[2] != host):
        return _refuse(403, "Requests from pages of another origin are not answered.")
    if token and not hmac.compare_digest(_given_token(request), token.encode()):
        response = _refuse(401, "Send the token as `Authorization: Bearer TOKEN`, or in a browser as the password.")
        response.headers["WWW-Authenticate"] = 'Basic realm="lineage-gate", charset="UTF-8"'
        return response
    return None


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _given_token(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() != b"basic":
        return value.strip() if scheme.lower() == b"bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""


async def read_body(request: Request, limit: int) -> bytes:
    """The body, unpacked. The limit holds for it both as sent and as unpacked, whatever length it declares."""
    too_large = HTTPException(413, f"The body is larger than {limit // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > limit:
        await discard_body(request)
        raise too_large
    body = bytearray()
    chunks = request.stream()
    try:
        async for chunk in chunks:
            body += chunk
            if len(body) > limit:
                await _drain(chunks)
                raise too_large
    except ClientDisconnect as error:
        raise HTTPException(422, "The body is cut off.") from error
    if request.headers.get("content-encoding", "").lower() != "gzip":
        return bytes(body)
    unpacker = zlib.decompressobj(wbits=31)
    try:
        unpacked = unpacker.decompress(body, limit + 1)
    except zlib.error as error:
        raise HTTPException(422, "The body is not valid gzip.") from error
    if len(unpacked) > limit:
        raise too_large
    return unpacked


async def discard_body(request: Request) -> None:
    """Reads and drops the body. Most clients send it all before they read, and would see only a reset connection."""
    if request.method in ("POST", "DELETE") and "expect" not in request.headers:
        await _drain(request.stream())


async def _drain(chunks: AsyncIterator[bytes]) -> None:
    with suppress(TimeoutError, ClientDisconnect, StopAsyncIteration):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while True:
                await asyncio.wait_for(anext(chunks), _SILENCE_SECONDS)
