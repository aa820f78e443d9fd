"""From `hello` to a player: a guest known by a token of ours, or a user of the operator's own site."""

import base64
import hashlib
import time
from collections.abc import Container
from typing import NamedTuple, Protocol

import trio

from moguls.protocol.client_messages import Hello
from moguls.protocol.errors import ErrorCode
from moguls.server.chance import Chance
from moguls.server.config import Config, SignIn
from moguls.server.gateway.guest_limit import GuestLimit
from moguls.server.gateway.names import name_from
from moguls.server.gateway.tokens import TokenChecker
from moguls.server.limits import Buckets
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import Guest
from moguls.server.store.space import SpaceMonitor

_TOKEN_BYTES = 24
_REFRESH_AFTER_S = 86_400


class Identity(NamedTuple):
    player: str
    name: str
    token: str
    new: bool = False
    update: Guest | None = None  # To be stored once nothing can refuse the `hello`.
    guest: Guest | None = None  # As the store then has them.


class Registrar(Protocol):
    async def identify(self, hello: Hello, address: str) -> Identity: ...


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Guests:
    """Anyone may come. The store has only the hash of each token."""

    def __init__(
        self,
        config: Config,
        store: AsyncStore,
        space: SpaceMonitor,
        connected: Container[str],
        chance: Chance,
    ) -> None:
        self._store, self._space, self._chance = store, space, chance
        self._newcomers = Buckets(config.per_address / 60, burst=4 * config.per_address)
        # Looking for a guest to replace takes a pass over the open tables.
        self._replacements = Buckets(config.per_address / 5 / 60, burst=config.per_address)
        self.limit = GuestLimit(config.max_guests, store, connected)

    async def identify(self, hello: Hello, address: str) -> Identity:
        if not hello.token and hello.name:  # Go and Unity write a token that was never set as empty.
            return await self._enrol(hello.name, address)
        assert hello.token is not None
        guest = await self._store.call(self._store.sync.guest, _hash(hello.token))
        if guest is None:
            raise Refusal(ErrorCode.BAD_TOKEN)
        name, now = hello.name or guest.name, time.time()
        # At the limit, a newcomer could otherwise replace the guest before this `hello` is through.
        stale = name != guest.name or now - guest.seen_at > _REFRESH_AFTER_S or self.limit.reached
        update = Guest(guest.token_hash, guest.player, name, now) if stale else None
        return Identity(guest.player, name, hello.token, update=update, guest=update or guest)

    async def _enrol(self, name: str, address: str) -> Identity:
        self._store.require()
        self._space.require_room(ErrorCode.TOO_MANY_GUESTS)
        rate = self._replacements if self.limit.reached else self._newcomers
        if not rate.take(address, trio.current_time()):
            raise Refusal(ErrorCode.TOO_MANY_GUESTS)
        token = base64.urlsafe_b64encode(self._chance.random_bytes(_TOKEN_BYTES)).decode()
        player = self._chance.new_id()
        guest = Guest(_hash(token), player, name, time.time())
        await self.limit.admit(guest)
        return Identity(player, name, token, new=True, guest=guest)


class SiteUsers:
    """Only those may come who bring a JWT. Its `sub` is the player."""

    def __init__(self, sign_in: SignIn) -> None:
        self._tokens = TokenChecker(sign_in)

    async def run(self) -> None:
        """Keep the keys up to date. Those from a flag never change."""
        if self._tokens.provider:
            await self._tokens.provider.run()

    async def identify(self, hello: Hello, address: str) -> Identity:
        if hello.token is None:
            raise Refusal(ErrorCode.SIGN_IN_REQUIRED)
        claims = await self._tokens.claims(hello.token, address)
        return Identity(claims["sub"], name_from(claims, hello.name), hello.token)
