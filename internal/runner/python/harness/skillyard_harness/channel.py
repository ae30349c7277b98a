"""A call's own line to the gateway. A frame is a kind byte, a four-byte length and a body."""

import os

SETUP, READY, INPUT, VERDICT, DATA = b"s", b"r", b"i", b"v", b"d"


class Channel:
    def __init__(self, fd: int) -> None:
        os.set_blocking(fd, True)
        self.fd = fd

    def send(self, kind: bytes, body: bytes = b"") -> None:
        unsent = memoryview(kind + len(body).to_bytes(4, "big") + body)
        while unsent:
            unsent = unsent[os.write(self.fd, unsent):]

    def receive(self, kind: bytes) -> bytearray:
        header = self.read(5)
        if header[:1] != kind:
            raise ConnectionError(f"expected a frame of kind {kind!r}, not {header[:1]!r}")
        return self.read(int.from_bytes(header[1:], "big"))

    def read(self, size: int) -> bytearray:
        body = bytearray(size)
        unread = memoryview(body)
        while unread:
            count = os.readv(self.fd, [unread])
            if count == 0:
                raise EOFError("the gateway hung up")
            unread = unread[count:]
        return body
