"""An episode's log: the agent's stderr, its stray lines, and our notes."""

_USUAL_BYTES = 64 * 1024


class Log:
    """Keeps the start and the end, which is where the cause of a failure is."""

    def __init__(self, kept: int = _USUAL_BYTES) -> None:
        self._tail_bytes = kept // 2
        self._head_bytes = kept - self._tail_bytes
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0

    def write(self, data: bytes) -> None:
        room = self._head_bytes - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        excess = max(0, len(self._tail) - self._tail_bytes)
        del self._tail[:excess]
        self._dropped += excess

    def note(self, text: str) -> None:
        at_line_start = (self._tail or self._head or b"\n").endswith(b"\n")
        self.write(b"%s[worldboard] %s\n" % (b"" if at_line_start else b"\n", text.encode()))

    def __bytes__(self) -> bytes:
        gap = b"\n[worldboard] %d bytes left out.\n" % self._dropped if self._dropped else b""
        return bytes(self._head + gap + self._tail)
