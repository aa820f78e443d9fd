"""Finding a server on this machine, or starting one that lasts as long as the game."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import trio

from moguls.protocol import Disconnected
from moguls.protocol.client.connection import ConnectionLost, open_connection
from moguls.protocol.codec import CBOR
from moguls.protocol.launcher import SERVE, DidNotStart, ServerProcess, environment_without_settings

_PROBE_WITHIN_S = 2


def local_url(port: int) -> str:
    return f"ws://127.0.0.1:{port}/ws"


async def is_served(url: str) -> bool:
    """Whether what answers there, if anything, is a Moguls server."""
    with trio.move_on_after(_PROBE_WITHIN_S), suppress(ConnectionLost):
        async with open_connection(url, CBOR) as connection:
            return connection.speaks_moguls
    return False


@asynccontextmanager
async def private_server(bot_delay_s: float) -> AsyncIterator[str]:
    """Gives the URL of a new server that leaves nothing on disk."""
    command = [*SERVE, "--store", "memory", "--rate", "0", "--bot-delay", str(bot_delay_s)]
    with (
        TemporaryDirectory(prefix="moguls-play-", ignore_cleanup_errors=True) as folder,
        ServerProcess(command, Path(folder, "server.log"), environment_without_settings()) as server,
    ):
        try:
            await trio.to_thread.run_sync(server.wait_until_listening, abandon_on_cancel=True)
        except DidNotStart as error:
            raise Disconnected(f"The private server did not start: {error}") from error
        yield server.url
