"""The behaviours that use plain HTTP. Each runs until it is cancelled."""

import itertools
import random
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from urllib.parse import urljoin

import h11
import trio

from moguls.loadtest.greedy.context import RETRY_S, Greed
from moguls.loadtest.greedy.link import Interrupted, Link
from moguls.loadtest.sign_in import new_subject

_FILE_READERS = 24
_ODD_REQUESTERS = 4
_ODD_LINES = 195  # The server allows 200 headers, and as many chunks.
_RECORD_READERS = 60
_UNREAD_RECORDS = 200
_LONGEST_UNREAD_S = 10
_RETRY_AFTER_S = 1
_LINKED = re.compile(
    r'(?:<link [^>]*href=|<script [^>]*src=|url\(|^[\w}][^"\n]* from )"([\w./-]+)"', re.MULTILINE
)


class _Connection:
    """One HTTP/1.1 connection, for one request after another."""

    def __init__(self, greed: Greed, small_buffer: bool = False) -> None:
        self.link = Link(greed.address, small_buffer)
        self._greed = greed
        self._http = h11.Connection(h11.CLIENT)

    def close(self) -> None:
        self.link.close()

    async def request(self, path: str, gzip: bool) -> None:
        address, sign_in = self._greed.address, self._greed.sign_in
        headers = [("Host", address.authority), ("Accept-Encoding", "gzip" if gzip else "identity")]
        if sign_in:
            headers.append(("Authorization", f"Bearer {sign_in.token(new_subject())}"))
        request = h11.Request(method="GET", target=address.beside_socket(path), headers=headers)
        await self.link.send(self._http.send(request) + self._http.send(h11.EndOfMessage()))
        self._greed.done["requests"] += 1

    async def get(self, path: str, gzip: bool, keep: Callable[[bytes], object] = len) -> None:
        """Each piece of the body goes to `keep`."""
        await self.request(path, gzip)
        await self.read_answer(keep)

    async def send_odd_request(self) -> None:
        address = self._greed.address
        headers = [("Host", address.authority), ("Transfer-Encoding", "chunked"), *[("A", "a")] * _ODD_LINES]
        request = h11.Request(method="GET", target=address.beside_socket("/healthz"), headers=headers)
        # h11 would take as long to write these chunks as the server takes to read them.
        chunks = b"1\r\na\r\n" * _ODD_LINES
        await self.link.send(self._http.send(request) + chunks + self._http.send(h11.EndOfMessage()))
        self._greed.done["requests"] += 1

    async def read_answer(self, keep: Callable[[bytes], object] = len) -> None:
        while not isinstance(event := await self._next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Response) and event.status_code != 200:
                raise Interrupted(f"HTTP {event.status_code}")
            if isinstance(event, h11.Data):
                keep(event.data)
        if self._http.their_state is not h11.DONE:
            raise Interrupted("connection closed")
        self._http.start_next_cycle()

    async def _next_event(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                data = await self.link.receive()
                self._greed.done["bytes_received"] += len(data)
                self._http.receive_data(data)
        except h11.RemoteProtocolError as error:
            raise Interrupted("malformed answer") from error
        return event


async def _many(greed: Greed, count: int, work: Callable[[], Awaitable[None]], pause_s: float) -> None:
    async with trio.open_nursery() as nursery:
        for _ in range(count):
            nursery.start_soon(greed.repeat, work, pause_s)


async def _fetch(greed: Greed, paths: Iterator[str], gzip: bool) -> None:
    with closing(_Connection(greed)) as connection:
        await connection.link.connect()
        for path in paths:
            await connection.get(path, gzip)


async def files(greed: Greed) -> None:
    """The page and all that it links to, compressed, and never from a cache."""
    found = ["/"]
    unread = found.copy()

    async def follow_links() -> None:
        with closing(_Connection(greed)) as connection:
            await connection.link.connect()
            while unread:
                body = bytearray()
                await connection.get(unread[-1], False, body.extend)
                page = unread.pop()
                links = {urljoin(page, link) for link in _LINKED.findall(body.decode("latin-1"))} - {*found}
                found.extend(links)
                unread.extend(links)

    # The list grows while the readers go round it.
    paths = (random.choice(found) for _ in itertools.count())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(greed.keep_trying, follow_links)
        await _many(greed, _FILE_READERS, lambda: _fetch(greed, paths, gzip=True), pause_s=0)


async def odd_requests(greed: Greed) -> None:
    """Requests that are slow to parse: many short headers, and a body in chunks of one byte."""

    async def work() -> None:
        with closing(_Connection(greed)) as connection:
            await connection.link.connect()
            while True:
                await connection.send_odd_request()
                await connection.read_answer()

    await _many(greed, _ODD_REQUESTERS, work, pause_s=0)


async def _game_paths(greed: Greed) -> Iterator[str]:
    while greed.long_game is None:  # noqa: ASYNC110
        await trio.sleep(RETRY_S)
    routes = itertools.cycle(["/records/{}/steps", "/tables/{}/moves", "/records/{}"])
    return (route.format(greed.long_game) for route in routes)


async def records(greed: Greed, gzip: bool = False) -> None:
    paths = await _game_paths(greed)
    await _many(greed, _RECORD_READERS, lambda: _fetch(greed, paths, gzip), _RETRY_AFTER_S)


async def unread_records(greed: Greed) -> None:
    """Asks, reads nothing, and hangs up sooner or later."""
    paths = await _game_paths(greed)

    async def work() -> None:
        with closing(_Connection(greed, small_buffer=True)) as connection:
            await connection.link.connect()
            await connection.request(next(paths), gzip=random.random() < 0.5)
            await trio.sleep(random.uniform(0, _LONGEST_UNREAD_S))

    await _many(greed, _UNREAD_RECORDS, work, _RETRY_AFTER_S)
