"""One of the greedy client's players or spectators. It throws away all that it is not waiting for."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import trio

from moguls.loadtest.greedy.context import CONNECTION_RATE, RETRY_S, Greed
from moguls.loadtest.greedy.link import Interrupted, Link
from moguls.loadtest.net.connection import upgrade_request
from moguls.loadtest.sign_in import new_subject
from moguls.protocol import frames
from moguls.protocol.codec import CBOR
from moguls.protocol.errors import CloseCode, ErrorCode

Message = dict[str, Any]

_ERROR_MARK = CBOR.encode({"type": "error"})[1:]
_NAME_CHARS = 40
_TRY_AGAIN = {ErrorCode.RATE_LIMITED, ErrorCode.UNAVAILABLE, ErrorCode.OVERLOADED, ErrorCode.TOO_MANY_TABLES}


def frame_of(message: object) -> bytes:
    return frames.from_client(frames.BINARY, CBOR.encode(message))


class Client:
    """It stays the same player from one connection to the next. One task at a time may use it.

    A `deaf` one reads only while it waits for an answer. Its methods raise Interrupted.
    """

    def __init__(self, greed: Greed, number: int = 0, deaf: bool = False) -> None:
        self.greed = greed
        self.player = ""
        self.token: str | None = None
        self.table: str | None = None
        self._name = chr(0x1F400 + number % 60) * _NAME_CHARS  # Each takes four bytes.
        self._subject = new_subject()
        self._deaf = deaf
        self._link: Link | None = None
        self._unread = b""
        self._ending: Interrupted | None = None
        self._waiting = False
        self._ref = 0
        self._paces = greed.new_paces(CONNECTION_RATE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Gives up its seat, if the server still reads."""
        if self._link is not None:
            with suppress(Interrupted):
                self._link.send_nowait(frames.from_client(frames.CLOSE, CloseCode.NORMAL.to_bytes(2)))
        self.drop()

    @property
    def is_connected(self) -> bool:
        return self._link is not None and self._ending is None

    def drop(self) -> None:
        self.greed.readers.discard(self.skip_unread)
        if self._link is not None:
            self._link.close()
        self._link = None

    async def open(self) -> None:
        """A new WebSocket, in place of any earlier one."""
        self.drop()
        self._link = link = Link(self.greed.address, small_buffer=self._deaf)
        self._ending, self._paces = Interrupted("connection lost"), self.greed.new_paces(CONNECTION_RATE)
        await link.connect()
        await link.send(upgrade_request(self.greed.address, CBOR.subprotocol))
        self.greed.done["handshakes"] += 1
        answer = b""
        while b"\r\n\r\n" not in answer:
            answer += await link.receive()
        if (status := answer[9:12].decode("latin-1")) != "101":
            self.drop()
            raise Interrupted(f"HTTP {status}")
        self._unread, self._ending = answer.partition(b"\r\n\r\n")[2], None
        if not self._deaf:
            self.greed.readers.add(self.skip_unread)

    async def greet(self, as_newcomer: bool = False) -> bool:
        """False if the server turned it down."""
        if as_newcomer:
            self.token, self._subject = None, new_subject()
        if self.greed.sign_in:
            self.token = self.greed.sign_in.token(self._subject)
        await self.send(frame_of({"type": "hello", "name": self._name, "token": self.token or ""}))
        answer = (await self.until(lambda message: message["type"] in ("welcome", "error", "moved")))[-1]
        if answer["type"] == "welcome":
            self.player, self.token, self.table = answer["player"], answer["token"], answer.get("table")
        elif answer.get("code") != ErrorCode.RATE_LIMITED:
            self.token = None
        return bool(answer["type"] == "welcome")

    async def connect(self) -> None:
        """Opens and greets, however many tries that takes."""

        async def attempt() -> None:
            await self.open()
            while not await self.greet():  # noqa: ASYNC110
                await trio.sleep(RETRY_S)

        await self.greed.keep_trying(attempt)

    async def make_free(self) -> None:
        """Connected, and at no table."""
        if not self.is_connected:
            await self.connect()
        if self.table is not None:
            self.table = None
            await self.ask({"type": "leave"}, harmless=ErrorCode.NOT_AT_A_TABLE)

    async def send(self, frame: bytes, explain: bool = False) -> None:
        """One message, as soon as the rates of the connection and of the address allow."""
        await self._paces[explain].wait()
        await self.greed.paces[explain].wait()
        try:
            await self._open_link().send(frame)
        except Interrupted as ending:
            self._ending = ending
            raise
        self.greed.done["messages"] += 1

    async def ask(self, message: Message, harmless: str | None = None) -> dict[str, Message]:
        """Has it carried out, and gives the last message of each type that came meanwhile."""
        while True:
            self._ref += 1
            await self.send(frame_of(message | {"ref": self._ref}))
            heard = await self.until(lambda answer: answer.get("ref") == self._ref)
            code = heard[-1].get("code", heard[-1]["type"])
            if code in ("ok", harmless):
                return {each["type"]: each for each in heard}
            if code not in _TRY_AGAIN:
                raise Interrupted(f"`{message['type']}` failed")
            await trio.sleep(RETRY_S)

    async def until(self, is_answer: Callable[[Message], bool]) -> list[Message]:
        """The messages up to the answer. Call it straight after the send, or the answer may be gone."""
        heard = []
        self._waiting = True
        try:
            while True:
                for payload in self._take(await self._open_link().receive()):
                    heard.append(CBOR.load(payload))
                    if is_answer(heard[-1]):
                        return heard
        except Interrupted as ending:
            self._ending = ending
            raise
        finally:
            self._waiting = False

    async def idle(self, while_: Callable[[], bool] = lambda: True) -> None:
        while while_():
            self._open_link()
            await trio.sleep(RETRY_S)

    def _open_link(self) -> Link:
        if self._link is None or self._ending is not None:
            raise Interrupted(str(self._ending or "connection lost"))
        return self._link

    def skip_unread(self) -> None:
        try:
            while not self._waiting and (data := self._open_link().receive_nowait()):
                self._take(data)
        except Interrupted as ending:
            self._ending = ending
            self.greed.readers.discard(self.skip_unread)

    def _take(self, data: bytes) -> list[bytes]:
        """The messages that `data` completes. The server never splits one into fragments."""
        self.greed.done["bytes_received"] += len(data)
        whole, self._unread = frames.split(self._unread + data)
        payloads = []
        for first_byte, payload in whole:
            if (opcode := first_byte & frames.OPCODE) == frames.BINARY:
                payloads.append(payload)
                if payload.startswith(_ERROR_MARK, 1):
                    self.greed.refusals[CBOR.load(payload)["code"]] += 1
            elif opcode == frames.PING:
                self._open_link().send_nowait(frames.from_client(frames.PONG, payload))
            elif opcode == frames.CLOSE:
                raise Interrupted(f"close {int.from_bytes(payload[:2])}")
        return payloads
