"""Signed tokens (JWTs), as an operator's sign-in service would issue them."""

import json
import time

import jwt

KEY = "k" * 64
DAY_S = 86_400  # Some tokens are made when the tests are collected, long before they are used.


def signed(sub="user-7", *, key=KEY, algorithm="HS256", lasts_s=DAY_S, header=None, **claims):
    """Claims are signed unchecked, so they may be wrong. A claim or header field that is None is left out."""
    claims = {"sub": sub, "exp": int(time.time()) + lasts_s, **claims}
    payload = json.dumps(without_nones(claims)).encode()
    return jwt.PyJWS().encode(payload, key, algorithm, without_nones(header or {}))


def player_token(player="ada", **claims):
    """A token whose `name` is the player's id with a capital letter."""
    return signed(player, name=player.title(), **claims)


def without_nones(fields):
    return {name: value for name, value in fields.items() if value is not None}
