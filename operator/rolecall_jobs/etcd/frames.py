"""Joins the DATA frames that arrive on an HTTP/2 connection.

etcd sends a snapshot of 1 GiB as 100,000 frames, whatever size the client allows, and h2's cost is for each frame.
"""

import struct

_HEADER = struct.Struct(">IBI")  # 24 bits of length and 8 of type, then the flags, then the stream
_DATA = 0


class Joiner:
    def __init__(self) -> None:
        self._rest = b""  # the start of a frame

    def joined(self, incoming: bytes) -> bytes:
        """Returns the frames that `incoming` completes. Adjacent DATA frames of a stream, without flags, become one."""
        data, start = memoryview(self._rest + incoming), 0
        parts: list[bytes | memoryview] = []
        open_stream, header_at, total = None, 0, 0
        while start + _HEADER.size <= len(data):
            length_and_type, flags, stream = _HEADER.unpack_from(data, start)
            length, kind = divmod(length_and_type, 256)
            if (end := start + _HEADER.size + length) > len(data):
                break
            if kind != _DATA or flags:
                parts.append(data[start:end])
                open_stream = None
            else:
                if stream != open_stream:
                    open_stream, header_at, total = stream, len(parts), 0
                    parts.append(b"")
                total += length
                parts[header_at] = _HEADER.pack(total << 8 | _DATA, 0, stream)
                parts.append(data[start + _HEADER.size : end])
            start = end
        self._rest = bytes(data[start:])
        return b"".join(parts)
