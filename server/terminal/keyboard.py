"""Lines from standard input, which a task can wait for and give up on without losing one."""

import os
import sys

import trio

from moguls.engine.unsafe_text import printable
from moguls.server.terminal.pasted import unmarked

_MAX_LINE_BYTES = 4096


class Quit(Exception):
    """The player is done: they said so, or their input has ended."""


class Keyboard:
    def __init__(self) -> None:
        self.is_live = os.isatty(0)
        self._send, self._lines = trio.open_memory_channel[str](0)

    async def line(self) -> str:
        try:
            return await self._lines.receive()
        except trio.EndOfChannel:
            raise Quit from None

    async def read_all(self) -> None:
        """Run this in the background."""
        encoding = sys.stdin.encoding if self.is_live else "utf-8"
        rest = b""
        async with self._send:
            while chunk := await trio.to_thread.run_sync(_read, abandon_on_cancel=True):
                *lines, rest = (rest + chunk).split(b"\n")
                rest = rest[:_MAX_LINE_BYTES]
                for line in lines:
                    await self._send.send(_clean(line, encoding))
            if rest:
                await self._send.send(_clean(rest, encoding))


def _read() -> bytes:
    # Not `sys.stdin`: Python aborts at exit if a thread is still blocked inside its buffer.
    # Nor `os.read`, which gets a Windows console's text in its old code page.
    try:
        with open(0, "rb", buffering=0, closefd=False) as typed:
            return typed.read(_MAX_LINE_BYTES) or b""
    except OSError:
        return b""


def _clean(line: bytes, encoding: str) -> str:
    text = line[:_MAX_LINE_BYTES].decode(encoding, "replace")
    return printable(" ".join(unmarked(text).split()))
