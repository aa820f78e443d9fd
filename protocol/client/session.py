"""What outlives a link: the view, the queue of requests, and the loop that dials again."""

from collections import deque
from collections.abc import Callable
from urllib.parse import urljoin

import trio
from msgspec.structs import replace

from moguls.protocol import client_messages as ask
from moguls.protocol.client.conversation import Conversation, backoff_s
from moguls.protocol.client.errors import Disconnected, Refusal
from moguls.protocol.client.link import Link, LinkLost, check_url, open_link
from moguls.protocol.client.requests import Request, compose
from moguls.protocol.client.view import View
from moguls.protocol.codec import BadMessage, Codec
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import ServerMessage, Welcome

Listener = Callable[[ServerMessage], object]

# Saying the same again would only be refused again.
_OUR_FAULT = (CloseCode.PROTOCOL_ERROR, CloseCode.WRONG_FRAME_TYPE, CloseCode.BAD_TEXT, CloseCode.TOO_BIG)
_FINAL_REFUSALS = (ErrorCode.BAD_TOKEN, ErrorCode.SIGN_IN_REQUIRED, ErrorCode.BAD_MESSAGE)


class _ListenerFailed(Exception):
    """Carries a listener's exception past the code that would take an OSError for a lost link."""


class Session:
    def __init__(self, url: str, hello: ask.Hello, codec: Codec, listener: Listener | None) -> None:
        self.view = View()
        self.hello = hello
        self.online = False
        self._home = url
        self._codec = codec
        self._listener = listener
        self._link: Link | None = None
        self._requests: deque[Request] = deque()
        self._changed = trio.Event()
        self._failures = 0  # Links lost since one was last of use.
        self._end: Exception | None = None

    async def wait_until(self, condition: Callable[[], object]) -> None:
        await trio.lowlevel.checkpoint()
        while not condition():
            if self._end:
                raise self._end
            await self._changed.wait()

    async def request(self, kind: Callable[..., ask.ClientMessage], *fields: object) -> ServerMessage | None:
        request = Request(compose(kind, *fields), self.view.game)
        self._requests.append(request)
        self._wake()
        try:
            await self.wait_until(lambda: request.finished)
        finally:
            # Once sent, it is seen through even for a cancelled caller: its answer is on the way.
            if not request.begun:
                self._requests.remove(request)
        if request.refusal:
            raise request.refusal
        return request.answer

    async def close(self, code: CloseCode) -> None:
        self._stop(Disconnected("The client is closed."))
        if self._link:
            await self._link.close(code)

    async def run(self, patience_s: float) -> None:
        """Keep a link up until the session ends."""
        try:
            await self._keep_dialling(patience_s)
        except (Refusal, Disconnected) as error:
            self._stop(error)
        except BadMessage as error:
            self._stop(Disconnected(f"The server sent a message that cannot be understood. {error}"))
        except _ListenerFailed as failure:
            raise failure.args[0] from failure.args[0].__cause__

    async def _keep_dialling(self, patience_s: float) -> None:
        url, reached, give_up_at = self._home, False, 0.0
        while not self._end:
            try:
                url = self._follow(url, await self._converse(url))
                reached, cause = True, "its nodes keep pointing elsewhere"
            except LinkLost as loss:
                if loss.code == CloseCode.REPLACED:
                    raise Disconnected("Another connection has taken over this player.") from None
                if loss.code in _OUR_FAULT or not (reached or self.view.me):
                    raise Disconnected(f"Cannot play at {url}: {loss}.") from None
                url, cause = self._home, str(loss)  # Any other node may be gone for good.
            except Refusal as refusal:
                if not self.view.me:
                    raise
                if refusal.code in _FINAL_REFUSALS:
                    raise Disconnected(f"The server no longer knows this player ({refusal.code}).") from None
                url, cause = self._home, f"it answered {refusal.code}"
            if not self._failures:
                give_up_at = trio.current_time() + patience_s
            elif trio.current_time() >= give_up_at:
                raise Disconnected(f"Gave up on {self._home} after {patience_s:g} s: {cause}.")
            await trio.sleep(backoff_s(self._failures))
            self._failures += 1

    async def _converse(self, url: str) -> str:
        try:
            async with open_link(url, self._codec) as self._link:
                return await Conversation(self, self._link).hold()
        finally:
            self._link, self.online = None, False
            self._wake()

    def _follow(self, here: str, there: str) -> str:
        try:
            check_url(url := urljoin(here, there))
        except ValueError as error:
            raise Disconnected(f"The server sent us elsewhere, but {error}.") from None
        if self._home.lower().startswith("wss:") and not url.lower().startswith("wss:"):
            raise Disconnected(f"The server sent us to {url}, where the token would travel unencrypted.")
        if isinstance(create := self.unanswered, ask.Create):
            self._requests[0].message = replace(create, anywhere=False)  # One hop is enough.
        return url

    # The rest is for the conversation.

    @property
    def unanswered(self) -> ask.ClientMessage | None:
        return self._requests[0].message if self._requests and self._requests[0].begun else None

    def came_online(self) -> None:
        self.online = True
        self._wake()

    async def next_request(self) -> Request:
        if not self._requests:
            self._failures = 0
        while not self._requests:
            await self._changed.wait()
        return self._requests[0]

    def finish(self, request: Request) -> None:
        self._requests.remove(request)
        request.finished = True
        self._failures = 0
        self._wake()

    def announce(self, message: ServerMessage) -> None:
        if isinstance(message, Welcome):
            self.hello = replace(self.hello, token=message.token)
        self._wake()
        if self._listener:
            try:
                self._listener(message)
            except Exception as error:
                raise _ListenerFailed(error) from None

    def _stop(self, reason: Exception) -> None:
        self._end = self._end or reason
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = trio.Event()
