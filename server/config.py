"""All that an operator can set. Each field is a flag of `moguls serve`, where its help says more."""

from dataclasses import dataclass, field

from moguls.engine import Board, default_board
from moguls.server.addresses import Network

USUAL_MAX_GRACE_S = 86_400.0


@dataclass(frozen=True, slots=True)
class SignIn:
    """How to check the JWTs of the operator's own site: with `key` and `more_keys`, or those at `jwks_url`.

    Each key is a secret, or the text of public keys and certificates. Published keys need no `algorithm`.
    """

    key: str | None = field(default=None, repr=False)
    algorithm: str | None = None
    audience: str | None = None
    issuer: str | None = None
    more_keys: tuple[str, ...] = field(default=(), repr=False)
    jwks_url: str | None = field(default=None, repr=False)  # May hold a password.


@dataclass(frozen=True, slots=True)
class Webhook:
    """Where each result is sent, and the secret that signs it. The URL may hold a password."""

    url: str = field(repr=False)
    secret: str = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    host: str = "127.0.0.1"
    port: int = 8000
    store: str = field(default="moguls.db", repr=False)  # May hold a password.
    advertise: str | None = None
    board: Board = field(default_factory=default_board)
    dev: bool = False

    grace_s: float = 60.0
    max_grace_s: float | None = None  # Then it follows from `grace_s`.
    bot_delay_s: float = 0.8
    ping_interval_s: float = 15.0
    pong_timeout_s: float = 25.0
    keep_days: float = 30.0
    min_free_mb: float | None = None  # Then it follows from the size of the disk.
    max_store_mb: float = 0.0

    rate: float = 50.0
    per_address: int = 100
    max_connections: int = 20_000
    max_tables: int = 10_000
    max_guests: int = 1_000_000
    max_spectators: int = 200
    max_lag_s: float = 0.5

    origins: frozenset[str] = frozenset()
    trusted_proxies: tuple[Network, ...] = ()
    sign_in: SignIn | None = None
    webhook: Webhook | None = None
    admin_token: str | None = field(default=None, repr=False)
    metrics_token: str | None = field(default=None, repr=False)

    @property
    def longest_grace_s(self) -> float:
        if self.max_grace_s is None:
            return self.grace_s and max(self.grace_s, USUAL_MAX_GRACE_S)
        return self.max_grace_s
