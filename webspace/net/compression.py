"""Decompress a body a bounded piece at a time. httpx's own decoders would inflate a bomb all at once."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Iterator

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint

_CHUNK_BYTES = 256 * 1024
_MAX_CODINGS = 4
_GZIP_MAGIC = b"\x1f\x8b"
_INVALID = "is not validly compressed"
_CUT_SHORT = "ended before its compressed data did"


def decompressed(chunks: Iterator[bytes], content_encoding: str) -> Iterator[bytes]:
    """Only gzip and deflate are asked for, but some servers send the others anyway."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()[:_MAX_CODINGS]):
        if coding in ("gzip", "x-gzip", "deflate"):
            chunks = inflate(chunks)
        elif coding == "br":
            chunks = _from_brotli(chunks)
        elif coding == "zstd":
            chunks = _from_zstd(chunks)
        elif coding == "compress":
            raise _unreadable("uses the obsolete `compress` coding")
    return chunks


def inflate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress gzip, zlib or bare deflate data."""
    inflater = None
    pending = b""
    try:
        for chunk in chunks:
            pending += chunk
            while pending:
                if inflater is None or inflater.eof:
                    if len(pending) < 2:
                        break
                    if inflater is not None and not pending.startswith(_GZIP_MAGIC):
                        return  # padding after the last member
                    has_header = pending.startswith(_GZIP_MAGIC) or int.from_bytes(pending[:2]) % 31 == 0
                    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
                yield inflater.decompress(pending, _CHUNK_BYTES)
                pending = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        if inflater is not None and not inflater.eof:
            yield inflater.flush()
    except zlib.error:
        raise _unreadable(_INVALID) from None
    if inflater is not None and not inflater.eof:
        raise _unreadable(_CUT_SHORT)


def _from_brotli(chunks: Iterator[bytes]) -> Iterator[bytes]:
    import brotli

    decoder, has_begun = brotli.Decompressor(), False
    try:
        for chunk in filter(None, chunks):
            has_begun = True
            while piece := decoder.process(chunk, output_buffer_limit=_CHUNK_BYTES):
                yield piece
                chunk = b""
    except brotli.error:
        raise _unreadable(_INVALID) from None
    if has_begun and not decoder.is_finished():
        raise _unreadable(_CUT_SHORT)


def _from_zstd(chunks: Iterator[bytes]) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    decoder = None
    try:
        for chunk in chunks:
            while chunk or (decoder and not (decoder.eof or decoder.needs_input)):
                if decoder is None or decoder.eof:
                    decoder = zstd.ZstdDecompressor()
                yield decoder.decompress(chunk, _CHUNK_BYTES)
                chunk = decoder.unused_data if decoder.eof else b""
    except zstd.ZstdError:
        raise _unreadable(_INVALID) from None
    if decoder and not decoder.eof:
        raise _unreadable(_CUT_SHORT)


def _unreadable(why: str) -> WebspaceError:
    return WebspaceError(
        "network_error", f"The response {why}.", Hint("Try again, or use ", Command("browse"), ".")
    )
