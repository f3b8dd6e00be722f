"""Enough of Xet's two upload formats to put a file together again: xorbs hold chunks, and shards list them."""

import struct

import pyarrow

_RECORD = 48
_BOOKEND = b"\xff" * 32
_HAS_VERIFICATION, _HAS_METADATA = 1 << 31, 1 << 30
_UNCOMPRESSED, _GROUPED = 0, 2


def _ungrouped(data):
    """Floats compress better with every fourth byte side by side."""
    whole, start = bytearray(len(data)), 0
    for offset in range(4):
        end = start + len(range(offset, len(data), 4))
        whole[offset::4], start = data[start:end], end
    return bytes(whole)


def chunks_of(xorb):
    chunks, at = [], 0
    while xorb[at : at + 1] == b"\0":  # The chunk format's version; a footer starts otherwise.
        packed, size = (int.from_bytes(xorb[start : start + 3], "little") for start in (at + 1, at + 5))
        scheme, data = xorb[at + 4], xorb[at + 8 : at + 8 + packed]
        if scheme != _UNCOMPRESSED:
            data = pyarrow.decompress(data, size, "lz4", asbytes=True)
        chunks.append(_ungrouped(data) if scheme == _GROUPED else data)
        at += 8 + packed
    return chunks


def files_of(shard, xorbs):
    at = _RECORD
    while not shard.startswith(_BOOKEND, at):
        flags, count = struct.unpack_from("<II", shard, at + 32)
        chunks = []
        for entry in range(1, count + 1):
            *words, _, _, first, end = struct.unpack_from("<4Q4I", shard, at + entry * _RECORD)
            chunks += xorbs["".join(f"{word:016x}" for word in words)][first:end]
        yield b"".join(chunks)
        at += _RECORD * (1 + count + count * bool(flags & _HAS_VERIFICATION) + bool(flags & _HAS_METADATA))
