"""Telling a database that is away from one that only this node cannot reach.

In the first case players should wait where they are. In the second their tables go on at other nodes,
where the grace period runs, so they have to be sent there.
"""

from collections.abc import Collection
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

import trio

_ANSWER_WITHIN_S = 2.0


async def others_may_be_playing(urls: Collection[str]) -> bool:
    """Whether one of the nodes at `urls` is ready, or none of them can be asked."""
    statuses: set[int | None] = set()

    async def ask(url: str) -> None:
        statuses.add(await trio.to_thread.run_sync(_readiness, url, abandon_on_cancel=True))

    async with trio.open_nursery() as nursery:
        for url in urls:
            nursery.start_soon(ask, url)
    return HTTPStatus.OK in statuses or (bool(urls) and HTTPStatus.SERVICE_UNAVAILABLE not in statuses)


def _readiness(node_url: str) -> int | None:
    """The status of the `/readyz` beside a node's `/ws`."""
    url = urlsplit(node_url)
    dial = HTTPSConnection if url.scheme == "wss" else HTTPConnection
    try:
        with closing(dial(url.netloc.rpartition("@")[2], timeout=_ANSWER_WITHIN_S)) as connection:
            connection.request("GET", f"{url.path.rpartition('/')[0]}/readyz")
            with connection.getresponse() as response:
                return response.status
    except (OSError, ValueError, HTTPException):
        return None
