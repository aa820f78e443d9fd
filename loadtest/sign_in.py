"""The tokens with which simulated players sign in, as an operator's site would make them."""

import secrets
import time
from dataclasses import dataclass, field

import jwt

_VALID_S = 600


def new_subject() -> str:
    """Unlike any real user's id, and any other run's."""
    return f"loadtest-{secrets.token_hex(8)}"


@dataclass(frozen=True)
class SignIn:
    """`key` is an HS256 secret."""

    key: str = field(repr=False)
    audience: str | None = None
    issuer: str | None = None

    @property
    def variables(self) -> dict[str, str]:
        """For a server that is to take these tokens. Other users of a machine could see flags."""
        given = {"KEY": self.key, "AUDIENCE": self.audience, "ISSUER": self.issuer}
        return {f"MOGULS_JWT_{name}": value for name, value in given.items() if value}

    def token(self, subject: str) -> str:
        """Made afresh for each use, so that none expires in a long run."""
        optional = {name: value for name, value in (("aud", self.audience), ("iss", self.issuer)) if value}
        return jwt.encode({"sub": subject, "exp": int(time.time()) + _VALID_S, **optional}, self.key, "HS256")
